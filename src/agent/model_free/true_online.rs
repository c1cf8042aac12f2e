//! True online TD(λ) and SARSA(λ) (Sutton & Barto, section 12.5). Dutch traces and a correction make them equal to
//! the online λ-return method.

use super::traces::{Lambda, TraceSettings, WithTraces};
use crate::agent::algorithm::*;
use crate::agent::probe::{Lookahead, Rule, TracedUpdate};
use crate::agent::step_size::{Alpha, InitialValue};
use crate::agent::{Behaviour, Context, Experience, Learner, Probe};
use crate::param::{Setting, Tunable};
use crate::settings;
use crate::value::Weights;

settings! {
    pub struct TrueOnlineSettings {
        #[serde(default = "crate::param::left_out")]
        alpha: Alpha,
        lambda: Lambda,
        initial_value: InitialValue,
    }
}

/// A TD learner with Dutch traces.
#[derive(Clone)]
pub struct TrueOnline<V> {
    traces: WithTraces<V>,
    /// This step's estimate as the last step read it, before that step's update.
    earlier: Option<f64>,
}

impl<V: Weights> TrueOnline<V> {
    /// Starts from the estimates `q`, with no trace.
    pub fn new(q: V, &TrueOnlineSettings { alpha, lambda, .. }: &TrueOnlineSettings) -> Self {
        Self {
            traces: WithTraces::new(q, &TraceSettings { alpha, lambda, ..Default::default() }),
            earlier: None,
        }
    }
}

impl<V: Weights> Learner for TrueOnline<V> {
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
        let &Experience { state, action, reward, next_state, terminated, .. } = step;
        let &Context { next_action, gamma, .. } = context;
        let next_value = if terminated { 0.0 } else { self.traces.q.get(next_state, next_action) };
        let target = Lookahead { reward, gamma, next_value };
        let old = self.traces.q.get(state, action);
        let td_error = target.value() - old;
        // How far the last update moved this step's estimate.
        let drift = self.earlier.map_or(0.0, |earlier| old - earlier);

        let alpha = self.traces.begin_update(state, action, old);
        let eligibility = self.traces.q.eligibility(state, action);
        self.traces.q.mark(state, action, |trace, slope| trace + (1.0 - alpha * eligibility) * slope);
        let update = TracedUpdate { rule: &RULE, step, next_action, old, target, alpha, drift };
        update.make(&mut self.traces.q, probe, |q| {
            q.add_along_traces(alpha * (td_error + drift));
            q.add(state, action, -alpha * drift);
        });
        self.traces.end_update(step, gamma);
        self.earlier = if step.ends_episode() { None } else { Some(next_value) };
    }

    #[inline(always)]
    fn look_at(&mut self, state: V::State) {
        self.traces.look_at(state);
    }

    fn values(&self) -> &V {
        &self.traces.q
    }

    fn has_diverged(&self, limit: f64) -> bool {
        self.traces.has_diverged(limit)
    }
}

impl<V> Tunable for TrueOnline<V> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.traces.settings()
    }
}

static RULE: Rule = Rule::traced(
    "Q(s′,a′)",
    &[
        "at each step:",
        "  δ ← r + γ Q(s′,a′) − Q(s,a), and d ← how far the last step moved Q(s,a)",
        "  mark this visit: e(s,a) ← (1 − α) e(s,a) + 1",
        "  move every estimate by α (δ + d) × its trace e, and Q(s,a) back by α d",
        "  multiply every trace by γλ, or clear them at the episode's end",
    ],
);

/// On action values.
pub struct TrueOnlineSarsa;

impl Algorithm for TrueOnlineSarsa {
    type Settings = TrueOnlineSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        has_traces: true,
        ..AlgorithmInfo::new(
            "True online SARSA(λ)",
            Purpose::Control,
            ON_POLICY,
            "SARSA(λ) with Dutch traces",
        )
    };
}

impl<P: Parts> Build<P> for TrueOnlineSarsa {
    fn build(settings: &TrueOnlineSettings, parts: &P) -> P::Run {
        parts.acting(TrueOnline::new(parts.action_values(settings.initial_value), settings))
    }
}

/// On state values.
pub struct TrueOnlineTd;

impl Algorithm for TrueOnlineTd {
    type Settings = TrueOnlineSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        has_traces: true,
        ..AlgorithmInfo::new("True online TD(λ)", Purpose::Prediction, ON_POLICY, "TD(λ) with Dutch traces")
    };
}

impl<P: Parts> Build<P> for TrueOnlineTd {
    fn build(settings: &TrueOnlineSettings, parts: &P) -> P::Run {
        parts.acting(TrueOnline::new(parts.state_values(settings.initial_value), settings))
    }
}
