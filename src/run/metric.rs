//! What can be measured about a run.

use serde::{Deserialize, Serialize};

use crate::solver::Problem;

/// What measuring a metric takes.
#[derive(PartialEq)]
enum Reads {
    Episode,
    Agent,
    /// The solver or a pass over the world as well, and so more time as the world grows.
    World,
}

/// Which way a metric is better.
enum Better {
    Higher,
    Lower,
    /// The way in which the world's rewards push the length of an episode.
    LikeLength,
    Neither,
}

struct MetricInfo {
    name: &'static str,
    label: &'static str,
    reads: Reads,
    better: Better,
    help: &'static str,
}

macro_rules! metrics {
    ($($(#[$default:meta])? $metric:ident($name:literal, $label:literal) reads $reads:ident, better $better:ident: $help:literal,)+) => {
        /// A number that exists for each episode. NaN stands for one that does not apply.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Metric {
            $(#[doc = $help] $(#[$default])? $metric,)+
        }

        impl Metric {
            /// Every metric.
            pub const ALL: [Self; [$($name),+].len()] = [$(Self::$metric),+];

            fn info(self) -> MetricInfo {
                match self {
                    $(Self::$metric => MetricInfo {
                        name: $name, label: $label, reads: Reads::$reads, better: Better::$better, help: $help,
                    },)+
                }
            }
        }
    };
}

metrics! {
    #[default]
    Return("return", "Return") reads Episode, better Higher: "The sum of each episode's rewards, while exploring",
    Steps("steps", "Steps") reads Episode, better LikeLength: "The length of each episode",
    StartValue("start_value", "Start value") reads Agent, better Neither: "The agent's own estimate for the start",
    GreedyReturn("greedy_return", "Greedy return") reads World, better Higher:
        "The exact value of the greedy policy from the start. At γ = 1 a policy that may never end \
         has none, so those are counted apart",
    Looping("looping", "Looping") reads World, better LikeLength:
        "The share of seeds whose greedy policy may never end",
    RmsError("rms_error", "Error") reads World, better Lower:
        "The root-mean-square distance of its state values from those that its own rule converges to",
    WeightedRmsError("weighted_rms_error", "Weighted error") reads World, better Lower:
        "The same error, weighted by the share of time that the agent spends in each state",
    PolicyLoss("policy_loss", "Policy loss") reads World, better Lower:
        "The optimal value at the start, minus the greedy return",
    BestAction("best_action", "Best action") reads Episode, better Higher:
        "The share of episodes, or of a bandit's pulls, that begin with an optimal action",
    Regret("regret", "Regret") reads Episode, better Lower:
        "What the first action of an episode is expected to lose against the best. Plots add it up",
    Loss("loss", "Loss") reads Agent, better Lower:
        "DQN's squared error on its batches, over about the last hundred steps",
    Strength("strength", "Strength") reads World, better Higher:
        "Backgammon points a game against the shipped network, from two games each time",
}

impl Metric {
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// Its name in the window.
    pub fn label(self) -> &'static str {
        self.info().label
    }

    /// A sentence on what it measures.
    pub fn help(self) -> &'static str {
        self.info().help
    }

    /// Whether the run must halt so that the agent can be looked at.
    pub fn reads_agent(self) -> bool {
        self.info().reads != Reads::Episode
    }

    /// Whether each value needs the solver or a pass over the world, and so costs more as the world grows.
    pub fn is_exact(self) -> bool {
        self.info().reads == Reads::World
    }

    /// Whether it is shown added up over the run, where returns and steps are or are not.
    pub fn is_added_up(self, running_total: bool) -> bool {
        self == Self::Regret || running_total && matches!(self, Self::Return | Self::Steps)
    }

    /// Whether a larger number is better. None where neither direction is.
    pub fn is_higher_better(self, problem: &Problem) -> Option<bool> {
        match self.info().better {
            Better::Higher => Some(true),
            Better::Lower => Some(false),
            Better::LikeLength => problem.prefers_short_episodes().map(|prefers_short| !prefers_short),
            Better::Neither => None,
        }
    }

    /// Whether a looping greedy policy spoils it. One such seed would swamp a mean, so plots show the median.
    pub fn is_about_greedy_policy(self) -> bool {
        matches!(self, Self::GreedyReturn | Self::PolicyLoss)
    }
}
