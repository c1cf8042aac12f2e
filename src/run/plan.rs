//! Everything that a run depends on, apart from its seed.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::{Clock, Moment, Progress, Stop};
use crate::param::{Param, Setting};
use crate::solver::Problem;

/// An estimate has diverged once it is this many times the largest value that the rewards allow.
const DIVERGENCE_FACTOR: f64 = 100.0;
/// A cut-off episode keeps its last state's value, so true values look beyond a short step limit.
const SHORTEST_HORIZON: u64 = 1000;

/// Parameters' values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings(Vec<(&'static Param, f64)>);

impl Settings {
    /// Notes these parameters' values.
    pub fn read(from: Vec<&mut dyn Setting>) -> Self {
        Self(from.iter().map(|setting| (setting.param(), setting.number())).collect())
    }

    /// The value of the parameter with this name, if there is one.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|(param, _)| param.name == name).map(|&(_, number)| number)
    }

    /// Gives the noted values to the parameters of the same names.
    pub fn write(&self, to: Vec<&mut dyn Setting>) {
        for setting in to {
            if let Some(&(_, number)) = self.0.iter().find(|(param, _)| *param == setting.param()) {
                setting.store(number);
            }
        }
    }
}

/// A stage's world and discount.
#[derive(Clone)]
pub enum StageProblem {
    Compiled(Arc<Problem>),
    /// There was no room to keep it, so it is compiled when a run reaches it, and lives while any run is in it.
    OnDemand {
        compile: Arc<dyn Fn() -> Problem + Send + Sync>,
        in_use: Arc<Mutex<Weak<Problem>>>,
    },
}

impl StageProblem {
    /// The task, which is compiled now if need be.
    pub fn get(&self) -> Arc<Problem> {
        match self {
            Self::Compiled(problem) => problem.clone(),
            Self::OnDemand { compile, in_use } => {
                let mut in_use = in_use.lock().unwrap_or_else(PoisonError::into_inner);
                let problem = in_use.upgrade().unwrap_or_else(|| Arc::new(compile()));
                *in_use = Arc::downgrade(&problem);
                problem
            }
        }
    }
}

/// How things stand from one moment until the next change.
#[derive(Clone)]
pub struct Stage {
    pub begins: Moment,
    pub problem: StageProblem,
    pub settings: Settings,
    /// The settings of the agent that this one follows.
    pub leader_settings: Settings,
}

/// The actions that the user chose, by the moment at which each is taken.
pub type ManualActions = BTreeMap<Moment, usize>;

/// All that is fixed about a run before it starts, including its changes in mid-run.
#[derive(Clone)]
pub struct Plan {
    pub clock: Clock,
    pub max_episode_steps: u64,
    /// The size of the agent's largest estimate before it has learned anything.
    pub largest_initial_value: f64,
    /// In order. The first begins with the run.
    pub stages: Vec<Stage>,
    /// Present for the watched run alone, which also counts visits and falls.
    pub manual_actions: Option<Arc<ManualActions>>,
}

impl Plan {
    /// The stage that the step after this moment is taken in.
    pub fn stage_at(&self, moment: Moment) -> usize {
        self.stages.partition_point(|stage| stage.begins <= moment) - 1
    }
}

/// The stage of its plan that a run is in.
#[derive(Clone)]
pub(super) struct CurrentStage {
    pub plan: Arc<Plan>,
    pub index: usize,
    pub problem: Arc<Problem>,
    /// An estimate beyond this size has diverged. It never falls, since estimates outlast a change of world.
    pub value_limit: f64,
}

impl CurrentStage {
    pub fn first(plan: Arc<Plan>) -> Self {
        let mut current = Self { problem: plan.stages[0].problem.get(), plan, index: 0, value_limit: 0.0 };
        current.raise_value_limit();
        current
    }

    fn raise_value_limit(&mut self) {
        let allowed = self.problem.largest_value(self.plan.max_episode_steps.max(SHORTEST_HORIZON));
        let limit = DIVERGENCE_FACTOR * (allowed + self.plan.largest_initial_value);
        self.value_limit = self.value_limit.max(limit);
    }

    /// Where the next stage begins.
    pub fn end(&self) -> Stop {
        self.plan.stages.get(self.index + 1).map_or(Stop::NEVER, |next| self.plan.clock.stop(next.begins))
    }

    /// Moves on to the stage that the next step belongs to, and gives it if it is a new one.
    pub fn catch_up(&mut self, progress: &Progress) -> Option<&Stage> {
        let before = self.index;
        while self.index + 1 < self.plan.stages.len() && progress.has_reached(self.end()) {
            self.index += 1;
        }
        if self.index == before {
            return None;
        }
        self.problem = self.plan.stages[self.index].problem.get();
        self.raise_value_limit();
        Some(&self.plan.stages[self.index])
    }

    /// Switches to a plan that agrees with the old one so far.
    pub fn adopt(&mut self, plan: Arc<Plan>) {
        self.index = plan.stage_at(self.plan.stages[self.index].begins);
        self.plan = plan;
    }

    /// The memory that a copy of the run keeps in use.
    pub fn bytes(&self) -> usize {
        match self.plan.stages[self.index].problem {
            StageProblem::Compiled(_) => 0,
            StageProblem::OnDemand { .. } => self.problem.size().bytes(),
        }
    }
}
