//! What can be measured about a run. Measuring never changes it.

use serde::{Deserialize, Serialize};

use super::{Episode, Run};
use crate::solver::{Aim, Chain, Interrupt, Unsolved};
use crate::world::Role;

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
}

impl Metric {
    pub const ALL: [Self; 8] = [
        Self::Return,
        Self::Steps,
        Self::StartValue,
        Self::GreedyReturn,
        Self::Looping,
        Self::RmsError,
        Self::WeightedRmsError,
        Self::PolicyLoss,
    ];

    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Return => ("return", "Return", "The sum of each episode's rewards, while exploring"),
            Self::Steps => ("steps", "Steps", "The length of each episode"),
            Self::StartValue => ("start_value", "Start value", "The agent's own estimate for the start"),
            Self::GreedyReturn => (
                "greedy_return",
                "Greedy return",
                "The exact value of the greedy policy from the start. At γ = 1, one that may never end \
                 scores its return over the step limit",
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

    pub fn label(self) -> &'static str {
        self.words().1
    }

    pub fn help(self) -> &'static str {
        self.words().2
    }

    /// Its value, if the episode alone gives it.
    #[inline]
    pub fn of_episode(self, episode: &Episode) -> Option<f64> {
        match self {
            Self::Return => Some(episode.total_reward),
            Self::Steps => Some(episode.steps as f64),
            _ => None,
        }
    }

    /// Whether the run must halt so that the agent can be looked at.
    pub fn reads_agent(self) -> bool {
        !matches!(self, Self::Return | Self::Steps)
    }

    /// Whether it needs the solver, and so costs more as the world grows.
    pub fn is_exact(self) -> bool {
        self.reads_agent() && self != Self::StartValue
    }

    /// Whether plots show the median, because one looping seed would swamp a mean.
    pub fn plots_median(self) -> bool {
        matches!(self, Self::GreedyReturn | Self::PolicyLoss)
    }
}

/// Measures one run as it goes. A policy that has not changed is not solved again.
#[derive(Default)]
pub struct Meter {
    max_episode_steps: u64,
    /// Judge by the optimal values instead of each agent's own truth.
    against_optimum: bool,
    greedy: Option<Greedy>,
    /// The greedy policy was last read after this many steps.
    read_at: Option<u64>,
    behaviour: Option<(Chain, Vec<f64>)>,
}

struct Greedy {
    chain: Chain,
    gamma: f64,
    looping: bool,
    value: f64,
}

impl Meter {
    pub fn new(max_episode_steps: u64, against_optimum: bool) -> Self {
        Self { max_episode_steps, against_optimum, ..Self::default() }
    }

    /// The metric as the run now stands. The only error is an interruption; what cannot be solved is NaN.
    pub fn measure(&mut self, metric: Metric, run: &dyn Run, interrupt: Interrupt) -> Result<f64, Unsolved> {
        match self.work_out(metric, run, interrupt) {
            Err(Unsolved::Interrupted) => Err(Unsolved::Interrupted),
            answer => Ok(answer.ok().filter(|value| value.is_finite()).unwrap_or(f64::NAN)),
        }
    }

    fn work_out(&mut self, metric: Metric, run: &dyn Run, interrupt: Interrupt) -> Result<f64, Unsolved> {
        let (task, beliefs, progress) = (run.task(), run.beliefs(), run.progress());
        Ok(match metric {
            Metric::Return => progress.total_reward,
            Metric::Steps => progress.step as f64,
            Metric::StartValue => task.mdp.at_start(|state| beliefs.state_value(state)),
            Metric::GreedyReturn => self.greedy(run, interrupt)?.value,
            Metric::Looping => f64::from(self.greedy(run, interrupt)?.looping),
            Metric::PolicyLoss => {
                let loss =
                    task.solve(&Aim::Optimal, interrupt)?.start_value() - self.greedy(run, interrupt)?.value;
                if loss.abs() < 1e-10 { 0.0 } else { loss }
            }
            Metric::RmsError | Metric::WeightedRmsError => {
                let aim = if self.against_optimum { Aim::Optimal } else { beliefs.aim() };
                let truth = task.solve(&aim, interrupt)?;
                let (mut sum, mut total_weight) = (0.0, 0.0);
                let mut add = |state: usize, weight: f64| {
                    sum += weight * (beliefs.state_value(state) - truth.values[state]).powi(2);
                    total_weight += weight;
                };
                if metric == Metric::WeightedRmsError || matches!(aim, Aim::Fixed(_)) {
                    let (chain, visits) = self.behaviour(run, interrupt)?;
                    let ordinary = |(state, _): &(&usize, &f64)| task.mdp.role(**state) == Role::Ordinary;
                    for (&state, &visits) in chain.states().iter().zip(visits).filter(ordinary) {
                        add(state, if metric == Metric::RmsError { 1.0 } else { visits });
                    }
                } else {
                    task.reachable().iter().for_each(|&state| add(state, 1.0));
                }
                (sum / total_weight).sqrt()
            }
        })
    }

    fn greedy(&mut self, run: &dyn Run, interrupt: Interrupt) -> Result<&Greedy, Unsolved> {
        let (task, now) = (run.task(), Some(run.progress().total_steps));
        let greedy = match self.greedy.take() {
            Some(known) if self.read_at == now => known,
            known => {
                let chain =
                    Chain::from_start(&task.mdp, |state, row| run.beliefs().greedy_policy(state, row));
                match known.filter(|known| known.chain == chain && known.gamma == task.gamma) {
                    Some(known) => known,
                    None => {
                        let looping = chain.may_never_end();
                        let value = if looping && task.gamma == 1.0 {
                            chain.return_within(self.max_episode_steps, interrupt)?
                        } else {
                            chain.start_value(task.gamma, interrupt)?
                        };
                        Greedy { chain, gamma: task.gamma, looping, value }
                    }
                }
            }
        };
        self.read_at = now;
        Ok(self.greedy.insert(greedy))
    }

    /// The states that the agent's behaviour can reach, and its expected visits to each in an episode.
    fn behaviour(&mut self, run: &dyn Run, interrupt: Interrupt) -> Result<&(Chain, Vec<f64>), Unsolved> {
        let chain =
            Chain::from_start(&run.task().mdp, |state, row| run.beliefs().behaviour_policy(state, row));
        let visits = match self.behaviour.take() {
            Some((known, visits)) if known == chain => visits,
            _ => chain.visits_within(self.max_episode_steps, interrupt)?,
        };
        Ok(self.behaviour.insert((chain, visits)))
    }
}
