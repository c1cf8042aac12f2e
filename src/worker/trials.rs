//! The TD errors of a conditioning experiment: through every trial of the run, and in three test trials.

use super::Setup;
use crate::agent::Explanation;
use crate::experiment::{Change, Experiment, Preset};
use crate::param::Value;
use crate::run::{Clock, Run, Stop};
use crate::solver::Interrupt;
use crate::world::WorldSpec;
use crate::world::trial::Trial;

const MAX_ROWS: u64 = 200;

/// How many trials come before this one, and its errors.
pub type TrialRow = (u64, Vec<f64>);

/// A trial's settings, and how many ticks of the preset's clock it takes.
fn timing(preset: &Preset) -> Option<(Trial, u64)> {
    let WorldSpec::Trial(trial) = preset.world else { return None };
    Some((trial, if preset.clock() == Clock::Steps { trial.length.0 as u64 - 1 } else { 1 }))
}

/// An agent's errors in trials that are spread over its whole run. Each has one for each moment of the trial.
pub fn history(setup: &Setup, agent: usize, interrupt: Interrupt) -> Option<Vec<TrialRow>> {
    let (experiment, preset) = (setup.experiment().ok()?, &setup.preset);
    let all = preset.length().div_ceil(timing(preset)?.1);
    let mut run =
        preset.agents.get(agent).map(|_| experiment.watched_run(agent, preset.watch_seed.0 as u64))?;
    let rows = all.min(MAX_ROWS);
    (0..rows)
        .map(|row| row * all / rows)
        .map(|before| Some((before, errors(&mut *run, before, interrupt)?)))
        .collect()
}

/// What would happen in the trial after the first `finished`: with no cue, as usual, and with no reward.
pub fn tests(preset: &Preset, agent: usize, finished: u64, interrupt: Interrupt) -> Option<[Vec<f64>; 3]> {
    let (trial, ticks_in_a_trial) = timing(preset).filter(|_| agent < preset.agents.len())?;
    // A test trial is a real one, in a copy of the run whose world changes just before it.
    let usual_reward = if trial.reward.0 == 0.0 { 1.0 } else { trial.reward.0 };
    let test = |set: &[(&str, f64)]| {
        let mut preset = Preset::clone(preset);
        let set = set.iter().map(|&(name, value)| (name.to_owned(), Value::Number(value))).collect();
        let change = Change { after: finished * ticks_in_a_trial, set, ..Change::default() };
        if finished == 0 {
            preset.apply(&change).ok()?
        } else {
            preset.changes.push(change)
        }
        Experiment::new(preset).ok()
    };
    let reward = ("world.reward", usual_reward);
    let tests = [
        test(&[reward, ("world.cue_time", trial.length.0)])?,
        test(&[reward])?,
        test(&[("world.reward", 0.0)])?,
    ];
    let [a, b, c] = tests
        .map(|test| errors(&mut *test.watched_run(agent, preset.watch_seed.0 as u64), finished, interrupt));
    Some([a?, b?, c?])
}

/// The TD error at each moment of the trial that follows the first `before`. Moment 0 has none.
fn errors(run: &mut dyn Run, before: u64, interrupt: Interrupt) -> Option<Vec<f64>> {
    while !run.advance(Stop::NEVER.or_after_episodes(before), 1 << 16, &mut Vec::new()) {
        if interrupt() {
            return None;
        }
    }
    let (mut errors, mut explanation) = (vec![0.0], Explanation::default());
    while run.explain_step(Stop::NEVER.or_after_episodes(before + 1), &mut explanation) {
        errors.push(explanation.updates.first().map_or(0.0, |update| update.td_error));
    }
    Some(errors)
}
