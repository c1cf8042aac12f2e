//! Works out the exact answers that stand beside a snapshot.

use std::sync::Arc;

use super::player::Snapshot;
use super::{Worker, WorkerLink};
use crate::experiment::Experiment;
use crate::experiment::statistics::Tally;
use crate::run::rollout::RolloutResult;
use crate::run::{Coverage, Meter, Metric, Moment, PolicyValue};
use crate::solver::{Aim, Chain, Interrupt, Problem, Solution, Task, Unsolved};
use crate::world::WorldSpec;

/// A reference line follows every state through every step of an episode, which takes minutes beyond this.
const MAX_STATES_FOR_REFERENCES: usize = 250_000;

#[derive(Clone)]
pub struct Request {
    pub snapshot: Arc<Snapshot>,
    pub against_optimum: bool,
    /// Whether to evaluate each agent's present policies, which is slow in a large world.
    pub appraise: bool,
    /// Whether to look at how much of the world their data covers.
    pub survey: bool,
    /// The moment at which the world being edited is in force, if one is being edited.
    pub editing_at: Option<Moment>,
}

#[derive(Clone)]
pub struct Exact {
    pub problem: Arc<Problem>,

    pub ground_truths: Vec<GroundTruth>,
    pub references: Vec<Reference>,
    /// The world in the editor, and its optimal values. It need not be the cursor's world.
    pub edited: Option<(Arc<Task>, Answer)>,
}

type Answer = Result<Arc<Solution>, Unsolved>;

/// The truth about one agent.
#[derive(Clone)]
pub struct GroundTruth {
    /// What it is measured against, and those values.
    pub aim: Aim,
    pub truth: Answer,
    pub policy_values: Option<PolicyValues>,
    pub coverage: Option<Coverage>,
}

/// What an agent's present policies are really worth from the start, where that can be solved.
#[derive(Clone, Copy)]
pub struct PolicyValues {
    pub exploring: Option<PolicyValue>,
    pub greedy: Option<PolicyValue>,
}

/// What a policy that some agent is heading for would score.
#[derive(Clone)]
pub struct Reference {
    pub aim: Aim,
    /// Whether some agent will act by it, and whether some agent's values converge to its.
    acted_by: bool,
    learned: bool,
    /// Whether it is the car that follows a mesh's solution, which is only nearly optimal.
    is_on_a_mesh: bool,
    start_value: f64,
    /// Undiscounted, and within the step limit.
    total_reward: f64,
    steps: f64,
}

impl Reference {
    pub fn label(&self) -> String {
        if self.is_on_a_mesh { "grid's best".to_owned() } else { self.aim.label() }
    }

    /// Its height on the plot of a metric, if it belongs there.
    pub fn level(&self, metric: Metric) -> Option<f64> {
        let is_optimal = self.aim == Aim::Optimal;
        let level = match metric {
            Metric::Return if self.acted_by || is_optimal => self.total_reward,
            Metric::Steps if self.acted_by || is_optimal => self.steps,
            Metric::BestAction if is_optimal => 1.0,
            Metric::StartValue if self.learned => self.start_value,
            Metric::GreedyReturn if is_optimal => self.start_value,
            _ => return None,
        };
        level.is_finite().then_some(level)
    }
}

/// Remembers the references, which do not change as the cursor moves.
#[derive(Default)]
pub struct ExactWorker(Option<(Arc<Problem>, u64, Vec<Reference>)>);

/// Separates an interruption, which gives None, from an answer that does not exist.
fn uninterrupted<T>(answer: Result<T, Unsolved>) -> Option<Result<T, Unsolved>> {
    (!matches!(answer, Err(Unsolved::Interrupted))).then_some(answer)
}

impl Worker for ExactWorker {
    type Request = Request;
    type Answer = Exact;

    fn handle(&mut self, request: Request, outlet: &WorkerLink<Exact>) -> Option<Exact> {
        let (agents, interrupt) = (&request.snapshot.agents, &|| outlet.is_stale());
        let (problem, limit) =
            (&agents[0].problem, request.snapshot.experiment.preset().max_episode_steps.0 as u64);
        let known = self
            .0
            .take()
            .filter(|(known, known_limit, _)| Arc::ptr_eq(known, problem) && *known_limit == limit);
        let (.., known) = self.0.insert(known.unwrap_or_else(|| (problem.clone(), limit, Vec::new())));

        let edited = match request
            .editing_at
            .and_then(|moment| request.snapshot.experiment.problem_at(moment).exact.clone())
        {
            Some(task) => Some((task.clone(), uninterrupted(task.solve(&Aim::Optimal, interrupt))?)),
            None => None,
        };
        let mut exact =
            Exact { problem: problem.clone(), edited, ground_truths: Vec::new(), references: Vec::new() };
        let is_new = known.is_empty();
        if is_new && exact.edited.is_some() {
            outlet.send_partial(exact.clone());
        }
        for watched in agents {
            let aim = if request.against_optimum { Aim::Optimal } else { watched.aim.clone() };
            exact.ground_truths.push(GroundTruth {
                truth: uninterrupted(problem.solve(&aim, interrupt))?,
                aim,
                policy_values: None,
                coverage: request.survey.then(|| Coverage::of(watched.run())).flatten(),
            });
        }
        if is_new {
            outlet.send_partial(exact.clone());
        }

        let (learned, acted_by): (Vec<Aim>, Vec<Aim>) =
            agents.iter().map(|watched| watched.run().aims().into()).unzip();
        for aim in [Aim::Optimal].iter().chain(&acted_by).chain(&learned) {
            let is_drawn = problem
                .finite()
                .map_or(*aim == Aim::Optimal, |task| task.mdp.state_count() <= MAX_STATES_FOR_REFERENCES);
            if is_drawn && exact.references.iter().all(|reference| reference.aim != *aim) {
                let found = known.iter().find(|reference| reference.aim == *aim).cloned();
                let reference = found.map_or_else(
                    || uninterrupted(reference(problem, aim, limit, interrupt)),
                    |r| Some(Ok(r)),
                )?;
                let roles = |reference| Reference {
                    acted_by: acted_by.contains(aim),
                    learned: learned.contains(aim),
                    ..reference
                };
                exact.references.extend(reference.map(roles));
            }
        }
        known.clone_from(&exact.references);
        if let Some(best) = mean_best_of_drawn_worlds(&request.snapshot.experiment) {
            exact.references.truncate(1);
            exact
                .references
                .iter_mut()
                .for_each(|optimal| (optimal.start_value, optimal.total_reward) = (best, best));
        }

        for (watched, ground_truth) in
            agents.iter().zip(&mut exact.ground_truths).filter(|_| request.appraise)
        {
            let mut meter = Meter::new(limit, false);
            let exploring = match problem.finite() {
                None => None,
                Some(_) => uninterrupted(meter.behaviour_value(watched.run(), interrupt))?.ok(),
            };
            let greedy = uninterrupted(meter.greedy_value(watched.run(), interrupt))?.ok();
            ground_truth.policy_values = Some(PolicyValues { exploring, greedy });
        }
        Some(exact)
    }
}

/// Where each seed draws its own bandit, the curves are compared with the mean of their best arms.
fn mean_best_of_drawn_worlds(experiment: &Experiment) -> Option<f64> {
    const SAMPLED_SEEDS: usize = 10_000;
    let best = |seed| match experiment.preset().world.drawn_for(seed)? {
        WorldSpec::Bandit(bandit) => bandit.means.into_iter().reduce(f64::max),
        _ => None,
    };
    Some(experiment.preset().seed_range().take(SAMPLED_SEEDS).map(best).collect::<Option<Tally>>()?.mean())
}

fn reference(problem: &Problem, aim: &Aim, limit: u64, interrupt: Interrupt) -> Result<Reference, Unsolved> {
    let task = problem.task()?;
    let solution = task.solve(aim, interrupt)?;
    if let Some(mesh) = problem.mesh() {
        let RolloutResult { value, total_reward, steps, .. } =
            RolloutResult::of_solution(mesh, &solution, task.gamma, limit);

        return Ok(Reference {
            aim: aim.clone(),
            acted_by: false,
            learned: false,
            is_on_a_mesh: true,
            start_value: value,
            total_reward,
            steps,
        });
    }
    let policy = solution.policy_to_follow();
    let chain = Chain::from_start(&task.mdp, |state, row| row.copy_from_slice(policy.row(state)));
    let visits = chain.visits_within(limit, interrupt)?;
    let (start_value, total_reward, steps) =
        (solution.start_value(), chain.total_reward(&visits), visits.iter().sum());
    Ok(Reference {
        aim: aim.clone(),
        acted_by: false,
        learned: false,
        is_on_a_mesh: false,
        start_value,
        total_reward,
        steps,
    })
}
