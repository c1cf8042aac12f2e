//! Ways to hold estimates. A learning rule is written against [`Values`] and does not know which it has.

mod row;
mod table;

pub use row::Row;
pub use table::{FourActionTable, Table};

use crate::world::State;

/// An estimate for every state and action.
pub trait Values: Clone + Send + Sync + 'static {
    type State: State;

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
}
