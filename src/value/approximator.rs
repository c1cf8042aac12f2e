//! Estimates that share their weights, so that learning one changes others (Sutton & Barto, chapter 9).
//!
//! A rule that adds to an entry of a table here moves the weights along that estimate's gradient:
//! w ← w + amount × ∇Q(s,a). For linear features the gradient is the features themselves.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::network::{Network, Pass};
use super::{Active, Linear, Row, Traces, Values, Weights};
use crate::world::{Environment, FiniteMdp, Point, World};

/// A change beyond this size could overflow the weights, and is not made.
const LARGEST_CHANGE: f64 = 1e30;
/// A network multiplies its weights together, so it overflows far sooner.
const LARGEST_NETWORK_CHANGE: f64 = 1e5;

/// What turns a point into estimates.
#[derive(Clone, Debug)]
pub enum Function {
    Linear(Box<Linear>),
    Network(Network),
}

/// Action values, or else state values.
#[derive(Clone, Debug)]
pub struct Approximator<const BY_ACTION: bool> {
    pub function: Function,
    actions: usize,
    /// Added to every estimate.
    initial: f64,
    /// The world, if it does not allow every action everywhere.
    restrictions: Option<Arc<FiniteMdp>>,
    /// The largest size of any estimate so far. It is infinite once a change has been refused.
    largest_estimate: f64,
    /// Linear weights keep their own.
    network_traces: Traces,
}

impl<const BY_ACTION: bool> Approximator<BY_ACTION> {
    /// `function` is told how many outputs to have.
    pub fn new(world: &Environment, initial: f64, function: impl FnOnce(usize) -> Function) -> Self {
        let actions = world.action_count();
        let restrictions = world
            .finite()
            .filter(|mdp| mdp.states().any(|state| mdp.actions(state).count() < actions))
            .cloned();
        let function = function(if BY_ACTION { actions } else { 1 });
        Self {
            function,
            actions,
            initial,
            restrictions,
            largest_estimate: 0.0,
            network_traces: Traces::default(),
        }
    }

    /// Where an action's output is, and how many outputs there are.
    #[inline(always)]
    fn output(&self, action: usize) -> (usize, usize) {
        if BY_ACTION { (action, self.actions) } else { (0, 1) }
    }

    /// Room for one state's values.
    #[inline(always)]
    fn blank_row(&self) -> SmallVec<[f64; 9]> {
        let blank = if BY_ACTION { 0.0 } else { f64::NAN };
        if self.actions <= 9 {
            SmallVec::from_buf_and_len([blank; 9], self.actions)
        } else {
            smallvec![blank; self.actions]
        }
    }

    /// The row of values that a network's outputs stand for.
    #[inline(always)]
    pub fn row_from(&self, state: Point, outputs: &[f32]) -> SmallVec<[f64; 9]> {
        let mut row = self.blank_row();
        row.iter_mut().zip(outputs).for_each(|(value, &output)| *value = output.into());
        self.finish(state, &mut row);
        row
    }

    /// Turns a function's outputs into a row of values.
    #[inline(always)]
    fn finish(&self, state: Point, outputs: &mut [f64]) {
        outputs.iter_mut().for_each(|value| *value += self.initial);
        if let Some(mdp) = &self.restrictions {
            let barred = outputs.iter_mut().enumerate().filter(|(action, _)| !mdp.allows(state.id, *action));
            barred.for_each(|(_, value)| *value = f64::NEG_INFINITY);
        }
    }

    /// Whether a change is small enough to make. Once one is not, none is.
    #[inline(always)]
    pub fn admits(&mut self, amount: f64) -> bool {
        let limit = if matches!(self.function, Function::Linear(..)) {
            LARGEST_CHANGE
        } else {
            LARGEST_NETWORK_CHANGE
        };
        if amount.abs() > limit || amount.is_nan() {
            self.largest_estimate = f64::INFINITY;
        }
        self.largest_estimate < f64::INFINITY
    }
}

#[inline(never)]
fn passed(network: &Network, state: Point) -> Pass {
    let mut pass = Pass::default();
    network.forward([state].into_iter(), &mut pass);
    pass
}

#[inline(never)]
fn slopes(network: &Network, state: Point, output: usize) -> Vec<f32> {
    let mut gradient = Vec::new();
    network.backward(&mut passed(network, state), [(output, 1.0)].into_iter(), &mut gradient);
    gradient
}

/// The weights whose slope is not 0.
fn bearings(network: &Network, state: Point, output: usize) -> impl Iterator<Item = (usize, f64)> + use<> {
    slopes(network, state, output).into_iter().map(f64::from).enumerate().filter(|(_, slope)| *slope != 0.0)
}

impl<const BY_ACTION: bool> Values for Approximator<BY_ACTION> {
    type State = Point;
    const BY_ACTION: bool = BY_ACTION;
    const IS_TABLE: bool = false;

    #[inline(always)]
    fn with_row<T>(&self, state: Point, read: impl FnOnce(Row) -> T) -> T {
        let mut row = self.blank_row();
        let row = &mut row[..];
        match &self.function {
            _ if !BY_ACTION => {}
            Function::Linear(linear) => linear.row(state, row),
            Function::Network(network) => {
                row.iter_mut()
                    .zip(passed(network, state).outputs(0))
                    .for_each(|(value, &out)| *value = out.into());
            }
        }
        self.finish(state, row);
        read(Row::new(row))
    }

    #[inline(always)]
    fn get(&self, state: Point, action: usize) -> f64 {
        let output = self.output(action).0;
        self.initial
            + match &self.function {
                Function::Linear(linear) => linear.sums::<1>(state, output)[0],
                Function::Network(network) => passed(network, state).outputs(0)[output].into(),
            }
    }

    #[inline(always)]
    fn look_at(&mut self, state: Point) {
        if let Function::Linear(linear) = &mut self.function {
            linear.look_at(state);
        }
    }

    #[inline(always)]
    fn add(&mut self, state: Point, action: usize, amount: f64) {
        let (output, is_admitted) = (self.output(action).0, self.admits(amount));
        match &mut self.function {
            _ if !is_admitted => {}
            Function::Linear(linear) => linear.add(state, output, amount),
            Function::Network(network) => {
                let slopes = slopes(network, state, output);
                network
                    .weights
                    .iter_mut()
                    .zip(slopes)
                    .for_each(|(weight, slope)| *weight += amount as f32 * slope);
            }
        }
    }

    #[inline(always)]
    fn entry(&self, state: Point, action: usize) -> usize {
        let (output, outputs) = self.output(action);
        state.id * outputs + output
    }

    #[inline(always)]
    fn step_scale(&self, state: Point) -> f64 {
        if let Function::Linear(linear) = &self.function { linear.step_scale(state) } else { 1.0 }
    }

    fn active(&self, state: Point, action: usize) -> Vec<Active> {
        let mut active = Vec::new();
        self.gradient(state, action, |weight, slope| {
            active.push(Active { weight, slope, value: self.describe(weight).2 })
        });
        active
    }

    fn function(&self) -> Option<&Function> {
        Some(&self.function)
    }

    #[inline(always)]
    fn note_estimate(&mut self, estimate: f64) {
        if estimate.abs() > self.largest_estimate {
            self.largest_estimate = estimate.abs();
        }
    }

    #[inline(always)]
    fn has_diverged(&self, limit: f64) -> bool {
        self.largest_estimate > limit
    }

    fn bytes(&self) -> usize {
        match &self.function {
            Function::Linear(linear) => linear.bytes(),
            Function::Network(network) => size_of_val(&network.weights[..]) + self.network_traces.bytes(),
        }
    }
}

impl<const BY_ACTION: bool> Weights for Approximator<BY_ACTION> {
    #[inline(always)]
    fn gradient(&self, state: Point, action: usize, mut each: impl FnMut(usize, f64)) {
        let output = self.output(action).0;
        match &self.function {
            Function::Linear(linear) => linear.gradient(state, output, each),
            Function::Network(network) => {
                bearings(network, state, output).for_each(|(weight, slope)| each(weight, slope))
            }
        }
    }

    #[inline(always)]
    fn trace_step_scale(&self, state: Point) -> f64 {
        // With boxes, the usual scale jumps from state to state. The errors along a trace then no longer cancel, and it diverges.
        match &self.function {
            Function::Linear(linear) if let Some(boxes) = linear.features.most_boxes() => 1.0 / boxes,
            _ => self.step_scale(state),
        }
    }

    fn traces(&self) -> &Traces {
        if let Function::Linear(linear) = &self.function { &linear.traces } else { &self.network_traces }
    }

    #[inline(always)]
    fn mark(&mut self, state: Point, action: usize, change: impl Fn(f64, f64) -> f64) {
        let output = self.output(action).0;
        match &mut self.function {
            Function::Linear(linear) => linear.mark(state, output, change),
            Function::Network(network) => {
                self.network_traces.mark(
                    network.weights.len(),
                    bearings(network, state, output),
                    change,
                    |_, _| {},
                );
            }
        }
    }

    #[inline(always)]
    fn fade_traces(&mut self, factor: f64) {
        match &mut self.function {
            Function::Linear(linear) => linear.fade(factor),
            Function::Network(_) => self.network_traces.fade_paid(factor),
        }
    }

    #[inline(always)]
    fn add_along_traces(&mut self, amount: f64) {
        let is_admitted = self.admits(amount);
        match &mut self.function {
            _ if !is_admitted => {}
            Function::Linear(linear) => linear.traces.owe(amount),
            Function::Network(network) => {
                self.network_traces.pay(amount, |weight, share| network.weights[weight] += share as f32)
            }
        }
    }

    fn describe(&self, weight: usize) -> (usize, Option<usize>, f64) {
        match &self.function {
            Function::Linear(linear) => (weight, None, linear.weight(weight)),
            Function::Network(network) => (weight, None, network.weights[weight].into()),
        }
    }
}
