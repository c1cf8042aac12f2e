//! The table of learning rules: each one's name, settings, kind and purpose.

use serde::{Deserialize, Serialize};

use super::{ExploreSpec, FeatureSpec};
use crate::agent::actor_critic::ActorCriticSettings;
use crate::agent::adp::{AdpSettings, ExploringSettings};
use crate::agent::batch::BatchSettings;
use crate::agent::dqn::DqnSettings;
use crate::agent::dyna::{DynaPlusSettings, DynaSettings};
use crate::agent::from_log::{OfflineSettings, ReplaySettings};
use crate::agent::monte_carlo::{AverageSettings, LambdaReturnSettings, MonteCarloSettings};
use crate::agent::n_step::NStepSettings;
use crate::agent::off_policy::OffPolicySettings;
use crate::agent::planning::{ModifiedSettings, PolicyIterationSettings, SweepSettings};
use crate::agent::prioritized::PrioritizedSettings;
use crate::agent::reinforce::{GradientBanditSettings, ReinforceSettings};
use crate::agent::td::{SampleAverageSettings, TdSettings};
use crate::agent::td_gammon::GammonSettings;
use crate::agent::traces::{TraceSettings, TrueOnlineSettings};
use crate::error::{Invalid, require};
use crate::param::{Setting, Tunable};
use crate::world::WorldSpec;

/// One word of an algorithm's classification, and what it means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Badge(pub &'static str, pub &'static str);

const ON: Badge = Badge("on-policy", "It learns the values of the policy that it acts by.");
const OFF: Badge = Badge("off-policy", "It learns about one policy, and may act by another.");
const BATCH: Badge = Badge("batch", "It learns only from experience that already exists, and never acts.");
const FREE: Badge =
    Badge("model-free", "It learns values or a policy straight from experience, with no model of the world.");
const MODEL: Badge =
    Badge("model-based", "It learns the world's transitions and rewards, and plans with them.");
const SELF: Badge = Badge("self-play", "It knows the rules, and is its own opponent.");
const GIVEN: Badge = Badge("given the model", "It is told the world's rules and computes. It never acts.");

impl Badge {
    /// Where an algorithm's experience comes from.
    pub const BY_DATA: [Self; 3] = [ON, OFF, BATCH];
    /// What it knows of the world's rules.
    pub const BY_MODEL: [Self; 3] = [FREE, MODEL, GIVEN];
}

/// What a learner is for, which settles how it may act and where it can work.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Learns action values, and acts in any way.
    Control,
    /// The same, and greedy unless told otherwise.
    GreedyControl,
    /// Learns the state values of a fixed policy.
    Prediction,
    /// Learns a policy, and acts by it.
    Actor,
    /// Sweeps over a given model, with a policy to evaluate or start from, or with none.
    PolicyPlanner,
    Planner,
    /// Sweeps over a fixed set of episodes.
    Batch,
    /// Learns action values from a log.
    Offline,
    /// Plays a game against itself.
    SelfPlay,
}

macro_rules! learners {
    ($($group:literal { $($variant:ident($settings:ty): $name:literal, $kind:ident, [$($badge:ident),+], $help:literal;)+ })+) => {
        /// A learning rule with its settings, as a preset names it.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum LearnerSpec {
            $($(#[doc = $help] $variant($settings),)+)+
        }

        impl LearnerSpec {
            /// Every learner, with its defaults.
            pub fn all() -> Vec<Self> {
                vec![$($(Self::$variant(Default::default()),)+)+]
            }

            /// Its name in the window.
            pub fn name(&self) -> &'static str {
                match self { $($(Self::$variant(_) => $name,)+)+ }
            }

            /// Its name in a preset.
            pub fn key(&self) -> &'static str {
                match self { $($(Self::$variant(_) => stringify!($variant),)+)+ }
            }

            /// The heading that it is listed under.
            pub fn group(&self) -> &'static str {
                match self { $($(Self::$variant(_) => $group,)+)+ }
            }

            /// A sentence on what it does.
            pub fn help(&self) -> &'static str {
                match self { $($(Self::$variant(_) => $help,)+)+ }
            }

/// How it is classified.
            pub fn badges(&self) -> &'static [Badge] {
                match self { $($(Self::$variant(_) => &[$($badge),+],)+)+ }
            }

            fn kind(&self) -> Kind {
                match self { $($(Self::$variant(_) => Kind::$kind,)+)+ }
            }
        }

        impl Tunable for LearnerSpec {
            fn settings(&mut self) -> Vec<&mut dyn Setting> {
                match self { $($(Self::$variant(settings) => settings.settings(),)+)+ }
            }
        }
    };
}

learners! {
    "Control" {
        Sarsa(TdSettings): "SARSA", Control, [ON, FREE], "Learns from the action that it really takes next";
        QLearning(TdSettings): "Q-learning", Control, [OFF, FREE], "Learns from the best next action";
        ExpectedSarsa(TdSettings): "Expected SARSA", Control, [ON, FREE], "Learns from the average next action";
        DoubleQ(TdSettings): "Double Q-learning", Control, [OFF, FREE], "One table picks the next action, and another values it";
        MonteCarloControl(MonteCarloSettings): "Monte Carlo control", Control, [ON, FREE], "Learns action values from whole returns";
        NStepSarsa(NStepSettings): "n-step SARSA", Control, [ON, FREE], "Learns from n rewards and then an estimate";
        SarsaLambda(TraceSettings): "SARSA(λ)", Control, [ON, FREE], "Each error also reaches the recent past";
        WatkinsQLambda(TraceSettings): "Watkins's Q(λ)", Control, [OFF, FREE], "Q-learning with traces, which exploring cuts";
        TrueOnlineSarsa(TrueOnlineSettings): "True online SARSA(λ)", Control, [ON, FREE], "SARSA(λ) with Dutch traces";
        Dqn(DqnSettings): "DQN", Control, [OFF, FREE], "Q-learning on a network, with replay and a target network";
        SampleAverage(SampleAverageSettings): "Sample average", Control, [ON, FREE], "Values each arm of a bandit at its mean reward";
    }
    "Learning a policy" {
        ActorCritic(ActorCriticSettings): "Actor-critic", Actor, [ON, FREE], "A critic's TD error teaches an actor; λ = 0 is the one-step method";
        Reinforce(ReinforceSettings): "REINFORCE", Actor, [ON, FREE], "Makes actions likelier by the returns that followed them";
        GradientBandit(GradientBanditSettings): "Gradient bandit", Actor, [ON, FREE], "Makes an arm likelier when it pays more than usual";
    }
    "Learning a model" {
        ActiveAdp(AdpSettings): "Greedy ADP", GreedyControl, [OFF, MODEL], "Solves its learned model after every step";
        ExploringAdp(ExploringSettings): "Exploring ADP", GreedyControl, [OFF, MODEL], "The same, and optimistic about an action until it is tried Nₑ times";
        MaximumLikelihood(AdpSettings): "Maximum-likelihood model", Control, [OFF, MODEL], "Solves its learned model after every episode; an untried action is worth the start value";
        DynaQ(DynaSettings): "Dyna-Q", Control, [OFF, MODEL], "Q-learning from real steps and from remembered ones";
        DynaQPlus(DynaPlusSettings): "Dyna-Q+", Control, [OFF, MODEL], "Dyna-Q with a bonus for what it has not tried lately";
        PrioritizedSweeping(PrioritizedSettings): "Prioritized sweeping", Control, [OFF, MODEL], "Plans backwards from where its estimates are most wrong";
    }
    "Prediction" {
        Direct(AverageSettings): "Direct utility estimation", Prediction, [ON, FREE], "Averages the returns that followed each state";
        MonteCarlo(MonteCarloSettings): "Monte Carlo", Prediction, [ON, FREE], "Direct utility estimation with a step size";
        PassiveAdp(AdpSettings): "Passive ADP", Prediction, [ON, MODEL], "Learns a model, and evaluates the policy in it";
        Td(TdSettings): "TD(0)", Prediction, [ON, FREE], "Moves each state's value toward the reward plus the next state's";
        NStepTd(NStepSettings): "n-step TD", Prediction, [ON, FREE], "Learns from n rewards and then an estimate";
        TdLambda(TraceSettings): "TD(λ)", Prediction, [ON, FREE], "Each error also reaches the recent past";
        TrueOnlineTd(TrueOnlineSettings): "True online TD(λ)", Prediction, [ON, FREE], "TD(λ) with Dutch traces";
        LambdaReturn(LambdaReturnSettings): "Offline λ-return", Prediction, [ON, FREE], "Learns from a blend of all the n-step returns, at the episode's end";
        OffPolicyTd(OffPolicySettings): "Off-policy TD", Prediction, [OFF, FREE], "Evaluates one policy from another's moves, by importance sampling";
        BatchTd(BatchSettings): "Batch TD", Batch, [BATCH, FREE], "Repeats TD over fixed episodes until it settles";
        BatchMonteCarlo(BatchSettings): "Batch Monte Carlo", Batch, [BATCH, FREE], "Repeats Monte Carlo over fixed episodes until it settles";
        CertaintyEquivalence(SweepSettings): "Certainty equivalence", Batch, [BATCH, MODEL], "Fits a model to fixed episodes, and evaluates it as if it were true";
    }
    "From a log" {
        BatchModel(OfflineSettings): "Batch maximum likelihood", Offline, [BATCH, MODEL], "Counts a model from the log, and solves it";
        FittedQ(OfflineSettings): "Fitted Q-iteration", Offline, [BATCH, FREE], "Fits Q to the log's targets, again and again";
        ReplayedQ(ReplaySettings): "Replayed Q-learning", Offline, [BATCH, FREE], "Q-learning on the log's rows, again and again";
    }
    "Games" {
        TdGammon(GammonSettings): "TD-Gammon", SelfPlay, [ON, FREE, SELF], "A network learns backgammon by TD(λ), playing both sides";
    }
    "Planning" {
        PolicyEvaluation(SweepSettings): "Policy evaluation", PolicyPlanner, [GIVEN], "Computes one policy's values";
        SemiGradientSweeps(OffPolicySettings): "Semi-gradient sweeps", PolicyPlanner, [GIVEN], "Evaluates a policy with features, giving every state the same weight";
        ValueIteration(SweepSettings): "Value iteration", Planner, [GIVEN], "Backs up the best action everywhere";
        PolicyIteration(PolicyIterationSettings): "Policy iteration", PolicyPlanner, [GIVEN], "Evaluates fully, then improves";
        ModifiedPolicyIteration(ModifiedSettings): "Modified policy iteration", PolicyPlanner, [GIVEN], "Evaluates for k sweeps, then improves";
    }
}

impl LearnerSpec {
    /// Whether it acts in the world, instead of sweeping over it.
    pub fn acts(&self) -> bool {
        !matches!(self.kind(), Kind::PolicyPlanner | Kind::Planner | Kind::Batch | Kind::Offline)
    }

    /// Whether it always keeps a network.
    pub fn is_deep(&self) -> bool {
        matches!(self, Self::Dqn(_) | Self::TdGammon(_))
    }

    /// Whether it is a batch learner of action values.
    pub fn learns_from_a_log(&self) -> bool {
        self.kind() == Kind::Offline
    }

    /// Whether it can keep features or a network in place of a table.
    pub fn can_approximate(&self) -> bool {
        let needs_a_table = matches!(
            self,
            Self::DoubleQ(_)
                | Self::SampleAverage(_)
                | Self::GradientBandit(_)
                | Self::Direct(_)
                | Self::LambdaReturn(_)
        );
        self.acts() && self.badges().contains(&FREE) && !needs_a_table && self.kind() != Kind::SelfPlay
            || matches!(self, Self::SemiGradientSweeps(_))
    }

    /// What it keeps unless told otherwise, if it cannot keep a table in this world.
    pub(super) fn usual_features(&self, world: &WorldSpec) -> Option<FeatureSpec> {
        match self {
            Self::Dqn(_) => Some(FeatureSpec::Network(Default::default())),
            _ if self.can_approximate() && world.is_continuous() => {
                Some(FeatureSpec::Tiles(Default::default()))
            }
            Self::OffPolicyTd(_) | Self::SemiGradientSweeps(_) => Some(FeatureSpec::OneHot),
            _ => None,
        }
    }

    /// Whether it holds every step of an episode until that ends.
    pub(in crate::experiment) fn waits_for_the_end(&self) -> bool {
        matches!(
            self,
            Self::MonteCarloControl(_)
                | Self::Direct(_)
                | Self::MonteCarlo(_)
                | Self::LambdaReturn(_)
                | Self::Reinforce(_)
                | Self::TdGammon(_)
        )
    }

    /// Whether it can work with this way of acting.
    pub fn accepts(&self, explore: &ExploreSpec) -> bool {
        match self.kind() {
            Kind::Control | Kind::GreedyControl => {
                !matches!(explore, ExploreSpec::Softmax(_) | ExploreSpec::Logged(_) | ExploreSpec::GivenLog)
            }
            Kind::Offline => matches!(explore, ExploreSpec::Logged(_) | ExploreSpec::GivenLog),
            Kind::Actor => matches!(explore, ExploreSpec::Softmax(_)),
            Kind::Prediction | Kind::PolicyPlanner => explore.is_fixed(),
            Kind::Planner | Kind::Batch | Kind::SelfPlay => false,
        }
    }

    pub(super) fn usual_explore(&self) -> Option<ExploreSpec> {
        match self.kind() {
            Kind::Control => Some(ExploreSpec::EpsilonGreedy(Default::default())),
            Kind::GreedyControl => Some(ExploreSpec::Greedy),
            Kind::Actor => Some(ExploreSpec::Softmax(Default::default())),
            Kind::Prediction | Kind::PolicyPlanner => Some(ExploreSpec::Random),
            Kind::Planner | Kind::Batch | Kind::Offline | Kind::SelfPlay => None,
        }
    }

    /// Says why it cannot work in a world, if it cannot.
    pub fn check_fit(&self, world: &WorldSpec) -> Result<(), Invalid> {
        let (name, is_for_bandits) =
            (self.name(), matches!(self, Self::SampleAverage(_) | Self::GradientBandit(_)));
        require!(self.kind() != Kind::SelfPlay || world.is_game(), "{name} needs the `Backgammon` world");
        require!(
            self.kind() == Kind::SelfPlay || !world.is_game(),
            "{name} cannot play backgammon; use `TdGammon`"
        );
        require!(!is_for_bandits || matches!(world, WorldSpec::Bandit(_)), "{name} needs a `Bandit` world");
        require!(
            self.kind() != Kind::Batch || matches!(world, WorldSpec::Episodes(_)),
            "{name} needs a fixed set of episodes: an `Episodes` world"
        );
        require!(
            !world.is_continuous() || self.can_approximate() || !self.acts(),
            "{name} keeps a table, and this world has no end of states"
        );
        require!(
            *world != WorldSpec::CartPole || self.acts() && !matches!(self, Self::OffPolicyTd(_)),
            "{name} needs a world that can be solved on a grid, and the cart-pole cannot"
        );
        require!(
            self.usual_features(world).is_none() || world.has_places(),
            "{name} needs a world whose states can have features"
        );
        let needs_states =
            self.badges().contains(&MODEL) || self.badges().contains(&GIVEN) || self.learns_from_a_log();
        require!(
            !(needs_states && world.hides_states()),
            "{name} must know which state it is in, and this world hides that"
        );
        Ok(())
    }
}
