//! Trying a policy out in a continuous world, where its value cannot be solved for.

use super::Run;
use crate::solver::Solution;
use crate::value::Row;
use crate::world::mesh::Mesh;

/// How many starts a sampled return averages.
const STARTS: usize = 10;
/// No rollout is longer than this, whatever the step limit.
const LONGEST: u64 = 10_000;

/// Chooses an action at a place.
pub type ContinuousPolicy<'a> = Box<dyn FnMut([f64; 4]) -> usize + 'a>;

/// A run's greedy policy. A planner looks one real step ahead to its interpolated values.
pub fn greedy_driver<'a>(run: &'a dyn Run, mesh: &'a Mesh) -> ContinuousPolicy<'a> {
    let mut row = vec![0.0; mesh.physics.actions().len()];
    Box::new(move |at| match run.estimates_at_points() {
        Some(estimates) => {
            estimates.greedy_policy(mesh.point(at), &mut row);
            Row::new(&row).best_action(0)
        }
        None => mesh.best_action(at, |state| run.estimates().state_value(state)),
    })
}

/// The places that a driver passes, the start included, and whether the episode ended.
pub fn path(
    mesh: &Mesh,
    start: [f64; 4],
    limit: u64,
    driver: &mut ContinuousPolicy,
) -> (Vec<[f64; 4]>, bool) {
    let (mut path, mut at, mut ended) = (vec![start], start, false);
    while !ended && path.len() as u64 <= limit.min(LONGEST) {
        (at, ended) = mesh.physics.step(at, driver(at));
        path.push(at);
    }
    (path, ended)
}

/// Means over evenly spread starts.
#[derive(Clone, Copy, Debug, Default)]
pub struct RolloutResult {
    pub value: f64,
    pub steps: f64,
    pub was_cut_off: bool,
}

impl RolloutResult {
    /// For the car that follows solved values.
    pub fn of_solution(mesh: &Mesh, solution: &Solution, gamma: f64, limit: u64) -> Self {
        Self::new(mesh, gamma, limit, Box::new(|at| mesh.best_action(at, |state| solution.values[state])))
    }

    /// Drives from evenly spread starts, and averages the results.
    pub fn new(mesh: &Mesh, gamma: f64, limit: u64, mut driver: ContinuousPolicy) -> Self {
        let mut sampled = Self::default();
        for start in mesh.physics.typical_starts(STARTS) {
            let (path, ended) = path(mesh, start, limit, &mut driver);
            let value = path[1..].iter().fold(0.0, |value, _| mesh.physics.reward() + gamma * value);
            sampled.value += value / STARTS as f64;
            sampled.steps += (path.len() - 1) as f64 / STARTS as f64;
            sampled.was_cut_off |= !ended;
        }
        sampled
    }
}
