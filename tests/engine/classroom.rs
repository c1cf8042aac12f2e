//! What a whole course relies on: its lessons, its manual, its stored files, and no crash at any setting.

use proptest::prelude::*;
use puzzlebox::experiment::{
    AgentSpec, Experiment, LearnerSpec, Preset, Study, Sweep, built_in, parameters_page,
};
use puzzlebox::files;
use puzzlebox::param::{Kind, Value};
use puzzlebox::run::{Meter, Metric, Stop};
use puzzlebox::solver::PATIENT;
use rand::{RngExt, SeedableRng};

use crate::lessons::{score, tried};
use crate::support::*;

#[test]
fn topics_are_in_one_piece_and_every_algorithm_has_a_lesson() {
    let lessons: Vec<Preset> = built_in::PRESETS.iter().map(|(name, _)| preset(name, &[])).collect();
    let mut topics: Vec<&String> = lessons.iter().map(|lesson| &lesson.topic).collect();
    topics.dedup();
    assert!((1..topics.len()).all(|index| !topics[..index].contains(&topics[index])), "{topics:?}");
    let cast = |lesson: &Preset| {
        [lesson.agents.clone(), lesson.lesson.try_this.iter().flat_map(|button| button.add.clone()).collect()]
            .concat()
    };
    let used: Vec<&str> = lessons.iter().flat_map(cast).map(|agent| agent.learner.key()).collect();
    LearnerSpec::all().iter().for_each(|learner| assert!(used.contains(&learner.key()), "{}", learner.key()));
}

#[test]
fn the_manual_is_current() {
    assert!(
        include_str!("../../docs/parameters.md").replace('\r', "") == parameters_page(),
        "run `cargo run --example parameters > docs/parameters.md`"
    );
    built_in::PRESETS.iter().for_each(|(name, _)| {
        assert!(include_str!("../../docs/lessons.md").contains(&format!("`{name}`")), "{name}")
    });
}

#[test]
fn a_version_1_preset_still_opens_whole_and_runs_the_same() {
    let text = std::fs::read_to_string(data("frozen/version-1.ron")).unwrap();
    let stored = Experiment::new(files::parse_preset(&text).unwrap()).unwrap();
    // Dyna's model had no name then, and kept the latest outcome.
    let written = files::preset_to_text(stored.preset());
    let (added, kept): (Vec<_>, Vec<_>) = written.lines().partition(|line| line.trim() == "model: Latest,");
    assert_eq!((added.len(), kept), (1, text.lines().collect()));
    let returns = [0, 1, 2].map(|agent| mean(&tails(&stored, agent, Metric::Return, 3, 10)));
    assert_close(&returns, &[5.4666666667, 5.4666666667, -7.4], 1e-9);
}

/// The mean steps of these episodes, which count from 1.
fn steps(lesson: &Experiment, agent: usize, episodes: std::ops::RangeInclusive<u64>) -> f64 {
    let study = Study {
        episodes: Some(*episodes.end()),
        tail: Some(episodes.count() as u64),
        ..Study::new(lesson, vec![Metric::Steps])
    };
    mean(&each_seed(200, |seed| study.run_seed(agent, seed, None, &mut |_| {}).means[0]))
}

#[test]
fn the_opening_lessons() {
    let lesson = tried("agent-and-environment", 0);
    assert!(steps(&lesson, 0, 50..=60) < 9.0 && steps(&lesson, 0, 1..=1) > 30.0);
    assert_between(steps(&lesson, 1, 31..=60) / steps(&lesson, 1, 1..=30), 0.9, 1.1);
    let [explorer, traces, tiles] = [0, 1, 2].map(|button| tried("three-challenges", button));
    let (first, next) = (steps(&explorer, 0, 1..=1), steps(&explorer, 0, 2..=10));
    assert!(
        first > 200.0 && steps(&explorer, 1, 1..=1) < 0.8 * first,
        "{first} {}",
        steps(&explorer, 1, 1..=1)
    );
    assert_eq!(steps(&traces, 1, 1..=1), first);
    assert!(
        steps(&traces, 1, 2..=10) < next / 2.0 && steps(&tiles, 1, 2..=10) < next / 2.0,
        "{next} {} {}",
        steps(&traces, 1, 2..=10),
        steps(&tiles, 1, 2..=10)
    );
}

#[test]
fn the_lambda_lesson() {
    let errors = |lesson: &Experiment, setting| {
        let sweep: &Sweep = lesson.preset().sweep.as_ref().unwrap();
        let point = Experiment::new(sweep.apply(lesson.preset(), setting).unwrap()).unwrap();
        [0, 1, 2].map(|agent| mean(&tails(&point, agent, Metric::RmsError, 100, 10)))
    };
    let usual = experiment("lambda-walk", &[]);
    let ([forward, backward, online], [_, overshot, steady]) = (errors(&usual, 0), errors(&usual, 9));
    assert_close(&[backward, online], &[forward; 2], 0.01);
    assert!(overshot > 1.5 * steady && steady < 0.35 && errors(&tried("lambda-walk", 1), 9)[1] < 0.35);
    let [_, backward, online] = errors(&tried("lambda-walk", 0), 4);
    assert_close(&[backward], &[online], 1e-12);
}

#[test]
fn buttons_that_add_the_rarer_algorithms() {
    let lake = tried("frozen-lake", 2);
    let [sarsa, q_learning, monte_carlo] =
        [0, 1, 2].map(|agent| mean(&tails(&lake, agent, Metric::Return, 30, 1000)));
    assert!(monte_carlo < sarsa.min(q_learning), "{sarsa} {q_learning} {monte_carlo}");
    let car = tried("mountain-car", 2);
    let study = Study { episodes: Some(30), tail: Some(30), ..Study::new(&car, vec![Metric::Steps]) };
    let [plain, dutch] = [0, 2]
        .map(|agent| mean(&each_seed(10, |seed| study.run_seed(agent, seed, None, &mut |_| {}).means[0])));
    assert!(dutch < 0.8 * plain, "{dutch} {plain}");
    let batch = tried("batch-learning", 2);
    let [fitted, counted, replayed] = [2, 3, 4].map(|agent| score(&batch, agent, Metric::GreedyReturn));
    assert!((fitted - counted).abs() < 0.2 && replayed > counted + 0.5, "{fitted} {counted} {replayed}");
    let mut longer = Preset::clone(batch.preset());
    longer.set("sweeps", &Value::Number(400.0)).unwrap();
    assert_close(&[score(&Experiment::new(longer).unwrap(), 4, Metric::GreedyReturn)], &[counted], 0.2);
}

/// Every learner, in every kind of world that it fits, with each parameter at one end of its range or the other.
#[test]
fn no_setting_in_range_makes_any_agent_panic() {
    let worlds = [
        r#"Grid(map: ["S.L#", "C.DG"], slip: 0.1)"#,
        crate::worlds::RACE_CAR,
        "Walk(states: 3)",
        "Bandit(arms: 3, payout: Bernoulli)",
        "Trial()",
        r#"Episodes(["A 1 B 0 A 2", "B -1"])"#,
        "MountainCar(resolution: 4)",
        "CartPole",
        "Backgammon",
        r#"Log(states: ["a", "b"], actions: ["x", "y"], rows: [(0, 1, 1, 0, false), (0, 0, -1, 1, false)])"#,
    ];
    let cases: Vec<_> = worlds
        .iter()
        .flat_map(|world| LearnerSpec::all().into_iter().map(move |learner| (world, learner)))
        .collect();
    let ran = each_seed(4 * cases.len() as u64, |seed| {
        let ((world, learner), mut rng) =
            (&cases[seed as usize / 4], puzzlebox::world::Rng::seed_from_u64(seed));
        let mut case = preset(&format!("Preset(world: {world}, max_episode_steps: 20)"), &[]);
        case.agents = vec![AgentSpec::new(learner.clone())];
        case.fill_in();
        let [mut ways, mut keeps] = [0, 1].map(|_| rng.random::<u32>() as usize);
        let (choices, features) = (
            case.agents[0].explore_choices(&case.world, &[]),
            case.agents[0].feature_choices(&case.world, &[]),
        );
        (ways, keeps) = (ways % choices.len().max(1), keeps % features.len().max(1));
        (case.agents[0].explore, case.agents[0].features) =
            (choices.get(ways).cloned(), features.get(keeps).cloned().flatten());
        for (name, param, _) in
            case.parameters().into_iter().filter(|(name, ..)| name.contains('.') || name == "gamma")
        {
            let ends = match param.kind {
                Kind::Real { range, .. } => range,
                // The top of a size only costs time and memory, and has its own tests.
                Kind::Count { range, .. } => [range[0], range[1].min(range[0] + 5.0)],
                Kind::Choice(choices) => [0.0, choices.len() as f64 - 1.0],
            };
            if let Some(&end) =
                ends.get(rng.random_range(0..3)).filter(|_| !name.starts_with("world.") || seed % 2 == 0)
            {
                case.set(&name, &param.value(end)).unwrap();
            }
        }
        let Ok(experiment) = Experiment::new(case) else { return false };
        let (mut run, mut explanation) = (experiment.watched_run(0, seed), Default::default());
        while run.explain_step(Stop::after_steps(60), &mut explanation) {}
        let mut meter = Meter::new(20, false);
        Metric::ALL
            .iter()
            .for_each(|&metric| assert!(!meter.measure(metric, &*run, PATIENT).unwrap().is_infinite()));
        assert!(run.progress().total_steps == 60 || run.progress().diverged_at.is_some());
        true
    });
    assert!(ran.iter().filter(|&&ran| ran).count() > 500);
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_map_is_refused_or_can_be_saved_and_run(text in r#"[SSGG...FHC#LD0011_5+\-s\n\n\n \t\r,\[\]"'é\u{feff}]{0,40}"#) {
        if let Ok(files::BareMap { grid, .. }) = files::parse_map(&text, &Default::default()) {
            let preset = Preset::for_bare_world(text, puzzlebox::world::WorldSpec::Grid(grid), 1);
            prop_assert_eq!(&files::parse_preset(&files::preset_to_text(&preset)).unwrap(), &preset);
            if let Ok(experiment) = Experiment::new(preset) {
                advance(&mut *experiment.run(0, 0), Stop::after_steps(30));
            }
        }
    }

    #[test]
    fn a_setting_is_refused_or_can_be_saved(
        name in r"(world\.|SARSA\.|\.)?(alpha|gamma|slip|episodes|epsilon_to|epsilon_schedule|seeds|moves|.{0,3})",
        value in r"[=+\-]?([0-9]{0,3}\.?[0-9]{0,2}(e-?[0-9]{1,3})?|inf|NaN|linear|eight|.{0,3})",
    ) {
        let mut preset = Preset::default();
        if Value::parse_assignment(&format!("{name}={value}")).and_then(|(name, value)| preset.set(&name, &value)).is_ok() {
            let reloaded = files::parse_preset(&files::preset_to_text(&preset));
            prop_assert!(reloaded.is_ok_and(|reloaded| reloaded.length() == preset.length() && reloaded.world == preset.world));
        }
    }
}

#[test]
fn a_part_of_a_constant_schedule_is_known_to_be_idle() {
    let fading = preset("cliff-walking", &["SARSA.epsilon_schedule=Linear"]);
    let idle = ["epsilon_to", "Q-learning.epsilon_to", "alpha_schedule", "max_episode_steps"]
        .map(|name| fading.check_has_effect(name).is_err());
    assert_eq!(idle, [false, true, false, false]);
    assert!(fading.check_has_effect("epsilon_factor").is_err());
}
