//! Learning with eligibility traces (Sutton & Barto, chapter 12): TD(λ) on state values, and SARSA(λ) on action values.
//!
//! ```text
//! δ = r + γ Q(s′,a′) − Q(s,a)
//! every estimate moves by α δ e, where its trace e is marked on a visit and fades by γλ a step
//! ```
//!
//! Traces are cleared when an episode ends or is cut off. Replacing leaves other actions' traces alone.

use crate::agent::algorithm::*;
use crate::agent::probe::{Lookahead, Rule, TracedUpdate};
use crate::agent::step_size::{Alpha, InitialValue, StepSize};
use crate::agent::{Behaviour, Context, Experience, Learner, Probe};
use crate::param::{Clocked, Schedule, Setting, Tunable};
use crate::value::Weights;
use crate::{choice, number, settings};

number! {
    /// How much of a trace is left after a step, besides γ. At 0 only the last step learns.
    Lambda("lambda", "Decay λ") = 0.9, Real [0.0, 1.0], slider [0.0, 1.0], live true
}
choice! {
    /// Whether a visit sets a trace to 1, or adds 1 to it. Adding can blow up at large step sizes.
    Marking("traces", "Traces"), live true { Replacing: "replacing", Accumulating: "accumulating" }
}

settings! {
    pub struct TraceSettings {
        #[serde(default = "crate::param::left_out")]
        alpha: Alpha,
        #[serde(skip_serializing_if = "Schedule::is_constant")]
        alpha_schedule: Schedule<Alpha>,
        lambda: Lambda,
        traces: Marking,
        initial_value: InitialValue,
    }
}

/// A TD learner that shares each error among recent states.
#[derive(Clone)]
pub struct WithTraces<V> {
    pub(super) q: V,
    alpha: Clocked<Alpha>,
    lambda: Lambda,
    marking: Marking,
    /// What the traces fade by as the next step begins. Until then they can be looked at.
    pub(in crate::agent) fading: f64,
    /// Traces can overshoot, even in a table, so the size of the estimates is watched.
    largest_estimate: f64,
}

impl<V: Weights> WithTraces<V> {
    /// Starts from the estimates `q`, with no trace.
    pub fn new(q: V, settings: &TraceSettings) -> Self {
        let alpha = Clocked::new(settings.alpha, settings.alpha_schedule);
        Self {
            q,
            alpha,
            lambda: settings.lambda,
            marking: settings.traces,
            fading: 0.0,
            largest_estimate: 0.0,
        }
    }

    /// Learns from a step whose target counts on `next_action`, and returns its TD error.
    #[inline(always)]
    pub(in crate::agent) fn update(
        &mut self,
        step: &Experience<V::State>,
        next_action: usize,
        gamma: f64,
        rule: &'static Rule,
        probe: &mut impl Probe,
    ) -> f64 {
        let &Experience { state, action, reward, next_state, terminated, .. } = step;
        let next_value = if terminated { 0.0 } else { self.q.get(next_state, next_action) };
        let target = Lookahead { reward, gamma, next_value };
        let old = self.q.get(state, action);
        let td_error = target.value() - old;

        let alpha = self.begin_update(state, action, old);
        self.q.mark(state, action, |trace, slope| match self.marking {
            Marking::Accumulating => trace + slope,
            // A feature that is barely on does not wipe out a stronger trace.
            Marking::Replacing if slope.abs() < trace.abs().min(1.0) => trace,
            Marking::Replacing => slope,
        });
        let update = TracedUpdate { rule, step, next_action, old, target, alpha, drift: 0.0 };
        update.make(&mut self.q, probe, |q| q.add_along_traces(alpha * td_error));
        self.end_update(step, gamma);
        td_error
    }

    /// Fades the traces, and gives this update's step size.
    #[inline(always)]
    pub(super) fn begin_update(&mut self, state: V::State, action: usize, old: f64) -> f64 {
        if old.abs() > self.largest_estimate {
            self.largest_estimate = old.abs();
        }
        self.q.fade_traces(self.fading);
        self.alpha.take(self.q.entry(state, action)) * self.q.trace_step_scale(state)
    }

    #[inline(always)]
    pub(super) fn end_update(&mut self, step: &Experience<V::State>, gamma: f64) {
        self.fading = if step.ends_episode() { 0.0 } else { gamma * self.lambda.0 };
        StepSize::end_step(&mut self.alpha, step.ends_episode());
    }
}

impl<V: Weights> Learner for WithTraces<V> {
    type State = V::State;
    type Values = V;
    const NEEDS_NEXT_ACTION: bool = true;

    #[inline(always)]
    fn learn(
        &mut self,
        step: &Experience<V::State>,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        self.update(step, context.next_action, context.gamma, &RULE, probe);
    }

    #[inline(always)]
    fn look_at(&mut self, state: V::State) {
        self.q.look_at(state);
    }

    fn values(&self) -> &V {
        &self.q
    }

    fn has_diverged(&self, limit: f64) -> bool {
        self.largest_estimate > limit || self.q.has_diverged(limit)
    }

    fn bytes(&self) -> usize {
        self.q.bytes() + self.alpha.bytes()
    }
}

impl<V> Tunable for WithTraces<V> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        [self.alpha.settings(), self.lambda.settings(), self.marking.settings()]
            .into_iter()
            .flatten()
            .collect()
    }
}

static RULE: Rule = Rule::traced(
    "Q(s′,a′)",
    &[
        "at each step:",
        "  δ ← r + γ Q(s′,a′) − Q(s,a)",
        "  mark this visit: e(s,a) ← 1, or e(s,a) + 1",
        "  move every estimate by α δ × its trace e",
        "  multiply every trace by γλ, or clear them at the episode's end",
    ],
);

/// On action values.
pub struct SarsaLambda;

impl Algorithm for SarsaLambda {
    type Settings = TraceSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        has_traces: true,
        ..AlgorithmInfo::new(
            "SARSA(λ)",
            Purpose::Control,
            ON_POLICY,
            "Each error also reaches the recent past",
        )
    };
}

impl<P: Parts> Build<P> for SarsaLambda {
    fn build(settings: &TraceSettings, parts: &P) -> P::Run {
        parts.acting(WithTraces::new(parts.action_values(settings.initial_value), settings))
    }
}

/// On state values.
pub struct TdLambda;

impl Algorithm for TdLambda {
    type Settings = TraceSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        has_traces: true,
        ..AlgorithmInfo::new(
            "TD(λ)",
            Purpose::Prediction,
            ON_POLICY,
            "Each error also reaches the recent past",
        )
    };
}

impl<P: Parts> Build<P> for TdLambda {
    fn build(settings: &TraceSettings, parts: &P) -> P::Run {
        parts.acting(WithTraces::new(parts.state_values(settings.initial_value), settings))
    }
}
