//! Measures a run. Measuring never changes it.

use std::sync::Arc;

use super::contest::pair_of_games;
use super::rollout::{ContinuousAgent, RolloutResult};
use super::{Episode, Metric, Run, evaluates_an_unbounded_policy};
use crate::agent::Estimates;
use crate::agent::deep::td_gammon::{Player, Scratch};
use crate::solver::{Aim, Chain, Interrupt, Solution, Task, Unsolved, Visits};
use crate::world::Role;

/// What a policy is worth from the start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PolicyValue {
    /// If it may never end at γ = 1, it has no value, and this is its return over the step limit.
    pub value: f64,
    pub may_never_end: bool,
}

impl PolicyValue {
    fn of(chain: &Chain, gamma: f64, max_episode_steps: u64, interrupt: Interrupt) -> Result<Self, Unsolved> {
        let may_never_end = chain.may_never_end();
        let value = if may_never_end && gamma == 1.0 {
            chain.return_within(max_episode_steps, interrupt)?
        } else {
            chain.start_value(gamma, interrupt)?
        };
        Ok(Self { value, may_never_end })
    }
}

/// Measures one run as it goes. A policy that has not changed is not solved again.
#[derive(Default)]
pub struct Meter {
    max_episode_steps: u64,
    /// Judge by the optimal values instead of each agent's own truth.
    against_optimum: bool,
    /// The greedy policy's value, and the steps after which it was read.
    greedy: Option<(u64, PolicyValue)>,
    /// The last policy that was solved, with its γ.
    solved: Option<(Chain, f64, PolicyValue)>,
    /// A task, and what its optimal policy earns over the step limit.
    best_within_limit: Option<(Arc<Task>, f64)>,
    /// The visits of a fixed policy, and the task that they are for.
    fixed_visits: Option<(Arc<Task>, Arc<Visits>)>,
    /// A stage of the plan, and its optimal values.
    optimal: Option<(u16, Option<Arc<Solution>>)>,
}

impl Meter {
    /// Errors are taken against each agent's own truth, unless `against_optimum`.
    pub fn new(max_episode_steps: u64, against_optimum: bool) -> Self {
        Self { max_episode_steps, against_optimum, ..Self::default() }
    }

    /// A metric that the episode alone gives; NaN for one that reads the agent. The error is an interruption.
    #[inline]
    pub fn of_episode(
        &mut self,
        metric: Metric,
        episode: &Episode,
        run: &dyn Run,
        interrupt: Interrupt,
    ) -> Result<f64, Unsolved> {
        Ok(match metric {
            Metric::Return => episode.total_reward,
            Metric::Steps => episode.steps as f64,
            Metric::Regret => self.regret(episode, run, interrupt)?,
            Metric::BestAction => Some(self.regret(episode, run, interrupt)?)
                .filter(|regret| !regret.is_nan())
                .map_or(f64::NAN, |regret| f64::from(regret <= 1e-9)),
            _ => f64::NAN,
        })
    }

    fn regret(&mut self, episode: &Episode, run: &dyn Run, interrupt: Interrupt) -> Result<f64, Unsolved> {
        if self.optimal.as_ref().is_none_or(|(stage, _)| *stage != episode.stage) {
            match run.plan().stages[usize::from(episode.stage)]
                .problem
                .get()
                .finite()
                .map(|task| task.solve(&Aim::Optimal, interrupt))
            {
                Some(Err(Unsolved::Interrupted)) => return Err(Unsolved::Interrupted),
                answer => self.optimal = Some((episode.stage, answer.and_then(Result::ok))),
            }
        }
        let optimal = self
            .optimal
            .as_ref()
            .and_then(|(_, optimal)| optimal.as_ref())
            .filter(|_| !episode.total_reward.is_nan());
        let (start, action) = (episode.start as usize, usize::from(episode.first_action));
        let regret =
            optimal.map_or(f64::NAN, |optimal| optimal.values[start] - optimal.action_value(start, action));
        Ok(if regret.abs() <= 1e-9 { 0.0 } else { regret })
    }

    /// The metric as the run now stands. The only error is an interruption; what cannot be solved is NaN.
    pub fn measure(&mut self, metric: Metric, run: &dyn Run, interrupt: Interrupt) -> Result<f64, Unsolved> {
        match self.work_out(metric, run, interrupt) {
            Err(Unsolved::Interrupted) => Err(Unsolved::Interrupted),
            answer => Ok(answer.ok().filter(|value| value.is_finite()).unwrap_or(f64::NAN)),
        }
    }

    fn work_out(&mut self, metric: Metric, run: &dyn Run, interrupt: Interrupt) -> Result<f64, Unsolved> {
        let progress = run.progress();
        Ok(match metric {
            Metric::Return => progress.total_reward,
            Metric::Steps => progress.step as f64,
            Metric::BestAction | Metric::Regret => f64::NAN,
            Metric::StartValue => start_value(run),
            Metric::Loss => run.internals().scalar(crate::agent::LOSS),
            Metric::Strength => run.self_play().map_or(f64::NAN, |run| {
                // The steps so far differ from seed to seed and from game to game, and so then do the dice.
                pair_of_games(
                    run.player(),
                    Some(Player::shipped()),
                    progress.total_steps,
                    &mut Scratch::default(),
                )
            }),

            Metric::GreedyReturn => self.greedy_value(run, interrupt)?.value,
            Metric::Looping => f64::from(self.greedy_value(run, interrupt)?.may_never_end),
            Metric::PolicyLoss => self.policy_loss(run, interrupt)?,
            Metric::RmsError | Metric::WeightedRmsError => {
                let (task, estimates) = exact(run)?;
                let aim = if self.against_optimum { Aim::Optimal } else { estimates.aim() };
                let truth = task.solve(&aim, interrupt)?;
                let (mut sum, mut total_weight) = (0.0, 0.0);
                let mut add = |state: usize, weight: f64| {
                    let weight = if task.mdp.is_seen(state) { weight } else { 0.0 };
                    sum += weight * (estimates.state_value(state) - truth.values[state]).powi(2);
                    total_weight += weight;
                };
                if metric == Metric::WeightedRmsError || matches!(aim, Aim::Fixed(_)) {
                    let Visits { states, counts, .. } = &*self.behaviour(run, interrupt)?;
                    let ordinary = |(state, _): &(&usize, &f64)| task.mdp.role(**state) == Role::Ordinary;
                    for (&state, &visits) in states.iter().zip(counts).filter(ordinary) {
                        add(state, if metric == Metric::RmsError { 1.0 } else { visits });
                    }
                } else {
                    task.reachable().iter().for_each(|&state| add(state, 1.0));
                }
                (sum / total_weight).sqrt()
            }
        })
    }

    fn policy_loss(&mut self, run: &dyn Run, interrupt: Interrupt) -> Result<f64, Unsolved> {
        let task = run.problem().task()?;
        let optimal = task.solve(&Aim::Optimal, interrupt)?;
        let greedy = self.greedy_value(run, interrupt)?;
        // Both sides of the difference must have one horizon.
        let is_cut_off = run.problem().finite().is_none() || greedy.may_never_end && task.gamma == 1.0;
        let best = if is_cut_off {
            self.best_within_limit(task, &optimal, interrupt)?
        } else {
            optimal.start_value()
        };
        // Over a limited horizon, or on a mesh, the solved policy can be beaten. Then nothing is lost.
        let loss = best - greedy.value;
        Ok(if loss < 1e-10 { 0.0 } else { loss })
    }

    fn best_within_limit(
        &mut self,
        task: &Arc<Task>,
        optimal: &Solution,
        interrupt: Interrupt,
    ) -> Result<f64, Unsolved> {
        if let Some((known, best)) = &self.best_within_limit
            && Arc::ptr_eq(known, task)
        {
            return Ok(*best);
        }
        let best = match task.mdp.mesh() {
            Some(mesh) => RolloutResult::of_solution(mesh, optimal, task.gamma, self.max_episode_steps).value,
            None => task.optimal_return_within(self.max_episode_steps, interrupt)?,
        };
        self.best_within_limit = Some((task.clone(), best));
        Ok(best)
    }

    /// What the greedy policy is worth: exactly in a finite world, and sampled in a continuous one.
    pub fn greedy_value(&mut self, run: &dyn Run, interrupt: Interrupt) -> Result<PolicyValue, Unsolved> {
        let now = run.progress().total_steps;
        let value = match (self.greedy, ContinuousAgent::of(run)) {
            (Some((read_at, known)), _) if read_at == now => known,
            (_, Some(agent)) => {
                let means = RolloutResult::new(
                    agent.physics(),
                    run.problem().gamma,
                    self.max_episode_steps,
                    agent.driver(),
                );
                PolicyValue { value: means.value, may_never_end: means.was_cut_off }
            }
            // Estimates that only count the sweeps so far have no greedy policy to speak of.
            _ if run.progress().state.is_none() && evaluates_an_unbounded_policy(run) => {
                self.behaviour_value(run, interrupt)?
            }
            _ => {
                let (task, estimates) = exact(run)?;
                self.solve(task, |state, row| estimates.greedy_policy(state, row), interrupt)?
            }
        };
        self.greedy = Some((now, value));
        Ok(value)
    }

    /// What the policy that it acts by is worth, in a finite world.
    pub fn behaviour_value(&mut self, run: &dyn Run, interrupt: Interrupt) -> Result<PolicyValue, Unsolved> {
        let (task, estimates) = exact(run)?;
        self.solve(task, |state, row| estimates.behaviour_policy(state, row), interrupt)
    }

    fn solve(
        &mut self,
        task: &Task,
        policy: impl FnMut(usize, &mut [f64]),
        interrupt: Interrupt,
    ) -> Result<PolicyValue, Unsolved> {
        let chain = Chain::from_start(&task.mdp, policy);
        if let Some((known, gamma, value)) = &self.solved
            && *known == chain
            && *gamma == task.gamma
        {
            return Ok(*value);
        }
        let value = PolicyValue::of(&chain, task.gamma, self.max_episode_steps, interrupt)?;
        self.solved = Some((chain, task.gamma, value));
        Ok(value)
    }

    /// The states that the agent's behaviour can reach, and its expected visits to each in an episode.
    fn behaviour(&mut self, run: &dyn Run, interrupt: Interrupt) -> Result<Arc<Visits>, Unsolved> {
        let (task, estimates) = exact(run)?;
        if let Some((_, visits)) = self.fixed_visits.as_ref().filter(|(known, _)| Arc::ptr_eq(known, task)) {
            return Ok(visits.clone());
        }
        let visits = task.visits(
            |state, row| estimates.behaviour_policy(state, row),
            self.max_episode_steps,
            interrupt,
        )?;
        let is_fixed = matches!(estimates.eventual_behaviour(), Aim::Fixed(_));
        self.fixed_visits = is_fixed.then(|| (task.clone(), visits.clone()));
        Ok(visits)
    }
}

/// A run's exact model, and its agent's estimates for that model's states.
fn exact(run: &dyn Run) -> Result<(&Arc<Task>, &dyn Estimates), Unsolved> {
    Ok((run.problem().task()?, run.estimates().ok_or(Unsolved::TooManyCoordinates)?))
}

/// The agent's own estimate for the start.
pub fn start_value(run: &dyn Run) -> f64 {
    match (ContinuousAgent::of(run), exact(run), run.self_play()) {
        (Some(agent @ ContinuousAgent::AtPoints(..)), ..) => agent.start_value(),
        (_, Ok((task, estimates)), _) => task.mdp.at_start(|state| estimates.state_value(state)),
        (.., game) => game.map_or(f64::NAN, |game| game.start_value()),
    }
}
