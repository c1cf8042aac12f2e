//! Ways to hold estimates. A learning rule is written against [`Values`] and does not know which it has.

mod row;
mod state_table;
mod table;
mod traces;

pub use row::Row;
pub use state_table::StateTable;
pub use table::{FourActionTable, Table};
pub use traces::Traces;

use crate::world::State;

/// An estimate for every state and action.
pub trait Values: Clone + Send + Sync + 'static {
    type State: State;

    /// False if it holds one value for each state, and ignores the actions that it is given.
    const BY_ACTION: bool = true;

    /// The estimates of all the actions in a state.
    fn row(&self, state: Self::State) -> Row<'_>;

    /// Moves one estimate by `amount` along its gradient. In a table, that is adding `amount` to it.
    fn add(&mut self, state: Self::State, action: usize, amount: f64);

    /// Roughly how much memory a clone takes.
    fn bytes(&self) -> usize;

    #[inline(always)]
    fn get(&self, state: Self::State, action: usize) -> f64 {
        self.row(state).values[action]
    }

    /// A number for each estimate, under which its visits can be counted.
    #[inline(always)]
    fn entry(&self, state: Self::State, action: usize) -> usize {
        if Self::BY_ACTION { state.id() * self.row(state).values.len() + action } else { state.id() }
    }
}

/// Estimates that are made of numbered weights, which is all that [`Traces`] need to know.
pub trait Weights: Values {
    /// Gives each weight that an estimate depends on, with the slope. A table has one, with slope 1.
    fn gradient(&self, state: Self::State, action: usize, each: impl FnMut(usize, f64));

    fn add_to_weight(&mut self, weight: usize, amount: f64);

    /// For display: the state and action that a weight belongs to, and its value.
    fn describe(&self, weight: usize) -> (usize, Option<usize>, f64);
}
