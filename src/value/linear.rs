//! Weights for linear features: Q(s,a) = Σ w(i,a) xᵢ(s).
//!
//! A step touches only the features that are on. What traces would add to all the other weights is
//! left owing (see [`Traces`]), and is counted whenever one is read.

use std::borrow::Cow;
use std::sync::Arc;

use super::Traces;
use super::features::Features;
use crate::world::Point;

/// Debts are paid before the traces' scale is this small, which keeps rounding below about 1e-10.
const SMALLEST_SCALE: f64 = 1e-6;

/// Estimates as weighted sums of features.
#[derive(Clone, Debug)]
pub struct Linear {
    pub features: Arc<Features>,
    outputs: usize,
    /// For each feature, a weight for each output, less what it is owed.
    stored: Vec<f64>,
    pub(super) traces: Traces,
    /// The latest state and the one before, since a step reads each of them several times.
    latest: [Encoded; 2],
}

#[derive(Clone, Debug)]
struct Encoded {
    state: Point,
    active: Vec<(u32, f64)>,
}

/// The features that are on in a state, with their values.
#[inline(always)]
fn active<'a>(latest: &'a [Encoded; 2], features: &'a Features, state: Point) -> Cow<'a, [(u32, f64)]> {
    let differs = |known: &Encoded, axis: usize| known.state.at[axis].to_bits() ^ state.at[axis].to_bits();
    let is_it = |known: &Encoded| {
        (0..4).fold((known.state.id ^ state.id) as u64, |bits, axis| bits | differs(known, axis)) == 0
    };
    if is_it(&latest[0]) {
        Cow::Borrowed(&latest[0].active)
    } else if is_it(&latest[1]) {
        Cow::Borrowed(&latest[1].active)
    } else {
        features.of(state)
    }
}

impl Linear {
    /// One weight for each feature and output.
    pub fn new(features: Arc<Features>, outputs: usize, weight_of_feature: impl Fn(usize) -> f64) -> Self {
        let stored =
            (0..features.count * outputs).map(|weight| weight_of_feature(weight / outputs)).collect();
        let latest = [(); 2]
            .map(|()| Encoded { state: Point { id: usize::MAX, ..Point::default() }, active: Vec::new() });
        Self { features, outputs, stored, traces: Traces::default(), latest }
    }

    /// One weight, with all that its trace has earned.
    pub fn weight(&self, weight: usize) -> f64 {
        let (debts, owed) = self.traces.debts();
        self.stored[weight] + debts.get(weight).map_or(0.0, |debt| debt * owed)
    }

    /// Every weight, in order.
    pub fn weights(&self) -> impl ExactSizeIterator<Item = f64> {
        (0..self.stored.len()).map(|weight| self.weight(weight))
    }

    #[inline(always)]
    pub(super) fn look_at(&mut self, state: Point) {
        if !self.features.are_listed() {
            let [newer, older] = &mut self.latest;
            std::mem::swap(newer, older);
            newer.state = state;
            self.features.list(state, &mut newer.active);
        }
    }

    /// The estimates of `N` outputs, from this one on.
    #[inline(always)]
    pub(super) fn sums<const N: usize>(&self, state: Point, output: usize) -> [f64; N] {
        let active = active(&self.latest, &self.features, state);
        let ((debts, owed), stored, outputs) = (self.traces.debts(), &self.stored[..], self.outputs);
        let (mut sums, mut owing) = ([0.0; N], [0.0; N]);
        let add = |sums: &mut [f64; N], weights: &[f64], (feature, x): (u32, f64)| {
            let first = feature as usize * (outputs as u32) as usize + (output as u32) as usize;
            let weights = &weights[first..first + N];
            (0..N).for_each(|output| sums[output] += weights[output] * x);
        };
        if debts.len() == stored.len() {
            for &feature in active.iter() {
                add(&mut sums, stored, feature);
                add(&mut owing, debts, feature);
            }
        } else {
            active.iter().for_each(|&feature| add(&mut sums, stored, feature));
        }
        std::array::from_fn(|output| sums[output] + owing[output] * owed)
    }

    /// Every output's estimate, a few at a time so that the sums stay in registers.
    #[inline(always)]
    pub(super) fn row(&self, state: Point, row: &mut [f64]) {
        for (output, part) in (0..).step_by(4).zip(row.chunks_mut(4)) {
            match part.len() {
                4 => part.copy_from_slice(&self.sums::<4>(state, output)),
                3 => part.copy_from_slice(&self.sums::<3>(state, output)),
                2 => part.copy_from_slice(&self.sums::<2>(state, output)),
                _ => part[0] = self.sums::<1>(state, output)[0],
            }
        }
    }

    #[inline(always)]
    pub(super) fn gradient(&self, state: Point, output: usize, mut each: impl FnMut(usize, f64)) {
        active(&self.latest, &self.features, state)
            .iter()
            .for_each(|&(feature, x)| each(feature as usize * self.outputs + output, x));
    }

    #[inline(always)]
    pub(super) fn add(&mut self, state: Point, output: usize, amount: f64) {
        let (stored, outputs) = (&mut self.stored[..], self.outputs);
        active(&self.latest, &self.features, state)
            .iter()
            .for_each(|&(feature, x)| stored[feature as usize * outputs + output] += amount * x);
    }

    #[inline(always)]
    pub(super) fn mark(&mut self, state: Point, output: usize, change: impl Fn(f64, f64) -> f64) {
        let (stored, outputs, active) =
            (&mut self.stored[..], self.outputs, active(&self.latest, &self.features, state));
        let slopes = active.iter().map(|&(feature, x)| (feature as usize * outputs + output, x));
        self.traces.mark(stored.len(), slopes, change, |weight, refund| stored[weight] += refund);
    }

    #[inline]
    pub(super) fn fade(&mut self, factor: f64) {
        self.traces.fade(factor, SMALLEST_SCALE, |weight, debt| self.stored[weight] += debt);
    }

    /// What the step size is multiplied by. Local features share it, so that α is still the share of
    /// the error that one update removes.
    #[inline(always)]
    pub(super) fn step_scale(&self, state: Point) -> f64 {
        self.features.fixed_step_scale().unwrap_or_else(|| {
            let mut length = 0.0;
            self.gradient(state, 0, |_, x| length += x * x);
            1.0 / f64::max(length, 1.0)
        })
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.stored[..]) + self.traces.bytes()
    }
}
