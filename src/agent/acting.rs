//! Joins a learner to a behaviour, and keeps their turns in the right order.

use super::probe::{Choice, ChoiceReason};
use super::{
    ActionDraw, Behaviour, Context, EstimateKind, Estimates, Experience, Internals, Learner, Probe,
    TargetPolicy,
};
use crate::param::{Setting, Tunable};
use crate::solver::{Aim, share_among_best};
use crate::value::{Row, Values};

/// A learner that acts. Where speed matters `B` is one behaviour's own type, and otherwise `dyn Behaviour`.
pub struct Agent<L, B: ?Sized> {
    learner: L,
    behaviour: Box<B>,
    /// The action that the last update counted on, and which must therefore be taken.
    promised: Option<usize>,
}

impl<L: Learner, B: Behaviour<L::State> + ?Sized> Clone for Agent<L, B> {
    fn clone(&self) -> Self {
        Self { learner: self.learner.clone(), behaviour: dyn_clone::clone_box(&*self.behaviour), ..*self }
    }
}

impl<L: Learner, B: Behaviour<L::State> + ?Sized> Agent<L, B> {
    /// An agent that has not yet chosen an action.
    pub fn new(learner: L, behaviour: Box<B>) -> Self {
        Self { learner, behaviour, promised: None }
    }

    /// The action to take now.
    #[inline(always)]
    pub fn act(&self, state: L::State, draw: ActionDraw, probe: &mut impl Probe) -> usize {
        let action = match self.promised {
            Some(action) if L::NEEDS_NEXT_ACTION => action,
            _ => self.choose(state, draw, probe),
        };
        probe.record(|explanation| std::mem::swap(&mut explanation.choice, &mut explanation.next_choice));
        action
    }

    /// Learns from a step. `next_draw` is the one that the next call to [`Agent::act`] will get.
    #[inline(always)]
    pub fn learn(
        &mut self,
        step: &Experience<L::State>,
        gamma: f64,
        next_draw: ActionDraw,
        probe: &mut impl Probe,
    ) {
        self.behaviour.observe(*step, gamma, next_draw);
        self.learner.look_at(step.next_state);
        let mut next_action = 0;
        if L::NEEDS_NEXT_ACTION {
            self.promised = None;
            if step.truncated {
                std::hint::cold_path();
                next_action = self.choose(step.next_state, next_draw.imagined(), probe);
            } else if !step.terminated {
                // Chosen before the update, because a wall bump rewrites the row that it is chosen from.
                next_action = self.choose(step.next_state, next_draw, probe);
                self.promised = Some(next_action);
            }
        }
        self.learner.learn(
            step,
            &Context { gamma, next_action, behaviour: &*self.behaviour, random_bits: next_draw.random_bits },
            probe,
        );
    }

    #[inline(always)]
    fn choose(&self, state: L::State, draw: ActionDraw, probe: &mut impl Probe) -> usize {
        self.learner.values().with_row(
            state,
            #[inline(always)]
            |row| self.choose_in(state, row, draw, probe),
        )
    }

    #[inline(always)]
    fn choose_in(&self, state: L::State, row: Row, draw: ActionDraw, probe: &mut impl Probe) -> usize {
        let action = draw.forced_action.unwrap_or_else(|| self.behaviour.choose(state, row, draw));
        probe.record(|explanation| {
            let Choice { reason, values, probabilities } = &mut explanation.next_choice;
            *reason = match () {
                _ if draw.forced_action.is_some() => ChoiceReason::Driven,
                _ if !self.behaviour.heeds_values() => ChoiceReason::Followed,
                _ if row.values[action] < row.max() => ChoiceReason::Exploratory,
                _ if row.ties() > 1 => ChoiceReason::Tied,
                _ => ChoiceReason::Greedy,
            };
            values.resize(row.values.len(), 0.0);
            self.action_values(state, values);
            probabilities.resize(row.values.len(), 0.0);
            self.behaviour.probabilities(state, row, probabilities);
        });
        action
    }

    #[inline(always)]
    fn is_on_policy(&self) -> bool {
        !matches!(self.learner.target_policy(), TargetPolicy::Greedy)
    }

    /// Whether an estimate has been beyond ±`limit`.
    #[inline(always)]
    pub fn has_diverged(&self, limit: f64) -> bool {
        self.learner.has_diverged(limit)
    }

    /// How much planning it has done, beside its real steps.
    #[inline(always)]
    pub fn planning_effort(&self) -> u64 {
        self.learner.planning_effort()
    }

    /// The settings of the agent that this one follows, if it follows one.
    pub fn leader_settings(&mut self) -> Vec<&mut dyn Setting> {
        self.behaviour.leader_settings()
    }

    /// Roughly how much memory a clone takes.
    pub fn bytes(&self) -> usize {
        self.learner.bytes() + self.behaviour.bytes()
    }
}

impl<L: Learner, B: Behaviour<L::State> + ?Sized> Tunable for Agent<L, B> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.learner.settings().into_iter().chain(self.behaviour.settings()).collect()
    }
}

impl<L: Learner, B: Behaviour<L::State> + ?Sized> Estimates<L::State> for Agent<L, B> {
    fn action_values(&self, state: L::State, row: &mut [f64]) {
        self.learner.values().with_row(state, |own| row.copy_from_slice(own.values));
        if self.learner.holds() != EstimateKind::ActionValues {
            row.iter_mut().filter(|value| value.is_finite()).for_each(|value| *value = f64::NAN);
        }
    }

    #[inline(always)]
    fn state_value(&self, state: L::State) -> f64 {
        let value = |row: Row| {
            if self.is_on_policy() { self.behaviour.expectation(state, row) } else { row.max() }
        };
        self.learner.state_value(state).unwrap_or_else(|| self.learner.values().with_row(state, value))
    }

    fn behaviour_policy(&self, state: L::State, row: &mut [f64]) {
        self.learner.values().with_row(state, |own| self.behaviour.probabilities(state, own, row));
    }

    fn greedy_policy(&self, state: L::State, row: &mut [f64]) {
        if let TargetPolicy::Given(target) = self.learner.target_policy() {
            return row.copy_from_slice(target.row_at(state));
        } else if self.learner.holds() == EstimateKind::StateValues {
            return self.behaviour_policy(state, row);
        }
        self.learner.values().with_row(state, |own| row.copy_from_slice(own.values));
        share_among_best(row, 0.0);
    }

    fn aim(&self) -> Aim {
        match self.learner.target_policy() {
            TargetPolicy::Given(target) => Aim::Fixed(target.clone()),
            TargetPolicy::Behaviour => self.eventual_behaviour(),
            TargetPolicy::Greedy => Aim::Optimal,
        }
    }

    fn eventual_behaviour(&self) -> Aim {
        self.behaviour.eventual_policy(self.is_on_policy()).simplified()
    }

    fn internals(&self) -> Internals<'_> {
        Internals { function: self.learner.values().function(), ..self.learner.internals() }
    }

    fn indices(&self, state: L::State) -> Option<(&'static str, Vec<f64>)> {
        self.learner.values().with_row(state, |row| self.behaviour.indices(state, row))
    }
}
