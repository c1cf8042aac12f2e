//! Reading and trying out an agent in a continuous world, where its value cannot be solved for.

use super::Run;
use crate::agent::Estimates;
use crate::solver::Solution;
use crate::value::Row;
use crate::world::mesh::Mesh;
use crate::world::{Environment, Physics, Place, Point, World};

/// How many starts a sampled return averages.
const STARTS: usize = 10;
/// No rollout is longer than this, whatever the step limit.
const LONGEST: u64 = 10_000;

/// An agent in a continuous world.
#[derive(Clone, Copy)]
pub enum ContinuousAgent<'a> {
    /// It has an estimate for every point.
    AtPoints(Physics, &'a dyn Estimates<Point>),
    /// A planner has one for each corner of the mesh.
    AtCorners(&'a Mesh, &'a dyn Estimates),
}

impl<'a> ContinuousAgent<'a> {
    /// None unless the run's world is continuous.
    pub fn of(run: &'a dyn Run) -> Option<Self> {
        let Environment::Continuous(physics) = run.problem().world else { return None };
        let at_corners = || Some(Self::AtCorners(run.problem().mesh()?, run.estimates()?));
        run.estimates_at_points().map(|estimates| Self::AtPoints(physics, estimates)).or_else(at_corners)
    }

    /// Its world.
    pub fn physics(self) -> Physics {
        match self {
            Self::AtPoints(physics, _) => physics,
            Self::AtCorners(mesh, _) => mesh.physics,
        }
    }

    /// Its value of a place.
    pub fn value(self, at: Place) -> f64 {
        match self {
            Self::AtPoints(physics, estimates) => estimates.state_value(physics.point(at)),
            Self::AtCorners(mesh, estimates) => mesh.interpolate(at, |corner| estimates.state_value(corner)),
        }
    }

    /// Its value of the start, over evenly spread starts.
    pub fn start_value(self) -> f64 {
        self.physics().typical_starts(STARTS).map(|at| self.value(at)).sum::<f64>() / STARTS as f64
    }

    /// The probabilities of its greedy policy at a place.
    pub fn greedy_policy(self, at: Place, row: &mut [f64]) {
        match self {
            Self::AtPoints(physics, estimates) => estimates.greedy_policy(physics.point(at), row),
            Self::AtCorners(mesh, estimates) => estimates.greedy_policy(mesh.nearest(at), row),
        }
    }

    /// Chooses its greedy actions. A planner looks one real step ahead to its interpolated values.
    pub fn driver(self) -> impl FnMut(Place) -> usize {
        let mut row = vec![0.0; self.physics().action_count()];
        move |at| match self {
            Self::AtPoints(..) => {
                self.greedy_policy(at, &mut row);
                Row::new(&row).best_action(0)
            }
            Self::AtCorners(mesh, estimates) => mesh.best_action(at, |corner| estimates.state_value(corner)),
        }
    }
}

/// One episode of a policy.
#[derive(Clone, Default)]
pub struct Rollout {
    /// The places that it passes, the start included.
    pub path: Vec<Place>,
    rewards: Vec<f64>,
    pub has_ended: bool,
}

impl Rollout {
    /// Follows `driver` for up to `limit` steps.
    pub fn new(physics: Physics, start: Place, limit: u64, driver: &mut impl FnMut(Place) -> usize) -> Self {
        let (mut rollout, mut at) = (Self { path: vec![start], ..Self::default() }, start);
        while !rollout.has_ended && rollout.path.len() as u64 <= limit.min(LONGEST) {
            let (next, reward, ends) = physics.advance(at, driver(at));
            rollout.path.push(next);
            rollout.rewards.push(reward);
            rollout.has_ended = ends;
            at = next;
        }
        rollout
    }
}

/// Means over evenly spread starts.
#[derive(Clone, Copy, Debug, Default)]
pub struct RolloutResult {
    pub value: f64,
    pub total_reward: f64,
    pub steps: f64,
    pub was_cut_off: bool,
}

impl RolloutResult {
    /// For the policy that follows solved values.
    pub fn of_solution(mesh: &Mesh, solution: &Solution, gamma: f64, limit: u64) -> Self {
        Self::new(mesh.physics, gamma, limit, |at| mesh.best_action(at, |state| solution.values[state]))
    }

    /// Drives from evenly spread starts, and averages the results.
    pub fn new(physics: Physics, gamma: f64, limit: u64, mut driver: impl FnMut(Place) -> usize) -> Self {
        let mut means = Self::default();
        for start in physics.typical_starts(STARTS) {
            let Rollout { rewards, has_ended, .. } = Rollout::new(physics, start, limit, &mut driver);
            means.value +=
                rewards.iter().rev().fold(0.0, |value, reward| reward + gamma * value) / STARTS as f64;
            means.total_reward += rewards.iter().sum::<f64>() / STARTS as f64;
            means.steps += rewards.len() as f64 / STARTS as f64;
            means.was_cut_off |= !has_ended;
        }
        means
    }
}
