//! One-step temporal-difference learning (Sutton & Barto, chapter 6):
//!
//! ```text
//! Q(s,a) ← Q(s,a) + α [ r + γ × (value of what comes next) − Q(s,a) ]
//! ```
//!
//! SARSA, Q-learning, Expected SARSA and TD(0) differ only in how they value what comes next.

use std::marker::PhantomData;

use crate::agent::algorithm::*;
use crate::agent::probe::{Lookahead, Rule, Source};
use crate::agent::step_size::{Alpha, InitialValue, StepSize, averaging, move_toward};
use crate::agent::{Behaviour, Context, Experience, Learner, Probe, TargetPolicy};
use crate::param::{Clocked, Schedule, Setting, Tunable};
use crate::settings;
use crate::value::Values;

settings! {
    pub struct TdSettings {
        #[serde(default = "crate::param::left_out")]
        alpha: Alpha,
        #[serde(skip_serializing_if = "Schedule::is_constant")]
        alpha_schedule: Schedule<Alpha>,
        initial_value: InitialValue,
    }
}
settings! {
    /// The step size is 1/n.
    pub struct SampleAverageSettings { initial_value: InitialValue }
}

impl TdSettings {
    /// α, with its schedule.
    pub fn step_size(&self) -> Clocked<Alpha> {
        Clocked::new(self.alpha, self.alpha_schedule)
    }
}

/// A learner with the values `V`, the target `T` and the step size `A`.
#[derive(Clone)]
pub struct Td<V, T, A> {
    q: V,
    alpha: A,
    target: PhantomData<T>,
}

impl<V: Values, T: Target, A: StepSize> Td<V, T, A> {
    /// Starts from the estimates `q`.
    pub fn new(q: V, alpha: A) -> Self {
        Self { q, alpha, target: PhantomData }
    }
}

impl<V: Values, T: Target, A: StepSize> Learner for Td<V, T, A> {
    type State = V::State;
    type Values = V;
    const NEEDS_NEXT_ACTION: bool = T::NEEDS_NEXT_ACTION;

    #[inline(always)]
    fn learn(
        &mut self,
        step: &Experience<V::State>,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        let &Experience { state, action, reward, next_state, terminated, .. } = step;
        let next_value = if terminated { 0.0 } else { T::next_value(&self.q, next_state, context, probe) };
        let target = Lookahead { reward, gamma: context.gamma, next_value };
        let alpha = self.alpha.take(self.q.entry(state, action));
        move_toward(&mut self.q, (state, action), target, alpha, T::RULE, probe);
        self.alpha.end_step(step.ends_episode());
    }

    #[inline(always)]
    fn look_at(&mut self, state: V::State) {
        self.q.look_at(state);
    }

    #[inline(always)]
    fn values(&self) -> &V {
        &self.q
    }

    fn target_policy(&self) -> TargetPolicy<'_> {
        if T::INFO.data == Data::OnPolicy { TargetPolicy::Behaviour } else { TargetPolicy::Greedy }
    }

    fn bytes(&self) -> usize {
        self.q.bytes() + self.alpha.bytes()
    }
}

/// A way to value the next state.
pub trait Target: Algorithm + Clone + Send + Sync {
    /// How the rule is written, for explanations.
    const RULE: &'static Rule;
    /// Whether the next action must be chosen before the update.
    const NEEDS_NEXT_ACTION: bool;

    /// What the next state counts for in the target.
    fn next_value<V: Values>(
        q: &V,
        state: V::State,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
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

    #[inline(always)]
    fn next_value<V: Values>(
        q: &V,
        state: V::State,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) -> f64 {
        probe.record(|explanation| explanation.sources.push(Source::of(q, state, context.next_action)));
        q.get(state, context.next_action)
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

    #[inline(always)]
    fn next_value<V: Values>(
        q: &V,
        state: V::State,
        _: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) -> f64 {
        q.with_row(state, |row| {
            let is_best = |action| f64::from(action == row.best_action(0));
            probe.record(|explanation| explanation.sources.extend(Source::of_row(state, row, is_best)));
            row.max()
        })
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

    #[inline(always)]
    fn next_value<V: Values>(
        q: &V,
        state: V::State,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) -> f64 {
        q.with_row(state, |row| {
            probe.record(|explanation| {
                let mut probabilities = vec![0.0; row.values.len()];
                context.behaviour.probabilities(state, row, &mut probabilities);
                explanation.sources.extend(Source::of_row(state, row, |action| probabilities[action]));
            });
            context.behaviour.expectation(state, row)
        })
    }
}

/// TD(0), for a table of state values: the next state has just the one estimate.
#[derive(Clone)]
pub struct TdZero;

impl Target for TdZero {
    const RULE: &'static Rule = &rule(
        "V(s′)",
        &[
            "for each episode:",
            "  start in s",
            "  until the episode ends:",
            "    a ← the policy's action in s",
            "    take a, and see r and s′",
            "    V(s) ← V(s) + α [r + γ V(s′) − V(s)]",
            "    s ← s′",
        ],
    );
    const NEEDS_NEXT_ACTION: bool = false;

    #[inline(always)]
    fn next_value<V: Values>(
        v: &V,
        state: V::State,
        _: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) -> f64 {
        probe.record(|explanation| explanation.sources.push(Source::of(v, state, 0)));
        v.get(state, 0)
    }
}

/// For a bandit, where nothing comes next.
#[derive(Clone)]
pub struct SampleAverage;

impl Target for SampleAverage {
    const RULE: &'static Rule = &Rule {
        estimate: "Q(a)",
        step_size: "1/n",
        next_value: "",
        ..Rule::sampled(
            &[
                "at each pull:",
                "  choose an arm a, and see r",
                "  n ← the pulls of a so far",
                "  Q(a) ← Q(a) + 1/n [r − Q(a)]",
            ],
            3,
        )
    };
    const NEEDS_NEXT_ACTION: bool = false;

    fn next_value<V: Values>(
        _: &V,
        _: V::State,
        _: &Context<impl Behaviour<V::State> + ?Sized>,
        _: &mut impl Probe,
    ) -> f64 {
        0.0
    }
}

const fn rule(next_value: &'static str, pseudocode: &'static [&'static str]) -> Rule {
    Rule { next_value, ..Rule::sampled(pseudocode, 5) }
}

impl<V, T, A: Tunable> Tunable for Td<V, T, A> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.alpha.settings()
    }
}

impl Algorithm for Sarsa {
    type Settings = TdSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "SARSA",
        Purpose::Control,
        ON_POLICY,
        "Learns from the action that it really takes next",
    );
}

impl<P: Parts> Build<P> for Sarsa {
    fn build(settings: &TdSettings, parts: &P) -> P::Run {
        control::<Self, P>(settings, parts)
    }
}

impl Algorithm for QLearning {
    type Settings = TdSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo =
        AlgorithmInfo::new("Q-learning", Purpose::Control, OFF_POLICY, "Learns from the best next action");
}

impl<P: Parts> Build<P> for QLearning {
    fn build(settings: &TdSettings, parts: &P) -> P::Run {
        control::<Self, P>(settings, parts)
    }
}

impl Algorithm for ExpectedSarsa {
    type Settings = TdSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Expected SARSA",
        Purpose::Control,
        ON_POLICY,
        "Learns from the average next action",
    );
}

impl<P: Parts> Build<P> for ExpectedSarsa {
    fn build(settings: &TdSettings, parts: &P) -> P::Run {
        control::<Self, P>(settings, parts)
    }
}

impl Algorithm for TdZero {
    type Settings = TdSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "TD(0)",
        Purpose::Prediction,
        ON_POLICY,
        "Moves each state's value toward the reward plus the next state's",
    );
}

impl<P: Parts> Build<P> for TdZero {
    fn build(settings: &TdSettings, parts: &P) -> P::Run {
        parts.acting(Td::<_, Self, _>::new(parts.state_values(settings.initial_value), settings.step_size()))
    }
}

impl Algorithm for SampleAverage {
    type Settings = SampleAverageSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        needs: Needs::Bandit,
        ..AlgorithmInfo::new(
            "Sample average",
            Purpose::Control,
            OFF_POLICY,
            "Values each arm of a bandit at its mean reward",
        )
    };
}

impl<P: TableParts> Build<P> for SampleAverage {
    fn build(settings: &SampleAverageSettings, parts: &P) -> P::Run {
        parts.acting(Td::<_, Self, _>::new(parts.action_values(settings.initial_value), averaging()))
    }
}

/// A constant α is the common case, so it is compiled into the loop where that can be done.
fn control<T: Target, P: Parts>(settings: &TdSettings, parts: &P) -> P::Run {
    struct Constant<T>(Alpha, PhantomData<T>);
    impl<T: Target> OverActionValues for Constant<T> {
        fn over<V: Values>(self, q: V) -> impl Learner<State = V::State> {
            Td::<_, T, _>::new(q, self.0)
        }
    }
    if settings.alpha_schedule.is_constant()
        && let Some(run) =
            parts.acting_fast(settings.initial_value, Constant::<T>(settings.alpha, PhantomData))
    {
        return run;
    }
    parts.acting(Td::<_, T, _>::new(parts.action_values(settings.initial_value), settings.step_size()))
}
