//! Builds the agents that keep features or a network in place of a table. The rules are the same ones.

use std::sync::Arc;

use rand::SeedableRng;

use super::{AgentBuilder, AgentSpec, ExploreSpec, FeatureSpec, LearnerSpec};
use crate::agent::actor_critic::ActorCritic;
use crate::agent::dqn::Dqn;
use crate::agent::monte_carlo::{MonteCarlo, MonteCarloSettings};
use crate::agent::n_step::NStep;
use crate::agent::off_policy::{OffPolicyTd, SemiGradientSweeps};
use crate::agent::reinforce::Reinforce;
use crate::agent::step_size::InitialValue;
use crate::agent::td::{ExpectedSarsa, NextState, QLearning, Sarsa, Td};
use crate::agent::traces::{Variant, WithTraces};
use crate::agent::{Agent, Behaviour, Learner};
use crate::param::Clocked;
use crate::run::{Plan, Run, Sweeping, Training};
use crate::value::network::Network;
use crate::value::{Approximator, Function, Linear};
use crate::world::{Point, Rng};

struct Start(Box<dyn Behaviour<Point>>, Arc<Plan>, u64);

impl Start {
    fn with(self, learner: impl Learner<State = Point>) -> Box<dyn Run> {
        Box::new(Training::new(Agent::new(learner, self.0), self.1, self.2))
    }
}

impl AgentBuilder {
    /// A fresh run, if this agent approximates.
    pub fn approximating(&self, spec: &AgentSpec, plan: &Arc<Plan>, seed: u64) -> Option<Box<dyn Run>> {
        use LearnerSpec as L;
        let (features, zero) = (spec.features.as_ref()?, InitialValue(0.0));
        let q = |initial| self.approximator::<true>(features, initial, seed);
        let v = |initial| self.approximator::<false>(features, initial, !seed);
        if let L::SemiGradientSweeps(s) = &spec.learner {
            let sweeps = SemiGradientSweeps::new(self.task.clone(), self.policy.clone()?, v(zero), s.alpha);
            return Some(Box::new(Sweeping::new(sweeps, plan.clone())));
        }
        let explore: &ExploreSpec = spec.explore.as_ref()?;
        let start = Start(self.behaviour(explore)?, plan.clone(), seed);
        let fading = |s: &MonteCarloSettings| Clocked::new(s.alpha, s.alpha_schedule);
        Some(match &spec.learner {
            L::Sarsa(s) => start.with(Td::<_, Sarsa, _>::new(q(s.initial_value), s.step_size())),
            L::QLearning(s) => start.with(Td::<_, QLearning, _>::new(q(s.initial_value), s.step_size())),
            L::ExpectedSarsa(s) => {
                start.with(Td::<_, ExpectedSarsa, _>::new(q(s.initial_value), s.step_size()))
            }
            L::Td(s) => start.with(Td::<_, NextState, _>::new(v(s.initial_value), s.step_size())),
            L::MonteCarloControl(s) => {
                start.with(MonteCarlo::new(q(s.initial_value), fading(s), s.visits, None))
            }
            L::MonteCarlo(s) => start.with(MonteCarlo::new(v(s.initial_value), fading(s), s.visits, None)),
            L::NStepSarsa(s) => start.with(NStep::new(q(s.initial_value), s)),
            L::NStepTd(s) => start.with(NStep::new(v(s.initial_value), s)),
            L::SarsaLambda(s) => start.with(WithTraces::new(q(s.initial_value), Variant::Plain, s)),
            L::WatkinsQLambda(s) => start.with(WithTraces::new(q(s.initial_value), Variant::Watkins, s)),
            L::TrueOnlineSarsa(s) => start.with(WithTraces::true_online(q(s.initial_value), s)),
            L::TdLambda(s) => start.with(WithTraces::new(v(s.initial_value), Variant::Plain, s)),
            L::TrueOnlineTd(s) => start.with(WithTraces::true_online(v(s.initial_value), s)),
            L::ActorCritic(s) => start.with(ActorCritic::new(q(zero), v(s.initial_value), s)),
            L::Reinforce(s) => start.with(Reinforce::new(q(zero), v(zero), *s)),
            L::OffPolicyTd(s) => {
                start.with(OffPolicyTd { values: v(zero), alpha: s.alpha, target: self.target.clone()? })
            }
            L::Dqn(s) => start.with(Dqn::new(q(zero), *s)),
            _ => return None,
        })
    }

    fn approximator<const BY_ACTION: bool>(
        &self,
        spec: &FeatureSpec,
        initial: InitialValue,
        seed: u64,
    ) -> Approximator<BY_ACTION> {
        let mdp = &self.task.mdp;
        Approximator::new(mdp, initial.0, |outputs| match (&self.features, spec) {
            (Some(features), _) => {
                let given = if let FeatureSpec::Given(given) = spec { &given.weights[..] } else { &[] };
                Function::Linear(Box::new(Linear::new(features.clone(), outputs, |feature| {
                    given.get(feature).copied().unwrap_or(0.0)
                })))
            }
            (None, spec) => {
                let settings =
                    if let FeatureSpec::Network(settings) = spec { *settings } else { Default::default() };
                let ranges: Vec<[f64; 2]> = mdp.axes().iter().map(|axis| axis.1).collect();
                // Rotated, so that the first weights share no bits with the run's own streams.
                let mut rng = Rng::seed_from_u64((!seed).rotate_left(32));
                Function::Network(Network::new(&settings, &ranges, outputs, &mut rng))
            }
        })
    }
}
