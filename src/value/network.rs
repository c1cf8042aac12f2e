//! A multilayer network of rectified linear units, with backpropagation and Adam.

use super::layer::Layer;
use super::matrix::{Strides, add_product, vectorized};
use crate::world::{Point, Rng};
use crate::{number, settings};

number! {
    /// How many units each hidden layer has.
    Hidden("hidden", "Hidden units") = 64.0, Count [1.0, 512.0], slider [1.0, 128.0], live false
}
number! {
    /// How many hidden layers there are.
    Layers("layers", "Hidden layers") = 2.0, Count [1.0, 4.0], slider [1.0, 4.0], live false
}
settings! {
    pub struct NetworkSettings { hidden: Hidden, layers: Layers }
}

const INPUTS: usize = 4;

#[derive(Clone, Debug)]
pub struct Network {
    layers: Vec<Layer>,
    /// Each input's middle, and what scales its range to ±1.
    scaling: [(f64, f64); INPUTS],
    pub weights: Vec<f32>,
}

/// Room for a batch to go through a network and back. It is reused, so that a step allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Pass {
    rows: usize,
    /// What goes into each layer, and at last what comes out.
    signals: Vec<Vec<f32>>,
    errors: [Vec<f32>; 2],
    transposed: Vec<f32>,
}

impl Pass {
    pub fn outputs(&self, row: usize) -> &[f32] {
        let last = &self.signals[self.signals.len() - 1];
        &last[row * (last.len() / self.rows)..]
    }
}

impl Network {
    pub fn new(settings: &NetworkSettings, ranges: &[[f64; 2]], outputs: usize, rng: &mut Rng) -> Self {
        let scale = |&[low, high]: &[f64; 2]| ((low + high) / 2.0, 2.0 / (high - low));
        let scaling = std::array::from_fn(|axis| ranges.get(axis).map_or((0.0, 0.0), scale));
        let mut network = Self { layers: Vec::new(), scaling, weights: Vec::new() };
        let (mut used_inputs, mut inputs) = (ranges.len(), INPUTS);
        for used in
            std::iter::repeat_n(settings.hidden.0 as usize, settings.layers.0 as usize).chain([outputs])
        {
            let bound = (used_inputs as f32).sqrt().recip();
            let layer = Layer::append(&mut network.weights, [used_inputs, inputs], used, bound, rng);
            network.layers.push(layer);
            (used_inputs, inputs) = (used, layer.outputs);
        }
        network
    }

    pub fn forward(&self, states: impl Iterator<Item = Point>, pass: &mut Pass) {
        pass.signals.resize(self.layers.len() + 1, Vec::new());
        pass.signals[0].clear();
        for state in states {
            let scaled =
                state.at.into_iter().zip(self.scaling).map(|(x, (middle, scale))| (x - middle) * scale);
            pass.signals[0].extend(scaled.map(|x| x as f32));
        }
        pass.rows = pass.signals[0].len() / INPUTS;
        for (index, layer) in self.layers.iter().enumerate() {
            let (before, after) = pass.signals.split_at_mut(index + 1);
            let out = &mut after[0];
            layer.sum(&self.weights, &before[index], out);
            if index + 1 < self.layers.len() {
                out.iter_mut().for_each(|x| *x = if *x > 0.0 { *x } else { 0.0 });
            }
        }
    }

    /// After `forward`: the gradient of the sum of `error × output`, with one output named for each row.
    pub fn backward(
        &self,
        pass: &mut Pass,
        errors: impl Iterator<Item = (usize, f32)>,
        gradient: &mut Vec<f32>,
    ) {
        let zeroed = |numbers: &mut Vec<f32>, count| {
            numbers.clear();
            numbers.resize(count, 0.0);
        };
        let Pass { rows, signals, errors: [late, early], transposed } = pass;
        let width = self.layers[self.layers.len() - 1].outputs;
        zeroed(gradient, self.weights.len());
        zeroed(late, *rows * width);
        errors.enumerate().for_each(|(row, (output, error))| late[row * width + output] = error);
        for (index, &Layer { first, inputs, outputs }) in self.layers.iter().enumerate().rev() {
            let (of_weights, of_biases) = gradient[first..].split_at_mut(inputs * outputs);
            add_product(of_weights, &signals[index], Strides::columns(inputs), late, outputs);
            for row in late.chunks(outputs) {
                of_biases.iter_mut().zip(row).for_each(|(sum, error)| *sum += error);
            }
            if index > 0 {
                transposed.resize(inputs * outputs, 0.0);
                for (block, rows) in
                    self.weights[first..][..inputs * outputs].chunks_exact(4 * outputs).enumerate()
                {
                    let rows: [&[f32]; 4] = std::array::from_fn(|row| &rows[row * outputs..][..outputs]);
                    for (output, column) in (0..outputs).zip(transposed.chunks_exact_mut(inputs)) {
                        column.as_chunks_mut().0[block] = rows.map(|row| row[output]);
                    }
                }
                zeroed(early, *rows * inputs);
                add_product(early, late, Strides::rows(outputs), transposed, inputs);
                // A unit that was off passes no error back.
                early.iter_mut().zip(&signals[index]).for_each(|(e, &x)| *e = if x > 0.0 { *e } else { 0.0 });
                std::mem::swap(late, early);
            }
        }
    }
}

/// Gradient descent in which each weight's step is scaled by its own recent gradients (Kingma & Ba, 2015).
#[derive(Clone, Debug, Default)]
pub struct Adam {
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: f64,
}

impl Adam {
    pub fn descend(&mut self, weights: &mut [f32], gradient: &[f32], rate: f64) {
        self.means.resize(weights.len(), 0.0);
        self.squares.resize(weights.len(), 0.0);
        self.steps += 1.0;
        let rate =
            (rate * (1.0 - 0.999_f64.powf(self.steps)).sqrt() / (1.0 - 0.9_f64.powf(self.steps))) as f32;
        // Averages that fade into subnormal numbers would be very slow.
        let flush = |x: f32| if x.abs() < 1e-30 { 0.0 } else { x };
        vectorized(
            #[inline(always)]
            |_| {
                let moments = self.means.iter_mut().zip(&mut self.squares);
                for ((weight, &slope), (mean, square)) in weights.iter_mut().zip(gradient).zip(moments) {
                    *mean = flush(0.9 * *mean + 0.1 * slope);
                    *square = flush(0.999 * *square + 0.001 * slope * slope);
                    *weight -= rate * *mean / (square.sqrt() + 1e-8);
                }
            },
        );
    }
}
