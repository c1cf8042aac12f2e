//! How actions are chosen (Sutton & Barto, sections 2.2 and 5.4).
//!
//! ε-greedy draws its random action from all the allowed actions, the greedy one included.

use std::sync::Arc;

use smallvec::smallvec;

use super::Experience;
use super::exploration::Scratch;
use crate::param::{Setting, Tunable};
use crate::solver::{Aim, Policy};
use crate::value::Row;
use crate::world::State;
use crate::{number, scheduled};

number! {
    /// The chance of taking a random action instead of the best one.
    Epsilon("epsilon", "Explore ε") = 0.1, Real [0.0, 1.0], slider [0.0, 1.0], live true
}
scheduled!(Epsilon, "epsilon");

/// What decides one choice. Every step uses exactly one draw, so that agents with the same
/// behaviour and seed meet the same experience.
#[derive(Clone, Copy, Debug)]
pub struct ActionDraw {
    /// Random bits.
    pub random_bits: u64,
    /// The action that the user chose at the keyboard, which overrules the agent.
    pub forced_action: Option<usize>,
}

impl ActionDraw {
    /// Fresh bits for an action that is only imagined, after an episode has been cut off.
    pub(super) fn imagined(self) -> Self {
        Self {
            random_bits: self.random_bits.rotate_left(29).wrapping_mul(0x9E37_79B9_7F4A_7C15),
            forced_action: None,
        }
    }

    /// True with this probability, going by the high bits.
    #[inline(always)]
    pub fn chance(self, probability: f64) -> bool {
        // Floats from 1 to 2 are evenly spaced, so random bits make one without a conversion.
        (self.random_bits >> 12 | 1.0_f64.to_bits()) < (1.0 + probability).to_bits()
    }

    /// The low bits, for picking among equals.
    #[inline(always)]
    pub fn pick(self) -> u32 {
        self.random_bits as u32
    }

    /// An action drawn with these probabilities.
    pub fn sample(self, probabilities: &[f64]) -> usize {
        let (mut passed, mut chosen) = (0.0, 0);
        for (action, &probability) in probabilities.iter().enumerate() {
            if probability > 0.0 && !self.chance(passed) {
                chosen = action;
            }
            passed += probability;
        }
        chosen
    }
}

/// The policy that an agent acts by. `row` holds the agent's action values for the state.
pub trait Behaviour<S: State>: Tunable + dyn_clone::DynClone + Send + Sync + 'static {
    /// Writes the chance that each action is chosen.
    fn probabilities(&self, state: S, row: Row, probabilities: &mut [f64]);

    /// What it becomes once the learner has converged.
    fn eventual_policy(&self, _learner_is_on_policy: bool) -> Aim {
        Aim::Optimal
    }

    /// Picks an action, given the state's action values and a random draw.
    fn choose(&self, state: S, row: Row, draw: ActionDraw) -> usize {
        let mut probabilities: Scratch = smallvec![0.0; row.values.len()];
        self.probabilities(state, row, &mut probabilities);
        draw.sample(&probabilities)
    }

    /// For an actor: writes the slope of ln π(taken) along each entry of the row.
    fn log_gradient(&self, _row: Row, _taken: usize, _slopes: &mut [f64]) {}

    /// For display: a name and a number for each action, if it chooses by more than the row.
    fn indices(&self, _state: S, _row: Row) -> Option<(&'static str, Vec<f64>)> {
        None
    }

    /// The row's values, averaged under this policy.
    fn expectation(&self, state: S, row: Row) -> f64 {
        let mut probabilities: Scratch = smallvec![0.0; row.values.len()];
        self.probabilities(state, row, &mut probabilities);
        row.allowed().map(|(action, value)| probabilities[action] * value).sum()
    }

    /// Whether the agent's own values have a say.
    fn heeds_values(&self) -> bool {
        true
    }

    /// Takes note of a step, before the learner does.
    #[inline(always)]
    fn observe(&mut self, _step: Experience<S>, _gamma: f64, _next_draw: ActionDraw) {}

    /// The settings of the agent that is followed, if one is.
    fn leader_settings(&mut self) -> Vec<&mut dyn Setting> {
        Vec::new()
    }

    /// Roughly how much memory a clone takes.
    fn bytes(&self) -> usize {
        0
    }
}

/// With chance ε any action, and otherwise a best one.
#[derive(Clone, Copy, Debug)]
pub struct EpsilonGreedy {
    pub epsilon: Epsilon,
}

impl<S: State> Behaviour<S> for EpsilonGreedy {
    #[inline(always)]
    fn choose(&self, _: S, row: Row, draw: ActionDraw) -> usize {
        if draw.chance(self.epsilon.0) {
            std::hint::cold_path();
            row.any_action(draw.pick())
        } else {
            row.best_action(draw.pick())
        }
    }

    fn probabilities(&self, _: S, row: Row, probabilities: &mut [f64]) {
        let at_random = self.epsilon.0 / row.allowed().count() as f64;
        let as_best = (1.0 - self.epsilon.0) / row.ties() as f64;
        probabilities.fill(0.0);
        for (action, value) in row.allowed() {
            probabilities[action] = at_random + if value == row.max() { as_best } else { 0.0 };
        }
    }

    #[inline(always)]
    fn expectation(&self, _: S, row: Row) -> f64 {
        (1.0 - self.epsilon.0) * row.max() + self.epsilon.0 * row.mean()
    }

    fn eventual_policy(&self, learner_is_on_policy: bool) -> Aim {
        if learner_is_on_policy { Aim::BestSoft(self.epsilon.0) } else { Aim::SoftOptimal(self.epsilon.0) }
    }
}

impl Tunable for EpsilonGreedy {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        vec![&mut self.epsilon]
    }
}

/// A policy that takes no notice of what is learned.
#[derive(Clone)]
pub struct Fixed(pub Arc<Policy>);

impl<S: State> Behaviour<S> for Fixed {
    fn choose(&self, state: S, _: Row, draw: ActionDraw) -> usize {
        draw.sample(self.0.row_at(state))
    }

    fn probabilities(&self, state: S, _: Row, probabilities: &mut [f64]) {
        probabilities.copy_from_slice(self.0.row_at(state));
    }

    fn eventual_policy(&self, _: bool) -> Aim {
        Aim::Fixed(self.0.clone())
    }

    fn heeds_values(&self) -> bool {
        false
    }
}

impl Tunable for Fixed {}

/// Any action, with equal chances. It serves where the states cannot be listed.
#[derive(Clone)]
pub struct Uniform;

impl<S: State> Behaviour<S> for Uniform {
    fn probabilities(&self, _: S, _: Row, probabilities: &mut [f64]) {
        probabilities.fill(1.0 / probabilities.len() as f64);
    }

    fn eventual_policy(&self, _: bool) -> Aim {
        Aim::SoftOptimal(1.0)
    }

    fn heeds_values(&self) -> bool {
        false
    }
}

impl Tunable for Uniform {}
