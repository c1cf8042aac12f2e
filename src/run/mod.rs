//! One agent in one world from one seed. A run is a pure function of its plan and its seed.
//!
//! Nothing here touches a file, a clock or a thread.

pub mod contest;
mod coverage;
mod diagnosis;
mod meter;
mod metric;

mod plan;
pub mod rollout;
mod route;
mod self_play;
mod step_loop;
mod sweeping;
mod time;
mod timeline;
mod training;
mod worked;

use std::sync::Arc;

pub use coverage::Coverage;
pub use diagnosis::{Diagnosis, diagnose, evaluates_an_unbounded_policy};
pub use meter::{Meter, PolicyValue, start_value};
pub use metric::Metric;
pub use plan::{ManualActions, Plan, Settings, Stage, StageProblem};
pub use route::{Move, Route, RouteEnd};
pub use self_play::SelfPlay;
pub use sweeping::Sweeping;
pub use time::{Clock, Moment, Progress, Stop};
pub use timeline::{Timeline, TrailStep};
pub use training::Training;
pub use worked::{Notation, Term, TermKind, WorkedUpdate};

use crate::agent::{Estimates, Explanation, Internals};
use crate::solver::{Aim, Problem};
use crate::world::{Environment, Point};

/// A finished episode, or a finished sweep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Episode {
    /// The undiscounted sum of its rewards. NaN for a sweep.
    pub total_reward: f64,
    pub steps: u64,
    /// The state that it began in, the action taken there, and the plan's stage as it ended.
    pub start: u32,
    pub first_action: u16,
    pub stage: u16,
}

impl Episode {
    /// The current episode, as far as it has come.
    #[inline]
    pub fn so_far(progress: &Progress, stage: usize) -> Self {
        Self {
            total_reward: progress.total_reward,
            steps: progress.step,
            start: progress.start.unwrap_or(0) as u32,
            first_action: progress.first_action,
            stage: stage as u16,
        }
    }
}

/// A run of any kind. One call covers thousands of steps, so that the loop inside stays static.
pub trait Run: dyn_clone::DynClone + Send + Sync + 'static {
    /// Spends about `budget` effort on the way to `stop`, and appends the episodes that end. True if it got there.
    fn advance(&mut self, stop: Stop, budget: u64, episodes: &mut Vec<Episode>) -> bool;

    /// Takes one step toward `stop` with the probe on. False if it got there without one.
    fn explain_step(&mut self, stop: Stop, explanation: &mut Explanation) -> bool;

    /// How far it has come.
    fn progress(&self) -> &Progress;

    /// Its agent's estimates for the states of the exact model, if the world has one.
    fn estimates(&self) -> Option<&dyn Estimates>;

    /// Its estimates at any point, if it keeps features or a network and acts.
    fn estimates_at_points(&self) -> Option<&dyn Estimates<Point>> {
        None
    }

    /// The world and the discount as they now stand.
    fn problem(&self) -> &Arc<Problem>;

    /// The world that its updates number their states in. For a planner, that is the exact model.
    fn world(&self) -> Environment {
        self.problem().world.clone()
    }

    /// The tasks and changes that it runs through.
    fn plan(&self) -> &Plan;

    /// The work done so far. A plain step is 1, and planning adds to it.
    fn effort(&self) -> u64 {
        self.progress().total_steps
    }

    /// Carries on under a plan that agrees with the old one so far.
    fn adopt(&mut self, plan: Arc<Plan>);

    /// Roughly how much memory a clone takes.
    fn bytes(&self) -> usize;

    /// How often each action has been taken in a state. Only a watched run or a batch learner counts.
    fn visits(&self, _state: usize) -> Option<&[u32]> {
        None
    }

    /// The game and the network, if this is backgammon.
    fn self_play(&self) -> Option<&SelfPlay> {
        None
    }

    /// The values as the sweep began, if backups read those and not the newest.
    fn old_values(&self) -> Option<&[f64]> {
        None
    }

    /// What a planner is doing, in a few words.
    fn activity(&self) -> Option<String> {
        None
    }
}

dyn_clone::clone_trait_object!(Run);

impl dyn Run {
    /// The policy whose values its rule converges to, and the one that it will then act by.
    pub fn aims(&self) -> [Aim; 2] {
        match (self.estimates(), self.estimates_at_points()) {
            (Some(estimates), _) => [estimates.aim(), estimates.eventual_behaviour()],
            (_, Some(estimates)) => [estimates.aim(), estimates.eventual_behaviour()],
            (None, None) => [Aim::Optimal, Aim::Optimal],
        }
    }

    /// What its agent keeps besides its estimates.
    pub fn internals(&self) -> Internals<'_> {
        let at_points = || self.estimates_at_points().map(Estimates::internals);
        self.estimates().map(Estimates::internals).or_else(at_points).unwrap_or_default()
    }
}
