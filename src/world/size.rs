//! How large a world is, and how large it may be.

use super::Outcome;
use crate::error::{Invalid, require};
use crate::format::count;

/// The most states in a world.
pub const MAX_STATES: usize = 1_000_000;
/// The most actions in a world.
pub const MAX_ACTIONS: usize = 1_000;
const MAX_PAIRS: usize = 16_000_000;
const MAX_OUTCOMES: usize = 40_000_000;

/// The counts that a world's memory depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub states: usize,
    pub actions: usize,
    pub outcomes: usize,
}

impl Size {
    /// How many state-action pairs there are.
    pub fn pairs(self) -> usize {
        self.states.saturating_mul(self.actions)
    }

    /// Refuses a size beyond the limits.
    pub fn check(self) -> Result<Self, Invalid> {
        require!(self.states > 0, "the world has no states");
        require!(self.actions > 0, "the world has no actions");
        for (size, limit, what) in [
            (self.states, MAX_STATES, "states"),
            (self.actions, MAX_ACTIONS, "actions"),
            (self.pairs(), MAX_PAIRS, "state-action pairs"),
            (self.outcomes, MAX_OUTCOMES, "outcomes"),
        ] {
            require!(size <= limit, "the world has {} {what}; the limit is {}", count(size), count(limit));
        }
        Ok(self)
    }

    pub(super) fn has_too_many_outcomes(outcomes: usize) -> bool {
        outcomes > MAX_OUTCOMES
    }

    /// About the memory of the compiled world.
    pub fn bytes(self) -> usize {
        self.outcomes * (size_of::<Outcome>() + size_of::<f64>()) + self.pairs() * 12 + self.states * 16
    }
}
