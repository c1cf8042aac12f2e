//! What can be measured about a run.

use serde::{Deserialize, Serialize};

use crate::solver::Problem;

/// A number that exists for each episode. NaN stands for one that does not apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Metric {
    #[default]
    Return,
    Steps,
    StartValue,
    GreedyReturn,
    Looping,
    RmsError,
    WeightedRmsError,
    PolicyLoss,
    BestAction,
    Regret,
    Loss,
    Strength,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 12] = [
        Self::Return,
        Self::Steps,
        Self::StartValue,
        Self::GreedyReturn,
        Self::Looping,
        Self::RmsError,
        Self::WeightedRmsError,
        Self::PolicyLoss,
        Self::BestAction,
        Self::Regret,
        Self::Loss,
        Self::Strength,
    ];

    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Return => ("return", "Return", "The sum of each episode's rewards, while exploring"),
            Self::Loss => {
                ("loss", "Loss", "DQN's squared error on its batches, over about the last hundred steps")
            }
            Self::Strength => (
                "strength",
                "Strength",
                "Backgammon points a game against the shipped network, from two games each time",
            ),
            Self::Steps => ("steps", "Steps", "The length of each episode"),
            Self::StartValue => ("start_value", "Start value", "The agent's own estimate for the start"),
            Self::GreedyReturn => (
                "greedy_return",
                "Greedy return",
                "The exact value of the greedy policy from the start. At γ = 1 a policy that may never end \
                 has none, so those are counted apart",
            ),
            Self::BestAction => (
                "best_action",
                "Best action",
                "The share of episodes, or of a bandit's pulls, that begin with an optimal action",
            ),
            Self::Regret => (
                "regret",
                "Regret",
                "What the first action of an episode is expected to lose against the best. Plots add it up",
            ),
            Self::Looping => ("looping", "Looping", "The share of seeds whose greedy policy may never end"),
            Self::RmsError => (
                "rms_error",
                "Error",
                "The root-mean-square distance of its state values from those that its own rule converges to",
            ),
            Self::WeightedRmsError => (
                "weighted_rms_error",
                "Weighted error",
                "The same error, weighted by the share of time that the agent spends in each state",
            ),
            Self::PolicyLoss => {
                ("policy_loss", "Policy loss", "The optimal value at the start, minus the greedy return")
            }
        }
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// Its name in the window.
    pub fn label(self) -> &'static str {
        self.words().1
    }

    /// A sentence on what it measures.
    pub fn help(self) -> &'static str {
        self.words().2
    }

    /// Whether the run must halt so that the agent can be looked at.
    pub fn reads_agent(self) -> bool {
        !matches!(self, Self::Return | Self::Steps | Self::BestAction | Self::Regret)
    }

    /// Whether each value needs the solver or a pass over the world, and so costs more as the world grows.
    pub fn is_exact(self) -> bool {
        self.reads_agent() && !matches!(self, Self::StartValue | Self::Loss)
    }

    /// Whether it is shown added up over the run, where returns and steps are or are not.
    pub fn is_added_up(self, running_total: bool) -> bool {
        self == Self::Regret || running_total && matches!(self, Self::Return | Self::Steps)
    }

    /// Whether a larger number is better. None where neither direction is.
    pub fn is_higher_better(self, problem: &Problem) -> Option<bool> {
        match self {
            Self::Return | Self::GreedyReturn | Self::BestAction | Self::Strength => Some(true),
            Self::RmsError | Self::WeightedRmsError | Self::PolicyLoss | Self::Regret | Self::Loss => {
                Some(false)
            }
            Self::Steps | Self::Looping => {
                problem.prefers_short_episodes().map(|prefers_short| !prefers_short)
            }
            Self::StartValue => None,
        }
    }

    /// Whether a looping greedy policy spoils it. One such seed would swamp a mean, so plots show the median.
    pub fn is_about_greedy_policy(self) -> bool {
        matches!(self, Self::GreedyReturn | Self::PolicyLoss)
    }
}
