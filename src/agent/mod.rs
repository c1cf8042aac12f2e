//! Learning rules, and ways to choose actions.
//!
//! An [`Agent`] is a [`Learner`], which holds estimates and updates them, joined to a [`Behaviour`],
//! which picks actions. Start reading at `td.rs`.

pub mod behaviour;
pub mod follow;
pub mod planning;
pub mod probe;
pub mod td;

pub use behaviour::{Behaviour, Draw};
pub use probe::{Explanation, NoProbe, Probe};

use crate::param::{Setting, Tunable};
use crate::solver::{Aim, share_among_best};
use crate::value::Row;
use crate::world::State;
use probe::{Choice, Motive};

/// One step, as an agent lives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Experience<S> {
    pub state: S,
    pub action: usize,
    pub reward: f64,
    pub next_state: S,
    /// The episode really ended, so nothing more can be earned.
    pub terminated: bool,
    /// The step limit cut the episode off. The next state still has its value.
    pub truncated: bool,
}

/// What a learner may use besides the experience itself.
pub struct Context<'a, B: ?Sized> {
    pub gamma: f64,
    /// The action that will be taken next, for a learner that asked for it.
    pub next_action: usize,
    pub behaviour: &'a B,
}

/// Holds estimates, and improves them from experience.
pub trait Learner: Tunable + Clone + Send + Sync + 'static {
    type State: State;

    /// Whether the next action must be chosen before the update instead of after it.
    const NEEDS_NEXT_ACTION: bool = false;

    /// Whether it learns the values of the policy that it acts by, instead of the greedy policy's.
    const ON_POLICY: bool;

    fn action_values(&self, state: Self::State) -> Row<'_>;

    fn learn(
        &mut self,
        step: &Experience<Self::State>,
        context: &Context<impl Behaviour<Self::State> + ?Sized>,
        probe: &mut impl Probe,
    );

    /// Whether the estimates have blown up. A rule that can blow up must stop at its last finite values.
    #[inline(always)]
    fn has_diverged(&self) -> bool {
        false
    }

    /// Roughly how much memory a clone takes.
    fn bytes(&self) -> usize;
}

/// What can be read from an agent without changing it. Rows have one entry for each action.
pub trait Beliefs<S = usize> {
    /// Its action values; −∞ where an action is not allowed.
    fn action_values(&self, state: S, row: &mut [f64]);

    /// Its value of a state, under the policy that it learns about.
    fn state_value(&self, state: S) -> f64;

    /// The probabilities with which it really acts.
    fn behaviour_policy(&self, state: S, row: &mut [f64]);

    /// The probabilities of its greedy policy, with ties split evenly.
    fn greedy_policy(&self, state: S, row: &mut [f64]) {
        self.action_values(state, row);
        share_among_best(row, 0.0);
    }

    /// The policy whose values its rule converges to: its own truth.
    fn aim(&self) -> Aim;

    /// The policy that it will act by once it has converged.
    fn eventual_behaviour(&self) -> Aim;
}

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
    pub fn new(learner: L, behaviour: Box<B>) -> Self {
        Self { learner, behaviour, promised: None }
    }

    /// The action to take now.
    #[inline(always)]
    pub fn act(&self, state: L::State, draw: Draw, probe: &mut impl Probe) -> usize {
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
        next_draw: Draw,
        probe: &mut impl Probe,
    ) {
        self.behaviour.observe(*step, gamma, next_draw);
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
        self.learner.learn(step, &Context { gamma, next_action, behaviour: &*self.behaviour }, probe);
    }

    #[inline(always)]
    fn choose(&self, state: L::State, draw: Draw, probe: &mut impl Probe) -> usize {
        let row = self.learner.action_values(state);
        let action = draw.key.unwrap_or_else(|| self.behaviour.choose(state, row, draw));
        probe.record(|explanation| {
            let Choice { motive, values, probabilities } = &mut explanation.next_choice;
            *motive = match () {
                _ if draw.key.is_some() => Motive::Driven,
                _ if !self.behaviour.heeds_values() => Motive::Followed,
                _ if row.values[action] < row.max() => Motive::Exploratory,
                _ if row.ties() > 1 => Motive::Tied,
                _ => Motive::Greedy,
            };
            row.values.clone_into(values);
            probabilities.resize(row.values.len(), 0.0);
            self.behaviour.probabilities(state, row, probabilities);
        });
        action
    }

    #[inline(always)]
    pub fn has_diverged(&self) -> bool {
        self.learner.has_diverged()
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

impl<L: Learner, B: Behaviour<L::State> + ?Sized> Beliefs<L::State> for Agent<L, B> {
    fn action_values(&self, state: L::State, row: &mut [f64]) {
        row.copy_from_slice(self.learner.action_values(state).values);
    }

    fn state_value(&self, state: L::State) -> f64 {
        let row = self.learner.action_values(state);
        if L::ON_POLICY { self.behaviour.expectation(state, row) } else { row.max() }
    }

    fn behaviour_policy(&self, state: L::State, row: &mut [f64]) {
        self.behaviour.probabilities(state, self.learner.action_values(state), row);
    }

    fn aim(&self) -> Aim {
        if L::ON_POLICY { self.eventual_behaviour() } else { Aim::Optimal }
    }

    fn eventual_behaviour(&self) -> Aim {
        self.behaviour.eventual_policy(L::ON_POLICY).simplified()
    }
}
