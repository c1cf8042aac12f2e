//! A run in which a planner sweeps over the states. A sweep is its episode, and a backup its step.

use std::sync::Arc;

use super::plan::CurrentStage;
use super::{Episode, Plan, Progress, Run, Stop};
use crate::agent::{Estimates, Explanation, NoProbe, Probe, Sweeper};
use crate::solver::{Problem, Task};
use crate::world::Environment;

/// A run in which a planner sweeps over states.
#[derive(Clone)]
pub struct Sweeping<P> {
    stage: CurrentStage,
    planner: P,
    /// The states of the current sweep, in order.
    states: Vec<usize>,
    progress: Progress,
}

impl<P: Sweeper> Sweeping<P> {
    /// Starts before the first backup.
    pub fn new(planner: P, plan: Arc<Plan>) -> Self {
        let mut run = Self {
            stage: CurrentStage::first(plan),
            planner,
            states: Vec::new(),
            progress: Progress::default(),
        };
        run.begin_sweep();
        run
    }

    fn task(&self) -> &Arc<Task> {
        self.stage.problem.exact.as_ref().expect("a planner needs an exact model")
    }

    fn begin_sweep(&mut self) {
        if let Some(entered) = self.stage.catch_up(&self.progress) {
            entered.settings.write(self.planner.settings());
        }
        self.states.clear();
        self.planner.begin_sweep(&self.task().clone(), &mut self.states);
        self.progress.total_reward = f64::NAN;
    }

    /// Takes one step toward `stop`, unless it is there already.
    fn step(&mut self, stop: Stop, probe: &mut impl Probe) -> bool {
        if self.progress.ended && !self.progress.has_reached(stop) {
            self.progress.begin_episode();
            self.begin_sweep();
        }
        if self.progress.has_reached(stop) {
            return false;
        }
        probe.record(Explanation::begin_step);
        if let Some(&state) = self.states.get(self.progress.step as usize) {
            self.planner.back_up(state, probe);
        }
        self.progress.step += 1;
        self.progress.total_steps += 1;
        self.progress.diverged_at =
            self.planner.has_diverged(self.stage.value_limit).then_some(self.progress.total_steps);
        self.progress.ended = self.progress.step as usize >= self.states.len();
        true
    }
}

impl<P: Sweeper> Run for Sweeping<P> {
    fn advance(&mut self, stop: Stop, budget: u64, episodes: &mut Vec<Episode>) -> bool {
        for _ in 0..budget {
            if !self.step(stop, &mut NoProbe) {
                break;
            } else if self.progress.ended {
                episodes.push(Episode::so_far(&self.progress, self.stage.index));
            }
        }
        self.progress.has_reached(stop)
    }

    fn explain_step(&mut self, stop: Stop, explanation: &mut Explanation) -> bool {
        self.step(stop, explanation)
    }

    fn progress(&self) -> &Progress {
        &self.progress
    }

    fn estimates(&self) -> Option<&dyn Estimates> {
        Some(&self.planner)
    }

    fn world(&self) -> Environment {
        Environment::Finite(self.task().mdp.clone())
    }

    fn problem(&self) -> &Arc<Problem> {
        &self.stage.problem
    }

    fn plan(&self) -> &Plan {
        &self.stage.plan
    }

    fn adopt(&mut self, plan: Arc<Plan>) {
        self.stage.adopt(plan);
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.stage.bytes() + self.planner.bytes() + size_of_val(&self.states[..])
    }

    fn visits(&self, state: usize) -> Option<&[u32]> {
        self.planner.visits(state)
    }

    fn old_values(&self) -> Option<&[f64]> {
        self.planner.old_values()
    }

    fn activity(&self) -> Option<String> {
        Some(self.planner.activity())
    }
}
