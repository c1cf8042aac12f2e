//! Builds the learners that sweep instead of acting: planners, and those that are given their experience.

use std::sync::Arc;

use super::{AgentBuilder, AgentSpec, ExploreSpec, LearnerSpec};
use crate::agent::batch::Batch;
use crate::agent::from_log::FromLog;
use crate::agent::offline;
use crate::agent::planning::{Method, Planner, SweepSettings};
use crate::experiment::Preset;
use crate::param::Clocked;
use crate::run::{Plan, Run, Sweeping};
use crate::solver::Policy;
use crate::world::{FixedEpisodes, WorldSpec};

impl AgentBuilder {
    /// A fresh run, if this learner sweeps.
    pub fn sweeping(
        &self,
        spec: &AgentSpec,
        preset: &Preset,
        plan: Arc<Plan>,
        seed: u64,
    ) -> Option<Box<dyn Run>> {
        use LearnerSpec as L;
        let (method, arrays, exits, initial_value) = match (&spec.learner, &preset.world) {
            (L::BatchTd(s) | L::BatchMonteCarlo(s), WorldSpec::Episodes(lines)) => {
                let uses_whole_returns = matches!(spec.learner, L::BatchMonteCarlo(_));
                let batch = Batch::new(&self.task, FixedEpisodes::parse(lines).ok()?, uses_whole_returns, *s);
                return Some(Box::new(Sweeping::new(batch, plan)));
            }
            (L::PolicyEvaluation(s), _) => (Method::Evaluation, s.arrays, s.exits, s.initial_value),
            // The world of a fixed set of episodes is already the model fitted to them, and has one action.
            (L::ValueIteration(s) | L::CertaintyEquivalence(s), _) => {
                (Method::ValueIteration, s.arrays, s.exits, s.initial_value)
            }
            (L::PolicyIteration(s), _) => {
                (Method::PolicyIteration(s.tolerance), s.arrays, s.exits, s.initial_value)
            }
            (L::ModifiedPolicyIteration(s), _) => {
                (Method::Modified(s.evaluation_sweeps), s.arrays, s.exits, s.initial_value)
            }
            _ => return self.reading_a_log(spec, preset, plan, seed),
        };
        let policy = self.policy.clone().unwrap_or_else(|| Arc::new(Policy::random(&self.task.mdp)));
        let planner =
            Planner::new(self.task.clone(), method, SweepSettings { arrays, exits, initial_value }, policy);
        Some(Box::new(Sweeping::new(planner, plan)))
    }

    fn reading_a_log(
        &self,
        spec: &AgentSpec,
        preset: &Preset,
        plan: Arc<Plan>,
        seed: u64,
    ) -> Option<Box<dyn Run>> {
        let (method, untried) = match &spec.learner {
            LearnerSpec::BatchModel(s) => (offline::Method::Model, s.untried),
            LearnerSpec::FittedQ(s) => (offline::Method::FittedQ, s.untried),
            LearnerSpec::ReplayedQ(s) => {
                (offline::Method::Replay(Clocked::new(s.alpha, s.alpha_schedule)), s.untried)
            }
            _ => return None,
        };
        let mdp = &self.task.mdp;
        let rows = match (&spec.explore, &preset.world) {
            (Some(ExploreSpec::GivenLog), _) => preset.log.clone()?,
            (Some(ExploreSpec::Logged(log)), _) => {
                Arc::new(log.collect(mdp, self.policy.as_ref()?, plan.max_episode_steps, seed))
            }
            (_, WorldSpec::Log(log)) => log.rows.clone(),
            _ => return None,
        };
        Some(Box::new(Sweeping::new(FromLog::new(mdp.clone(), rows, method, untried), plan)))
    }
}
