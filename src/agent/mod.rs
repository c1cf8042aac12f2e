//! Learning rules, and ways to choose actions.
//!
//! An [`Agent`] is a [`Learner`], which holds estimates and updates them, joined to a [`Behaviour`],
//! which picks actions. Start reading at `model_free/td.rs`.

mod acting;
pub mod algorithm;
pub mod batch;
pub mod behaviour;
pub mod deep;
pub mod exploration;
pub mod model_based;
pub mod model_free;
pub mod planning;
pub mod policy_gradient;
pub mod probe;
pub mod step_size;

use std::sync::Arc;

use rand::SeedableRng;

pub use acting::Agent;
pub use behaviour::{ActionDraw, Behaviour};
pub use probe::{Explanation, NoProbe, Probe};

use crate::param::Tunable;
use crate::solver::{Aim, Policy, Task};
use crate::value::{Function, Values};
use crate::world::{Rng, State, Transition};
use model_based::model::Model;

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

impl<S> Experience<S> {
    /// Whether the episode ended or was cut off here.
    #[inline(always)]
    pub fn ends_episode(&self) -> bool {
        self.terminated || self.truncated
    }
}

/// What a learner may use besides the experience itself.
pub struct Context<'a, B: ?Sized> {
    pub gamma: f64,
    /// The action that will be taken next, for a learner that asked for it.
    pub next_action: usize,
    pub behaviour: &'a B,
    random_bits: u64,
}

impl<B: ?Sized> Context<'_, B> {
    /// A generator for this step, which takes nothing from the stream that chooses actions.
    #[inline]
    pub fn rng(&self) -> Rng {
        Rng::seed_from_u64(!self.random_bits)
    }

    /// A state's value under the behaviour.
    pub fn value_of<V: Values>(&self, values: &V, state: V::State) -> f64
    where
        B: Behaviour<V::State>,
    {
        if V::BY_ACTION {
            values.with_row(state, |row| self.behaviour.expectation(state, row))
        } else {
            values.get(state, 0)
        }
    }
}

/// What the rows of a learner's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EstimateKind {
    ActionValues,
    /// They mean nothing: it only evaluates the policy that it is given.
    StateValues,
    /// An actor's preferences.
    Preferences,
}

/// The policy whose values a learner learns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TargetPolicy<'a> {
    /// The one that it acts by.
    Behaviour,
    Greedy,
    Given(&'a Arc<Policy>),
}

/// The name of a learner's training loss among its scalars.
pub const LOSS: &str = "loss";

/// What an agent keeps besides its estimates, for display.
#[derive(Default)]
pub struct Internals<'a> {
    /// The model that it has learned.
    pub model: Option<&'a Model>,
    /// The transitions that it was given.
    pub log: Option<&'a [Transition]>,
    /// The features or the network behind its estimates.
    pub function: Option<&'a Function>,
    /// Numbers that it reports, by name.
    pub scalars: Vec<(&'static str, f64)>,
}

impl Internals<'_> {
    /// The number with this name, or NaN.
    pub fn scalar(&self, name: &str) -> f64 {
        self.scalars.iter().find(|scalar| scalar.0 == name).map_or(f64::NAN, |scalar| scalar.1)
    }
}

/// Holds estimates, and improves them from experience.
pub trait Learner: Tunable + Clone + Send + Sync + 'static {
    /// How it sees the world: as a number or as a point.
    type State: State;
    /// Where it keeps its estimates.
    type Values: Values<State = Self::State>;

    /// Whether the next action must be chosen before the update instead of after it.
    const NEEDS_NEXT_ACTION: bool = false;

    /// Whether a step can cost far more than one update.
    const PLANS: bool = false;

    /// Updates the estimates from one real step.
    fn learn(
        &mut self,
        step: &Experience<Self::State>,
        context: &Context<impl Behaviour<Self::State> + ?Sized>,
        probe: &mut impl Probe,
    );

    /// Passes on [`Values::look_at`] for the state that a step has led to. It only saves time.
    #[inline(always)]
    fn look_at(&mut self, _state: Self::State) {}

    /// What its behaviour chooses by.
    fn values(&self) -> &Self::Values;

    /// What its estimates stand for.
    fn holds(&self) -> EstimateKind {
        if Self::Values::BY_ACTION { EstimateKind::ActionValues } else { EstimateKind::StateValues }
    }

    /// Its value of a state, if it keeps one apart from its action values.
    #[inline(always)]
    fn state_value(&self, state: Self::State) -> Option<f64> {
        (!Self::Values::BY_ACTION).then(|| self.values().get(state, 0))
    }

    /// The policy whose values it learns.
    fn target_policy(&self) -> TargetPolicy<'_> {
        TargetPolicy::Behaviour
    }

    /// What it keeps besides its estimates.
    fn internals(&self) -> Internals<'_> {
        Internals::default()
    }

    /// Whether an estimate has been beyond ±`limit`, which is far more than the rewards allow. The run then stops.
    #[inline(always)]
    fn has_diverged(&self, limit: f64) -> bool {
        self.values().has_diverged(limit)
    }

    /// Its planning so far, counted in the time of plain updates. It paces checkpoints and pauses.
    #[inline(always)]
    fn planning_effort(&self) -> u64 {
        0
    }

    /// Roughly how much memory a clone takes.
    fn bytes(&self) -> usize {
        self.values().bytes()
    }
}

/// Computes values by sweeping over states, without acting.
pub trait Sweeper: Estimates + Tunable + Clone + Send + Sync + 'static {
    /// Prepares a sweep, and appends the states that it will visit, or whatever else it backs up.
    fn begin_sweep(&mut self, task: &Arc<Task>, states: &mut Vec<usize>);

    /// Updates one state.
    fn back_up(&mut self, state: usize, probe: &mut impl Probe);

    /// What the current sweep is doing, in a few words.
    fn activity(&self) -> String;

    /// Whether an estimate has been beyond ±`limit`.
    fn has_diverged(&self, _limit: f64) -> bool {
        false
    }

    /// The values as the sweep began, if backups read those and not the newest.
    fn old_values(&self) -> Option<&[f64]> {
        None
    }

    /// Roughly how much memory a clone takes.
    fn bytes(&self) -> usize;

    /// By action, how much data it has on a state, if it learns from data.
    fn visits(&self, _state: usize) -> Option<&[u32]> {
        None
    }
}

/// What can be read from an agent without changing it. Rows have one entry for each action.
pub trait Estimates<S = usize> {
    /// Its action values; −∞ where an action is not allowed, and NaN if it keeps none.
    fn action_values(&self, state: S, row: &mut [f64]);

    /// Its value of a state, under the policy that it learns about.
    fn state_value(&self, state: S) -> f64;

    /// The probabilities with which it really acts.
    fn behaviour_policy(&self, state: S, row: &mut [f64]);

    /// The probabilities of its greedy policy, with ties split evenly. A passive agent has only the one.
    fn greedy_policy(&self, state: S, row: &mut [f64]);

    /// The policy whose values its rule converges to: its own truth.
    fn aim(&self) -> Aim;

    /// The policy that it will act by once it has converged.
    fn eventual_behaviour(&self) -> Aim;

    /// What it keeps besides its estimates.
    fn internals(&self) -> Internals<'_> {
        Internals::default()
    }

    /// A name and a number for each action, if it chooses by something other than its values.
    fn indices(&self, _state: S) -> Option<(&'static str, Vec<f64>)> {
        None
    }
}
