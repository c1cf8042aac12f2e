//! One fully connected layer of a network, as a place in the network's weights.

use rand::RngExt;

use super::matrix::{Finish, LANES, Strides, product};
use crate::world::Rng;

/// Its weights are a row for each input, and then a row of biases. Rows are padded to whole vectors
/// with units whose weights stay at zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct DenseLayer {
    pub first: usize,
    pub inputs: usize,
    pub outputs: usize,
}

impl DenseLayer {
    /// Appends a layer with random weights within ±`bound`, and no biases. Only the first `used_inputs` count.
    pub fn append(
        weights: &mut Vec<f32>,
        [used_inputs, inputs]: [usize; 2],
        units: usize,
        bound: f32,
        rng: &mut Rng,
    ) -> Self {
        let layer = Self { first: weights.len(), inputs, outputs: units.next_multiple_of(LANES) };
        for index in 0..(inputs + 1) * layer.outputs {
            let is_used = index / layer.outputs < used_inputs && index % layer.outputs < units;
            weights.push(if is_used { rng.random_range(-bound..bound) } else { 0.0 });
        }
        layer
    }

    /// Where an input's weights are. The biases come after the last input's.
    #[inline(always)]
    pub fn row(&self, input: usize) -> std::ops::Range<usize> {
        let first = self.first + input * self.outputs;
        first..first + self.outputs
    }

    /// The weighted sums for each row of `signals`.
    pub fn sum(&self, weights: &[f32], signals: &[f32], sums: &mut Vec<f32>, rectifies: bool) {
        let finish = Finish { biases: &weights[self.row(self.inputs)], rectifies };
        sums.resize(signals.len() / self.inputs * self.outputs, 0.0);
        product(
            sums,
            signals,
            Strides::rows(self.inputs),
            &weights[self.first..self.row(self.inputs).start],
            self.outputs,
            finish,
        );
    }
}
