//! A batch learner in a world: where its log comes from, and what it believes where the log is silent.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::offline::{Method, Offline};
use crate::agent::algorithm::*;
use crate::agent::step_size::Alpha;
use crate::agent::{ActionDraw, Estimates, Internals, Probe, Sweeper};
use crate::format::significant;
use crate::param::{Clocked, Schedule, Setting, Tunable};
use crate::solver::{Aim, Policy, Task, share_among_best};
use crate::world::{Dataset, FiniteMdp, Rng, Role, Transition, World};
use crate::{choice, number, settings};

number! {
    /// How many transitions the log holds.
    LogRows("log_rows", "Log rows") = 2000.0, Count [1.0, 1e6], slider [10.0, 1e5], live false
}
number! {
    /// The share of the log's episodes that are played at random. An expert plays the others, optimally.
    RandomShare("random_share", "At random") = 1.0, Real [0.0, 1.0], slider [0.0, 1.0], live false
}
choice! {
    /// Whether the policy may choose an action that the log has not tried in that state, valuing it at 0.
    Untried("untried", "If untried"), live false { Avoided: "never chosen", Zero: "worth 0" }
}
settings! {
    pub struct LogSettings { log_rows: LogRows, random_share: RandomShare }
}
settings! {
    pub struct OfflineSettings { untried: Untried }
}
settings! {
    pub struct ReplaySettings {
        alpha: Alpha,
        #[serde(skip_serializing_if = "Schedule::is_constant")]
        alpha_schedule: Schedule<Alpha>,
        untried: Untried,
    }
}

impl LogSettings {
    /// Plays episodes until the log is full.
    pub fn collect(
        &self,
        mdp: &FiniteMdp,
        expert: &Policy,
        max_episode_steps: u64,
        seed: u64,
    ) -> Vec<Transition> {
        let (rng, mut rows, length) = (&mut Rng::seed_from_u64(seed), Vec::new(), self.log_rows.0 as usize);
        while rows.len() < length {
            let (mut state, is_random) = (mdp.start(rng), rng.random::<f64>() < self.random_share.0);
            for _ in 0..max_episode_steps.min((length - rows.len()) as u64) {
                let at_random =
                    mdp.actions(state).nth(rng.random_range(0..mdp.actions(state).count() as u32) as usize);
                let action = at_random.filter(|_| is_random).unwrap_or_else(|| {
                    ActionDraw { random_bits: rng.random(), forced_action: None }.sample(expert.row(state))
                });
                let step = mdp.step(state, action, rng);
                rows.push(
                    (state as u32, action as u32, step.reward, step.next_state as u32, step.terminated)
                        .into(),
                );
                state = step.next_state;
                if step.terminated {
                    break;
                }
            }
        }
        rows
    }
}

/// A batch learner whose log came from a known world, so that it can be scored.
#[derive(Clone)]
pub struct FromLog {
    learner: Offline,
    mdp: Arc<FiniteMdp>,
    log: Arc<Vec<Transition>>,
    /// By state and action, the log's rows.
    counts: Arc<Vec<u32>>,
}

impl FromLog {
    /// Learns from `log`, whose states and actions are those of `mdp`.
    pub fn new(mdp: Arc<FiniteMdp>, log: Arc<Vec<Transition>>, method: Method, untried: Untried) -> Self {
        let (mut counts, mut rows) = (vec![0; mdp.state_count() * mdp.action_count()], log.clone());
        log.iter().for_each(|row| counts[row.state as usize * mdp.action_count() + row.action as usize] += 1);
        // An untried action that is worth 0 is like one that was seen to end the episode, and to pay nothing.
        for state in
            mdp.states().filter(|&state| untried == Untried::Zero && mdp.role(state) == Role::Ordinary)
        {
            for action in mdp.actions(state).filter(|action| counts[state * mdp.action_count() + action] == 0)
            {
                Arc::make_mut(&mut rows).push((state as u32, action as u32, 0.0, state as u32, true).into());
            }
        }
        Self {
            learner: Offline::new(Arc::new(Dataset::new(rows, mdp.state_count())), method),
            mdp,
            log,
            counts: Arc::new(counts),
        }
    }
}

impl Sweeper for FromLog {
    fn begin_sweep(&mut self, task: &Arc<Task>, updates: &mut Vec<usize>) {
        updates.extend(0..self.learner.begin_sweep(task.gamma));
    }

    fn back_up(&mut self, update: usize, probe: &mut impl Probe) {
        self.learner.update(update, probe);
    }

    fn activity(&self) -> String {
        format!("largest change {}", significant(self.learner.largest_change, 2))
    }

    fn has_diverged(&self, _: f64) -> bool {
        self.learner.is_unbounded
    }

    fn old_values(&self) -> Option<&[f64]> {
        self.learner.old_values()
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.learner.q[..]) * 3 / 2 + self.mdp.state_count() * size_of::<f64>()
    }

    fn visits(&self, state: usize) -> Option<&[u32]> {
        self.counts.chunks(self.mdp.action_count()).nth(state)
    }
}

impl Estimates for FromLog {
    fn action_values(&self, state: usize, row: &mut [f64]) {
        row.fill(f64::NEG_INFINITY);
        for pair in self.learner.data.pairs(state) {
            row[self.learner.data.rows_of(pair)[0].action as usize] = self.learner.q[pair];
        }
    }

    fn state_value(&self, state: usize) -> f64 {
        self.learner.value(state)
    }

    fn behaviour_policy(&self, state: usize, row: &mut [f64]) {
        self.greedy_policy(state, row);
    }

    /// Where the log has nothing to say, every action is as likely as the others.
    fn greedy_policy(&self, state: usize, row: &mut [f64]) {
        self.action_values(state, row);
        if self.learner.data.pairs(state).is_empty() {
            self.mdp.actions(state).for_each(|action| row[action] = 0.0);
        }
        share_among_best(row, 1e-10);
    }

    fn aim(&self) -> Aim {
        Aim::Optimal
    }

    fn eventual_behaviour(&self) -> Aim {
        Aim::Optimal
    }

    fn internals(&self) -> Internals<'_> {
        Internals { log: Some(&self.log), ..Internals::default() }
    }
}

impl Tunable for FromLog {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.learner.settings()
    }
}

/// Solves the log's own model.
pub struct BatchModel;

impl Algorithm for BatchModel {
    type Settings = OfflineSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Batch maximum likelihood",
        Purpose::BatchControl,
        (Data::Batch, ModelUse::Learned),
        "Counts a model from the log, and solves it",
    );
}

impl<P: TableParts> Build<P> for BatchModel {
    fn build(settings: &OfflineSettings, parts: &P) -> P::Run {
        parts.sweeping(FromLog::new(parts.task().mdp.clone(), parts.log(), Method::Model, settings.untried))
    }
}

/// Fits a table to the targets of all the rows.
pub struct FittedQ;

impl Algorithm for FittedQ {
    type Settings = OfflineSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Fitted Q-iteration",
        Purpose::BatchControl,
        BATCH,
        "Fits Q to the log's targets, again and again",
    );
}

impl<P: TableParts> Build<P> for FittedQ {
    fn build(settings: &OfflineSettings, parts: &P) -> P::Run {
        parts.sweeping(FromLog::new(parts.task().mdp.clone(), parts.log(), Method::FittedQ, settings.untried))
    }
}

impl Algorithm for ReplaySettings {
    type Settings = Self;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Replayed Q-learning",
        Purpose::BatchControl,
        BATCH,
        "Q-learning on the log's rows, again and again",
    );
}

impl<P: TableParts> Build<P> for ReplaySettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        let method = Method::Replay(Clocked::new(settings.alpha, settings.alpha_schedule));
        parts.sweeping(FromLog::new(parts.task().mdp.clone(), parts.log(), method, settings.untried))
    }
}
