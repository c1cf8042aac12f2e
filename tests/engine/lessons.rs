//! What the lessons' texts and buttons claim, over many seeds.

use puzzlebox::experiment::{Experiment, built_in};
use puzzlebox::run::{Metric, Route, RouteEnd};

use crate::support::*;

/// A lesson after one of its buttons has been pressed before playing.
pub fn tried(name: &str, button: usize) -> Experiment {
    let mut preset = preset(name, &[]);
    preset.try_this(&preset.lesson.try_this[button].clone(), 0).unwrap();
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

#[track_caller]
pub fn assert_between(value: f64, low: f64, high: f64) {
    assert!((low..=high).contains(&value), "{value} is not between {low} and {high}");
}

/// The highest row of each seed's greedy route on the cliff, or None for a loop.
fn highest_rows(experiment: &Experiment, agent: usize) -> Vec<Option<usize>> {
    each_seed(100, |seed| {
        let route = Route::greedy(&experiment.task().mdp, finished(experiment, agent, seed).beliefs(), 36);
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
    let [greedy, expected, smaller, slippery] = [0, 1, 2, 3].map(|button| tried("cliff-walking", button));
    assert_eq!(score(&greedy, 1, Metric::Return), -13.0);
    assert_between(score(&greedy, 0, Metric::Return), -19.0, -15.0);
    assert!(
        share(&highest_rows(&expected, 2), 1) > 0.95
            && score(&expected, 2, Metric::Return) > score(&cliff, 0, Metric::Return)
    );
    assert!(
        share(&highest_rows(&smaller, 0), 1) > 0.7
            && score(&smaller, 0, Metric::Return) > score(&cliff, 0, Metric::Return)
    );
    assert!(share(&highest_rows(&slippery, 1), 2) < 0.05);
}

#[test]
fn value_iteration() {
    let arrows = |experiment: &Experiment, state: usize| {
        let mut row = [0.0; 4];
        finished(experiment, 0, 0).beliefs().greedy_policy(state, &mut row);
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
    assert_between(finished(&tried("policy-iteration", 0), 2, 0).beliefs().state_value(1), 8.785, 8.795);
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
        mean(&each_seed(100, |seed| finished(&lesson, 1, seed).beliefs().state_value(0)))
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
