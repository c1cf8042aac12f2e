//! SARSA, Q-learning and Expected SARSA: by hand, against the textbook, and the usual pitfalls.

use puzzlebox::agent::behaviour::{Epsilon, EpsilonGreedy};
use puzzlebox::agent::model_free::td::{ExpectedSarsa, QLearning, Sarsa, Target, Td};
use puzzlebox::agent::step_size::Alpha;
use puzzlebox::agent::{ActionDraw, Agent, Behaviour, Estimates, Experience, NoProbe};
use puzzlebox::run::{Metric, Route, RouteEnd};
use puzzlebox::solver::{Aim, Chain, PATIENT, Policy};
use puzzlebox::value::{Row, Table};
use puzzlebox::world::Rng;
use rand::{Rng as _, SeedableRng};

use crate::support::*;

const THREE: &str =
    "Preset(agents: [(learner: Sarsa()), (learner: QLearning()), (learner: ExpectedSarsa())])";
const NAMES: [&str; 3] = ["sarsa", "q_learning", "expected_sarsa"];
const STEP: Experience<usize> =
    Experience { state: 0, action: 0, reward: 1.0, next_state: 1, terminated: false, truncated: false };

fn agent<T: Target>(q: &[f64], alpha: f64, epsilon: f64) -> Agent<Td<Table, T, Alpha>, EpsilonGreedy> {
    Agent::new(
        Td::new(Table::from_rows(2, q.to_vec()), Alpha(alpha)),
        Box::new(EpsilonGreedy { epsilon: Epsilon(epsilon) }),
    )
}

/// Q(0,0) after one step, in which the next action is forced to be 1.
fn after<T: Target>(step: Experience<usize>, alpha: f64, gamma: f64) -> f64 {
    let (mut agent, mut row) = (agent::<T>(&[2.0, 0.0, 10.0, 4.0], alpha, 0.2), [0.0; 2]);
    agent.learn(&step, gamma, ActionDraw { random_bits: u64::MAX, forced_action: Some(1) }, &mut NoProbe);
    agent.action_values(0, &mut row);
    row[0]
}

#[test]
fn one_update_by_hand() {
    // 2 + 0.5 (1 + 0.9 next − 2), where next is 4, 10, and 0.9 × 10 + 0.1 × 4.
    let found = [
        after::<Sarsa>(STEP, 0.5, 0.9),
        after::<QLearning>(STEP, 0.5, 0.9),
        after::<ExpectedSarsa>(STEP, 0.5, 0.9),
    ];
    assert_close(&found, &[3.3, 6.0, 5.73], 1e-12);
}

#[test]
fn a_cut_off_episode_bootstraps_and_a_finished_one_does_not() {
    let (cut_off, finished) =
        (Experience { truncated: true, ..STEP }, Experience { terminated: true, ..STEP });
    assert_close(
        &[after::<QLearning>(cut_off, 1.0, 0.99), after::<QLearning>(finished, 1.0, 0.99)],
        &[10.9, 1.0],
        1e-12,
    );
    let steps = explained(&experiment("cliff-walking", &["max_episode_steps=5", "initial_value=10"]), 0, 5);
    assert!(steps[4].experience.unwrap().truncated && steps[4].updates[0].next_value != 0.0);
}

#[test]
fn ties_are_broken_evenly() {
    let mut rng = Rng::seed_from_u64(1);
    for (values, epsilon, expected) in [
        (&[1.0, 0.0, 1.0][..], 0.0, &[0.5, 0.0, 0.5][..]),
        (&[1.0, f64::NEG_INFINITY, 0.0, 1.0, 0.0], 0.4, &[0.4, 0.0, 0.1, 0.4, 0.1]),
    ] {
        let (greedy, row) = (EpsilonGreedy { epsilon: Epsilon(epsilon) }, Row::new(values));
        let [mut probabilities, mut frequencies] = [(); 2].map(|()| vec![0.0; values.len()]);
        greedy.probabilities(0, row, &mut probabilities);
        (0..40_000).for_each(|_| {
            frequencies
                [greedy.choose(0, row, ActionDraw { random_bits: rng.next_u64(), forced_action: None })] +=
                1.0 / 40_000.0
        });
        assert_close(&probabilities, expected, 1e-12);
        assert_close(&frequencies, expected, 0.01);
    }
}

#[test]
fn sarsa_takes_the_action_that_it_counted_on() {
    let steps = explained(&experiment("cliff-walking", &["epsilon=0.5"]), 0, 3000);
    for pair in steps.windows(2).filter(|pair| !pair[0].experience.unwrap().terminated) {
        assert_eq!(pair[0].sources[0].action, Some(pair[1].experience.unwrap().action));
    }
}

#[test]
fn q_learning_chooses_after_it_updates_and_sarsa_before() {
    fn next_action<T: Target>() -> usize {
        let (mut agent, draw) =
            (agent::<T>(&[0.0, -0.1], 0.5, 0.0), ActionDraw { random_bits: 7, forced_action: None });
        agent.learn(&Experience { reward: -1.0, next_state: 0, ..STEP }, 1.0, draw, &mut NoProbe);
        agent.act(0, draw, &mut NoProbe)
    }
    assert_eq!((next_action::<QLearning>(), next_action::<Sarsa>()), (1, 0));
}

#[test]
fn a_fall_does_not_end_the_episode() {
    let step = explained(&experiment("Preset(moves: [(actions: [1])])", &[]), 0, 1)[0].clone();
    let Experience { reward, next_state, terminated, .. } = step.experience.unwrap();
    assert_eq!((reward, next_state, terminated, step.details.fell), (-100.0, 36, false, true));
}

#[test]
fn an_on_policy_state_value_averages_its_action_values() {
    assert_eq!(agent::<Sarsa>(&[10.0, 0.0], 0.5, 0.5).state_value(0), 7.5);
    assert_eq!(agent::<QLearning>(&[10.0, 0.0], 0.5, 0.5).state_value(0), 10.0);
}

#[test]
fn cliff_returns_and_routes_match_the_textbook() {
    for alpha in ["0.1", "0.5"] {
        let experiment = experiment(THREE, &[&format!("alpha={alpha}")]);
        for (agent, name) in NAMES.iter().enumerate() {
            assert_sampled(
                &tails(&experiment, agent, Metric::Return, 100, 100),
                &format!("cliff.{name}.alpha_{alpha}.return_401_500"),
            );
            let routes = each_seed(1000, |seed| {
                let route = Route::greedy(
                    &experiment.task().mdp,
                    finished(&experiment, agent, seed).estimates().unwrap(),
                    36,
                );
                let highest = route.moves.iter().map(|step| step.0 / 12).min().unwrap();
                if route.end == RouteEnd::Arrives { format!("row{highest}") } else { "loop".to_owned() }
            });
            for kind in ["row0", "row1", "row2", "loop"] {
                let shares: Vec<f64> = routes.iter().map(|route| f64::from(route == kind)).collect();
                assert_sampled(&shares, &format!("cliff.{name}.alpha_{alpha}.route_{kind}"));
            }
        }
    }
}

#[test]
fn early_cliff_returns_match_the_textbook_at_every_step_size() {
    for alpha in (1..=10).map(|tenths| format!("{:.1}", f64::from(tenths) / 10.0)) {
        let experiment = experiment(THREE, &[&format!("alpha={alpha}"), "episodes=100"]);
        for (agent, name) in NAMES.iter().enumerate() {
            assert_sampled(
                &tails(&experiment, agent, Metric::Return, 100, 100),
                &format!("cliff.{name}.alpha_{alpha}.interim"),
            );
        }
    }
}

#[test]
fn exact_cliff_values_match_the_textbook() {
    let cliff = experiment("cliff-walking", &[]);
    let start = |aim| cliff.task().solve(&aim, PATIENT).unwrap().start_value();
    assert_eq!(start(Aim::Optimal), -13.0);
    assert_exact(&[start(Aim::BestSoft(0.1))], "cliff.exact.best_soft");
    assert_exact(&[start(Aim::SoftOptimal(0.1))], "cliff.exact.optimal_ties_uniform");
    let by_the_top = Chain::from_start(&cliff.task().mdp, |state, row| {
        row.fill(0.0);
        row[if state % 12 == 11 { 2 } else { usize::from(state < 12) }] = 1.0;
        Policy::soften(&cliff.task().mdp, state, 0.1, row);
    });
    assert_exact(&[by_the_top.start_value(1.0, PATIENT).unwrap()], "cliff.exact.row0");
}

#[test]
fn learners_approach_the_exact_values_at_another_epsilon() {
    let experiment = experiment(THREE, &["epsilon=0.3", "episodes=3000"]);
    for (agent, aim) in [(1, Aim::SoftOptimal(0.3)), (2, Aim::BestSoft(0.3))] {
        let exact = experiment.task().solve(&aim, PATIENT).unwrap().start_value();
        let earned = mean(&tails(&experiment, agent, Metric::Return, 100, 1000));
        assert!((earned / exact - 1.0).abs() < 0.02, "{earned} against {exact}");
    }
}

#[test]
fn a_looping_route_scores_its_return_over_the_step_limit() {
    let cliff = experiment("cliff-walking", &[]);
    let (looping, returns) =
        (tails(&cliff, 0, Metric::Looping, 60, 1), tails(&cliff, 0, Metric::GreedyReturn, 60, 1));
    assert!(looping.contains(&1.0));
    for (looping, greedy_return) in looping.into_iter().zip(returns) {
        assert!(if looping == 1.0 {
            greedy_return == -10_000.0
        } else {
            (-30.0..=-15.0).contains(&greedy_return)
        });
    }
}

#[test]
fn a_follower_lives_through_its_leaders_very_steps() {
    for (leader, follower) in [("Sarsa", "QLearning"), ("QLearning", "Sarsa"), ("ExpectedSarsa", "Sarsa")] {
        let text = format!(
            r#"Preset(world: Grid(slip: 0.1), max_episode_steps: 40, changes: [(after: 9, set: {{"epsilon": 0.6}})],
               agents: [(label: "A", learner: {leader}()), (label: "B", learner: {follower}(), explore: Follow("A"))])"#
        );
        let lived = |agent| {
            explained(&experiment(&text, &[]), agent, 2000)
                .iter()
                .map(|step| step.experience)
                .collect::<Vec<_>>()
        };
        assert_eq!(lived(0), lived(1));
    }
}

#[test]
fn a_change_takes_effect_at_the_start_of_its_episode() {
    let steps = explained(
        &experiment(r#"Preset(changes: [(after: 2, set: {"alpha": 0.25})])"#, &["max_episode_steps=3"]),
        1,
        9,
    );
    let alphas: Vec<f64> = steps.iter().map(|step| step.updates[0].alpha.unwrap()).collect();
    assert_eq!(alphas, [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.25, 0.25, 0.25]);
    let steps =
        explained(&experiment(r#"Preset(steps: 9, changes: [(after: 4, set: {"gamma": 0.5})])"#, &[]), 0, 6);
    assert_eq!(
        steps.iter().map(|step| step.updates[0].gamma).collect::<Vec<_>>(),
        [1.0, 1.0, 1.0, 1.0, 0.5, 0.5]
    );
}

/// Saved presets must keep their runs, so these two numbers are pinned from this program's own output.
#[test]
fn a_seed_gives_the_same_numbers_on_every_platform() {
    let run = finished(&experiment("frozen-lake", &["episodes=300"]), 0, 3);
    assert_eq!(
        (run.progress().total_steps, run.estimates().unwrap().state_value(0)),
        (2381, 0.0026859369028554977)
    );
}
