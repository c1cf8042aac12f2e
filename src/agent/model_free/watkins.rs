//! Watkins's Q(λ) (Sutton & Barto, section 12.10). It is SARSA(λ) with Q-learning's target. What follows an exploratory
//! action says nothing about the greedy policy, so such an action clears the traces.

use super::traces::{TraceSettings, WithTraces};
use crate::agent::algorithm::*;
use crate::agent::probe::Rule;
use crate::agent::{Behaviour, Context, Experience, Learner, Probe, TargetPolicy};
use crate::param::{Setting, Tunable};
use crate::value::Weights;

/// Aims at the best next action, and cuts its traces when it takes another.
#[derive(Clone)]
pub struct Watkins<V>(WithTraces<V>);

impl<V: Weights> Learner for Watkins<V> {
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
        let q = &self.0.q;
        let best_action = q.with_row(step.next_state, |row| row.best_action(0));
        let explores = q.get(step.next_state, context.next_action) < q.get(step.next_state, best_action);
        self.0.update(step, best_action, context.gamma, &RULE, probe);
        if explores {
            self.0.fading = 0.0;
        }
    }

    #[inline(always)]
    fn look_at(&mut self, state: V::State) {
        self.0.look_at(state);
    }

    fn values(&self) -> &V {
        &self.0.q
    }

    fn target_policy(&self) -> TargetPolicy<'_> {
        TargetPolicy::Greedy
    }

    fn has_diverged(&self, limit: f64) -> bool {
        self.0.has_diverged(limit)
    }
}

impl<V> Tunable for Watkins<V> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.0.settings()
    }
}

static RULE: Rule = Rule::traced(
    "max Q(s′,·)",
    &[
        "at each step:",
        "  δ ← r + γ max Q(s′,·) − Q(s,a)",
        "  mark this visit: e(s,a) ← 1, or e(s,a) + 1",
        "  move every estimate by α δ × its trace e",
        "  multiply every trace by γλ if a′ is greedy, and else clear them",
    ],
);

/// Q-learning with traces.
pub struct WatkinsQLambda;

impl Algorithm for WatkinsQLambda {
    type Settings = TraceSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        has_traces: true,
        ..AlgorithmInfo::new(
            "Watkins's Q(λ)",
            Purpose::Control,
            OFF_POLICY,
            "Q-learning with traces, which exploring cuts",
        )
    };
}

impl<P: Parts> Build<P> for WatkinsQLambda {
    fn build(settings: &TraceSettings, parts: &P) -> P::Run {
        parts.acting(Watkins(WithTraces::new(parts.action_values(settings.initial_value), settings)))
    }
}
