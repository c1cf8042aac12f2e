//! A network with one hidden layer of sigmoid units and sigmoid outputs, for inputs that are mostly zero.
//!
//! It values many similar inputs quickly, by adjusting one input's hidden sums for just what differs.

use super::layer::DenseLayer;
use super::matrix::{LANES, add_scaled, each_vector, vectorized};
use crate::world::Rng;

/// The inputs that are not zero, each with its number.
pub type Sparse = [(usize, f32)];

/// A network with one sigmoid hidden layer, for sparse inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct SigmoidNetwork {
    hidden: DenseLayer,
    output: DenseLayer,
    units: usize,
    pub weights: Vec<f32>,
}

/// Room for a batch to go through the network. It is reused, so that a move allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Variants {
    common_sums: Vec<f32>,
    hidden: Vec<f32>,
    outputs: Vec<f32>,
}

impl Variants {
    /// The outputs for one of the inputs that were evaluated.
    pub fn outputs(&self, variant: usize) -> &[f32] {
        &self.outputs[variant * LANES..][..LANES]
    }
}

/// 1 / (1 + e⁻ˣ) to within 1e-6, in plain arithmetic, so that it is vectorised and the same everywhere.
#[inline(always)]
fn sigmoid(x: f32) -> f32 {
    // Adding this rounds to a whole number, which then lies in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let power = (-x * std::f32::consts::LOG2_E).clamp(-40.0, 40.0);
    let whole = power + ROUNDER;
    let part = (power - (whole - ROUNDER)) * std::f32::consts::LN_2;
    let series =
        [24.0, 6.0, 2.0, 1.0, 1.0].into_iter().fold(1.0 / 120.0, |sum: f32, k| sum.mul_add(part, 1.0 / k));
    1.0 / (1.0 + f32::from_bits(series.to_bits().wrapping_add(whole.to_bits() << 23)))
}

#[inline(always)]
fn squash(sums: &mut [f32]) {
    each_vector(
        sums.len(),
        #[inline(always)]
        |vector| sums.as_chunks_mut::<LANES>().0[vector].iter_mut().for_each(|x| *x = sigmoid(*x)),
    );
}

impl SigmoidNetwork {
    /// The weights start small and random. Were they zero, all the hidden units would stay alike.
    pub fn new(inputs: usize, units: usize, outputs: usize, rng: &mut Rng) -> Self {
        assert!(outputs <= LANES);
        let mut weights = Vec::new();
        let hidden = DenseLayer::append(&mut weights, [inputs; 2], units, 0.1, rng);
        let output = DenseLayer::append(&mut weights, [units, hidden.outputs], outputs, 0.1, rng);
        Self { hidden, output, units, weights }
    }

    /// How many hidden units it has.
    pub fn units(&self) -> usize {
        self.units
    }

    /// The weight from an input to a hidden unit.
    pub fn input_weight(&self, input: usize, unit: usize) -> f32 {
        self.weights[self.hidden.row(input)][unit]
    }

    /// The weight from a hidden unit to an output.
    pub fn output_weight(&self, unit: usize, output: usize) -> f32 {
        self.weights[self.output.row(unit)][output]
    }

    #[inline(always)]
    fn add_inputs(&self, sums: &mut [f32], inputs: &Sparse) {
        for &(input, value) in inputs {
            add_scaled(sums, value, &self.weights[self.hidden.row(input)]);
        }
    }

    /// Starts a batch of variants of these inputs.
    pub fn begin(&self, inputs: &Sparse, batch: &mut Variants) {
        batch.hidden.clear();
        batch.common_sums.clear();
        batch.common_sums.extend_from_slice(&self.weights[self.hidden.row(self.hidden.inputs)]);
        vectorized(
            #[inline(always)]
            || self.add_inputs(&mut batch.common_sums, inputs),
        );
    }

    /// Adds the variant that differs by these amounts.
    pub fn add_variant(&self, differences: &Sparse, batch: &mut Variants) {
        vectorized(
            #[inline(always)]
            || {
                let first = batch.hidden.len();
                batch.hidden.extend_from_slice(&batch.common_sums);
                self.add_inputs(&mut batch.hidden[first..], differences);
                squash(&mut batch.hidden[first..]);
            },
        );
    }

    /// Works out the outputs of all the variants.
    pub fn finish(&self, batch: &mut Variants) {
        self.output.sum(&self.weights, &batch.hidden, &mut batch.outputs, false);
        vectorized(
            #[inline(always)]
            || squash(&mut batch.outputs),
        );
    }

    /// A batch of just these inputs.
    pub fn forward(&self, inputs: &Sparse, batch: &mut Variants) {
        self.begin(inputs, batch);
        self.add_variant(&[], batch);
        self.finish(batch);
    }

    /// After `forward`: one step of backpropagation down the cross-entropy between outputs and targets.
    /// Its slope at an output's sum is just the output minus the target.
    pub fn descend(&mut self, inputs: &Sparse, targets: &[f32], alpha: f32, batch: &mut Variants) {
        let Self { hidden, output, units, weights } = self;
        let mut steps = [0.0; LANES];
        for ((step, target), estimate) in steps.iter_mut().zip(targets).zip(&batch.outputs) {
            *step = alpha * (target - estimate);
        }
        let hidden_steps = &mut batch.common_sums;
        vectorized(
            #[inline(always)]
            || {
                hidden_steps[*units..].fill(0.0);
                let rows = weights[output.first..].as_chunks_mut::<LANES>().0;
                for ((row, hidden_step), &activity) in
                    rows.iter_mut().zip(&mut hidden_steps[..*units]).zip(&batch.hidden)
                {
                    let blame: f32 =
                        row.iter().zip(&steps).take(targets.len()).map(|(weight, step)| weight * step).sum();
                    *hidden_step = blame * activity * (1.0 - activity);
                    add_scaled(row, activity, &steps);
                }
                add_scaled(&mut weights[output.row(output.inputs)], 1.0, &steps);
                for &(input, value) in inputs.iter().chain(&[(hidden.inputs, 1.0)]) {
                    add_scaled(&mut weights[hidden.row(input)], value, hidden_steps);
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_quick_sigmoid_is_the_real_one() {
        for x in (-6000..6000).map(|x| x as f32 / 100.0) {
            assert!((super::sigmoid(x) - 1.0 / (1.0 + (-x).exp())).abs() < 1e-6, "{x}");
        }
    }
}
