//! Learning with eligibility traces (Sutton & Barto, chapter 12): TD(λ) on state values, and SARSA(λ)
//! and Watkins's Q(λ) on action values.
//!
//! ```text
//! δ = r + γ Q(s′,a′) − Q(s,a)
//! every estimate moves by α δ e, where its trace e is marked on a visit and fades by γλ a step
//! ```
//!
//! Traces are cleared when an episode ends or is cut off. Replacing leaves other actions' traces alone.

use super::probe::{Lookahead, Rule, Source, Traced, Update};
use super::step_size::{Alpha, InitialValue, StepSize};
use super::{Behaviour, Context, Experience, Learner, Probe};
use crate::param::{Clocked, Schedule, Setting, Tunable};
use crate::value::Weights;
use crate::world::State;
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
settings! {
    pub struct TrueOnlineSettings {
        #[serde(default = "crate::param::left_out")]
        alpha: Alpha,
        lambda: Lambda,
        initial_value: InitialValue,
    }
}

/// Which algorithm the traces serve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Variant {
    /// TD(λ) and SARSA(λ).
    Plain,
    /// Aims at the best next action, and cuts its traces when it takes another.
    Watkins,
    /// Dutch traces and a correction, which make it equal to the online λ-return method (section 12.5).
    TrueOnline,
}

/// A TD learner that shares each error among recent states.
#[derive(Clone)]
pub struct WithTraces<V> {
    q: V,
    variant: Variant,
    alpha: Clocked<Alpha>,
    lambda: Lambda,
    marking: Marking,
    /// What the traces fade by as the next step begins. Until then they can be looked at.
    fading: f64,
    /// This step's estimate as the last step read it, before that step's update.
    remembered: Option<f64>,
    /// Traces can overshoot, even in a table, so the size of the estimates is watched.
    largest_estimate: f64,
}

impl<V: Weights> WithTraces<V> {
    /// Starts from the estimates `q`, with no trace.
    pub fn new(q: V, variant: Variant, settings: &TraceSettings) -> Self {
        let (alpha, lambda, marking) =
            (Clocked::new(settings.alpha, settings.alpha_schedule), settings.lambda, settings.traces);
        Self { q, variant, alpha, lambda, marking, fading: 0.0, remembered: None, largest_estimate: 0.0 }
    }

    /// The true online form, whose traces are always Dutch.
    pub fn true_online(q: V, &TrueOnlineSettings { alpha, lambda, .. }: &TrueOnlineSettings) -> Self {
        Self::new(q, Variant::TrueOnline, &TraceSettings { alpha, lambda, ..Default::default() })
    }

    /// Learns from a step, and returns its TD error.
    #[inline(always)]
    pub(super) fn update(
        &mut self,
        step: &Experience<V::State>,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) -> f64 {
        let &Experience { state, action, reward, next_state, terminated, .. } = step;
        let aimed_at = if self.variant == Variant::Watkins {
            self.q.with_row(next_state, |row| row.best_action(0))
        } else {
            context.next_action
        };
        let next_value = if terminated { 0.0 } else { self.q.get(next_state, aimed_at) };
        let (old, target) =
            (self.q.get(state, action), Lookahead { reward, gamma: context.gamma, next_value });
        let td_error = target.value() - old;
        if old.abs() > self.largest_estimate {
            self.largest_estimate = old.abs();
        }
        let strays =
            self.variant == Variant::Watkins && self.q.get(next_state, context.next_action) < next_value;
        probe.record(|explanation| {
            explanation.sources.extend((!terminated).then(|| Source::of(&self.q, next_state, aimed_at)))
        });

        let alpha = self.alpha.take(self.q.entry(state, action)) * self.q.trace_step_scale(state);
        probe.record(|explanation| explanation.note_weights(&self.q, state, action));
        self.q.fade_traces(self.fading);
        self.mark(state, action, alpha);
        // How far the last update moved this step's estimate, which only the true online form allows for.
        let drift = self
            .remembered
            .filter(|_| self.variant == Variant::TrueOnline)
            .map_or(0.0, |remembered| old - remembered);
        Traced::record(&mut self.q, probe, |q| {
            q.add_along_traces(alpha * (td_error + drift));
            if drift != 0.0 {
                q.add(state, action, -alpha * drift);
            }
        });

        self.fading = if step.ends_episode() || strays { 0.0 } else { context.gamma * self.lambda.0 };
        self.remembered = (!step.ends_episode()).then_some(next_value);
        StepSize::end_step(&mut self.alpha, step.ends_episode());
        probe.record(|explanation| {
            let (rule, entry) = (&RULES[self.variant as usize], (state.id(), V::BY_ACTION.then_some(action)));
            let update = Update::new(rule, entry, old, target, Some(alpha), self.q.get(state, action));
            let (mut eligibility, mut length) = (0.0, 0.0);
            self.q.gradient(state, action, |weight, slope| {
                (eligibility, length) =
                    (eligibility + self.q.traces().of(weight) * slope, length + slope * slope);
            });
            let correction = alpha * drift * (eligibility - length);
            explanation.push_step(&self.q, Update { eligibility, correction, ..update });
        });
        td_error
    }

    /// What the traces will fade by as the next step begins.
    pub(super) fn fading(&self) -> f64 {
        self.fading
    }

    /// Marks this visit in the traces of the weights that its estimate depends on.
    #[inline(always)]
    fn mark(&mut self, state: V::State, action: usize, alpha: f64) {
        let mut eligible = 0.0;
        if self.variant == Variant::TrueOnline {
            self.q.gradient(state, action, |weight, slope| eligible += self.q.traces().of(weight) * slope);
        }
        self.q.mark(state, action, |trace, slope| match (self.variant, self.marking) {
            (Variant::TrueOnline, _) => trace + (1.0 - alpha * eligible) * slope,
            (_, Marking::Accumulating) => trace + slope,
            // A feature that is barely on does not wipe out a stronger trace.
            (_, Marking::Replacing) if slope.abs() < trace.abs().min(1.0) => trace,
            (_, Marking::Replacing) => slope,
        });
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
        self.update(step, context, probe);
    }

    #[inline(always)]
    fn look_at(&mut self, state: V::State) {
        self.q.look_at(state);
    }

    fn values(&self) -> &V {
        &self.q
    }

    fn is_on_policy(&self) -> bool {
        self.variant != Variant::Watkins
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

const fn rule(next_value: &'static str, pseudocode: &'static [&'static str]) -> Rule {
    Rule { next_value, uses_traces: true, ..Rule::sampled(pseudocode, 3) }
}

static RULES: [Rule; 3] = [
    rule(
        "Q(s′,a′)",
        &[
            "at each step:",
            "  δ ← r + γ Q(s′,a′) − Q(s,a)",
            "  mark this visit: e(s,a) ← 1, or e(s,a) + 1",
            "  move every estimate by α δ × its trace e",
            "  multiply every trace by γλ, or clear them at the episode's end",
        ],
    ),
    rule(
        "max Q(s′,·)",
        &[
            "at each step:",
            "  δ ← r + γ max Q(s′,·) − Q(s,a)",
            "  mark this visit: e(s,a) ← 1, or e(s,a) + 1",
            "  move every estimate by α δ × its trace e",
            "  multiply every trace by γλ if a′ is greedy, and else clear them",
        ],
    ),
    rule(
        "Q(s′,a′)",
        &[
            "at each step:",
            "  δ ← r + γ Q(s′,a′) − Q(s,a), and d ← how far the last step moved Q(s,a)",
            "  mark this visit: e(s,a) ← (1 − α) e(s,a) + 1",
            "  move every estimate by α (δ + d) × its trace e, and Q(s,a) back by α d",
            "  multiply every trace by γλ, or clear them at the episode's end",
        ],
    ),
];
