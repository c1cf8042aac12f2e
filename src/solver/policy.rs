//! A policy, written out for every state.

use std::sync::Arc;

use crate::world::mesh::Mesh;
use crate::world::{FiniteMdp, State};

/// The probability of each action in each state.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    action_count: usize,
    probabilities: Vec<f64>,
    /// The mesh whose corners its states are, if it is for a continuous world.
    mesh: Option<Arc<Mesh>>,
}

impl Policy {
    /// `fill` writes one state's probabilities, which start at 0.
    pub fn from_fn(mdp: &FiniteMdp, mut fill: impl FnMut(usize, &mut [f64])) -> Self {
        let action_count = mdp.action_count();
        let mut probabilities = vec![0.0; mdp.state_count() * action_count];
        probabilities.chunks_mut(action_count).enumerate().for_each(|(state, row)| fill(state, row));
        Self { action_count, probabilities, mesh: mdp.mesh().cloned() }
    }

    /// Takes the action that `chosen` gives. Where it gives none, every allowed action is equally likely.
    pub fn choosing(mdp: &FiniteMdp, chosen: impl Fn(usize) -> Option<usize>) -> Self {
        Self::from_fn(mdp, |state, row| match chosen(state) {
            Some(action) => row[action] = 1.0,
            None => Self::soften(mdp, state, 1.0, row),
        })
    }

    /// Every allowed action is equally likely.
    pub fn random(mdp: &FiniteMdp) -> Self {
        Self::choosing(mdp, |_| None)
    }

    /// Spreads a share `epsilon` of one state's probability evenly over its allowed actions.
    pub fn soften(mdp: &FiniteMdp, state: usize, epsilon: f64, row: &mut [f64]) {
        let share = epsilon / mdp.actions(state).count() as f64;
        for action in mdp.actions(state) {
            row[action] = (1.0 - epsilon) * row[action] + share;
        }
    }

    /// The chance of each action where an agent is. In a continuous world, those of the nearest corner.
    #[inline]
    pub fn row_at(&self, state: impl State) -> &[f64] {
        self.row(self.mesh.as_ref().zip(state.at()).map_or(state.id(), |(mesh, at)| mesh.nearest(at)))
    }

    /// The chance of each action in a state.
    #[inline]
    pub fn row(&self, state: usize) -> &[f64] {
        &self.probabilities[state * self.action_count..][..self.action_count]
    }

    /// The chance of each action in a state, to be changed.
    pub fn row_mut(&mut self, state: usize) -> &mut [f64] {
        &mut self.probabilities[state * self.action_count..][..self.action_count]
    }
}

/// Turns action values into the greedy policy's probabilities, in place. Actions within `slack` of
/// the best share equally.
pub fn share_among_best(row: &mut [f64], slack: f64) {
    let bar = row.iter().copied().fold(f64::NEG_INFINITY, f64::max) - slack;
    let share = 1.0 / row.iter().filter(|&&value| value >= bar).count() as f64;
    row.iter_mut().for_each(|value| *value = if *value >= bar { share } else { 0.0 });
}

/// Turns values into probabilities in proportion to exp(value / temperature), in place. Subtracting
/// the largest first keeps any value and any temperature from overflowing.
#[inline]
pub fn softmax(row: &mut [f64], temperature: f64) {
    if temperature == 0.0 {
        return share_among_best(row, 0.0);
    }
    let max = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    row.iter_mut()
        .for_each(|value| *value = if *value == max { 1.0 } else { libm::exp((*value - max) / temperature) });
    let total: f64 = row.iter().sum();
    row.iter_mut().for_each(|weight| *weight /= total);
}
