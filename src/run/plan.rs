//! Everything that a run depends on, apart from its seed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Clock, Moment};
use crate::param::{Param, Setting};
use crate::solver::Task;

/// Parameters' values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings(Vec<(&'static Param, f64)>);

impl Settings {
    /// Notes these parameters' values.
    pub fn read(from: Vec<&mut dyn Setting>) -> Self {
        Self(from.iter().map(|setting| (setting.param(), setting.number())).collect())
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

/// How things stand from one tick until the next change.
#[derive(Clone, Debug)]
pub struct Stage {
    /// The ticks that are complete when it takes effect.
    pub after: u64,
    pub task: Arc<Task>,
    pub settings: Settings,
    /// The settings of the agent that this one follows.
    pub leader_settings: Settings,
}

/// The actions that the user chose, by the moment at which each is taken.
pub type Keys = BTreeMap<Moment, usize>;

/// All that is fixed about a run before it starts, including its changes in mid-run.
#[derive(Clone, Debug)]
pub struct Plan {
    pub clock: Clock,
    pub max_episode_steps: u64,
    /// In order. The first begins at tick 0.
    pub stages: Vec<Stage>,
    /// Present for the watched run alone, which also counts visits and falls.
    pub keys: Option<Arc<Keys>>,
}

impl Plan {
    /// The tick at which the stage after this one begins.
    pub(super) fn end_of_stage(&self, stage: usize) -> u64 {
        self.stages.get(stage + 1).map_or(u64::MAX, |next| next.after)
    }

    /// The stage in force once this many ticks are complete.
    pub fn stage_after(&self, ticks: u64) -> usize {
        self.stages.partition_point(|stage| stage.after <= ticks) - 1
    }
}
