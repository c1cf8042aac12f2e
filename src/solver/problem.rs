//! A world with its discount, and its exact model if it has one.

use std::sync::Arc;

use super::{Aim, Interrupt, Solution, Task, Unsolved};
use crate::world::mesh::Mesh;
use crate::world::{Environment, FiniteMdp, Size, WorldSpec};

/// What a run is about.
#[derive(Debug)]
pub struct Problem {
    pub world: Environment,
    pub gamma: f64,
    /// For a finite world, the world itself. For a continuous one, its model on a mesh.
    pub exact: Option<Arc<Task>>,
}

impl Problem {
    /// The world that `spec` describes, whose exact model has been compiled.
    pub fn new(spec: &WorldSpec, model: Option<Arc<FiniteMdp>>, gamma: f64) -> Self {
        let world = match (spec.physics(), &model) {
            (Some(physics), _) => Environment::Continuous(physics),
            (None, Some(mdp)) => Environment::Finite(mdp.clone()),
            (None, None) => Environment::Backgammon,
        };
        Self { world, gamma, exact: model.map(|mdp| Arc::new(Task::new(mdp, gamma))) }
    }

    /// Its exact model.
    pub fn model(&self) -> Option<&Arc<FiniteMdp>> {
        self.exact.as_ref().map(|task| &task.mdp)
    }

    /// Its exact model, if that is the world itself.
    pub fn finite(&self) -> Option<&Arc<Task>> {
        self.exact.as_ref().filter(|_| self.world.finite().is_some())
    }

    /// The mesh that its exact model is laid on.
    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        self.model()?.mesh()
    }

    /// Its exact model, or why it has none.
    pub fn task(&self) -> Result<&Arc<Task>, Unsolved> {
        self.exact.as_ref().ok_or(match self.world {
            Environment::Backgammon => Unsolved::TooManyPositions,
            _ => Unsolved::TooManyCoordinates,
        })
    }

    /// The exact values of a policy.
    pub fn solve(&self, aim: &Aim, interrupt: Interrupt) -> Result<Arc<Solution>, Unsolved> {
        self.task()?.solve(aim, interrupt)
    }

    /// The size of its exact model, or else of the world.
    pub fn size(&self) -> Size {
        self.model().map_or_else(|| self.world.size(), |mdp| mdp.size())
    }

    /// Whether state and action numbers mean the same places in both.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        let shape = |problem: &Self| {
            (problem.size().states, problem.size().actions, problem.world.board().map(|board| board.columns))
        };
        shape(self) == shape(other)
    }

    /// The largest size of any return, in episodes of up to `horizon` steps.
    pub fn largest_value(&self, horizon: u64) -> f64 {
        let [on_the_way, at_the_end] = self.world.largest_rewards();
        on_the_way * (horizon as f64).min(1.0 / (1.0 - self.gamma)) + at_the_end
    }

    /// Whether a policy that never ends is a failure. It is not where nothing ends, or where lasting is the aim.
    pub fn is_meant_to_end(&self) -> bool {
        match self.world {
            Environment::Continuous(physics) => physics.info().step_reward < 0.0,
            _ => self.finite().is_some_and(|task| task.can_end()),
        }
    }

    /// Whether a short episode is a good one. None where that depends on how it ends, as on a lake with holes.
    pub fn prefers_short_episodes(&self) -> Option<bool> {
        match self.world {
            Environment::Continuous(_) => Some(self.is_meant_to_end()),
            _ => self.finite()?.prefers_short_episodes(),
        }
    }
}
