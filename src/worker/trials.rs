//! The TD errors of a conditioning experiment: through every trial of the run, and in three test trials.

use std::sync::Arc;

use super::{Setup, Worker, WorkerLink};
use crate::agent::Explanation;
use crate::experiment::{Change, Experiment, Preset};
use crate::param::Value;
use crate::run::{Clock, Run, Stop};
use crate::solver::Interrupt;
use crate::world::WorldSpec;

const MAX_ROWS: u64 = 200;

/// How many trials come before this one, and its errors.
pub type TrialRow = (u64, Vec<f64>);
type History = Arc<Vec<Vec<TrialRow>>>;

/// By agent. Each list of errors has one for each moment of a trial.
pub struct Trials {
    pub history: History,
    /// What would happen in the next trial with no cue, as usual, and with no reward.
    pub tests: Vec<[Vec<f64>; 3]>,
}

/// Keeps the history, which does not change as the cursor moves.
#[derive(Default)]
pub struct TrialWorker(Option<(Arc<Setup>, History)>);

impl Worker for TrialWorker {
    /// The set-up, and the trials that are over.
    type Request = (Arc<Setup>, u64);
    type Answer = Trials;

    fn handle(&mut self, (setup, finished): Self::Request, outlet: &WorkerLink<Trials>) -> Option<Trials> {
        let (experiment, preset, interrupt) =
            (setup.experiment().ok()?, &setup.preset, &|| outlet.is_stale());
        let WorldSpec::Trial(trial) = preset.world else { return None };
        let (agents, seed) = (0..preset.agents.len(), preset.watch_seed.0 as u64);
        let ticks_in_a_trial = if preset.clock() == Clock::Steps { trial.length.0 as u64 - 1 } else { 1 };
        let all = preset.length().div_ceil(ticks_in_a_trial);

        let rows = |agent| {
            let (mut run, rows) = (experiment.watched_run(agent, seed), all.min(MAX_ROWS));
            (0..rows)
                .map(|row| row * all / rows)
                .map(|before| Some((before, errors(&mut *run, before, interrupt)?)))
                .collect()
        };
        let history = match &self.0 {
            Some((known, history)) if Arc::ptr_eq(known, &setup) => Arc::clone(history),
            _ => Arc::new(agents.clone().map(rows).collect::<Option<_>>()?),
        };
        self.0 = Some((setup.clone(), history.clone()));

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
        let outcomes = |agent| {
            let [a, b, c] =
                tests.each_ref().map(|test| errors(&mut *test.watched_run(agent, seed), finished, interrupt));
            Some([a?, b?, c?])
        };
        Some(Trials { history, tests: agents.map(outcomes).collect::<Option<_>>()? })
    }
}

/// The TD error at each moment of the trial that follows the first `before`. Moment 0 has none.
fn errors(run: &mut dyn Run, before: u64, interrupt: Interrupt) -> Option<Vec<f64>> {
    while !run.advance(Stop::NEVER.or_after_episodes(before), 1 << 16, &mut Vec::new()) {
        (!interrupt()).then_some(())?;
    }
    let (mut errors, mut explanation) = (vec![0.0], Explanation::default());
    while run.explain_step(Stop::NEVER.or_after_episodes(before + 1), &mut explanation) {
        errors.push(explanation.updates.first().map_or(0.0, |update| update.td_error));
    }
    Some(errors)
}
