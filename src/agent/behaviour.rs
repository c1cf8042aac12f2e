//! How actions are chosen (Sutton & Barto, sections 2.2 and 5.4).
//!
//! ε-greedy draws its random action from all the allowed actions, the greedy one included.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Agent, Beliefs, Experience, Learner, NoProbe};
use crate::number;
use crate::param::{Setting, Tunable};
use crate::solver::{Aim, Policy};
use crate::value::Row;
use crate::world::State;

number! {
    /// The chance of taking a random action instead of the best one.
    Epsilon("epsilon", "Explore ε") = 0.1, Real [0.0, 1.0], slider [0.0, 1.0], live true
}

/// What decides one choice. Every step uses exactly one draw, so that agents with the same
/// behaviour and seed meet the same experience.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    /// Random bits.
    pub luck: u64,
    /// The action that the user chose at the keyboard, which overrules the agent.
    pub key: Option<usize>,
}

impl Draw {
    /// Fresh bits for an action that is only imagined, after an episode has been cut off.
    pub(super) fn imagined(self) -> Self {
        Self { luck: self.luck.rotate_left(29).wrapping_mul(0x9E37_79B9_7F4A_7C15), key: None }
    }

    /// A number from 0 up to 1, made of the high bits.
    #[inline(always)]
    fn uniform(self) -> f64 {
        f64::from((self.luck >> 32) as u32) / 4_294_967_296.0
    }

    /// The low bits, for picking among equals.
    #[inline(always)]
    fn pick(self) -> u32 {
        self.luck as u32
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EpsilonGreedy {
    pub epsilon: Epsilon,
}

/// The policy that an agent acts by.
#[derive(Clone)]
pub enum Behaviour<S> {
    EpsilonGreedy(EpsilonGreedy),
    /// A policy that takes no notice of what is learned.
    Fixed(Arc<Policy>),
    /// Whatever another agent does. That agent is run here again, from the same seed.
    Follow(Box<dyn Leader<S>>),
}

impl<S: State> Behaviour<S> {
    #[inline(always)]
    pub(super) fn choose(&self, state: S, row: Row, draw: Draw) -> usize {
        match self {
            Self::EpsilonGreedy(EpsilonGreedy { epsilon }) => {
                if draw.uniform() < epsilon.0 {
                    row.any_action(draw.pick())
                } else {
                    row.best_action(draw.pick())
                }
            }
            Self::Fixed(policy) => sample(policy.row(state.id()), draw.uniform()),
            Self::Follow(leader) => leader.lead(state, draw),
        }
    }

    /// Writes the chance that each action is chosen.
    pub fn probabilities(&self, state: S, row: Row, probabilities: &mut [f64]) {
        match self {
            Self::EpsilonGreedy(EpsilonGreedy { epsilon }) => {
                let at_random = epsilon.0 / row.allowed().count() as f64;
                let as_best = (1.0 - epsilon.0) / row.ties() as f64;
                probabilities.fill(0.0);
                for (action, value) in row.allowed() {
                    probabilities[action] = at_random + if value == row.max() { as_best } else { 0.0 };
                }
            }
            Self::Fixed(policy) => probabilities.copy_from_slice(policy.row(state.id())),
            Self::Follow(leader) => leader.behaviour_policy(state, probabilities),
        }
    }

    /// The row's values, averaged under this policy.
    #[inline(always)]
    pub fn expectation(&self, state: S, row: Row) -> f64 {
        if let Self::EpsilonGreedy(EpsilonGreedy { epsilon }) = self {
            return (1.0 - epsilon.0) * row.max() + epsilon.0 * row.mean();
        }
        let mut probabilities: smallvec::SmallVec<[f64; 16]> = smallvec::smallvec![0.0; row.values.len()];
        self.probabilities(state, row, &mut probabilities);
        row.allowed().map(|(action, value)| probabilities[action] * value).sum()
    }

    #[inline(always)]
    pub(super) fn observe(&mut self, step: &Experience<S>, gamma: f64, next_draw: Draw) {
        if let Self::Follow(leader) = self {
            leader.observe(*step, gamma, next_draw);
        }
    }

    /// What this behaviour becomes once the learner has converged.
    pub(super) fn eventual_policy(&self, learner_is_on_policy: bool) -> Aim {
        match self {
            Self::EpsilonGreedy(greedy) if learner_is_on_policy => Aim::BestSoft(greedy.epsilon.0),
            Self::EpsilonGreedy(greedy) => Aim::SoftOptimal(greedy.epsilon.0),
            Self::Fixed(policy) => Aim::Fixed(policy.clone()),
            Self::Follow(leader) => leader.eventual_behaviour(),
        }
    }

    pub(super) fn settings(&mut self) -> Vec<&mut dyn Setting> {
        if let Self::EpsilonGreedy(greedy) = self { greedy.settings() } else { Vec::new() }
    }

    pub(super) fn bytes(&self) -> usize {
        if let Self::Follow(leader) = self { leader.bytes() } else { 0 }
    }
}

impl Tunable for EpsilonGreedy {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        vec![&mut self.epsilon]
    }
}

/// The action on which `uniform` falls when the probabilities are laid end to end.
fn sample(probabilities: &[f64], uniform: f64) -> usize {
    let (mut passed, mut chosen) = (0.0, 0);
    for (action, &probability) in probabilities.iter().enumerate() {
        if probability > 0.0 && passed <= uniform {
            chosen = action;
        }
        passed += probability;
    }
    chosen
}

/// An agent of any kind, as its follower needs it.
pub trait Leader<S>: Beliefs<S> + Tunable + dyn_clone::DynClone + Send + Sync {
    fn lead(&self, state: S, draw: Draw) -> usize;
    fn observe(&mut self, step: Experience<S>, gamma: f64, next_draw: Draw);
    fn bytes(&self) -> usize;
}

dyn_clone::clone_trait_object!(<S> Leader<S>);

impl<L: Learner> Leader<L::State> for Agent<L> {
    fn lead(&self, state: L::State, draw: Draw) -> usize {
        self.act(state, draw, &mut NoProbe)
    }

    fn observe(&mut self, step: Experience<L::State>, gamma: f64, next_draw: Draw) {
        self.learn(&step, gamma, next_draw, &mut NoProbe);
    }

    fn bytes(&self) -> usize {
        Agent::bytes(self)
    }
}
