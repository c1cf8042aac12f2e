//! One number for each state and action.

use super::{Best, Row, Values};
use crate::world::{FiniteMdp, World};

/// A table whose number of actions is not known when it is compiled.
pub const ANY_WIDTH: usize = 0;

/// With a fixed `WIDTH`, the compiler unrolls the loops over a row.
#[derive(Clone, Debug)]
pub struct Table<const WIDTH: usize = ANY_WIDTH> {
    width: usize,
    values: Vec<f64>,
    /// Kept up to date on every write, so that choosing an action never waits for a search.
    best: Vec<Best>,
}

impl<const WIDTH: usize> Table<WIDTH> {
    /// Action values that start at `initial`. Exits start at their known value.
    pub fn of_actions(mdp: &FiniteMdp, initial: f64) -> Self {
        let width = mdp.action_count();
        assert!(WIDTH == ANY_WIDTH || WIDTH == width, "the table's width must match the world");
        let mut values = vec![f64::NEG_INFINITY; mdp.state_count() * width];
        for (state, row) in values.chunks_mut(width).enumerate() {
            let value = mdp.exit_value(state).unwrap_or(initial);
            mdp.actions(state).for_each(|action| row[action] = value);
        }
        Self::from_values(width, values)
    }

    /// A table with these rows, laid end to end.
    pub fn from_values(width: usize, values: Vec<f64>) -> Self {
        Self { width, best: values.chunks(width).map(Best::of).collect(), values }
    }

    #[inline(always)]
    fn width(&self) -> usize {
        if WIDTH == ANY_WIDTH { self.width } else { WIDTH }
    }
}

impl<const WIDTH: usize> Values for Table<WIDTH> {
    type State = usize;

    #[inline(always)]
    fn row(&self, state: usize) -> Row<'_> {
        let first = state * self.width();
        Row { values: &self.values[first..first + self.width()], best: self.best[state] }
    }

    #[inline(always)]
    fn add(&mut self, state: usize, action: usize, amount: f64) {
        let (first, width) = (state * self.width(), self.width());
        let row = &mut self.values[first..first + width];
        row[action] += amount;
        self.best[state] = Best::of(row);
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.best[..])
    }
}
