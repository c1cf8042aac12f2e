//! Shorthand that the tests share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use puzzlebox::agent::Explanation;
use puzzlebox::experiment::statistics::Tally;
use puzzlebox::experiment::{Experiment, Preset, Study};
use puzzlebox::files;
use puzzlebox::param::Value;
use puzzlebox::run::rollout::ContinuousAgent;
use puzzlebox::run::{Metric, Run, Stop};
use puzzlebox::solver::{Aim, PATIENT, Solution};
use rayon::prelude::*;
use serde_json::Value as Json;

pub fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

/// The path of a sample under `cases/`.
pub fn case(name: &str) -> String {
    data("cases").join(name).to_str().unwrap().to_owned()
}

pub fn json(name: &str) -> Json {
    serde_json::from_str(&std::fs::read_to_string(data(name)).unwrap()).unwrap()
}

static TEXTBOOK: LazyLock<Json> = LazyLock::new(|| json("textbook.json"));

pub fn textbook(key: &str) -> &'static Json {
    TEXTBOOK.get(key).unwrap_or_else(|| panic!("no reference for {key}"))
}

pub fn textbook_keys(prefix: &str) -> impl Iterator<Item = &'static String> + Clone {
    TEXTBOOK.as_object().unwrap().keys().filter(move |key| key.starts_with(prefix))
}

/// Nested lists of numbers, flattened. A null is NaN.
pub fn numbers(json: &Json) -> Vec<f64> {
    match json {
        Json::Array(items) => items.iter().flat_map(numbers).collect(),
        other => vec![other.as_f64().unwrap_or(f64::NAN)],
    }
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        let agrees =
            found == expected || (found - expected).abs() <= tolerance || found.is_nan() && expected.is_nan();
        assert!(agrees, "entry {index} is {found}, not {expected}");
    }
}

#[track_caller]
pub fn assert_exact(found: &[f64], key: &str) {
    assert_close(found, &numbers(&textbook(key)["value"]), 1e-6);
}

/// Compares the mean of some runs with the reference, at the reference's four standard errors.
#[track_caller]
pub fn assert_sampled(runs: &[f64], key: &str) {
    let [mean, sd, se, tol, least] =
        ["mean", "sd", "se", "tol", "tol_is_for_runs"].map(|field| textbook(key)[field].as_f64().unwrap());
    assert!(runs.len() as f64 >= least, "{key} needs {least} runs");
    let tolerance =
        if runs.len() as f64 == least { tol } else { 4.0 * (sd * sd / runs.len() as f64 + se * se).sqrt() };
    let found = self::mean(runs);
    assert!((found - mean).abs() <= tolerance, "{key}: {found} is not within {tolerance} of {mean}");
}

pub fn mean(values: &[f64]) -> f64 {
    assert!(values.iter().all(|value| !value.is_nan()));
    values.iter().copied().collect::<Tally>().mean()
}

/// A built-in preset, or one written out in RON, with `NAME=VALUE` settings.
pub fn preset(source: &str, set: &[&str]) -> Preset {
    let mut preset = files::built_in(source).unwrap_or_else(|| files::parse_preset(source).unwrap());
    for assignment in set {
        let (name, value) = Value::parse_assignment(assignment).unwrap();
        preset.set(&name, &value).unwrap();
    }
    preset
}

pub fn experiment(source: &str, set: &[&str]) -> Experiment {
    Experiment::new(preset(source, set)).unwrap()
}

/// The complaint about a preset written out in RON.
pub fn refusal(text: &str) -> String {
    files::parse_preset(text)
        .and_then(Experiment::new)
        .err()
        .unwrap_or_else(|| panic!("{text} was accepted"))
        .0
}

pub fn optimal(experiment: &Experiment) -> Arc<Solution> {
    experiment.task().solve(&Aim::Optimal, PATIENT).unwrap()
}

pub fn each_seed<T: Send>(seeds: u64, one: impl Fn(u64) -> T + Sync + Send) -> Vec<T> {
    (0..seeds).into_par_iter().map(one).collect()
}

/// Each seed's mean of a metric over its last `tail` episodes.
pub fn tails(experiment: &Experiment, agent: usize, metric: Metric, seeds: u64, tail: u64) -> Vec<f64> {
    let study = Study { tail: Some(tail), ..Study::new(experiment, vec![metric]) };
    each_seed(seeds, |seed| study.run_seed(agent, seed, None, &mut |_| {}).means[0])
}

pub fn advance(run: &mut dyn Run, stop: Stop) {
    assert!(run.advance(stop, u64::MAX, &mut Vec::new()));
}

pub fn finished(experiment: &Experiment, agent: usize, seed: u64) -> Box<dyn Run> {
    let mut run = experiment.run(agent, seed);
    advance(&mut *run, experiment.preset().clock().stop(experiment.preset().end()));
    run
}

/// The first steps of the watched run, explained.
pub fn explained(experiment: &Experiment, agent: usize, steps: usize) -> Vec<Explanation> {
    let (mut run, mut explanation) =
        (experiment.watched_run(agent, experiment.preset().watch_seed.0 as u64), Explanation::default());
    (0..steps)
        .map_while(|_| run.explain_step(Stop::NEVER, &mut explanation).then(|| explanation.clone()))
        .collect()
}

pub fn state_values(run: &dyn Run) -> Vec<f64> {
    (0..run.problem().task().unwrap().mdp.state_count())
        .map(|state| run.estimates().unwrap().state_value(state))
        .collect()
}

pub fn action_values(run: &dyn Run) -> Vec<f64> {
    let actions = run.problem().task().unwrap().mdp.action_count();
    let mut values = vec![0.0; run.problem().task().unwrap().mdp.state_count() * actions];
    values
        .chunks_mut(actions)
        .enumerate()
        .for_each(|(state, row)| run.estimates().unwrap().action_values(state, row));
    values
}

/// Everything that a run believes and has counted, to the last bit.
pub fn fingerprint(run: &dyn Run) -> Vec<u64> {
    let progress = run.progress();
    let counts = [progress.episode, progress.step, progress.total_steps, progress.state.unwrap_or(0) as u64];
    let values = match (ContinuousAgent::of(run), run.self_play()) {
        (Some(agent @ ContinuousAgent::AtPoints(physics, _)), _) => {
            physics.typical_starts(20).map(|at| agent.value(at)).collect()
        }
        (_, Some(game)) => vec![game.start_value()],
        _ => [action_values(run), state_values(run)].concat(),
    };
    values.into_iter().chain([progress.total_reward]).map(f64::to_bits).chain(counts).collect()
}

#[track_caller]
pub fn assert_between(value: f64, low: f64, high: f64) {
    assert!((low..=high).contains(&value), "{value} is not between {low} and {high}");
}

/// Property tests draw the same cases every time.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, cases, ..Default::default() }
}
