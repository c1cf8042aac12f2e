//! One-step temporal-difference control (Sutton & Barto, sections 6.4 to 6.6):
//!
//! ```text
//! Q(s,a) ← Q(s,a) + α [ r + γ × (value of what comes next) − Q(s,a) ]
//! ```
//!
//! SARSA, Q-learning and Expected SARSA differ only in how they value what comes next.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use super::probe::{Backup, Rule, Source, Update};
use super::{Behaviour, Context, Experience, Learner, Probe};
use crate::number;
use crate::param::{Setting, Tunable};
use crate::value::{Row, Values};
use crate::world::State;

number! {
    /// How far each update moves an estimate toward its target.
    Alpha("alpha", "Step size α") = 0.5, Real [0.0, 1.0], slider [0.0, 1.0], live true
}
number! {
    /// What every estimate starts at. A high value makes untried actions look good.
    InitialValue("initial_value", "Start value") = 0.0, Real [-1e9, 1e9], slider [-20.0, 20.0], live false
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TdSettings {
    pub alpha: Alpha,
    pub initial_value: InitialValue,
}

/// A learner of action values, with its target `T`.
#[derive(Clone)]
pub struct Td<V, T> {
    q: V,
    settings: TdSettings,
    target: PhantomData<T>,
}

impl<V: Values, T: Target> Td<V, T> {
    pub fn new(q: V, settings: TdSettings) -> Self {
        Self { q, settings, target: PhantomData }
    }
}

impl<V: Values, T: Target> Learner for Td<V, T> {
    type State = V::State;
    const NEEDS_NEXT_ACTION: bool = T::NEEDS_NEXT_ACTION;
    const ON_POLICY: bool = T::ON_POLICY;

    #[inline(always)]
    fn learn(
        &mut self,
        step: &Experience<V::State>,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        let &Experience { state, action, reward, next_state, terminated, .. } = step;
        let (alpha, gamma) = (self.settings.alpha.0, context.gamma);

        let old = self.q.get(state, action);
        let next_value =
            if terminated { 0.0 } else { T::next_value(next_state, self.q.row(next_state), context, probe) };
        let target = reward + gamma * next_value;
        let td_error = target - old;
        self.q.add(state, action, alpha * td_error);

        probe.record(|explanation| {
            let (rule, new) = (T::RULE, self.q.get(state, action));
            let (state, action, alpha) = (state.id(), Some(action), Some(alpha));
            let update =
                Update { rule, state, action, old, reward, gamma, next_value, target, td_error, alpha, new };
            explanation.updates.push(update);
        });
    }

    #[inline(always)]
    fn action_values(&self, state: V::State) -> Row<'_> {
        self.q.row(state)
    }

    fn bytes(&self) -> usize {
        self.q.bytes()
    }
}

/// A way to value the next state from its action values.
pub trait Target: Clone + Send + Sync + 'static {
    const RULE: &'static Rule;
    const NEEDS_NEXT_ACTION: bool;
    const ON_POLICY: bool;

    fn next_value<S: State>(
        state: S,
        row: Row,
        context: &Context<impl Behaviour<S> + ?Sized>,
        probe: &mut impl Probe,
    ) -> f64;
}

/// Counts on the action that it will really take, so its values allow for its own exploring.
#[derive(Clone)]
pub struct Sarsa;

impl Target for Sarsa {
    const RULE: &'static Rule = &rule(
        "Q(s′,a′)",
        &[
            "for each episode:",
            "  start in s, and choose a",
            "  until the episode ends:",
            "    take a, and see r and s′",
            "    choose a′ in s′",
            "    Q(s,a) ← Q(s,a) + α [r + γ Q(s′,a′) − Q(s,a)]",
            "    s ← s′ and a ← a′",
        ],
    );
    const NEEDS_NEXT_ACTION: bool = true;
    const ON_POLICY: bool = true;

    #[inline(always)]
    fn next_value<S: State>(
        state: S,
        row: Row,
        context: &Context<impl Behaviour<S> + ?Sized>,
        probe: &mut impl Probe,
    ) -> f64 {
        let (action, value) = (context.next_action, row.values[context.next_action]);
        probe.record(|e| {
            e.sources.push(Source { state: state.id(), action: Some(action), weight: 1.0, value })
        });
        value
    }
}

/// Counts on the best action, whatever it will really do, so it learns the optimal values.
#[derive(Clone)]
pub struct QLearning;

impl Target for QLearning {
    const RULE: &'static Rule = &rule(
        "max Q(s′,·)",
        &[
            "for each episode:",
            "  start in s",
            "  until the episode ends:",
            "    choose a in s",
            "    take a, and see r and s′",
            "    Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)]",
            "    s ← s′",
        ],
    );
    const NEEDS_NEXT_ACTION: bool = false;
    const ON_POLICY: bool = false;

    #[inline(always)]
    fn next_value<S: State>(
        state: S,
        row: Row,
        _: &Context<impl Behaviour<S> + ?Sized>,
        probe: &mut impl Probe,
    ) -> f64 {
        probe.record(|e| {
            e.sources.extend(sources(state, row, |action| f64::from(action == row.best_action(0))))
        });
        row.max()
    }
}

/// Averages over what it might do next, which is SARSA without the luck of one draw.
#[derive(Clone)]
pub struct ExpectedSarsa;

impl Target for ExpectedSarsa {
    const RULE: &'static Rule = &rule(
        "Σ π(a′|s′) Q(s′,a′)",
        &[
            "for each episode:",
            "  start in s",
            "  until the episode ends:",
            "    choose a in s, by the policy π",
            "    take a, and see r and s′",
            "    Q(s,a) ← Q(s,a) + α [r + γ Σ π(a′|s′) Q(s′,a′) − Q(s,a)]",
            "    s ← s′",
        ],
    );
    const NEEDS_NEXT_ACTION: bool = false;
    const ON_POLICY: bool = true;

    #[inline(always)]
    fn next_value<S: State>(
        state: S,
        row: Row,
        context: &Context<impl Behaviour<S> + ?Sized>,
        probe: &mut impl Probe,
    ) -> f64 {
        probe.record(|explanation| {
            let mut probabilities = vec![0.0; row.values.len()];
            context.behaviour.probabilities(state, row, &mut probabilities);
            explanation.sources.extend(sources(state, row, |action| probabilities[action]));
        });
        context.behaviour.expectation(state, row)
    }
}

const fn rule(next_value: &'static str, pseudocode: &'static [&'static str]) -> Rule {
    Rule {
        estimate: "Q(s,a)",
        operator: "",
        reward: "r",
        next_value,
        backup: Backup::Sample,
        pseudocode,
        line: 5,
    }
}

fn sources(state: impl State, row: Row, weight: impl Fn(usize) -> f64) -> impl Iterator<Item = Source> {
    row.allowed().map(move |(a, value)| Source {
        state: state.id(),
        action: Some(a),
        weight: weight(a),
        value,
    })
}

impl Tunable for TdSettings {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        vec![&mut self.alpha, &mut self.initial_value]
    }
}

impl<V, T> Tunable for Td<V, T> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.settings.settings()
    }
}
