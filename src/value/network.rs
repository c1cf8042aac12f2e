//! A multilayer network of rectified linear units, with backpropagation and Adam.

use std::sync::Arc;

use super::layer::DenseLayer;
use super::matrix::{Finish, Strides, add_scaled, product, transpose, vectorized};
use crate::world::{Point, Rng, Space};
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

/// The inputs are padded with zeros to a multiple of this.
const INPUT_GROUP: usize = 4;

/// A fully connected network with ReLU hidden layers.
#[derive(Clone, Debug)]
pub struct Network {
    layers: Vec<DenseLayer>,
    /// Each input's middle, and what scales its range to ±1.
    scaling: Arc<[(f64, f64)]>,
    space: Arc<Space>,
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
    slopes: Vec<f32>,
}

impl Pass {
    /// The outputs for one state of the batch.
    pub fn outputs(&self, row: usize) -> &[f32] {
        let last = &self.signals[self.signals.len() - 1];
        &last[row * (last.len() / self.rows)..]
    }
}

impl Network {
    /// Random weights, for inputs from this space.
    pub fn new(settings: &NetworkSettings, space: Space, outputs: usize, rng: &mut Rng) -> Self {
        let scaling =
            space.axes.iter().map(|&(_, [low, high])| ((low + high) / 2.0, 2.0 / (high - low))).collect();
        let (mut used_inputs, mut inputs) =
            (space.axes.len(), space.axes.len().next_multiple_of(INPUT_GROUP));
        let mut network = Self { layers: Vec::new(), scaling, space: Arc::new(space), weights: Vec::new() };
        for used in
            std::iter::repeat_n(settings.hidden.0 as usize, settings.layers.0 as usize).chain([outputs])
        {
            let bound = (used_inputs as f32).sqrt().recip();
            let layer = DenseLayer::append(&mut network.weights, [used_inputs, inputs], used, bound, rng);
            network.layers.push(layer);
            (used_inputs, inputs) = (used, layer.outputs);
        }
        network
    }

    /// Runs a batch of states through it, and keeps every layer's signals in `pass`.
    pub fn forward(&self, states: impl Iterator<Item = Point>, pass: &mut Pass) {
        pass.signals.resize(self.layers.len() + 1, Vec::new());
        pass.signals[0].clear();
        pass.rows = 0;
        for state in states {
            self.space.with_coordinates(&state, |coordinates| {
                let scaled = coordinates
                    .iter()
                    .zip(self.scaling.iter())
                    .map(|(x, (middle, scale))| (x - middle) * scale);
                pass.signals[0].extend(scaled.map(|x| x as f32));
            });
            pass.rows += 1;
            pass.signals[0].resize(pass.rows * self.scaling.len().next_multiple_of(INPUT_GROUP), 0.0);
        }
        for (index, layer) in self.layers.iter().enumerate() {
            let (before, after) = pass.signals.split_at_mut(index + 1);
            layer.sum(&self.weights, &before[index], &mut after[0], index + 1 < self.layers.len());
        }
    }

    /// After `forward`: the gradient of the sum of `error × output`, with one output named for each row.
    pub fn backward(
        &self,
        pass: &mut Pass,
        mut errors: impl Iterator<Item = (usize, f32)>,
        gradient: &mut Vec<f32>,
    ) {
        let Pass { rows, signals, errors: [late, early], transposed, slopes } = pass;
        let (last, hidden) = (self.layers[self.layers.len() - 1], &self.layers[..self.layers.len() - 1]);
        gradient.resize(self.weights.len(), 0.0);
        gradient[last.first..].fill(0.0);
        late.clear();
        late.resize(*rows * last.inputs, 0.0);

        // Only one output of each row has an error, so the last layer needs no whole product.
        transpose(&self.weights[last.first..last.row(last.inputs).start], last.outputs, transposed);
        slopes.clear();
        slopes.resize(transposed.len(), 0.0);
        vectorized(
            #[inline(always)]
            || {
                let rows =
                    signals[hidden.len()].chunks_exact(last.inputs).zip(late.chunks_exact_mut(last.inputs));
                for ((output, error), (signal, late)) in errors.by_ref().zip(rows) {
                    let own = output * last.inputs..(output + 1) * last.inputs;
                    add_scaled(&mut slopes[own.clone()], error, signal);
                    add_scaled(late, error, &transposed[own]);
                    gradient[last.row(last.inputs).start + output] += error;
                }
            },
        );
        transpose(slopes, last.inputs, transposed);
        gradient[last.first..][..transposed.len()].copy_from_slice(transposed);

        for (index, layer @ &DenseLayer { first, inputs, outputs }) in hidden.iter().enumerate().rev() {
            let (of_weights, of_biases) =
                gradient[first..layer.row(inputs).end].split_at_mut(inputs * outputs);
            vectorized(
                #[inline(always)]
                || {
                    // A unit that was off passes no error back.
                    late.iter_mut()
                        .zip(&signals[index + 1])
                        .for_each(|(e, &x)| *e = if x > 0.0 { *e } else { 0.0 });
                    of_biases.fill(0.0);
                    for row in late.chunks_exact(outputs) {
                        add_scaled(of_biases, 1.0, row);
                    }
                },
            );
            product(of_weights, &signals[index], Strides::columns(inputs), late, outputs, Finish::default());
            if index > 0 {
                transpose(&self.weights[first..][..inputs * outputs], outputs, transposed);
                early.resize(*rows * inputs, 0.0);
                product(early, late, Strides::rows(outputs), transposed, inputs, Finish::default());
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
    /// Takes one step against the gradient.
    pub fn descend(&mut self, weights: &mut [f32], gradient: &[f32], rate: f64) {
        self.means.resize(weights.len(), 0.0);
        self.squares.resize(weights.len(), 0.0);
        self.steps += 1.0;
        let rate =
            (rate * (1.0 - libm::pow(0.999, self.steps)).sqrt() / (1.0 - libm::pow(0.9, self.steps))) as f32;
        // Averages that fade into subnormal numbers would be very slow.
        let flush = |x: f32| if x.abs() < 1e-30 { 0.0 } else { x };
        vectorized(
            #[inline(always)]
            || {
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
