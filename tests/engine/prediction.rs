//! Passive learning: Monte Carlo, TD, n-step, traces and batch methods.

use puzzlebox::experiment::Experiment;
use puzzlebox::run::{Metric, Stop};

use crate::support::*;

/// A → B → C → end, paying 1, 2 and 4, with γ = 0.5 and every estimate at 1.
fn corridor(learner: &str) -> Experiment {
    let world = r#"Mdp(terminal: ["end"], transitions: [(from: "A", action: "go", to: "B", reward: 1),
        (from: "B", action: "go", to: "C", reward: 2), (from: "C", action: "go", to: "end", reward: 4)])"#;
    experiment(
        &format!("Preset(world: {world}, gamma: 0.5, episodes: 1, agents: [(learner: {learner})])"),
        &["initial_value=1"],
    )
}

#[test]
fn one_episode_by_hand() {
    for (learner, expected) in [
        // The TD errors are 0.5, 1.5 and 3, and the returns are 3, 4 and 4.
        ("Td(alpha: 0.5)", [1.25, 1.75, 2.5]),
        ("MonteCarlo(alpha: 0.5)", [2.0, 2.5, 2.5]),
        ("MonteCarloControl(alpha: 0.5)", [2.0, 2.5, 2.5]),
        ("Direct()", [3.0, 4.0, 4.0]),
        ("PassiveAdp()", [3.0, 4.0, 4.0]),
        // A's target is 1 + 0.5 × 2 + 0.25 × 1.
        ("NStepTd(alpha: 0.5, n: 2)", [1.625, 2.5, 2.5]),
        ("NStepSarsa(alpha: 0.5, n: 2)", [1.625, 2.5, 2.5]),
        // A gains 0.5 × (0.5 + 1.5/4 + 3/16). With no state visited twice, all these agree.
        ("TdLambda(alpha: 0.5, lambda: 0.5)", [1.53125, 2.125, 2.5]),
        ("SarsaLambda(alpha: 0.5, lambda: 0.5)", [1.53125, 2.125, 2.5]),
        ("WatkinsQLambda(alpha: 0.5, lambda: 0.5)", [1.53125, 2.125, 2.5]),
        ("TrueOnlineTd(alpha: 0.5, lambda: 0.5)", [1.53125, 2.125, 2.5]),
        ("TrueOnlineSarsa(alpha: 0.5, lambda: 0.5)", [1.53125, 2.125, 2.5]),
        ("LambdaReturn(alpha: 0.5, lambda: 0.5)", [1.53125, 2.125, 2.5]),
    ] {
        assert_close(&state_values(&*finished(&corridor(learner), 0, 0))[..3], &expected, 1e-12);
    }
}

/// A → A → end, paying 1 each time, as driven by hand.
fn twice_through(learner: &str) -> f64 {
    let world = r#"Mdp(terminal: ["end"], transitions: [(from: "A", action: "stay", to: "A", reward: 1), (from: "A", action: "go", to: "end", reward: 1)])"#;
    let text = format!("Preset(world: {world}, moves: [(actions: [0, 1])], agents: [(learner: {learner})])");
    let mut run = experiment(&text, &[]).watched_run(0, 0);
    advance(&mut *run, Stop::after_steps(2));
    run.estimates().unwrap().state_value(0)
}

#[test]
fn a_state_that_is_visited_twice() {
    assert_eq!((twice_through("Direct(visits: First)"), twice_through("Direct(visits: Every)")), (2.0, 1.5));
    // After the first step V is 0.5, so the second error is 0.5. The trace is then 1, or 2.
    assert_eq!(twice_through("TdLambda(alpha: 0.5, lambda: 1, traces: Replacing)"), 0.75);
    assert_eq!(twice_through("TdLambda(alpha: 0.5, lambda: 1, traces: Accumulating)"), 1.0);
    // True online at λ = 1 is every-visit Monte Carlo: toward 2, and then toward 1.
    assert_eq!(twice_through("TrueOnlineTd(alpha: 0.5, lambda: 1)"), twice_through("MonteCarlo(alpha: 0.5)"));
}

#[test]
fn a_cut_off_return_ends_in_the_last_estimate() {
    let mut preset = puzzlebox::experiment::Preset::clone(corridor("Direct()").preset());
    preset.max_episode_steps.0 = 1.0;
    assert_eq!(finished(&Experiment::new(preset).unwrap(), 0, 0).estimates().unwrap().state_value(0), 1.5);
}

#[test]
fn traces_are_zero_at_each_start_also_after_a_cut_off() {
    let text = "Preset(world: Grid(map: [\"S.G\"]), max_episode_steps: 4, agents: [(learner: SarsaLambda(lambda: 1))])";
    let steps = explained(&experiment(text, &["epsilon=1"]), 0, 400);
    let firsts: Vec<_> = steps.windows(2).filter(|pair| pair[0].experience.unwrap().ends_episode()).collect();
    assert!(
        firsts.iter().any(|pair| pair[0].experience.unwrap().truncated)
            && firsts.iter().any(|pair| pair[0].experience.unwrap().terminated)
    );
    assert!(firsts.iter().all(|pair| pair[1].traced.len() == 1));
}

#[test]
fn watkins_cuts_its_traces_at_an_exploratory_move() {
    let steps =
        explained(&experiment("Preset(agents: [(learner: WatkinsQLambda())])", &["epsilon=0.3"]), 0, 3000);
    let exploratory =
        steps.iter().filter(|step| step.choice.reason == puzzlebox::agent::probe::ChoiceReason::Exploratory);
    assert!(exploratory.clone().count() > 100 && exploratory.clone().all(|step| step.traced.len() == 1));
    assert!(steps.iter().any(|step| step.traced.len() > 5));
}

#[test]
fn lambda_zero_and_n_one_are_the_one_step_method() {
    for (one_step, others) in [
        (
            "Td()",
            &[
                "NStepTd(n: 1)",
                "TdLambda(lambda: 0)",
                "TdLambda(lambda: 0, traces: Accumulating)",
                "TrueOnlineTd(lambda: 0)",
            ][..],
        ),
        ("Sarsa()", &["NStepSarsa(n: 1)", "SarsaLambda(lambda: 0)", "TrueOnlineSarsa(lambda: 0)"]),
        ("QLearning()", &["WatkinsQLambda(lambda: 0)", "DynaQ(planning_steps: 0)"]),
    ] {
        for (seed, other) in (0..12).flat_map(|seed| others.iter().map(move |other| (seed, other))) {
            let [expected, found] = [one_step, other].map(|learner| {
                let text = format!(r#"Preset(world: Grid(map: ["...", "SCG"], slip: 0.2), steps: 2000, max_episode_steps: 25, agents: [(learner: {learner}, explore: Random)])"#);
                let run = finished(&experiment(&text, &[&format!("alpha=0.{}", 1 + seed % 9), &format!("gamma=0.{}", 99 - 7 * seed)]), 0, seed);
                [state_values(&*run), action_values(&*run)].concat()
            });
            assert_close(&found, &expected, 1e-8);
        }
    }
}

#[test]
fn passive_learning_on_the_four_by_three_world() {
    for trials in [5, 20, 100, 500, 1000] {
        let experiment = experiment("passive-learning", &[&format!("episodes={trials}")]);
        for (agent, name) in ["due", "adp", "td"].into_iter().enumerate() {
            let squares: Vec<f64> = tails(&experiment, agent, Metric::StartValue, 1000, 1)
                .iter()
                .map(|value| (value - 0.705308219).powi(2))
                .collect();
            let expected = textbook(&format!("aima.passive.{name}.rms_trials_{trials}"));
            assert_close(
                &[mean(&squares).sqrt()],
                &[expected["mean"].as_f64().unwrap()],
                expected["tol"].as_f64().unwrap(),
            );
        }
    }
}

#[test]
fn the_predictor_gets_zero_one_way_and_three_quarters_the_other() {
    let all = crate::lessons::tried("you-are-the-predictor", 0);
    for (agent, expected) in [[0.0, 0.75], [0.75, 0.75], [0.75, 0.75]].iter().enumerate() {
        assert_close(&state_values(&*finished(&all, agent, 0))[..2], expected, 1e-6);
    }
    // One sweep: B gains 0.1 for each of its six rewards, and A still sees a B of 0.
    assert_close(
        &state_values(&*finished(&experiment("you-are-the-predictor", &["sweeps=1"]), 1, 0))[..2],
        &[0.0, 0.6],
        1e-12,
    );
}

#[test]
fn the_five_state_walk() {
    let error = |learner: &str, episodes: u32| {
        let text = format!("Preset(world: Walk(), episodes: {episodes}, agents: [(learner: {learner})])");
        tails(&experiment(&text, &["initial_value=0.5"]), 0, Metric::RmsError, 400, 1)
    };
    assert_exact(&error("Td(alpha: 0)", 1)[..1], "walk5.initial_rms");
    for episodes in [10, 25, 50, 100] {
        ["0.05", "0.1", "0.15"].into_iter().for_each(|a| {
            assert_sampled(
                &error(&format!("Td(alpha: {a})"), episodes),
                &format!("walk5.td_{a}.episode_{episodes}"),
            )
        });
        for a in ["0.01", "0.02", "0.03", "0.04"] {
            assert_sampled(
                &error(&format!("MonteCarlo(alpha: {a})"), episodes),
                &format!("walk5.mc_{a}.episode_{episodes}"),
            );
        }
        // Batch updating converges to the fitted model's values, and to the mean returns.
        assert_sampled(&error("PassiveAdp()", episodes), &format!("walk5.batch_td.episode_{episodes}"));
        assert_sampled(&error("Direct()", episodes), &format!("walk5.batch_mc.episode_{episodes}"));
    }
}

#[test]
fn the_nineteen_state_walk() {
    let keys = textbook_keys("walk19.").filter(|key| key.contains(".alpha_"));
    assert_eq!(keys.clone().count(), 42);
    for key in keys {
        let (method, alpha) = key["walk19.".len()..].split_once(".alpha_").unwrap();
        let (method, setting) = method.split_once('.').unwrap();
        let learner = match method {
            "n_step" => "NStepTd()",
            "td_lambda_accumulating" => "TdLambda(traces: Accumulating)",
            "td_lambda_replacing" => "TdLambda(traces: Replacing)",
            "true_online" => "TrueOnlineTd()",
            _ => "LambdaReturn()",
        };
        let text = format!(
            "Preset(world: Walk(states: 19, left_reward: -1), episodes: 10, agents: [(learner: {learner})])"
        );
        let experiment = experiment(&text, &[&format!("alpha={alpha}"), &setting.replace('_', "=")]);
        assert_sampled(&tails(&experiment, 0, Metric::RmsError, 200, 10), key);
    }
}

#[test]
fn a_diverging_seed_stops_at_finite_values_and_is_counted() {
    let text = "Preset(world: Walk(states: 19), episodes: 300, agents: [(learner: TdLambda(alpha: 1, lambda: 1, traces: Accumulating))])";
    let wild = experiment(text, &[]);
    let run = finished(&wild, 0, 0);
    assert!(
        run.progress().diverged_at.is_some() && state_values(&*run).iter().all(|value| value.is_finite())
    );
    let (study, mut summary) = (
        puzzlebox::experiment::Study::new(&wild, vec![Metric::RmsError]),
        puzzlebox::experiment::AgentSummary::default(),
    );
    (0..5).for_each(|seed| summary.add(&study.run_seed(0, seed, None, &mut |_| {})));
    assert_eq!(
        (
            summary.seeds,
            summary.diverged,
            summary.scores(0, puzzlebox::experiment::Statistic::Mean).tally.count()
        ),
        (5, 5, 0)
    );
}

#[test]
fn dopamine_errors_match_the_textbook() {
    let trial = |gamma: &str, lambda: &str, number: usize, change: &str| {
        let mut preset =
            preset("dopamine", &[&format!("gamma={gamma}"), &format!("lambda={lambda}"), "episodes=2000"]);
        if let Ok(assignment) = puzzlebox::param::Value::parse_assignment(change) {
            preset.change_at(preset.clock().after(number as u64 - 1)).set.extend([assignment]);
        }
        let steps = explained(&Experiment::new(preset).unwrap(), 0, 24 * number);
        std::iter::once(0.0)
            .chain(steps[24 * (number - 1)..].iter().map(|step| step.updates[0].td_error))
            .collect::<Vec<f64>>()
    };
    let keys = textbook_keys("dopamine.gamma_");
    assert_eq!(keys.clone().count(), 30);
    for key in keys {
        let (settings, case) = key["dopamine.gamma_".len()..].rsplit_once('.').unwrap();
        let (gamma, lambda) = settings.split_once("_lambda_").unwrap();
        let errors = match case {
            "omitted" => trial(gamma, lambda, 1001, "world.reward=0"),
            "uncued" => trial(gamma, lambda, 1001, "world.cue_time=25"),
            "early" => trial(gamma, lambda, 1001, "world.reward_time=10"),
            numbered => trial(gamma, lambda, numbered["trial_".len()..].parse().unwrap(), ""),
        };
        assert_exact(&errors, key);
    }
}
