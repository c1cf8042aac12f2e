//! One number for each state. A rule written for action values learns state values on this unchanged.

use super::row::Top;
use super::{Row, Table, Traces, Values, Weights};
use crate::world::FiniteMdp;

/// One estimate for each state.
#[derive(Clone, Debug)]
pub struct StateTable {
    table: Table,
    /// It knows nothing of single actions, so every row is NaN.
    unknown: (Vec<f64>, Top),
}

impl StateTable {
    /// Values that start at `initial`. Exits start at their known value.
    pub fn new(mdp: &FiniteMdp, initial: f64) -> Self {
        let values = (0..mdp.state_count()).map(|state| mdp.starting_value(state, initial)).collect();
        let unknown = vec![f64::NAN; mdp.action_count()];
        Self { table: Table::from_rows(1, values).seen_as_in(mdp), unknown: (unknown, Top::of(&[0.0])) }
    }
}

impl Values for StateTable {
    type State = usize;
    const BY_ACTION: bool = false;

    #[inline]
    fn with_row<T>(&self, _: usize, read: impl FnOnce(Row) -> T) -> T {
        read(Row { values: &self.unknown.0, top: self.unknown.1 })
    }

    #[inline]
    fn get(&self, state: usize, _: usize) -> f64 {
        self.table.get(state, 0)
    }

    #[inline]
    fn add(&mut self, state: usize, _: usize, amount: f64) {
        self.table.add(state, 0, amount);
    }

    #[inline]
    fn entry(&self, state: usize, _: usize) -> usize {
        self.table.entry(state, 0)
    }

    fn bytes(&self) -> usize {
        self.table.bytes()
    }
}

impl Weights for StateTable {
    #[inline]
    fn gradient(&self, state: usize, _: usize, each: impl FnMut(usize, f64)) {
        self.table.gradient(state, 0, each);
    }

    fn traces(&self) -> &Traces {
        self.table.traces()
    }

    #[inline]
    fn mark(&mut self, state: usize, _: usize, change: impl Fn(f64, f64) -> f64) {
        self.table.mark(state, 0, change);
    }

    #[inline]
    fn fade_traces(&mut self, factor: f64) {
        self.table.fade_traces(factor);
    }

    #[inline]
    fn add_along_traces(&mut self, amount: f64) {
        self.table.add_along_traces(amount);
    }

    fn describe(&self, weight: usize) -> (usize, Option<usize>, f64) {
        (weight, None, self.table.describe(weight).2)
    }
}
