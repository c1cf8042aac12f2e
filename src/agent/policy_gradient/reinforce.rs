//! Policy gradients from rewards alone: REINFORCE (Sutton & Barto, sections 13.3 and 13.4), and the
//! gradient bandit (section 2.8).
//!
//! ```text
//! h(s,·) ← h(s,·) + α γᵗ (G − baseline) ∇ ln π(a|s)
//! ```
//!
//! REINFORCE waits for the episode's end, and recomputes π for each step's update. Its baseline is a
//! learned V(s). The bandit's is the mean of all its rewards, the latest included.

use super::actor::Actor;
use crate::agent::algorithm::*;
use crate::agent::model_free::monte_carlo::Visit;
use crate::agent::probe::{ActorUpdate, Backup, Lookahead, Rule};
use crate::agent::step_size::{InitialValue, move_toward};
use crate::agent::{Behaviour, Context, EstimateKind, Experience, Learner, Probe};
use crate::param::{Setting, Tunable};
use crate::value::Values;
use crate::world::State;
use crate::{choice, number, settings};

number! {
    /// How far each return moves the preferences.
    PolicyAlpha("alpha", "Step size α") = 0.01, Real [0.0, 1e3], slider [1e-5, 1.0], live true
}
number! {
    /// The step size of the baseline, a learned state value. At 0 there is no baseline.
    BaselineAlpha("baseline_alpha", "Baseline's α") = 0.0, Real [0.0, 1.0], slider [0.0, 0.2], live true
}
choice! {
    /// What each reward is compared with: the mean reward so far, or 0.
    Baseline("baseline", "Baseline"), live true { MeanReward: "mean reward", Zero: "none" }
}

settings! {
    pub struct ReinforceSettings {
        #[serde(default = "crate::param::left_out")]
        alpha: PolicyAlpha,
        baseline_alpha: BaselineAlpha,
    }
}
settings! {
    pub struct GradientBanditSettings { alpha: PolicyAlpha, baseline: Baseline }
}

/// Policy gradient from whole returns, with a learned baseline `V`.
#[derive(Clone)]
pub struct Reinforce<H: Values, V> {
    actor: Actor<H>,
    baseline: V,
    settings: ReinforceSettings,
    /// The steps so far. At the end, each reward is replaced by the return from there.
    episode: Vec<Visit<H::State>>,
}

impl<H: Values, V: Values<State = H::State>> Reinforce<H, V> {
    /// Starts from these preferences and this baseline.
    pub fn new(preferences: H, baseline: V, settings: ReinforceSettings) -> Self {
        Self { actor: Actor { preferences }, baseline, settings, episode: Vec::new() }
    }
}

impl<H: Values, V: Values<State = H::State>> Learner for Reinforce<H, V> {
    type State = H::State;
    type Values = H;

    fn learn(
        &mut self,
        step: &Experience<H::State>,
        context: &Context<impl Behaviour<H::State> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        self.episode.push(Visit::of(step));
        if !step.ends_episode() {
            return probe.record(|explanation| {
                explanation.remark = "It waits for the episode's end to learn the return."
            });
        }
        probe.record(|explanation| explanation.rewards.extend(self.episode.iter().map(|visit| visit.reward)));
        let (PolicyAlpha(alpha), BaselineAlpha(baseline_alpha)) =
            (self.settings.alpha, self.settings.baseline_alpha);
        let has_baseline = baseline_alpha > 0.0;
        let mut following =
            if step.truncated && has_baseline { self.baseline.get(step.next_state, 0) } else { 0.0 };
        for visit in self.episode.iter_mut().rev() {
            following = visit.reward + context.gamma * following;
            visit.reward = following;
        }

        let mut discount = 1.0;
        for Visit { state, action, reward: total } in self.episode.drain(..) {
            let (name, surprise) = match has_baseline {
                true => (
                    "(G − V(s))",
                    move_toward(
                        &mut self.baseline,
                        (state, 0),
                        Lookahead::whole(total),
                        baseline_alpha,
                        &REINFORCE,
                        probe,
                    ),
                ),
                false => ("G", total),
            };
            self.actor.reinforce(
                state,
                ActorUpdate::new(&REINFORCE, name, (state.id(), action), alpha * discount, surprise),
                context.behaviour,
                probe,
            );
            discount *= context.gamma;
        }
    }

    fn values(&self) -> &H {
        &self.actor.preferences
    }

    fn holds(&self) -> EstimateKind {
        EstimateKind::Preferences
    }

    fn state_value(&self, state: H::State) -> Option<f64> {
        Some(if self.settings.baseline_alpha.0 > 0.0 { self.baseline.get(state, 0) } else { f64::NAN })
    }

    fn has_diverged(&self, limit: f64) -> bool {
        self.baseline.has_diverged(limit) || self.actor.preferences.has_diverged(limit)
    }

    fn bytes(&self) -> usize {
        self.actor.preferences.bytes() + self.baseline.bytes() + size_of_val(&self.episode[..])
    }
}

/// Policy gradient on a bandit's arms.
#[derive(Clone)]
pub struct GradientBandit<H> {
    actor: Actor<H>,
    settings: GradientBanditSettings,
    pulls: f64,
    mean_reward: f64,
}

impl<H: Values> GradientBandit<H> {
    /// Starts from these preferences.
    pub fn new(preferences: H, settings: GradientBanditSettings) -> Self {
        Self { actor: Actor { preferences }, settings, pulls: 0.0, mean_reward: 0.0 }
    }
}

impl<H: Values> Learner for GradientBandit<H> {
    type State = H::State;
    type Values = H;

    fn learn(
        &mut self,
        step: &Experience<H::State>,
        context: &Context<impl Behaviour<H::State> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        self.pulls += 1.0;
        self.mean_reward += (step.reward - self.mean_reward) / self.pulls;
        let (name, surprise) = match self.settings.baseline {
            Baseline::MeanReward => ("(r − mean r)", step.reward - self.mean_reward),
            Baseline::Zero => ("r", step.reward),
        };
        let update = ActorUpdate::new(
            &GRADIENT_BANDIT,
            name,
            (step.state.id(), step.action),
            self.settings.alpha.0,
            surprise,
        );
        self.actor.reinforce(step.state, update, context.behaviour, probe);
    }

    fn values(&self) -> &H {
        &self.actor.preferences
    }

    fn holds(&self) -> EstimateKind {
        EstimateKind::Preferences
    }

    fn state_value(&self, _: H::State) -> Option<f64> {
        Some(self.mean_reward)
    }
}

impl<H: Values, V> Tunable for Reinforce<H, V> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.settings.settings()
    }
}

impl<H> Tunable for GradientBandit<H> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.settings.settings()
    }
}

static REINFORCE: Rule = Rule {
    reward: "G",
    next_value: "",
    backup: Backup::Return,
    ..Rule::sampled(
        &[
            "for each episode:",
            "  act by π, the softmax of the preferences h, until it ends",
            "  for each step t, in order, with G the return from there:",
            "    h(s,·) ← h(s,·) + α γᵗ (G − V(s)) ∇ ln π(a|s)",
            "    move the baseline V(s) toward G; without one, it is 0",
        ],
        3,
    )
};
static GRADIENT_BANDIT: Rule = Rule::sampled(
    &[
        "at each pull:",
        "  draw an arm from π, the softmax of the preferences h; see r",
        "  bring the mean reward up to date",
        "  h ← h + α (r − baseline) ∇ ln π(a)",
    ],
    3,
);

impl Algorithm for ReinforceSettings {
    type Settings = Self;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        waits_for_the_end: true,
        safe_alpha: SafeAlpha::ForAnActor,
        ..AlgorithmInfo::new(
            "REINFORCE",
            Purpose::Actor,
            ON_POLICY,
            "Makes actions likelier by the returns that followed them",
        )
    };
}

impl<P: Parts> Build<P> for ReinforceSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        parts.acting(Reinforce::new(parts.preferences(), parts.state_values(InitialValue(0.0)), *settings))
    }
}

impl Algorithm for GradientBanditSettings {
    type Settings = Self;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        needs: Needs::Bandit,
        ..AlgorithmInfo::new(
            "Gradient bandit",
            Purpose::Actor,
            ON_POLICY,
            "Makes an arm likelier when it pays more than usual",
        )
    };
}

impl<P: TableParts> Build<P> for GradientBanditSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        parts.acting(GradientBandit::new(parts.preferences(), *settings))
    }
}
