//! The list of algorithms, and what follows from the facts that each declares.

use serde::{Deserialize, Serialize};

use super::assembly::{Built, Dispatch, Representation, RunParts};
use super::own::OwnLearner;
use super::{ExploreSpec, FeatureSpec};
use crate::agent::algorithm::{Algorithm, AlgorithmInfo, Data, ModelUse, Needs, Purpose};
use crate::agent::batch::{fixed_episodes, from_log};
use crate::agent::deep::{dqn, td_gammon};
use crate::agent::model_based::{adp, dyna, prioritized};
use crate::agent::model_free::{double_q, monte_carlo, n_step, off_policy, td, traces, true_online, watkins};
use crate::agent::planning::{dynamic_programming, semi_gradient};
use crate::agent::policy_gradient::{actor_critic, reinforce};
use crate::error::{Invalid, require};
use crate::param::{Setting, Tunable};
use crate::value::tiles::TileSettings;
use crate::world::WorldSpec;

macro_rules! learners {
    ($($group:literal { $($key:ident: $algorithm:ty,)+ })+) => {
        /// An algorithm with its settings, as a preset names it.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum LearnerSpec {
            $($($key(<$algorithm as Algorithm>::Settings),)+)+
            /// One that a program has [registered](super::register).
            Own(OwnLearner),
        }

        impl LearnerSpec {
            /// Every learner, with its defaults.
            pub fn all() -> Vec<Self> {
                [$($(Self::$key(Default::default()),)+)+].into_iter().chain(OwnLearner::all().into_iter().map(Self::Own)).collect()
            }

            /// Its name in a preset, and the heading that it is listed under.
            fn key_and_group(&self) -> (&'static str, &'static str) {
                match self {
                    $($(Self::$key(_) => (stringify!($key), $group),)+)+
                    Self::Own(own) => (own.facts().0.name, "Your own"),
                }
            }

            fn facts(&self) -> (&'static AlgorithmInfo, Representation) {
                match self {
                    $($(Self::$key(_) => (&<$algorithm>::INFO, <<$algorithm as Algorithm>::Keeps as Dispatch<$algorithm>>::KEEPS),)+)+
                    Self::Own(own) => own.facts(),
                }
            }

            pub(in crate::experiment) fn build(&self, parts: RunParts) -> Built {
                match self {
                    $($(Self::$key(settings) => <<$algorithm as Algorithm>::Keeps as Dispatch<$algorithm>>::build(settings, parts),)+)+
                    Self::Own(own) => own.build(parts),
                }
            }
        }

        impl Tunable for LearnerSpec {
            fn settings(&mut self) -> Vec<&mut dyn Setting> {
                match self {
                    $($(Self::$key(settings) => settings.settings(),)+)+
                    Self::Own(own) => own.settings(),
                }
            }
        }
    };
}

learners! {
    "Control" {
        Sarsa: td::Sarsa,
        QLearning: td::QLearning,
        ExpectedSarsa: td::ExpectedSarsa,
        DoubleQ: double_q::DoubleQLearning,
        MonteCarloControl: monte_carlo::MonteCarloControl,
        NStepSarsa: n_step::NStepSarsa,
        SarsaLambda: traces::SarsaLambda,
        WatkinsQLambda: watkins::WatkinsQLambda,
        TrueOnlineSarsa: true_online::TrueOnlineSarsa,
        Dqn: dqn::DqnSettings,
        SampleAverage: td::SampleAverage,
    }
    "Learning a policy" {
        ActorCritic: actor_critic::ActorCriticSettings,
        Reinforce: reinforce::ReinforceSettings,
        GradientBandit: reinforce::GradientBanditSettings,
    }
    "Learning a model" {
        ActiveAdp: adp::ActiveAdp,
        ExploringAdp: adp::ExploringSettings,
        MaximumLikelihood: adp::MaximumLikelihood,
        DynaQ: dyna::DynaSettings,
        DynaQPlus: dyna::DynaPlusSettings,
        PrioritizedSweeping: prioritized::PrioritizedSettings,
    }
    "Prediction" {
        Direct: monte_carlo::AverageSettings,
        MonteCarlo: monte_carlo::MonteCarloPrediction,
        PassiveAdp: adp::PassiveAdp,
        Td: td::TdZero,
        NStepTd: n_step::NStepTd,
        TdLambda: traces::TdLambda,
        TrueOnlineTd: true_online::TrueOnlineTd,
        LambdaReturn: monte_carlo::LambdaReturnSettings,
        OffPolicyTd: off_policy::OffPolicySettings,
        BatchTd: fixed_episodes::BatchTd,
        BatchMonteCarlo: fixed_episodes::BatchMonteCarlo,
        CertaintyEquivalence: fixed_episodes::CertaintyEquivalence,
    }
    "From a log" {
        BatchModel: from_log::BatchModel,
        FittedQ: from_log::FittedQ,
        ReplayedQ: from_log::ReplaySettings,
    }
    "Games" {
        TdGammon: td_gammon::GammonSettings,
    }
    "Planning" {
        PolicyEvaluation: dynamic_programming::PolicyEvaluation,
        SemiGradientSweeps: semi_gradient::SemiGradient,
        ValueIteration: dynamic_programming::ValueIteration,
        PolicyIteration: dynamic_programming::PolicyIterationSettings,
        ModifiedPolicyIteration: dynamic_programming::ModifiedSettings,
    }
}

/// One word of an algorithm's classification, and what it means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Badge(pub &'static str, pub &'static str);

impl Badge {
    /// Where an algorithm's experience comes from, in the order of [`Data`].
    pub const BY_DATA: [Self; 3] = [
        Self("on-policy", "It learns the values of the policy that it acts by."),
        Self("off-policy", "It learns about one policy, and may act by another."),
        Self("batch", "It learns only from experience that already exists, and never acts."),
    ];
    /// What it knows of the world's rules, in the order of [`ModelUse`].
    pub const BY_MODEL: [Self; 3] = [
        Self(
            "model-free",
            "It learns values or a policy straight from experience, with no model of the world.",
        ),
        Self("model-based", "It learns the world's transitions and rewards, and plans with them."),
        Self("given the model", "It is told the world's rules and computes. It never acts."),
    ];
    const SELF_PLAY: Self = Self("self-play", "It knows the rules, and is its own opponent.");
}

impl LearnerSpec {
    /// What it declares about itself.
    pub fn info(&self) -> &'static AlgorithmInfo {
        self.facts().0
    }

    /// Its name in a preset.
    pub fn key(&self) -> &'static str {
        self.key_and_group().0
    }

    /// The heading that it is listed under.
    pub fn group(&self) -> &'static str {
        self.key_and_group().1
    }

    /// How it is classified.
    pub fn badges(&self) -> Vec<Badge> {
        let AlgorithmInfo { data, model, purpose, .. } = *self.info();
        let self_play = (purpose == Purpose::SelfPlay).then_some(Badge::SELF_PLAY);
        [Badge::BY_DATA.get(data as usize).copied(), Some(Badge::BY_MODEL[model as usize]), self_play]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Whether it acts in the world, instead of sweeping over it.
    pub fn acts(&self) -> bool {
        matches!(self.info().data, Data::OnPolicy | Data::OffPolicy)
    }

    /// Whether it always keeps a network.
    pub fn is_deep(&self) -> bool {
        matches!(self.facts().1, Representation::Network | Representation::OwnNetwork)
    }

    /// Whether it is a batch learner of action values.
    pub fn learns_from_a_log(&self) -> bool {
        self.info().purpose == Purpose::BatchControl
    }

    /// Whether it can keep features or a network in place of a table.
    pub fn can_approximate(&self) -> bool {
        !matches!(self.facts().1, Representation::Table | Representation::OwnNetwork)
    }

    /// What it keeps unless told otherwise, if it cannot keep a table in this world.
    pub(super) fn usual_features(&self, world: &WorldSpec) -> Option<FeatureSpec> {
        match self.facts().1 {
            Representation::Network => Some(FeatureSpec::Network(Default::default())),
            Representation::Features | Representation::Either if world.is_continuous() => {
                Some(FeatureSpec::Tiles(TileSettings {
                    tiles: crate::param::left_out(),
                    ..Default::default()
                }))
            }
            Representation::Features => Some(FeatureSpec::OneHot),
            Representation::Table | Representation::Either | Representation::OwnNetwork => None,
        }
    }

    /// Whether it can work with this way of acting.
    pub fn accepts(&self, explore: &ExploreSpec) -> bool {
        let is_a_log = matches!(explore, ExploreSpec::Logged(_) | ExploreSpec::GivenLog);
        let is_an_actors = matches!(explore, ExploreSpec::Softmax(_));
        match self.info().purpose {
            Purpose::Control => !is_a_log && !is_an_actors,
            Purpose::BatchControl => is_a_log,
            Purpose::Actor => is_an_actors,
            Purpose::Prediction | Purpose::PlanningWithAPolicy => explore.is_fixed(),
            Purpose::Planning | Purpose::BatchPrediction | Purpose::SelfPlay => false,
        }
    }

    pub(super) fn usual_explore(&self) -> Option<ExploreSpec> {
        match self.info().purpose {
            Purpose::Control if self.info().is_usually_greedy => Some(ExploreSpec::Greedy),
            Purpose::Control => Some(ExploreSpec::EpsilonGreedy(Default::default())),
            Purpose::Actor => Some(ExploreSpec::Softmax(Default::default())),
            Purpose::Prediction | Purpose::PlanningWithAPolicy => Some(ExploreSpec::Random),
            Purpose::Planning | Purpose::BatchPrediction | Purpose::BatchControl | Purpose::SelfPlay => None,
        }
    }

    /// Says why it cannot work in a world, if it cannot.
    pub fn check_fit(&self, world: &WorldSpec) -> Result<(), Invalid> {
        let AlgorithmInfo { name, needs, model, .. } = *self.info();
        require!(needs == Needs::Game || !world.is_game(), "{name} cannot play backgammon; use `TdGammon`");
        let (is_met, need) = match needs {
            Needs::Game => (world.is_game(), "the `Backgammon` world"),
            Needs::Bandit => (matches!(world, WorldSpec::Bandit(_)), "a `Bandit` world"),
            Needs::FixedEpisodes => {
                (matches!(world, WorldSpec::Episodes(_)), "a fixed set of episodes: an `Episodes` world")
            }
            Needs::Nothing if self.acts() => (true, ""),
            Needs::Nothing | Needs::ExactModel => {
                (world.has_a_model(), "a world that can be solved, and this one cannot")
            }
        };
        require!(is_met, "{name} needs {need}");
        require!(
            !world.is_continuous() || self.can_approximate() || !self.acts(),
            "{name} keeps a table, and this world has no end of states"
        );
        require!(
            self.usual_features(world).is_none() || world.has_places(),
            "{name} needs a world whose states can have features"
        );
        let needs_states = model != ModelUse::Free || self.learns_from_a_log();
        require!(
            !(needs_states && world.hides_states()),
            "{name} must know which state it is in, and this world hides that"
        );
        Ok(())
    }
}
