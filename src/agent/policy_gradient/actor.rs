//! A policy that is learned directly (Sutton & Barto, chapter 13). The actor holds a preference h(s,a)
//! for each action, and acts by their softmax.
//!
//! The user may forbid actions, and may set a floor under the probability of the rest:
//! π = (1 − ε) softmax(h) + ε / (allowed actions), where ε is the floor times the number of actions.

use std::sync::Arc;

use smallvec::smallvec;

use crate::agent::exploration::Scratch;
use crate::agent::probe::{ActorUpdate, OtherUpdate};
use crate::agent::{Behaviour, Probe};
use crate::number;
use crate::param::{Setting, Tunable};
use crate::solver::{Aim, softmax};
use crate::value::{Row, Values};
use crate::world::State;

number! {
    /// No allowed action's probability may fall below this.
    Floor("floor", "Least chance") = 0.0, Real [0.0, 1.0], slider [0.0, 0.25], live true
}

/// Acts by the softmax of a row of preferences. A forbidden action's preference is −∞.
#[derive(Clone)]
pub struct Softmax {
    pub floor: Floor,
    pub action_count: usize,
    /// State-action pairs. They are listed here only so that the truth can allow for them.
    pub forbidden: Arc<Vec<(usize, usize)>>,
}

impl Softmax {
    fn epsilon(&self) -> f64 {
        (self.floor.0 * self.action_count as f64).min(1.0)
    }

    fn with_floor(&self, row: Row, chance: f64) -> f64 {
        (1.0 - self.epsilon()) * chance + self.epsilon() / row.allowed().count() as f64
    }
}

impl<S: State> Behaviour<S> for Softmax {
    fn probabilities(&self, _: S, row: Row, probabilities: &mut [f64]) {
        probabilities.copy_from_slice(row.values);
        softmax(probabilities, 1.0);
        if self.floor.0 > 0.0 {
            row.allowed()
                .for_each(|(action, _)| probabilities[action] = self.with_floor(row, probabilities[action]));
        }
    }

    fn log_gradient(&self, row: Row, taken: usize, slopes: &mut [f64]) {
        slopes.copy_from_slice(row.values);
        softmax(slopes, 1.0);
        // The share of the action's probability that the preferences, and not the floor, account for.
        let share = if self.floor.0 > 0.0 {
            (1.0 - self.epsilon()) * slopes[taken] / self.with_floor(row, slopes[taken])
        } else {
            1.0
        };
        slopes
            .iter_mut()
            .enumerate()
            .for_each(|(action, slope)| *slope = share * (f64::from(action == taken) - *slope));
    }

    fn eventual_policy(&self, _: bool) -> Aim {
        Aim::Constrained { epsilon: self.epsilon(), forbidden: self.forbidden.clone() }
    }
}

impl Tunable for Softmax {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.floor.settings()
    }
}

/// The preferences, with the two things that every policy-gradient rule does with them.
#[derive(Clone)]
pub(in crate::agent) struct Actor<V> {
    pub preferences: V,
}

impl<V: Values> Actor<V> {
    /// ∇ ln π(a|s): how each preference in the state bears on the chance of the action taken.
    #[inline]
    pub fn slopes(
        &self,
        state: V::State,
        taken: usize,
        policy: &(impl Behaviour<V::State> + ?Sized),
    ) -> Scratch {
        self.preferences.with_row(state, |row| {
            let mut slopes = smallvec![0.0; row.values.len()];
            // A forbidden action that the user drove is no choice of the policy's.
            if row.values[taken] != f64::NEG_INFINITY {
                policy.log_gradient(row, taken, &mut slopes);
            }
            slopes
        })
    }

    /// Makes a change, and reports what it did to the chance of the action in `update`.
    #[inline]
    pub fn change(
        &mut self,
        state: V::State,
        update: ActorUpdate,
        policy: &(impl Behaviour<V::State> + ?Sized),
        probe: &mut impl Probe,
        change: impl FnOnce(&mut V),
    ) {
        let chance = |preferences: &V| {
            preferences.with_row(state, |row| {
                let mut chances = vec![0.0; row.values.len()];
                policy.probabilities(state, row, &mut chances);
                chances[update.action]
            })
        };
        let mut old_chance = 0.0;
        probe.record(|_| old_chance = chance(&self.preferences));
        change(&mut self.preferences);
        probe.record(|explanation| {
            if explanation.actor().is_none() {
                let new_chance = chance(&self.preferences);
                explanation.other = OtherUpdate::Actor(ActorUpdate { old_chance, new_chance, ..update });
            }
        });
    }

    /// h(s,·) ← h(s,·) + α × signal × ∇ ln π(a|s)
    #[inline]
    pub fn reinforce(
        &mut self,
        state: V::State,
        update: ActorUpdate,
        policy: &(impl Behaviour<V::State> + ?Sized),
        probe: &mut impl Probe,
    ) {
        let slopes = self.slopes(state, update.action, policy);
        self.change(state, update, policy, probe, |preferences| {
            slopes.iter().enumerate().for_each(|(action, slope)| {
                preferences.add(state, action, update.alpha * update.signal * slope)
            });
        });
    }
}
