//! Ways to hold estimates. A learning rule is written against [`Values`] and does not know which it has.

mod approximator;
pub mod features;
mod layer;
mod linear;
mod matrix;
pub mod network;
mod replay;
mod row;
pub mod sigmoid;
mod state_table;
mod table;
pub mod tiles;
mod traces;

pub use approximator::{Approximator, Function};
pub use linear::Linear;
pub use replay::{ReplayMemory, TargetNetwork};
pub use row::Row;
pub use state_table::StateTable;
pub use table::{FourActionTable, Table};
pub use traces::Traces;

use crate::world::State;

/// An estimate for every state and action.
pub trait Values: Clone + Send + Sync + 'static {
    /// How states are given to it.
    type State: State;

    /// False if it holds one value for each state, and ignores the actions that it is given.
    const BY_ACTION: bool = true;

    /// Whether each estimate is a weight of its own.
    const IS_TABLE: bool = true;

    /// Lends the estimates of all the actions in a state.
    fn with_row<T>(&self, state: Self::State, read: impl FnOnce(Row) -> T) -> T;

    /// Moves one estimate by `amount` along its gradient. In a table, that is adding `amount` to it.
    fn add(&mut self, state: Self::State, action: usize, amount: f64);

    /// Roughly how much memory a clone takes.
    fn bytes(&self) -> usize;

    /// One estimate.
    #[inline(always)]
    fn get(&self, state: Self::State, action: usize) -> f64 {
        self.with_row(state, |row| row.values[action])
    }

    /// Is told of a state that is about to be read several times, so that it may prepare.
    #[inline(always)]
    fn look_at(&mut self, _state: Self::State) {}

    /// A number for each estimate, under which its visits can be counted.
    #[inline(always)]
    fn entry(&self, state: Self::State, action: usize) -> usize {
        if Self::BY_ACTION {
            state.id() * self.with_row(state, |row| row.values.len()) + action
        } else {
            state.id()
        }
    }

    /// What a step size is multiplied by in a state.
    #[inline(always)]
    fn step_scale(&self, _state: Self::State) -> f64 {
        1.0
    }

    /// Is told of an estimate that is about to be updated, so that it can tell when they blow up.
    #[inline(always)]
    fn note_estimate(&mut self, _estimate: f64) {}

    /// Whether an estimate has been beyond ±`limit`. A table's are averages of their targets, and cannot be.
    #[inline(always)]
    fn has_diverged(&self, _limit: f64) -> bool {
        false
    }

    /// For display: the shared weights that an estimate depends on. A table has none.
    fn active(&self, _state: Self::State, _action: usize) -> Vec<Active> {
        Vec::new()
    }

    /// For display: the features or the network behind the estimates.
    fn function(&self) -> Option<&Function> {
        None
    }
}

/// A weight, and its bearing on one estimate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Active {
    pub weight: usize,
    pub slope: f64,
    pub value: f64,
}

/// Estimates that are made of numbered weights, each of which has an eligibility trace.
pub trait Weights: Values {
    /// Gives each weight that an estimate depends on, with the slope. A table has one, with slope 1.
    fn gradient(&self, state: Self::State, action: usize, each: impl FnMut(usize, f64));

    /// What the step size of an update along traces is multiplied by.
    #[inline(always)]
    fn trace_step_scale(&self, state: Self::State) -> f64 {
        self.step_scale(state)
    }

    /// How much of a move along the traces reaches one estimate: e · ∇Q(s,a).
    #[inline(always)]
    fn eligibility(&self, state: Self::State, action: usize) -> f64 {
        let mut sum = 0.0;
        self.gradient(state, action, |weight, slope| sum += self.traces().of(weight) * slope);
        sum
    }

    /// Its eligibility traces.
    fn traces(&self) -> &Traces;

    /// Changes the trace of each weight that an estimate depends on. `change` gets the trace and the slope.
    fn mark(&mut self, state: Self::State, action: usize, change: impl Fn(f64, f64) -> f64);

    /// Multiplies every trace by `factor`. A factor of 0 clears them.
    fn fade_traces(&mut self, factor: f64);

    /// Moves every weight by `amount` times its trace.
    fn add_along_traces(&mut self, amount: f64);

    /// For display: the state and action that a weight belongs to, and its value.
    fn describe(&self, weight: usize) -> (usize, Option<usize>, f64);
}
