//! One number for each state and action.

use wide::f64x2;

use super::row::Top;
use super::{Row, Traces, Values, Weights};
use crate::world::{FiniteMdp, Observations};

/// One estimate for each state and action.
#[derive(Clone, Debug)]
pub struct Table {
    width: usize,
    values: Vec<f64>,
    tops: Vec<Top>,
    /// Where the world hides states, those that look alike share a row.
    observations: Option<Observations>,
    traces: Traces,
}

impl Table {
    /// Action values that start at `initial`. Exits start at their known value.
    pub fn of_actions(mdp: &FiniteMdp, initial: f64) -> Self {
        Self::filled(mdp, |state, _| mdp.starting_value(state, initial))
    }

    /// A table with this number for each allowed state and action.
    pub fn filled(mdp: &FiniteMdp, value: impl Fn(usize, usize) -> f64) -> Self {
        let width = mdp.action_count();
        let mut values = vec![f64::NEG_INFINITY; mdp.state_count() * width];
        for (state, row) in values.chunks_mut(width).enumerate() {
            mdp.actions(state).for_each(|action| row[action] = value(state, action));
        }
        Self::from_rows(width, values).seen_as_in(mdp)
    }

    /// A table with these rows, laid end to end.
    pub fn from_rows(width: usize, values: Vec<f64>) -> Self {
        Self {
            width,
            tops: values.chunks(width).map(Top::of).collect(),
            values,
            observations: None,
            traces: Traces::default(),
        }
    }

    pub(super) fn seen_as_in(self, mdp: &FiniteMdp) -> Self {
        Self { observations: mdp.observations().cloned(), ..self }
    }

    /// The same table in its faster form, if it has four actions and every state is seen.
    pub fn with_four_actions(&self) -> Option<FourActionTable> {
        let rows = self.values.as_chunks().0.iter().copied().zip(self.tops.iter().copied());
        (self.width == 4 && self.observations.is_none())
            .then(|| FourActionTable(rows.map(|(values, top)| Line(values, top)).collect()))
    }

    /// A state's action values.
    #[inline(always)]
    pub fn row(&self, state: usize) -> Row<'_> {
        let line = self.line(state).unwrap_or(state);
        Row { values: &self.values[line * self.width..][..self.width], top: self.tops[line] }
    }

    /// The row that a state learns in. None for one that gives nothing to see.
    #[inline(always)]
    fn line(&self, state: usize) -> Option<usize> {
        self.observations.as_ref().map_or(Some(state), |observations| observations[state])
    }

    #[inline(always)]
    fn edit(&mut self, line: usize, change: impl FnOnce(&mut [f64])) {
        let row = &mut self.values[line * self.width..][..self.width];
        change(row);
        self.tops[line].refresh(row);
    }

    /// Replaces a state's action values.
    #[inline]
    pub fn set_row(&mut self, state: usize, values: &[f64]) {
        self.edit(self.line(state).unwrap_or(state), |row| row.copy_from_slice(values));
    }

    /// Makes an action one that is not allowed.
    pub fn forbid(&mut self, state: usize, action: usize) {
        let line = self.line(state).unwrap_or(state);
        self.values[line * self.width + action] = f64::NEG_INFINITY;
        self.tops[line] = Top::of(self.row(state).values);
    }
}

impl Values for Table {
    type State = usize;

    #[inline(always)]
    fn with_row<T>(&self, state: usize, read: impl FnOnce(Row) -> T) -> T {
        read(self.row(state))
    }

    #[inline(always)]
    fn add(&mut self, state: usize, action: usize, amount: f64) {
        if let Some(line) = self.line(state) {
            self.edit(line, |row| row[action] += amount);
        }
    }

    #[inline(always)]
    fn entry(&self, state: usize, action: usize) -> usize {
        self.line(state).unwrap_or(state) * self.width + action
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) + size_of_val(&self.tops[..]) + self.traces.bytes()
    }
}

impl Weights for Table {
    #[inline]
    fn gradient(&self, state: usize, action: usize, mut each: impl FnMut(usize, f64)) {
        self.line(state).into_iter().for_each(|line| each(line * self.width + action, 1.0));
    }

    fn traces(&self) -> &Traces {
        &self.traces
    }

    #[inline]
    fn mark(&mut self, state: usize, action: usize, change: impl Fn(f64, f64) -> f64) {
        let entry = self.line(state).map(|line| (line * self.width + action, 1.0));
        self.traces.mark(self.values.len(), entry.into_iter(), change, |_, _| {});
    }

    #[inline]
    fn fade_traces(&mut self, factor: f64) {
        self.traces.fade_paid(factor);
    }

    #[inline]
    fn add_along_traces(&mut self, amount: f64) {
        let Self { width, values, tops, traces, .. } = self;
        traces.pay(amount, |weight, share| {
            let line = (weight as u32 / *width as u32) as usize;
            values[weight] += share;
            tops[line].refresh(&values[line * *width..][..*width]);
        });
    }

    fn describe(&self, weight: usize) -> (usize, Option<usize>, f64) {
        (weight / self.width, Some(weight % self.width), self.values[weight])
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
    fn with_row<T>(&self, state: usize, read: impl FnOnce(Row) -> T) -> T {
        let Line(values, top) = &self.0[state];
        read(Row { values, top: *top })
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
