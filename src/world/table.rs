//! A world given as a numbered transition table, as Gymnasium's toy-text environments keep it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{FiniteMdp, Layout, Outcome, Role};
use crate::words::{Invalid, require};

/// Probability, next state, reward, and whether the transition ends the episode.
pub type Entry = (f64, u32, f64, bool);

/// The arrays are shared, because every undo step holds a copy of the preset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    /// The probability of starting in each state.
    pub start: Arc<Vec<f64>>,
    /// For each state, for each action, its entries.
    pub transitions: Arc<Vec<Vec<Vec<Entry>>>>,
}

impl Table {
    pub(super) fn compile(&self) -> Result<FiniteMdp, Invalid> {
        let (states, starts) = (self.transitions.len(), self.start.len());
        let actions = self.transitions.first().map_or(0, Vec::len);
        FiniteMdp::check_size(states, actions)?;
        require!(
            starts == states,
            "start: it needs one probability for each of the {states} states, not {starts}"
        );
        let mut roles = Vec::with_capacity(states);
        for (state, row) in self.transitions.iter().enumerate() {
            require!(
                row.len() == actions,
                "state {state} has {} actions, but state 0 has {actions}",
                row.len()
            );
            if let Some(action) = row.iter().position(Vec::is_empty) {
                return Err(Invalid(format!(
                    "state {state}, action {action}: the probabilities sum to 0, not 1"
                )));
            }
            let absorbs = |&(_, next, reward, ends): &Entry| ends && next as usize == state && reward == 0.0;
            roles.push(if row.iter().flatten().all(absorbs) { Role::Exit } else { Role::Ordinary });
        }
        let starts = self.start.iter().copied().enumerate().collect();
        FiniteMdp::build(roles, actions, starts, Layout::Numbered, |state, action, outcomes| {
            for &(probability, next, reward, ends) in &self.transitions[state][action] {
                outcomes.push(Outcome::new(probability, next as usize, reward, ends));
            }
        })
    }
}
