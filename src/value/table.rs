//! One number for each state and action.

use wide::f64x2;

use super::row::Top;
use super::{Row, Values};
use crate::world::{FiniteMdp, World};

#[derive(Clone, Debug)]
pub struct Table {
    width: usize,
    values: Vec<f64>,
    tops: Vec<Top>,
}

impl Table {
    /// Action values that start at `initial`. Exits start at their known value.
    pub fn of_actions(mdp: &FiniteMdp, initial: f64) -> Self {
        let width = mdp.action_count();
        let mut values = vec![f64::NEG_INFINITY; mdp.state_count() * width];
        for (state, row) in values.chunks_mut(width).enumerate() {
            let value = mdp.exit_value(state).unwrap_or(initial);
            mdp.actions(state).for_each(|action| row[action] = value);
        }
        Self::from_rows(width, values)
    }

    /// A table with these rows, laid end to end.
    pub fn from_rows(width: usize, values: Vec<f64>) -> Self {
        Self { width, tops: values.chunks(width).map(Top::of).collect(), values }
    }

    /// The same table in its faster form, if it has four actions.
    pub fn with_four_actions(&self) -> Option<FourActionTable> {
        let rows = self.values.as_chunks().0.iter().copied().zip(self.tops.iter().copied());
        (self.width == 4).then(|| FourActionTable(rows.map(|(values, top)| Line(values, top)).collect()))
    }
}

impl Values for Table {
    type State = usize;

    #[inline(always)]
    fn row(&self, state: usize) -> Row<'_> {
        Row { values: &self.values[state * self.width..][..self.width], top: self.tops[state] }
    }

    #[inline(always)]
    fn add(&mut self, state: usize, action: usize, amount: f64) {
        let row = &mut self.values[state * self.width..][..self.width];
        row[action] += amount;
        self.tops[state].refresh(row);
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.tops[..])
    }
}

/// A [`Table`] whose width the compiler knows, so that it unrolls every loop over a row.
#[derive(Clone, Debug)]
pub struct FourActionTable(Vec<Line>);

/// One state, in one cache line.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Line([f64; 4], Top);

impl Values for FourActionTable {
    type State = usize;

    #[inline(always)]
    fn row(&self, state: usize) -> Row<'_> {
        let Line(values, top) = &self.0[state];
        Row { values, top: *top }
    }

    #[inline(always)]
    fn add(&mut self, state: usize, action: usize, amount: f64) {
        let Line(row, top) = &mut self.0[state];
        // Adding to the whole row keeps it in registers, so the search need not wait for a store.
        const ONLY: [[f64; 4]; 4] = {
            let x = f64::from_bits(u64::MAX);
            [[x, 0., 0., 0.], [0., x, 0., 0.], [0., 0., x, 0.], [0., 0., 0., x]]
        };
        let half = |row: &[f64; 4], first: usize| f64x2::from_array([row[first], row[first + 1]]);
        let halves =
            [0, 2].map(|first| half(row, first) + (half(&ONLY[action % 4], first) & f64x2::splat(amount)));
        row.copy_from_slice(halves.map(f64x2::to_array).as_flattened());
        top.refresh_four(halves);
    }

    #[inline(always)]
    fn get(&self, state: usize, action: usize) -> f64 {
        // The remainder is cheaper than a bounds check.
        self.0[state].0[action % 4]
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}
