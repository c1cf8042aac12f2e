//! Measures a run. Measuring never changes it.

use std::sync::Arc;

use super::contest::pair_of_games;
use super::rollout::{Sampled, greedy_driver};
use super::{Episode, Metric, Run};
use crate::agent::td_gammon::{Player, Scratch};
use crate::solver::{Aim, Chain, Interrupt, Solution, Task, Unsolved, Visits};
use crate::world::Role;

/// Measures one run as it goes. A policy that has not changed is not solved again.
#[derive(Default)]
pub struct Meter {
    max_episode_steps: u64,
    /// Judge by the optimal values instead of each agent's own truth.
    against_optimum: bool,
    greedy: Option<Greedy>,
    /// The greedy policy was last read after this many steps.
    read_at: Option<u64>,
    /// The visits of a fixed policy, and the task that they are for.
    fixed_visits: Option<(Arc<Task>, Arc<Visits>)>,
    /// A stage of the plan, and its optimal values.
    optimal: Option<(u16, Option<Arc<Solution>>)>,
}

struct Greedy {
    chain: Chain,
    gamma: f64,
    looping: bool,
    value: f64,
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
            match run.plan().stages[usize::from(episode.stage)].task.solve(&Aim::Optimal, interrupt) {
                Err(Unsolved::Interrupted) => return Err(Unsolved::Interrupted),
                answer => self.optimal = Some((episode.stage, answer.ok())),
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
        let (task, beliefs, progress) = (run.task(), run.beliefs(), run.progress());
        Ok(match metric {
            Metric::Return => progress.total_reward,
            Metric::Steps => progress.step as f64,
            Metric::BestAction | Metric::Regret => f64::NAN,
            Metric::StartValue => task.mdp.at_start(|state| beliefs.state_value(state)),
            Metric::Loss => beliefs.loss(),
            Metric::Strength => run.self_play().map_or(f64::NAN, |run| {
                // The steps so far differ from seed to seed and from game to game, and so then do the dice.
                pair_of_games(
                    run.player(),
                    Some(Player::shipped()),
                    progress.total_steps,
                    &mut Scratch::default(),
                )
            }),
            Metric::GreedyReturn | Metric::Looping if run.self_play().is_some() => f64::NAN,
            Metric::GreedyReturn => self.greedy_value(run, interrupt)?.0,
            Metric::Looping => f64::from(self.greedy_value(run, interrupt)?.1),
            Metric::PolicyLoss => {
                let optimal = task.solve(&Aim::Optimal, interrupt)?;
                let best = task.mdp.mesh().map_or(optimal.start_value(), |mesh| {
                    Sampled::of_solution(mesh, &optimal, task.gamma, self.max_episode_steps).value
                });
                let loss = best - self.greedy_value(run, interrupt)?.0;
                if loss.abs() < 1e-10 { 0.0 } else { loss }
            }
            Metric::RmsError | Metric::WeightedRmsError => {
                let aim = if self.against_optimum { Aim::Optimal } else { beliefs.aim() };
                let truth = task.solve(&aim, interrupt)?;
                let (mut sum, mut total_weight) = (0.0, 0.0);
                let mut add = |state: usize, weight: f64| {
                    let weight = if task.mdp.is_seen(state) { weight } else { 0.0 };
                    sum += weight * (beliefs.state_value(state) - truth.values[state]).powi(2);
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

    /// The greedy policy's value from the start, and whether it may never end.
    fn greedy_value(&mut self, run: &dyn Run, interrupt: Interrupt) -> Result<(f64, bool), Unsolved> {
        let Some(mesh) = run.task().mdp.mesh() else {
            return self.greedy(run, interrupt).map(|greedy| (greedy.value, greedy.looping));
        };
        let sampled = Sampled::new(mesh, run.task().gamma, self.max_episode_steps, greedy_driver(run, mesh));
        Ok((sampled.value, sampled.was_cut_off))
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
    fn behaviour(&mut self, run: &dyn Run, interrupt: Interrupt) -> Result<Arc<Visits>, Unsolved> {
        if let Some((_, visits)) =
            self.fixed_visits.as_ref().filter(|(task, _)| Arc::ptr_eq(task, run.task()))
        {
            return Ok(visits.clone());
        }
        let policy = |state, row: &mut [f64]| run.beliefs().behaviour_policy(state, row);
        let visits = run.task().visits(policy, self.max_episode_steps, interrupt)?;
        let is_fixed = matches!(run.beliefs().eventual_behaviour(), Aim::Fixed(_));
        self.fixed_visits = is_fixed.then(|| (run.task().clone(), visits.clone()));
        Ok(visits)
    }
}
