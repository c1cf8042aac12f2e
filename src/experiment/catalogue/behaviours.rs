//! The ways of acting that a preset can name.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::agent::batch::from_log::LogSettings;
use crate::agent::exploration::{BoltzmannSettings, BonusSettings, EpsilonSettings, UcbSettings};
use crate::agent::policy_gradient::actor::Floor;
use crate::error::{Invalid, require};
use crate::param::{Setting, Tunable};
use crate::world::WorldSpec;
use crate::world::bandit::Payout;

/// A way of acting, as a preset names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExploreSpec {
    EpsilonGreedy(EpsilonSettings),
    Greedy,
    Boltzmann(BoltzmannSettings),
    Ucb(UcbSettings),
    CountBonus(BonusSettings),
    Thompson,
    Gittins,
    /// An actor's own policy.
    Softmax(SoftmaxSpec),
    Random,
    Optimal,
    /// A grid's policy, drawn as rows of arrows. Any other cell acts at random.
    Arrows(Vec<String>),
    /// An action for each named state. Any other state acts at random.
    Actions(BTreeMap<String, String>),
    /// The very moves of the agent with this label.
    Follow(String),
    /// For a batch learner: a log that is collected beforehand, by an expert and at random.
    Logged(LogSettings),
    /// For a batch learner: the preset's own `log`.
    GivenLog,
}

/// Constraints on an actor's policy, and where it starts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SoftmaxSpec {
    pub floor: Floor,
    /// By state name, the actions that may never be taken there.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub forbid: BTreeMap<String, Vec<String>>,
    /// Each action's probability at first, in every state. If empty, they are equal.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub start: Vec<f64>,
}

impl ExploreSpec {
    /// The choices that need no names from the user, with their defaults.
    pub(in crate::experiment) fn all(world: &WorldSpec) -> Vec<Self> {
        let mut all = vec![
            Self::EpsilonGreedy(Default::default()),
            Self::Greedy,
            Self::Boltzmann(Default::default()),
            Self::Ucb(Default::default()),
            Self::CountBonus(Default::default()),
            Self::Thompson,
            Self::Gittins,
            Self::Softmax(Default::default()),
            Self::Random,
            Self::Optimal,
            Self::Logged(Default::default()),
        ];
        all.extend(world.grid().map(|grid| Self::Arrows(vec![".".repeat(grid.size().1); grid.size().0])));
        all
    }

    fn words(&self) -> (&'static str, &'static str) {
        match self {
            Self::EpsilonGreedy(_) => {
                ("ε-greedy", "Takes the best-looking action, or with chance ε any action")
            }
            Self::Greedy => {
                ("greedy", "Always takes the best-looking action. A high start value makes it explore")
            }
            Self::Boltzmann(_) => ("Boltzmann", "Takes better-looking actions more often"),
            Self::Ucb(_) => ("upper confidence", "Takes the action that could plausibly be best"),
            Self::CountBonus(_) => {
                ("count bonus", "Adds a bonus to each action's value, which fades as the action is tried")
            }
            Self::Thompson => ("Thompson sampling", "Pulls each arm with the chance that it is the best"),
            Self::Gittins => ("Gittins indices", "Explores optimally for the discount γ"),
            Self::Softmax(_) => ("its own policy", "Acts by the softmax of its preferences"),
            Self::Random => ("random policy", "Every allowed action is equally likely"),
            Self::Optimal => ("optimal policy", "A best action in every state, from the exact solution"),
            Self::Arrows(_) => (
                "painted policy",
                "Follows the arrows painted in the map editor, and acts at random elsewhere",
            ),
            Self::Actions(_) => {
                ("given policy", "Takes the action named for each state, and acts at random elsewhere")
            }
            Self::Logged(_) => (
                "a collected log",
                "Learns from episodes that an expert and a random policy played beforehand",
            ),
            Self::GivenLog => ("the given log", "Learns from the rows of the file that was opened"),
            Self::Follow(_) => ("follows", "Lives through the very steps of another agent"),
        }
    }

    /// Its name in the window.
    pub fn name(&self) -> String {
        if let Self::Follow(leader) = self { format!("follows {leader}") } else { self.words().0.to_owned() }
    }

    /// Its name in a preset.
    pub(super) fn key(&self) -> String {
        format!("{self:?}").chars().take_while(char::is_ascii_alphabetic).collect()
    }

    /// A sentence on what it does.
    pub fn help(&self) -> &'static str {
        self.words().1
    }

    /// Whether it is a policy that takes no notice of what is learned.
    pub fn is_fixed(&self) -> bool {
        matches!(self, Self::Random | Self::Optimal | Self::Arrows(_) | Self::Actions(_))
    }

    pub(super) fn check_fit(&self, world: &WorldSpec) -> Result<(), Invalid> {
        require!(
            !self.is_fixed() || *self == Self::Random || world.has_a_model(),
            "this world cannot be solved or listed, so the only fixed policy in it is `Random`"
        );
        let payout = if let WorldSpec::Bandit(bandit) = world { Some(bandit.payout) } else { None };
        require!(*self != Self::Thompson || payout.is_some(), "Thompson sampling needs a `Bandit` world");
        require!(
            *self != Self::Gittins || payout == Some(Payout::Bernoulli),
            "Gittins indices need a `Bandit` world with `payout: Bernoulli`"
        );
        Ok(())
    }
}

impl Tunable for ExploreSpec {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        match self {
            Self::EpsilonGreedy(settings) => settings.settings(),
            Self::Boltzmann(settings) => settings.settings(),
            Self::Ucb(settings) => settings.settings(),
            Self::CountBonus(settings) => settings.settings(),
            Self::Logged(settings) => settings.settings(),
            Self::Softmax(constraints) => constraints.floor.settings(),
            _ => Vec::new(),
        }
    }
}
