//! What the lessons' texts and buttons claim, over many seeds.

use puzzlebox::experiment::{Experiment, Study, built_in};
use puzzlebox::run::{Metric, Route, RouteEnd, Run, Stop};

use crate::support::*;

/// A lesson after one of its buttons has been pressed before playing.
pub fn tried(name: &str, button: usize) -> Experiment {
    let mut preset = preset(name, &[]);
    preset.try_this(&preset.lesson.try_this[button].clone(), Default::default()).unwrap();
    Experiment::new(preset).unwrap()
}

/// The mean over the last fifth, as the window and the command show it.
pub fn score(experiment: &Experiment, agent: usize, metric: Metric) -> f64 {
    let preset = experiment.preset();
    let tail = if metric.is_exact() {
        1
    } else {
        (preset.length() / 5).min(if preset.steps.is_some() { 5 } else { u64::MAX })
    };
    mean(&tails(experiment, agent, metric, preset.seeds.0.min(100.0) as u64, tail))
}

/// The highest row of each seed's greedy route on the cliff, or None for a loop.
fn highest_rows(experiment: &Experiment, agent: usize) -> Vec<Option<usize>> {
    each_seed(100, |seed| {
        let route =
            Route::greedy(&experiment.task().mdp, finished(experiment, agent, seed).estimates().unwrap(), 36);
        route.moves.iter().map(|step| step.0 / 12).min().filter(|_| route.end == RouteEnd::Arrives)
    })
}

fn share(rows: &[Option<usize>], row: usize) -> f64 {
    rows.iter().filter(|&&found| found == Some(row)).count() as f64 / rows.len() as f64
}

#[test]
fn every_lesson_has_a_text_and_buttons_that_work() {
    for (name, _) in built_in::PRESETS {
        let lesson = preset(name, &[]).lesson;
        assert!(!lesson.text.is_empty() && (2..=4).contains(&lesson.try_this.len()), "{name}");
        (0..lesson.try_this.len())
            .for_each(|button| assert_ne!(**tried(name, button).preset(), preset(name, &[])));
    }
}

#[test]
fn cliff_walking() {
    let cliff = experiment("cliff-walking", &[]);
    let watched = cliff.preset().watch_seed.0 as usize;
    assert_eq!((highest_rows(&cliff, 0)[watched], highest_rows(&cliff, 1)[watched]), (Some(0), Some(2)));
    let [greedy, fading, expected, slippery] = [0, 1, 2, 3].map(|button| tried("cliff-walking", button));
    assert_eq!(score(&greedy, 1, Metric::Return), -13.0);
    assert_between(score(&greedy, 0, Metric::Return), -19.0, -15.0);
    assert!(
        share(&highest_rows(&expected, 2), 1) > 0.95
            && score(&expected, 2, Metric::Return) > score(&cliff, 0, Metric::Return)
    );
    assert!(score(&fading, 1, Metric::Return) > -13.01 && score(&fading, 0, Metric::Return) < -15.0);
    assert!(share(&highest_rows(&slippery, 1), 2) < 0.05);
}

#[test]
fn value_iteration() {
    let arrows = |experiment: &Experiment, state: usize| {
        let mut row = [0.0; 4];
        finished(experiment, 0, 0).estimates().unwrap().greedy_policy(state, &mut row);
        row.iter().position(|&chance| chance == 1.0).map(|action| &"URDL"[action..=action])
    };
    assert!(score(&experiment("value-iteration", &[]), 0, Metric::RmsError) < 1e-6);
    let [painful, free, in_place] = [0, 1, 2].map(|button| tried("value-iteration", button));
    assert_eq!(
        [arrows(&painful, 6), arrows(&painful, 11), arrows(&free, 6), arrows(&free, 11)],
        ["R", "U", "L", "D"].map(Some)
    );
    let error_early = |agent| {
        let mut preset = puzzlebox::experiment::Preset::clone(in_place.preset());
        preset.length_setting().store(10.0);
        score(&Experiment::new(preset).unwrap(), agent, Metric::RmsError)
    };
    assert!(error_early(1) < error_early(0));
}

#[test]
fn policy_iteration() {
    let first_optimal = |agent| {
        (1..150).find(|sweeps| {
            score(&experiment("policy-iteration", &[&format!("sweeps={sweeps}")]), agent, Metric::PolicyLoss)
                == 0.0
        })
    };
    assert!(first_optimal(1).unwrap() < first_optimal(0).unwrap());
    assert_between(
        finished(&tried("policy-iteration", 0), 2, 0).estimates().unwrap().state_value(1),
        8.785,
        8.795,
    );
    (0..3).for_each(|agent| assert!(score(&tried("policy-iteration", 1), agent, Metric::RmsError) < 0.01));
    // From (1,3), just below B, up leads to B and left toward A.
    assert_eq!(
        (
            optimal(&experiment("policy-iteration", &[])).best_actions(8),
            optimal(&tried("policy-iteration", 2)).best_actions(8)
        ),
        (vec![3], vec![0])
    );
}

#[test]
fn reward_grid() {
    let lesson = experiment("reward-grid", &[]);
    assert!(score(&experiment("reward-grid", &["episodes=50"]), 0, Metric::RmsError) < 1e-3);
    assert!(
        mean(&each_seed(100, |seed| finished(&lesson, 1, seed).estimates().unwrap().state_value(0)))
            < optimal(&lesson).values[0] - 0.5
    );
    assert!(score(&tried("reward-grid", 0), 1, Metric::RmsError) < score(&lesson, 1, Metric::RmsError));
    assert!(optimal(&tried("reward-grid", 1)).start_value() > optimal(&lesson).start_value());
    // Just above the +3, the best move is down into it only when the future counts for less.
    assert!(
        optimal(&lesson).best_actions(17) != [2] && optimal(&tried("reward-grid", 2)).best_actions(17) == [2]
    );
}

#[test]
fn homework_grid() {
    let passing = |experiment: &Experiment, agent| {
        mean(
            &tails(experiment, agent, Metric::Return, 100, 500)
                .iter()
                .map(|&r| f64::from(r > 2.0))
                .collect::<Vec<_>>(),
        )
    };
    let lesson = experiment("homework-grid", &[]);
    assert!(passing(&lesson, 0) < 0.1 && passing(&lesson, 1) > 0.9);
    (0..2).for_each(|agent| assert!(passing(&tried("homework-grid", 0), agent) < 0.1));
    let exploring = tried("homework-grid", 1);
    assert!(score(&exploring, 0, Metric::GreedyReturn) < score(&exploring, 1, Metric::GreedyReturn) - 1.0);
}

#[test]
fn frozen_lake() {
    for agent in 0..2 {
        assert!(
            score(&tried("frozen-lake", 0), agent, Metric::Return)
                > 1.4 * score(&experiment("frozen-lake", &[]), agent, Metric::Return)
        );
        assert_between(score(&tried("frozen-lake", 1), agent, Metric::Return), 0.85, 0.9);
    }
}

#[test]
fn off_policy() {
    let lesson = experiment("off-policy", &[]);
    let lived =
        |agent| explained(&lesson, agent, 25_000).iter().map(|step| step.experience).collect::<Vec<_>>();
    assert!(lived(0) == lived(1) && lived(1) == lived(2));
    assert_between(score(&lesson, 0, Metric::StartValue), -147.0, -133.0);
    assert_between(score(&lesson, 1, Metric::StartValue), -150.95, -150.85);
    assert_between(score(&lesson, 2, Metric::StartValue), -7.465, -7.455);
    assert_between(score(&tried("off-policy", 0), 0, Metric::StartValue), -153.0, -147.0);
    assert_between(optimal(&tried("off-policy", 1)).start_value(), -2.0, -1.999);
}

/// The mean of a metric at one episode, over a hundred seeds.
fn at_episode(experiment: &Experiment, agent: usize, metric: Metric, episode: u64) -> f64 {
    let study =
        Study { episodes: Some(episode), steps: None, tail: Some(1), ..Study::new(experiment, vec![metric]) };
    mean(&each_seed(100, |seed| study.run_seed(agent, seed, None, &mut |_| {}).means[0]))
}

/// The mean of a metric over whole runs.
fn overall(experiment: &Experiment, agent: usize, metric: Metric) -> f64 {
    mean(&tails(experiment, agent, metric, experiment.preset().seeds.0.min(500.0) as u64, u64::MAX))
}

#[test]
fn puzzle_box() {
    let (lesson, random, one_step) =
        (experiment("puzzle-box", &[]), tried("puzzle-box", 0), tried("puzzle-box", 1));
    assert!(at_episode(&lesson, 0, Metric::Steps, 1) > 5.0 * score(&lesson, 0, Metric::Steps));
    assert!(
        score(&random, 1, Metric::Steps) > 200.0
            && overall(&one_step, 0, Metric::Steps) > overall(&lesson, 0, Metric::Steps)
    );
}

#[test]
fn passive_learning() {
    let errors = |experiment: &Experiment| {
        (0..experiment.preset().agents.len())
            .map(|agent| score(experiment, agent, Metric::RmsError))
            .collect::<Vec<_>>()
    };
    let (lesson, [one_sweep, longer, constant]) = (
        errors(&experiment("passive-learning", &[])),
        [0, 1, 2].map(|button| errors(&tried("passive-learning", button))),
    );
    assert!(lesson[1] < lesson[0] && lesson[0] < lesson[2] && one_sweep[1] < 1.1 * lesson[1]);
    assert!(
        (0..3).all(|agent| longer[agent] < lesson[agent])
            && longer[2] > longer[0].max(longer[1])
            && constant[3] > constant[0]
    );
}

#[test]
fn random_walk() {
    let error =
        |experiment: &Experiment, agent, episode| at_episode(experiment, agent, Metric::RmsError, episode);
    let (lesson, [halved, doubled, three]) =
        (experiment("random-walk", &[]), [0, 1, 2].map(|button| tried("random-walk", button)));
    assert!(error(&lesson, 0, 25) < error(&lesson, 1, 25) && error(&lesson, 0, 35) < error(&lesson, 0, 100));
    assert!(error(&halved, 0, 10) > error(&lesson, 0, 10) && error(&halved, 0, 100) < error(&lesson, 0, 100));
    assert!(
        error(&doubled, 1, 10) < error(&lesson, 1, 10) && error(&doubled, 1, 100) > error(&lesson, 1, 100)
    );
    assert_between(error(&three, 2, 100), error(&lesson, 0, 100), error(&lesson, 1, 100));
}

#[test]
fn action_values_and_the_predictor() {
    let lesson = experiment("action-values", &[]);
    assert!(
        score(&lesson, 0, Metric::RmsError) < 0.02
            && score(&tried("action-values", 0), 0, Metric::RmsError) > 0.04
    );
    let [random, best] = [0, 1].map(|agent| state_values(&*finished(&tried("action-values", 1), agent, 0)));
    assert!(lesson.task().reachable().iter().all(|&state| best[state] > random[state]));
    (0..2).for_each(|agent| {
        assert!(finished(&tried("you-are-the-predictor", 1), agent, 0).progress().diverged_at.is_some())
    });
}

#[test]
fn greedy_agent() {
    let losses = |experiment: &Experiment, agent| tails(experiment, agent, Metric::PolicyLoss, 100, 1);
    let above = |losses: Vec<f64>, bar: f64| losses.iter().filter(|&&loss| loss > bar).count();
    let (lesson, [patient, longer]) =
        (experiment("greedy-agent", &[]), [0, 1].map(|button| tried("greedy-agent", button)));
    assert!(
        above(losses(&lesson, 0), 0.05) > 50
            && above(losses(&lesson, 1), 0.05) < 5
            && above(losses(&longer, 0), 0.05) > 50
    );
    assert!(above(losses(&patient, 1), 1e-6) < above(losses(&longer, 1), 1e-6));
    let watched = lesson.preset().watch_seed.0 as usize;
    assert!(losses(&lesson, 0)[watched] > 0.05 && losses(&lesson, 1)[watched] < 0.05);
}

#[test]
fn model_based() {
    let worth = |experiment: &Experiment, agent, episode| {
        at_episode(experiment, agent, Metric::GreedyReturn, episode)
    };
    let (lesson, [one_sweep, slippery]) =
        (experiment("model-based", &[]), [0, 1].map(|button| tried("model-based", button)));
    assert!(
        worth(&lesson, 0, 30) > worth(&lesson, 1, 100)
            && overall(&lesson, 0, Metric::Steps) < overall(&lesson, 1, Metric::Steps)
    );
    assert!(
        worth(&one_sweep, 0, 5) < worth(&lesson, 0, 5)
            && worth(&one_sweep, 0, 100) > worth(&lesson, 0, 100) - 0.1
    );
    assert_between(worth(&slippery, 0, 100), worth(&slippery, 1, 100), worth(&lesson, 0, 100));
}

#[test]
fn dyna_and_the_changing_maze() {
    let prioritized = tried("dyna-maze", 1);
    assert!(at_episode(&prioritized, 2, Metric::Steps, 2) < at_episode(&prioritized, 1, Metric::Steps, 2));
    let goals = |experiment: &Experiment, agent| {
        each_seed(100, |seed| {
            let mut run = experiment.run(agent, seed);
            [1000, 2000, 3000].map(|steps| {
                (advance(&mut *run, Stop::after_steps(steps)), run.progress().finished_episodes()).1
            })
        })
    };
    let total = |goals: Vec<[u64; 3]>, when: usize| goals.iter().map(|goals| goals[when]).sum::<u64>();
    let stuck = |goals: Vec<[u64; 3]>| goals.iter().map(|goals| goals[1] == goals[2]).collect::<Vec<_>>();
    let count = |stuck: Vec<bool>| stuck.into_iter().filter(|&stuck| stuck).count();
    let (lesson, [curious, random]) =
        (experiment("changing-maze", &[]), [0, 1].map(|button| tried("changing-maze", button)));
    assert!(
        stuck(goals(&lesson, 0))[lesson.preset().watch_seed.0 as usize]
            && count(stuck(goals(&lesson, 1))) == 0
    );
    assert!(2 * total(goals(&curious, 1), 2) < total(goals(&lesson, 1), 2));
    assert!(count(stuck(goals(&random, 0))) < count(stuck(goals(&lesson, 0))));
    (0..2).for_each(|agent| assert!(total(goals(&random, agent), 0) < total(goals(&lesson, agent), 0)));
}

#[test]
fn bandits_and_gittins() {
    let regret = |experiment: &Experiment, agent| overall(experiment, agent, Metric::Regret);
    let late_share =
        |experiment: &Experiment, agent| mean(&tails(experiment, agent, Metric::BestAction, 1000, 100));
    let [optimistic, thompson, gradient, quiet] = [0, 1, 2, 3].map(|button| tried("bandits", button));
    assert!([3, 2, 1, 0].map(|agent| regret(&thompson, agent)).is_sorted());
    assert!(late_share(&optimistic, 3) > late_share(&optimistic, 1) && late_share(&quiet, 0) < 0.3);
    assert_between(late_share(&gradient, 3), 0.82, 0.88);

    let (lesson, [impatient, longer]) =
        (experiment("gittins", &[]), [0, 1].map(|button| tried("gittins", button)));
    assert!(
        regret(&lesson, 0) < regret(&lesson, 1).min(regret(&lesson, 2))
            && regret(&impatient, 0) > regret(&lesson, 0)
    );
    assert!(regret(&longer, 1) < regret(&longer, 0));
}

#[test]
fn exploration() {
    let (lesson, [boltzmann, modest, fading]) =
        (experiment("exploration", &[]), [0, 1, 2].map(|button| tried("exploration", button)));
    let earned = |experiment: &Experiment, agent| score(experiment, agent, Metric::Return);
    assert!(earned(&lesson, 0) < 1.5 && earned(&lesson, 1) > 9.9 && earned(&lesson, 2) > 9.9);
    assert!(earned(&boltzmann, 3) < 1.5 && earned(&modest, 1) < 1.5);
    assert_between(earned(&fading, 0), 1.5, 5.0);
}

#[test]
fn cliff_glie() {
    let (lesson, [at_once, never]) =
        (experiment("cliff-glie", &[]), [0, 1].map(|button| tried("cliff-glie", button)));
    assert_between(score(&lesson, 1, Metric::Return), -13.01, -13.0);
    assert_between(mean(&tails(&lesson, 0, Metric::Return, 100, 50)), -17.0, -15.0);
    assert_between(share(&highest_rows(&at_once, 0), 2), 0.9, 0.99);
    assert!(score(&never, 1, Metric::Return) < score(&never, 0, Metric::Return));
}

#[test]
fn maximization_bias() {
    let right =
        |experiment: &Experiment, agent, episode| at_episode(experiment, agent, Metric::BestAction, episode);
    let (lesson, [larger, expected]) =
        (experiment("maximization-bias", &[]), [0, 1].map(|button| tried("maximization-bias", button)));
    assert!(right(&larger, 0, 15) < 0.15 && right(&larger, 0, 80) > right(&lesson, 0, 80));
    assert_between(right(&expected, 2, 35), right(&lesson, 0, 35), 0.5);
}

#[test]
fn eligibility_traces() {
    let first = experiment("eligibility-traces", &["episodes=1"]);
    let [one_step, traced] = [0, 1].map(|agent| finished(&first, agent, first.preset().watch_seed.0 as u64));
    let raised = |run: &dyn Run| action_values(run).iter().filter(|&&value| value > 0.0).count();
    let path: std::collections::BTreeSet<_> = explained(&first, 1, traced.progress().step as usize)
        .iter()
        .map(|step| step.experience.map(|e| (e.state, e.action)))
        .collect();
    assert_eq!(
        (one_step.progress().step, raised(&*one_step), raised(&*traced)),
        (traced.progress().step, 1, path.len())
    );
    let early = |experiment: &Experiment, agent| at_episode(experiment, agent, Metric::Steps, 5);
    let [none, eight] = [0, 1].map(|button| tried("eligibility-traces", button));
    assert!(
        early(&none, 0) == early(&none, 1) && early(&eight, 1).max(early(&eight, 2)) < early(&eight, 0) / 2.0
    );
}

#[test]
fn actor_critic_and_the_corridor() {
    let [traces, floored, reinforce] = [0, 1, 2].map(|button| tried("actor-critic", button));
    let early = |agent| {
        mean(&tails(
            &experiment(&puzzlebox::files::preset_to_text(traces.preset()), &["episodes=50"]),
            agent,
            Metric::Return,
            100,
            50,
        ))
    };
    let late = score(&traces, 0, Metric::Return);
    assert!(
        early(1) > early(0)
            && late > 0.68
            && score(&floored, 0, Metric::Return) < 0.5
            && score(&reinforce, 1, Metric::Return) < late - 0.1
    );

    let [greedy, reckless] = [0, 1].map(|button| tried("short-corridor", button));
    assert!(
        score(&greedy, 2, Metric::Return) < -25.0
            && at_episode(&greedy, 1, Metric::Return, 100) > at_episode(&greedy, 0, Metric::Return, 100)
    );
    assert!(tails(&reckless, 0, Metric::Return, 20, 10).iter().filter(|&&late| late < -200.0).count() > 10);
}

#[test]
fn the_windy_gridworld_and_the_fourth_edition() {
    let starts = [0, 1].map(|button| optimal(&tried("windy-gridworld", button)).start_value());
    assert_close(&starts, &[-7.0, -11.0], 0.5);
    assert_between(score(&tried("windy-gridworld", 2), 1, Metric::Steps), 16.0, 19.0);
    let [third, fourth] =
        [experiment("value-iteration", &[]), tried("value-iteration", 3)].map(|e| optimal(&e));
    assert_close(&[fourth.start_value()], &[third.start_value() + 0.04], 1e-9);
}

#[test]
fn fewer_planning_steps_and_other_bases() {
    let dyna = tried("dyna-maze", 0);
    assert!(at_episode(&dyna, 1, Metric::Steps, 6) < 25.0 && at_episode(&dyna, 0, Metric::Steps, 6) > 100.0);
    let error = |lesson: &Experiment, agent| mean(&tails(lesson, agent, Metric::WeightedRmsError, 10, 1));
    let (cosines, powers) = (tried("tile-coding", 0), tried("tile-coding", 1));
    assert_between(error(&cosines, 2) / error(&cosines, 1), 0.7, 1.4);
    assert!(error(&powers, 2) > error(&powers, 0));
    let plane = tried("linear-features", 0);
    let mut curved = puzzlebox::experiment::Preset::clone(plane.preset());
    curved.try_this(&plane.preset().lesson.try_this[1], Default::default()).unwrap();
    assert!(
        score(&Experiment::new(curved).unwrap(), 0, Metric::RmsError) < score(&plane, 0, Metric::RmsError)
    );
}
