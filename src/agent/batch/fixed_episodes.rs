//! Batch TD and batch Monte Carlo on a fixed set of episodes (Sutton & Barto, section 6.3).
//!
//! A sweep adds up the increments that every visit to a state asks for, from the values that the sweep
//! began with, and then applies the sum. With n visits that is one step of size nα toward their mean
//! target. Monte Carlo settles on the mean returns; TD, on the values of the fitted model.

use std::sync::Arc;

use crate::agent::algorithm::*;
use crate::agent::planning::dynamic_programming::{SweepSettings, ValueIteration};
use crate::agent::probe::{Backup, Lookahead, Rule, Source, Update};
use crate::agent::step_size::{Alpha, InitialValue};
use crate::agent::{Estimates, Probe, Sweeper};
use crate::format::significant;
use crate::param::{Setting, Tunable};
use crate::settings;
use crate::solver::{Aim, Task};
use crate::world::FixedEpisodes;

settings! {
    pub struct BatchSettings {
        #[serde(default = "crate::param::left_out")]
        alpha: Alpha,
        initial_value: InitialValue,
    }
}

/// One visit to a state: its reward, and the next state whose estimate its target adds, if any.
type Visit = (f64, Option<usize>);

/// Learns from a fixed set of episodes, by going over them again and again.
#[derive(Clone)]
pub struct Batch {
    recording: Arc<FixedEpisodes>,
    uses_whole_returns: bool,
    alpha: Alpha,
    gamma: f64,
    /// By state.
    visits: Arc<Vec<Vec<Visit>>>,
    values: Vec<f64>,
    previous: Vec<f64>,
    largest_estimate: f64,
}

impl Batch {
    /// Batch Monte Carlo if it `uses_whole_returns`, and otherwise batch TD.
    pub fn new(
        task: &Task,
        recording: FixedEpisodes,
        uses_whole_returns: bool,
        settings: BatchSettings,
    ) -> Self {
        let values: Vec<f64> =
            task.mdp.states().map(|state| task.mdp.starting_value(state, settings.initial_value.0)).collect();
        let (recording, previous) = (Arc::new(recording), values.clone());
        Self {
            recording,
            uses_whole_returns,
            alpha: settings.alpha,
            gamma: f64::NAN,
            visits: Arc::default(),
            values,
            previous,
            largest_estimate: 0.0,
        }
    }

    fn list_visits(&self) -> Vec<Vec<Visit>> {
        let mut visits = vec![Vec::new(); self.values.len()];
        for episode in &self.recording.episodes {
            let mut following = 0.0;
            for &(state, reward, next) in episode.iter().rev() {
                following = reward + self.gamma * following;
                visits[state].push(if self.uses_whole_returns { (following, None) } else { (reward, next) });
            }
        }
        visits
    }

    fn mean_target(&self, state: usize) -> Lookahead {
        let visits = &self.visits[state];
        let mean =
            |part: &dyn Fn(&Visit) -> f64| visits.iter().map(part).sum::<f64>() / visits.len().max(1) as f64;
        let next_value = mean(&|visit| visit.1.map_or(0.0, |next| self.previous[next]));
        Lookahead { reward: mean(&|visit| visit.0), gamma: self.gamma, next_value }
    }
}

impl Sweeper for Batch {
    fn begin_sweep(&mut self, task: &Arc<Task>, states: &mut Vec<usize>) {
        if std::mem::replace(&mut self.gamma, task.gamma) != task.gamma {
            self.visits = Arc::new(self.list_visits());
        }
        self.previous.clone_from(&self.values);
        states.extend((0..self.values.len()).filter(|&state| !self.visits[state].is_empty()));
    }

    fn back_up(&mut self, state: usize, probe: &mut impl Probe) {
        let (old, target, visits) = (self.values[state], self.mean_target(state), &self.visits[state]);
        let (error, step_size) = (target.value() - old, visits.len() as f64 * self.alpha.0);
        self.values[state] += step_size * error;
        self.largest_estimate = self.largest_estimate.max(self.values[state].abs());
        probe.record(|explanation| {
            for next in visits.iter().filter_map(|visit| visit.1) {
                explanation.add_source(Source {
                    state: next,
                    action: None,
                    weight: 1.0 / visits.len() as f64,
                    value: self.previous[next],
                });
            }
            let rule = if self.uses_whole_returns { &MONTE_CARLO } else { &TD };
            explanation.updates.push(Update::new(
                rule,
                (state, None),
                old,
                target,
                Some(step_size),
                self.values[state],
            ));
        });
    }

    fn activity(&self) -> String {
        let change =
            self.values.iter().zip(&self.previous).map(|(new, old)| (new - old).abs()).fold(0.0, f64::max);
        format!("largest change {}", significant(change, 2))
    }

    fn has_diverged(&self, limit: f64) -> bool {
        self.largest_estimate > limit
    }

    fn old_values(&self) -> Option<&[f64]> {
        (!self.uses_whole_returns).then_some(&self.previous)
    }

    fn bytes(&self) -> usize {
        2 * size_of_val(&self.values[..])
    }
}

impl Estimates for Batch {
    fn action_values(&self, _: usize, row: &mut [f64]) {
        row.fill(f64::NAN);
    }

    fn state_value(&self, state: usize) -> f64 {
        self.values[state]
    }

    fn behaviour_policy(&self, _: usize, row: &mut [f64]) {
        row.fill(1.0);
    }

    fn greedy_policy(&self, _: usize, row: &mut [f64]) {
        row.fill(1.0);
    }

    fn aim(&self) -> Aim {
        let mean_returns = || (0..self.values.len()).map(|state| self.mean_target(state).reward).collect();
        if self.uses_whole_returns { Aim::MeanReturns(Arc::new(mean_returns())) } else { Aim::Optimal }
    }

    fn eventual_behaviour(&self) -> Aim {
        Aim::Optimal
    }
}

impl Tunable for Batch {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.alpha.settings()
    }
}

static TD: Rule = Rule {
    step_size: "nα",
    reward: "mean r",
    next_value: "mean V(s′)",
    ..Rule::expected(
        &[
            "for each sweep, and each state s with its n visits:",
            "  add up α [r + γ V(s′) − V(s)] over the visits",
            "  V(s) ← V(s) + that sum",
        ],
        2,
    )
};
static MONTE_CARLO: Rule = Rule {
    reward: "mean G",
    next_value: "",
    backup: Backup::Return,
    pseudocode: &[
        "for each sweep, and each state s with its n visits:",
        "  add up α [G − V(s)] over the visits, where G is the return that followed",
        "  V(s) ← V(s) + that sum",
    ],
    ..TD
};

/// Its target is one reward and the next value.
pub struct BatchTd;

impl Algorithm for BatchTd {
    type Settings = BatchSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        needs: Needs::FixedEpisodes,
        safe_alpha: SafeAlpha::OverVisits,
        ..AlgorithmInfo::new(
            "Batch TD",
            Purpose::BatchPrediction,
            BATCH,
            "Repeats TD over fixed episodes until it settles",
        )
    };
}

impl<P: TableParts> Build<P> for BatchTd {
    fn build(settings: &BatchSettings, parts: &P) -> P::Run {
        parts.sweeping(Batch::new(&parts.task(), parts.fixed_episodes(), false, *settings))
    }
}

/// Its target is the whole return.
pub struct BatchMonteCarlo;

impl Algorithm for BatchMonteCarlo {
    type Settings = BatchSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        needs: Needs::FixedEpisodes,
        safe_alpha: SafeAlpha::OverVisits,
        ..AlgorithmInfo::new(
            "Batch Monte Carlo",
            Purpose::BatchPrediction,
            BATCH,
            "Repeats Monte Carlo over fixed episodes until it settles",
        )
    };
}

impl<P: TableParts> Build<P> for BatchMonteCarlo {
    fn build(settings: &BatchSettings, parts: &P) -> P::Run {
        parts.sweeping(Batch::new(&parts.task(), parts.fixed_episodes(), true, *settings))
    }
}

/// The world of a fixed set of episodes is already the model that is fitted to them, and has one action.
pub struct CertaintyEquivalence;

impl Algorithm for CertaintyEquivalence {
    type Settings = SweepSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        needs: Needs::FixedEpisodes,
        ..AlgorithmInfo::new(
            "Certainty equivalence",
            Purpose::BatchPrediction,
            (Data::Batch, ModelUse::Learned),
            "Fits a model to fixed episodes, and evaluates it as if it were true",
        )
    };
}

impl<P: TableParts> Build<P> for CertaintyEquivalence {
    fn build(settings: &SweepSettings, parts: &P) -> P::Run {
        ValueIteration::build(settings, parts)
    }
}
