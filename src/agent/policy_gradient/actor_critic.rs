//! Actor-critic (Sutton & Barto, section 13.5). One TD error teaches both:
//!
//! ```text
//! δ = r + γ V(s′) − V(s)
//! critic:  V ← V + α δ e                    which is TD(λ), and one-step TD at λ = 0
//! actor:   h ← h + α_actor δ e_actor        whose traces gather γᵗ ∇ ln π(a|s)
//! ```

use super::actor::Actor;
use crate::agent::algorithm::*;
use crate::agent::model_free::traces::{Lambda, Marking, TraceSettings, WithTraces};
use crate::agent::probe::{ActorUpdate, Rule};
use crate::agent::step_size::{Alpha, InitialValue};
use crate::agent::{Behaviour, Context, EstimateKind, Experience, Learner, Probe};
use crate::param::{Setting, Tunable};
use crate::value::Weights;
use crate::world::State;
use crate::{number, settings};

number! {
    /// How far each TD error moves the actor's preferences.
    ActorAlpha("actor_alpha", "Actor's α") = 0.1, Real [0.0, 1e3], slider [0.001, 10.0], live true
}

settings! {
    /// `alpha` is the critic's. At λ = 0 it is the one-step method.
    pub struct ActorCriticSettings {
        #[serde(default = "crate::param::left_out")]
        alpha: Alpha,
        #[serde(default = "crate::param::left_out")]
        actor_alpha: ActorAlpha,
        lambda: Lambda,
        initial_value: InitialValue,
    }
}

/// An actor's preferences `H`, and the critic's values `V` whose TD error teaches both.
#[derive(Clone)]
pub struct ActorCritic<H, V> {
    actor: Actor<H>,
    critic: WithTraces<V>,
    actor_alpha: ActorAlpha,
    /// γ to the power of the steps taken in this episode.
    discount: f64,
}

impl<H: Weights, V: Weights<State = H::State>> ActorCritic<H, V> {
    /// Starts from these preferences and values.
    pub fn new(preferences: H, values: V, settings: &ActorCriticSettings) -> Self {
        let critic = TraceSettings {
            alpha: settings.alpha,
            lambda: settings.lambda,
            traces: Marking::Replacing,
            ..Default::default()
        };
        let critic = WithTraces::new(values, &critic);
        Self { actor: Actor { preferences }, critic, actor_alpha: settings.actor_alpha, discount: 1.0 }
    }
}

impl<H: Weights, V: Weights<State = H::State>> Learner for ActorCritic<H, V> {
    type State = H::State;
    type Values = H;

    fn learn(
        &mut self,
        step: &Experience<H::State>,
        context: &Context<impl Behaviour<H::State> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        let &Experience { state, action, .. } = step;
        self.actor.preferences.fade_traces(self.critic.fading);
        let td_error = self.critic.update(step, context.next_action, context.gamma, &RULE, probe);

        for (other, slope) in self.actor.slopes(state, action, context.behaviour).into_iter().enumerate() {
            self.actor.preferences.mark(state, other, |trace, x| trace + self.discount * slope * x);
        }
        let alpha = self.actor_alpha.0 * self.actor.preferences.trace_step_scale(state);
        let update = ActorUpdate::new(&RULE, "δ", (state.id(), action), alpha, td_error);
        self.actor.change(state, update, context.behaviour, probe, |preferences| {
            preferences.add_along_traces(update.alpha * td_error)
        });
        self.discount = if step.ends_episode() { 1.0 } else { self.discount * context.gamma };
    }

    #[inline(always)]
    fn look_at(&mut self, state: H::State) {
        self.actor.preferences.look_at(state);
        self.critic.look_at(state);
    }

    fn values(&self) -> &H {
        &self.actor.preferences
    }

    fn holds(&self) -> EstimateKind {
        EstimateKind::Preferences
    }

    fn state_value(&self, state: H::State) -> Option<f64> {
        self.critic.state_value(state)
    }

    fn has_diverged(&self, limit: f64) -> bool {
        self.critic.has_diverged(limit) || self.actor.preferences.has_diverged(limit)
    }

    fn bytes(&self) -> usize {
        self.actor.preferences.bytes() + self.critic.bytes()
    }
}

impl<H, V> Tunable for ActorCritic<H, V> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.critic.settings().into_iter().chain(self.actor_alpha.settings()).collect()
    }
}

static RULE: Rule = Rule {
    uses_traces: true,
    ..Rule::sampled(
        &[
            "at each step:",
            "  draw a from π(·|s), the softmax of the preferences h; see r and s′",
            "  δ ← r + γ V(s′) − V(s)",
            "  critic: move each V by α δ × its trace e",
            "  actor: move each h by its own α δ × its trace of γᵗ ∇ ln π(a|s)",
            "  multiply every trace by γλ",
        ],
        3,
    )
};

impl Algorithm for ActorCriticSettings {
    type Settings = Self;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        has_traces: true,
        ..AlgorithmInfo::new(
            "Actor-critic",
            Purpose::Actor,
            ON_POLICY,
            "A critic's TD error teaches an actor; λ = 0 is the one-step method",
        )
    };
}

impl<P: Parts> Build<P> for ActorCriticSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        parts.acting(ActorCritic::new(
            parts.preferences(),
            parts.state_values(settings.initial_value),
            settings,
        ))
    }
}
