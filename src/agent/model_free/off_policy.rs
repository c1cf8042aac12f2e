//! Evaluating one policy with features, from states that another policy visits (Sutton & Barto,
//! section 11.2). Off-policy learning, bootstrapping and shared weights together can diverge.
//!
//! ```text
//! w ← w + α ρ δ ∇V(s),   where ρ = π(a|s) / b(a|s) corrects for the choice of action
//! ```

use std::sync::Arc;

use smallvec::smallvec;

use crate::agent::algorithm::*;
use crate::agent::exploration::Scratch;
use crate::agent::probe::{Lookahead, Rule, Source};
use crate::agent::step_size::{Alpha, InitialValue, move_toward};
use crate::agent::{Behaviour, Context, Experience, Learner, Probe, TargetPolicy};
use crate::param::{Setting, Tunable};
use crate::settings;
use crate::solver::Policy;
use crate::value::Values;

settings! {
    pub struct OffPolicySettings {
        #[serde(default = "crate::param::left_out")]
        alpha: Alpha,
    }
}

/// TD prediction of a target policy, from another policy's moves.
#[derive(Clone)]
pub struct OffPolicyTd<V> {
    pub values: V,
    pub alpha: Alpha,
    pub target: Arc<Policy>,
}

impl<V: Values> Learner for OffPolicyTd<V> {
    type State = V::State;
    type Values = V;

    fn learn(
        &mut self,
        step: &Experience<V::State>,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        let &Experience { state, action, reward, next_state, terminated, .. } = step;
        let wanted = self.target.row_at(state);
        let mut taken: Scratch = smallvec![0.0; wanted.len()];
        self.values.with_row(state, |row| context.behaviour.probabilities(state, row, &mut taken));
        // A move that the user drove may be one that the behaviour never makes.
        let ratio = if taken[action] > 0.0 { wanted[action] / taken[action] } else { 0.0 };
        let next_value = if terminated { 0.0 } else { self.values.get(next_state, 0) };
        probe.record(|explanation| {
            explanation.sources.extend((!terminated).then(|| Source::of(&self.values, next_state, 0)))
        });
        let target = Lookahead { reward, gamma: context.gamma, next_value };
        move_toward(&mut self.values, (state, action), target, self.alpha.0 * ratio, &SAMPLED, probe);
    }

    fn values(&self) -> &V {
        &self.values
    }

    fn target_policy(&self) -> TargetPolicy<'_> {
        TargetPolicy::Given(&self.target)
    }
}

impl<V> Tunable for OffPolicyTd<V> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.alpha.settings()
    }
}

static SAMPLED: Rule = Rule {
    step_size: "αρ",
    ..Rule::sampled(
        &[
            "at each step:",
            "  take the behaviour's action a, and see r and s′",
            "  ρ ← π(a|s) / b(a|s)",
            "  V(s) ← V(s) + αρ [r + γ V(s′) − V(s)]",
        ],
        3,
    )
};

impl Algorithm for OffPolicySettings {
    type Settings = Self;
    type Keeps = OnlyFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        takes_a_target: true,
        needs: Needs::ExactModel,
        safe_alpha: SafeAlpha::OverActions(0.2),
        ..AlgorithmInfo::new(
            "Off-policy TD",
            Purpose::Prediction,
            OFF_POLICY,
            "Evaluates one policy from another's moves, by importance sampling",
        )
    };
}

impl<P: FeatureParts> Build<P> for OffPolicySettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        let (values, target) = (parts.state_values(InitialValue(0.0)), parts.target_policy());
        parts.acting(OffPolicyTd { values, alpha: settings.alpha, target })
    }
}
