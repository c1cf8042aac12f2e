//! Defaults work, and a setting takes effect or is refused.

use puzzlebox::experiment::{AgentSpec, Change, Experiment, FeatureSpec, LearnerSpec, Preset, Study};
use puzzlebox::files;
use puzzlebox::param::Value;
use puzzlebox::run::{Meter, Metric, Moment, Stop};
use puzzlebox::solver::{Aim, PATIENT};
use puzzlebox::value::Function;

use crate::commands::*;
use crate::support::*;

const FOUR_BY_THREE: &str =
    r#"Grid(map: ["...+", ".#.-", "S..."], step_reward: -0.04, rewards: OnLeaving, slip: 0.2)"#;

fn opened(name: &str) -> Experiment {
    Experiment::new(files::read(case(name).as_ref()).unwrap()).unwrap()
}

fn scores(name: &str, metric: &str) -> Vec<f64> {
    let run = answer_for("run", case(name));
    let agents = run["agents"].as_array().unwrap();
    assert!(agents.iter().all(|agent| agent["diverged"] == 0));
    agents.iter().map(|agent| agent["metrics"][metric]["mean"].as_f64().unwrap()).collect()
}

#[test]
fn rules_that_need_a_small_step_size_get_one() {
    assert_close(&scores("numbers/batch-default.ron", "start_value"), &[0.75], 1e-3);
    assert_close(&scores("numbers/offpolicy-default.ron", "start_value"), &[0.7053], 0.02);
    assert_between(scores("numbers/poly-default.ron", "rms_error")[0], 0.0, 0.8);
}

/// Every learner that can keep features, with each kind, as it is typed with nothing else.
fn typed_agents() -> Vec<(LearnerSpec, Option<FeatureSpec>, String)> {
    let name = |features: &FeatureSpec| {
        format!("{features:?}").split('(').next().unwrap().replace("OneHot", "OneHot!") + "()"
    };
    let mut agents = Vec::new();
    for learner in
        LearnerSpec::all().into_iter().filter(|learner| learner.can_approximate() && !learner.is_deep())
    {
        for features in FeatureSpec::all().into_iter().map(Some).chain([None]) {
            let typed = features.as_ref().map_or(String::new(), |features| {
                format!(", features: {}", name(features).replace("!()", ""))
            });
            agents.push((learner.clone(), features, format!("(learner: {}(){typed})", learner.key())));
        }
    }
    agents
}

#[test]
fn every_learner_learns_with_every_kind_of_features_as_typed_and_as_picked() {
    let agents = typed_agents();
    assert!(agents.len() > 150);
    let failures = each_seed(agents.len() as u64, |index| {
        let (learner, features, typed) = &agents[index as usize];
        let length = if learner.acts() { "episodes: 400" } else { "sweeps: 400" };
        let typed_preset = preset(
            &format!("Preset(world: {FOUR_BY_THREE}, {length}, max_episode_steps: 100, agents: [{typed}])"),
            &[],
        );
        let world = &typed_preset.world;
        let mut picked = AgentSpec::for_world(LearnerSpec::Sarsa(Default::default()), world);
        picked.set_learner(learner.clone(), world);
        if features.is_some() {
            picked.set_features(features.clone(), world);
        }
        assert_eq!(picked.learner, typed_preset.agents[0].learner, "{typed}");

        // A controller must come to earn more than it does at random, and a predictor must lose a fifth of its error.
        let predicts = picked.explore.as_ref().is_some_and(|way| way.is_fixed());
        let experiment = Experiment::new(typed_preset).unwrap();
        let study = Study::new(&experiment, vec![if predicts { Metric::RmsError } else { Metric::Return }]);
        let results: Vec<_> = (0..5).map(|seed| study.run_seed(0, seed, None, &mut |_| {})).collect();
        let [median, _] = puzzlebox::experiment::statistics::middles(
            &results.iter().map(|result| result.means[0]).collect::<Vec<_>>(),
        );
        let at_first =
            Meter::new(100, false).measure(Metric::RmsError, &*experiment.run(0, 0), PATIENT).unwrap();
        let has_learned = if predicts { median < 0.8 * at_first } else { median > -1.2 };
        (!has_learned || results.iter().any(|result| result.diverged)).then(|| format!("{typed}: {median}"))
    });
    assert_eq!(failures.into_iter().flatten().collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_default_diverges_where_rewards_are_large_or_episodes_long() {
    let agents = typed_agents();
    for world in ["Grid()", "Walk(states: 19, left_reward: -1)", "MountainCar(resolution: 8)", "CartPole"] {
        let diverged = each_seed(agents.len() as u64, |index| {
            let typed = &agents[index as usize].2;
            let text =
                format!("Preset(world: {world}, steps: 1500, max_episode_steps: 300, agents: [{typed}])");
            let experiment = Experiment::new(preset(&text, &[])).ok()?;
            finished(&experiment, 0, 0).progress().diverged_at.map(|_| typed)
        });
        assert_eq!(diverged.into_iter().flatten().collect::<Vec<_>>(), [""; 0], "{world}");
    }
}

#[test]
fn traces_over_boxes_converge() {
    let walk = "Preset(world: Walk(states: 19, left_reward: -1), episodes: 200, agents: [(learner: TdLambda(alpha: 0.1), features: Coarse())])";
    // The error begins at 0.55. Five boxes cannot bring it below about 0.2.
    for traces in ["traces=Replacing", "traces=Accumulating"] {
        assert_between(mean(&tails(&experiment(walk, &[traces]), 0, Metric::RmsError, 10, 40)), 0.15, 0.4);
    }
}

#[test]
fn groups_are_as_many_as_asked_for_and_boxes_leave_no_gap() {
    let active = |experiment: &Experiment| -> Vec<Vec<usize>> {
        let (run, mdp) = (experiment.run(0, 0), &experiment.task().mdp);
        let Some(Function::Linear(linear)) = run.internals().function else { panic!("it keeps no features") };
        let of_state = |state| {
            let mut active = Vec::new();
            linear.features.each(mdp.point(state), |feature, _| active.push(feature));
            active
        };
        mdp.states().map(of_state).collect()
    };
    for fields in 1..=6 {
        let with_fields = |name| {
            let mut preset = Preset::clone(opened(name).preset());
            preset.set("fields", &Value::Number(fields as f64)).unwrap();
            Experiment::new(preset).unwrap()
        };
        let groups: std::collections::BTreeSet<_> =
            active(&with_fields("numbers/groups-car.ron")).concat().into_iter().collect();
        assert_eq!(groups.len(), fields * fields);
        assert!(active(&with_fields("numbers/coarse-gaps.ron")).iter().all(|on| !on.is_empty()), "{fields}");
    }
}

#[test]
fn an_agent_that_cannot_see_the_state_counts_and_aims_by_what_it_sees() {
    assert_eq!(scores("numbers/hidden-monte-carlo.ron", "start_value"), [2.0, 1.5]);
    let corridor = opened("numbers/corridor-sarsa.ron");
    let best = corridor.task().solve(&Aim::BestSoft(0.1), PATIENT).unwrap();
    // The corridor's start is worth 2(p − 2) / (p(1 − p)) if it goes right with chance p.
    assert_close(&[best.start_value()], &[2.0 * (0.95 - 2.0) / (0.95 * 0.05)], 1e-9);

    let mut counting = Preset::clone(corridor.preset());
    counting.agents[0].explore = Some(puzzlebox::experiment::ExploreSpec::Ucb(Default::default()));
    let mut run = Experiment::new(counting).unwrap().run(0, 0);
    advance(&mut *run, Stop::after_steps(50));
    assert_eq!(run.estimates().unwrap().indices(0), run.estimates().unwrap().indices(2));
}

#[test]
fn dyna_samples_what_it_has_seen_and_still_notices_a_wall_that_moves() {
    let earned = scores("numbers/dyna-lake.ron", "greedy_return");
    assert!(earned[1] > 0.48 && earned[1] > earned[0] - 0.03, "{earned:?}");
    let slippery = experiment("changing-maze", &["world.slip=0.1", "alpha=0.3", "kappa=0.001"]);
    assert!(mean(&tails(&slippery, 1, Metric::Return, 20, 5)) > 0.7);
    let [counts, latest] = ["model=Counts", "model=Latest"]
        .map(|model| fingerprint(&*finished(&experiment("changing-maze", &[model]), 1, 0)));
    assert_eq!(counts, latest);
}

#[test]
fn exits_can_start_at_zero_as_in_cs188() {
    let mut preset = Preset::clone(opened("numbers/first-sweep.ron").preset());
    let after = |preset: &Preset, sweeps| {
        let mut run = Experiment::new(preset.clone()).unwrap().run(0, 0);
        advance(&mut *run, Stop::NEVER.or_after_episodes(sweeps));
        state_values(&*run)
    };
    assert_eq!(after(&preset, 1), [0.0, 0.5, 1.0]);
    preset.set("exits", &Value::parse("Swept")).unwrap();
    assert_eq!([after(&preset, 1), after(&preset, 2)], [[0.0, 0.0, 1.0], [0.0, 0.5, 1.0]]);
}

#[test]
fn results_do_not_depend_on_the_processors_own_functions() {
    for name in [
        case("numbers/fma-pole.ron"),
        "bandits".to_owned(),
        "short-corridor".to_owned(),
        "radial-basis".to_owned(),
    ] {
        let run = || {
            let mut run = command("run --json --seeds 4 --episodes 150 --metrics return,start_value");
            run.arg(&name);
            run
        };
        assert_eq!(text(&mut run()), text(run().env("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-FMA,-AVX2")));
    }
}

#[test]
fn a_change_takes_over_from_a_schedule() {
    assert_eq!(scores("numbers/change-after-schedule.ron", "return"), [-13.0]);
    let fading = r#"Preset(agents: [(learner: Sarsa(alpha: 1, alpha_schedule: (shape: Exponential, factor: 0.5)))],
        max_episode_steps: 2, changes: [(after: 3, set: {"alpha": 0.3})])"#;
    let alphas: Vec<_> = explained(&experiment(fading, &[]), 0, 12)
        .iter()
        .step_by(2)
        .map(|step| step.updates[0].alpha.unwrap())
        .collect();
    assert_eq!(alphas, [1.0, 0.5, 0.25, 0.3, 0.3, 0.3]);
}

#[test]
fn a_change_acts_at_its_step_or_as_a_shorter_episode_ends() {
    for (step, first_changed) in [(13, 13), (1000, 20)] {
        let mut cliff = preset("cliff-walking", &["max_episode_steps=20"]);
        cliff.changes.push(Change {
            set: [("alpha".to_owned(), Value::Number(0.05))].into(),
            ..Change::at(Moment { tick: 0, step })
        });
        let steps = explained(&Experiment::new(cliff).unwrap(), 0, 40);
        assert_eq!(steps.iter().position(|step| step.updates[0].alpha == Some(0.05)), Some(first_changed));
    }
}

#[test]
fn a_setting_that_would_come_to_nothing_is_refused() {
    for (fields, words) in [
        (r#"episodes: 10, changes: [(after: 10, set: {"epsilon": 0})]"#, "never happens"),
        ("world: Bandit(arms: 10, means: [1, 2])", "`means` lists 2"),
        ("world: Bandit(payout: Bernoulli, noise: 2)", "only for normal arms"),
        (r#"lesson: (try_this: [(text: "Go", set: {"alpah": 1})])"#, "did you mean `alpha`"),
        (r#"lesson: (try_this: [(text: "Go")])"#, "names no parameter"),
        (r#"lesson: (try_this: [(text: "Go", set: {"epsilon_to": 0})])"#, "no effect"),
        ("agents: [(learner: Sarsa(alpha_schedule: (to: 0.1)))]", "needs a `shape`"),
        (r#"steps: 9, changes: [(after: 1, step: 1, set: {"epsilon": 0})]"#, "counted in episodes"),
    ] {
        let path = file("ron", format!("Preset({fields})"));
        let said = complaint(command("run").arg(&path));
        assert!(said.contains(words), "{said}");
    }
    assert!(
        complaint(command("run").arg(case("numbers/offpolicy-cover.ron")))
            .contains("does not cover the target")
    );
    assert!(complaint(&mut command("run cliff-walking --set epsilon_to=0")).contains("no effect"));
    assert!(complaint(&mut command("sweep cliff-walking --vary epsilon_over=5,50")).contains("no effect"));
    let late = file("ron", r#"Preset(episodes: 10, changes: [(after: 10, set: {"epsilon": 0})])"#);
    assert_eq!(answer_for("run --episodes 30 --seeds 1", &late)["agents"][0]["seeds"], 1);
}

#[test]
fn what_was_saved_opens_even_with_a_setting_that_does_nothing() {
    let shortened = file("ron", text(&mut command("show changing-maze --set steps=500")));
    let output = command("run --seeds 1").arg(&shortened).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("never happens"));
    let bandit = experiment(
        "Preset(world: Bandit(arms: 10, payout: Normal, centre: 0, noise: 1, means: [1, 2]))",
        &[],
    );
    assert_eq!(bandit.task().mdp.action_count(), 2);
    assert_eq!(files::parse_preset(&files::preset_to_text(bandit.preset())).unwrap(), **bandit.preset());
}
