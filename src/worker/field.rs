//! Pictures of an agent over two coordinates of a continuous world.

use std::collections::HashMap;

use super::snapshot::AgentSnapshot;
use crate::run::rollout::{ContinuousAgent, Rollout};
use crate::solver::Interrupt;
use crate::value::{Function, Row};
use crate::world::{Axis, Physics, Place, World};

/// The surface has this many cells along a side.
pub const SURFACE_SIDE: usize = 32;
/// A greedy path is drawn for this many steps at most.
const LONGEST_PATH: u64 = 300;

/// Two coordinates, each with its position among all, its name and its range. The others are held at 0.
#[derive(Clone, Copy, PartialEq)]
pub struct Slice(pub [(usize, &'static str, [f64; 2]); 2]);

impl Slice {
    /// The two at these positions.
    pub fn new(axes: &[Axis], chosen: [usize; 2]) -> Self {
        Self(chosen.map(|axis| (axis, axes[axis].0, axes[axis].1)))
    }

    /// The place that is this share of the way along each.
    pub fn place(&self, shares: [f32; 2]) -> Place {
        let mut at = Place::default();
        for ((axis, _, [low, high]), share) in self.0.into_iter().zip(shares.map(f64::from)) {
            at[axis] = (1.0 - share) * low + share * high;
        }
        at
    }

    /// The middle of a patch. They count along the rows, from the bottom left.
    pub fn middle_of(&self, patch: usize, [columns, rows]: [usize; 2]) -> Place {
        self.place(
            [(patch % columns, columns), (patch / columns, rows)]
                .map(|(index, all)| (index as f32 + 0.5) * (1.0 / all as f32)),
        )
    }
}

/// What an agent makes of the middle of one patch.
pub struct Patch {
    pub at: Place,
    pub value: f64,
    /// Empty for a planner.
    pub action_values: Vec<f64>,
    /// None where all the actions look alike.
    pub greedy_action: Option<usize>,
    /// The visits to its bin, whatever the other coordinates were.
    pub visits: f64,
}

/// An agent's estimates over a slice.
pub struct Field {
    pub physics: Physics,
    pub slice: Slice,
    /// There are `side` × `side` patches.
    pub side: usize,
    pub patches: Vec<Patch>,
    /// The values at the corners of the surface's cells.
    pub surface: Vec<f64>,
    /// Where the greedy policy goes from the middle of the starts.
    pub greedy_path: Rollout,
}

impl Field {
    /// None if it was interrupted, or if the world is not continuous.
    pub fn new(snapshot: &AgentSnapshot, slice: Slice, interrupt: Interrupt) -> Option<Self> {
        let agent = ContinuousAgent::of(snapshot.run())?;
        let physics = agent.physics();
        // Tiles and planners are quick to ask.
        let side = match snapshot.function() {
            Some(Function::Linear(linear)) if linear.features.is_quick() => 64,
            None => 80,
            _ => 32,
        };
        let visits = visits_on(slice, physics, snapshot);
        let (mut patches, mut row) = (Vec::new(), vec![0.0; physics.action_count()]);
        for at in (0..side * side).map(|patch| slice.middle_of(patch, [side; 2])) {
            if interrupt() {
                return None;
            }
            let (point, mut action_values) = (physics.point(at), Vec::new());
            if let ContinuousAgent::AtPoints(_, estimates) = agent {
                estimates.action_values(point, &mut row);
                action_values.clone_from(&row);
            }
            agent.greedy_policy(at, &mut row);
            let greedy_action = (Row::new(&row).ties() < row.len()).then(|| Row::new(&row).best_action(0));
            let visits = visits.get(&point.id).copied().unwrap_or(0.0);
            patches.push(Patch { at, value: agent.value(at), action_values, greedy_action, visits });
        }
        let corner = |index: usize| {
            [index % (SURFACE_SIDE + 1), index / (SURFACE_SIDE + 1)]
                .map(|along| along as f32 / SURFACE_SIDE as f32)
        };
        let surface =
            (0..(SURFACE_SIDE + 1).pow(2)).map(|index| agent.value(slice.place(corner(index)))).collect();
        let greedy_path = Rollout::new(physics, physics.info().start, LONGEST_PATH, &mut agent.driver());
        Some(Self { physics, slice, side, patches, surface, greedy_path })
    }
}

/// By the bins that the slice passes through.
fn visits_on(slice: Slice, physics: Physics, snapshot: &AgentSnapshot) -> HashMap<usize, f64> {
    let mut totals = HashMap::new();
    for bin in 0..physics.bin_count() {
        let visits: f64 = snapshot.visits(bin).into_iter().flatten().map(|&count| f64::from(count)).sum();
        if visits > 0.0 {
            let at = physics.middle_of(bin).at;
            let on_slice =
                std::array::from_fn(
                    |axis| if slice.0.iter().any(|own| own.0 == axis) { at[axis] } else { 0.0 },
                );
            *totals.entry(physics.point(on_slice).id).or_default() += visits;
        }
    }
    totals
}
