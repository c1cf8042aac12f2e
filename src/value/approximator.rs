//! Estimates that share their weights, so that learning one changes others (Sutton & Barto, chapter 9).
//!
//! A rule that adds to an entry of a table here moves the weights along that estimate's gradient:
//! w ← w + amount × ∇Q(s,a). For linear features the gradient is the features themselves.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::features::Features;
use super::network::{Network, Pass};
use super::{Active, Row, Values, Weights};
use crate::world::{FiniteMdp, Point, World};

/// A change beyond this size means that the weights are blowing up, and it is not made.
const LARGEST_CHANGE: f64 = 1e30;
/// A network multiplies its weights together, so it overflows far sooner.
const LARGEST_NETWORK_CHANGE: f64 = 1e5;

#[derive(Clone, Debug)]
pub enum Function {
    /// For each feature, a weight for each action.
    Linear(Arc<Features>, Vec<f64>),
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
    has_diverged: bool,
}

impl<const BY_ACTION: bool> Approximator<BY_ACTION> {
    /// `function` is told how many outputs to have.
    pub fn new(mdp: &Arc<FiniteMdp>, initial: f64, function: impl FnOnce(usize) -> Function) -> Self {
        let actions = mdp.action_count();
        let is_restricted =
            mdp.mesh().is_none() && mdp.states().any(|state| mdp.actions(state).count() < actions);
        let (function, restrictions) =
            (function(if BY_ACTION { actions } else { 1 }), is_restricted.then(|| mdp.clone()));
        Self { function, actions, initial, restrictions, has_diverged: false }
    }

    /// Where an action's output is, and how many outputs there are.
    #[inline(always)]
    fn output(&self, action: usize) -> (usize, usize) {
        if BY_ACTION { (action, self.actions) } else { (0, 1) }
    }

    /// Room for one state's values.
    #[inline]
    pub fn blank_row(&self) -> SmallVec<[f64; 9]> {
        smallvec![if BY_ACTION { 0.0 } else { f64::NAN }; self.actions]
    }

    /// Turns a function's outputs into a row of values.
    #[inline]
    pub fn finish(&self, state: Point, outputs: &mut [f64]) {
        outputs.iter_mut().for_each(|value| *value += self.initial);
        if let Some(mdp) = &self.restrictions {
            let barred = outputs.iter_mut().enumerate().filter(|(action, _)| !mdp.allows(state.id, *action));
            barred.for_each(|(_, value)| *value = f64::NEG_INFINITY);
        }
    }

    /// Whether a change is small enough to make. Once one is not, none is.
    #[inline]
    pub fn admits(&mut self, amount: f64) -> bool {
        let limit = if matches!(self.function, Function::Linear(..)) {
            LARGEST_CHANGE
        } else {
            LARGEST_NETWORK_CHANGE
        };
        self.has_diverged |= amount.abs() > limit || amount.is_nan();
        !self.has_diverged
    }
}

fn passed(network: &Network, state: Point) -> Pass {
    let mut pass = Pass::default();
    network.forward([state].into_iter(), &mut pass);
    pass
}

fn slopes(network: &Network, state: Point, output: usize) -> Vec<f32> {
    let mut gradient = Vec::new();
    network.backward(&mut passed(network, state), [(output, 1.0)].into_iter(), &mut gradient);
    gradient
}

impl<const BY_ACTION: bool> Values for Approximator<BY_ACTION> {
    type State = Point;
    const BY_ACTION: bool = BY_ACTION;
    const IS_TABLE: bool = false;

    #[inline]
    fn with_row<T>(&self, state: Point, read: impl FnOnce(Row) -> T) -> T {
        let mut row = self.blank_row();
        let row = &mut row[..];
        match &self.function {
            _ if !BY_ACTION => {}
            Function::Linear(features, weights) => features.each(state, |feature, x| {
                let weights = &weights[feature * row.len()..];
                row.iter_mut().zip(weights).for_each(|(value, weight)| *value += weight * x);
            }),
            Function::Network(network) => {
                row.iter_mut()
                    .zip(passed(network, state).outputs(0))
                    .for_each(|(value, &out)| *value = out.into());
            }
        }
        self.finish(state, row);
        read(Row::new(row))
    }

    #[inline]
    fn get(&self, state: Point, action: usize) -> f64 {
        let ((output, outputs), mut sum) = (self.output(action), 0.0);
        match &self.function {
            Function::Linear(features, weights) => {
                features.each(state, |feature, x| sum += weights[feature * outputs + output] * x);
            }
            Function::Network(network) => sum = passed(network, state).outputs(0)[output].into(),
        }
        sum + self.initial
    }

    #[inline]
    fn add(&mut self, state: Point, action: usize, amount: f64) {
        let ((output, outputs), is_admitted) = (self.output(action), self.admits(amount));
        match &mut self.function {
            _ if !is_admitted => {}
            Function::Linear(features, weights) => {
                features.each(state, |feature, x| weights[feature * outputs + output] += amount * x);
            }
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

    #[inline]
    fn entry(&self, state: Point, action: usize) -> usize {
        let (output, outputs) = self.output(action);
        state.id * outputs + output
    }

    #[inline]
    fn step_scale(&self, state: Point) -> f64 {
        if let Function::Linear(features, _) = &self.function { features.step_scale(state) } else { 1.0 }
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

    #[inline]
    fn has_diverged(&self) -> bool {
        self.has_diverged
    }

    fn bytes(&self) -> usize {
        match &self.function {
            Function::Linear(_, weights) => size_of_val(&weights[..]),
            Function::Network(network) => size_of_val(&network.weights[..]),
        }
    }
}

impl<const BY_ACTION: bool> Weights for Approximator<BY_ACTION> {
    #[inline]
    fn gradient(&self, state: Point, action: usize, mut each: impl FnMut(usize, f64)) {
        let (output, outputs) = self.output(action);
        match &self.function {
            Function::Linear(features, _) => {
                features.each(state, |feature, x| each(feature * outputs + output, x))
            }
            Function::Network(network) => {
                let slopes = slopes(network, state, output).into_iter().enumerate();
                slopes
                    .filter(|(_, slope)| *slope != 0.0)
                    .for_each(|(weight, slope)| each(weight, slope.into()));
            }
        }
    }

    #[inline]
    fn add_to_weights(&mut self, amount: f64, shares: &[(usize, f64)]) {
        let is_admitted = self.admits(amount);
        match &mut self.function {
            _ if !is_admitted => {}
            Function::Linear(_, weights) => {
                shares.iter().for_each(|&(weight, share)| weights[weight] += amount * share)
            }
            Function::Network(network) => {
                shares.iter().for_each(|&(weight, share)| network.weights[weight] += (amount * share) as f32);
            }
        }
    }

    fn describe(&self, weight: usize) -> (usize, Option<usize>, f64) {
        match &self.function {
            Function::Linear(_, weights) => (weight, None, weights[weight]),
            Function::Network(network) => (weight, None, network.weights[weight].into()),
        }
    }
}
