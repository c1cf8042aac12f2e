//! Builds the agents that a preset names.

use std::sync::Arc;

use super::{AgentSpec, ExploreSpec, LearnerSpec};
use crate::agent::actor::Softmax;
use crate::agent::actor_critic::ActorCritic;
use crate::agent::adp::{Adp, Mode, Tries};
use crate::agent::behaviour::{Epsilon, EpsilonGreedy, Fixed};
use crate::agent::by_observation::ByObservation;
use crate::agent::double_q::DoubleQ;
use crate::agent::dyna::{Dyna, Kappa, PlanningSteps};
use crate::agent::exploration::{Boltzmann, BonusKind, CountBased, FadingEpsilon};
use crate::agent::follow::{Follow, Leader};
use crate::agent::gittins::Gittins;
use crate::agent::monte_carlo::{MonteCarlo, Visits};
use crate::agent::n_step::NStep;
use crate::agent::prioritized::PrioritizedSweeping;
use crate::agent::reinforce::{GradientBandit, Reinforce};
use crate::agent::sample_model::{Remembers, SampleModel};
use crate::agent::step_size::{Alpha, InitialValue};
use crate::agent::td::{ExpectedSarsa, NextState, QLearning, RewardAlone, Sarsa, Target, Td, TdSettings};
use crate::agent::thompson::Thompson;
use crate::agent::traces::{Variant, WithTraces};
use crate::agent::{Agent, Behaviour, Learner};
use crate::error::Invalid;
use crate::param::{Clocked, Schedule};
use crate::run::{Plan, Run, Training};
use crate::solver::{Policy, Task};
use crate::value::features::Features;
use crate::value::{StateTable, Table, Values};
use crate::world::{Layout, State};

/// An agent whose type is known only to itself, until it is given a run or a follower.
pub(in crate::experiment) trait AnyAgent: Leader<usize> {
    fn into_run(self: Box<Self>, plan: Arc<Plan>, seed: u64) -> Box<dyn Run>;
}

impl<L: Learner<State = usize>, B: Behaviour<usize> + ?Sized> AnyAgent for Agent<L, B> {
    fn into_run(self: Box<Self>, plan: Arc<Plan>, seed: u64) -> Box<dyn Run> {
        Box::new(Training::new(*self, plan, seed))
    }
}

/// What one agent needs from one task, worked out once for all the seeds that share that task.
#[derive(Clone)]
pub(in crate::experiment) struct AgentBuilder {
    pub(super) task: Arc<Task>,
    pub(super) policy: Option<Arc<Policy>>,
    pub(super) target: Option<Arc<Policy>>,
    pub features: Option<Arc<Features>>,
    forbidden: Arc<Vec<(usize, usize)>>,
}

impl AgentBuilder {
    pub fn new(spec: &AgentSpec, task: &Arc<Task>) -> Result<Self, Invalid> {
        let fixed = |explore: &Option<ExploreSpec>, field| {
            let policy = explore.as_ref().map_or(Ok(None), |explore| explore.fixed_policy(task));
            policy.map(|policy| policy.map(Arc::new)).map_err(|error| error.at(field))
        };
        let forbidden = match &spec.explore {
            Some(ExploreSpec::Softmax(constraints)) => {
                constraints.forbidden_pairs(&task.mdp).map_err(|error| error.at("explore"))?
            }
            _ => Vec::new(),
        };
        let features = spec.features.as_ref().map_or(Ok(None), |features| features.build(&task.mdp));
        Ok(Self {
            task: task.clone(),
            policy: fixed(&spec.explore, "explore")?,
            target: fixed(&spec.target, "target")?,
            features: features.map_err(|error| error.at("features"))?,
            forbidden: Arc::new(forbidden),
        })
    }

    /// A fresh agent, if this learner acts. `leader` builds the agent that it follows.
    pub fn agent(
        &self,
        spec: &AgentSpec,
        leader: impl FnOnce() -> Option<Box<dyn AnyAgent>>,
    ) -> Option<Box<dyn AnyAgent>> {
        use LearnerSpec as L;
        let (mdp, explore) = (&*self.task.mdp, spec.explore.as_ref().filter(|_| spec.learner.acts())?);
        let behaviour: Box<dyn Behaviour<usize>> = match explore {
            ExploreSpec::Follow(_) => Box::new(Follow(leader()?)),
            ExploreSpec::EpsilonGreedy(_)
            | ExploreSpec::Boltzmann(_)
            | ExploreSpec::Ucb(_)
            | ExploreSpec::CountBonus(_)
                if mdp.is_aliased() =>
            {
                Box::new(ByObservation {
                    behaviour: self.behaviour(explore)?,
                    observations: mdp.observations()?.clone(),
                })
            }
            _ => self.behaviour(explore)?,
        };
        let by_action = |initial: InitialValue| Table::of_actions(mdp, initial.0);
        let by_state = |initial: InitialValue| StateTable::new(mdp, initial.0);
        let averaging = || Clocked::new(Alpha(1.0), Schedule::one_over_visits());
        let once = Tries(1.0);
        Some(match &spec.learner {
            L::Sarsa(s) => td::<Sarsa>(by_action(s.initial_value), s, explore, behaviour),
            L::QLearning(s) => td::<QLearning>(by_action(s.initial_value), s, explore, behaviour),
            L::ExpectedSarsa(s) => td::<ExpectedSarsa>(by_action(s.initial_value), s, explore, behaviour),
            L::SampleAverage(s) => {
                join(Td::<_, RewardAlone, _>::new(by_action(s.initial_value), averaging()), behaviour)
            }
            L::Td(s) => join(Td::<_, NextState, _>::new(by_state(s.initial_value), s.step_size()), behaviour),
            L::DoubleQ(s) => join(DoubleQ::new(by_action(s.initial_value), s.step_size()), behaviour),

            L::MonteCarloControl(s) => join(
                MonteCarlo::new(
                    by_action(s.initial_value),
                    Clocked::new(s.alpha, s.alpha_schedule),
                    s.visits,
                    None,
                ),
                behaviour,
            ),
            L::MonteCarlo(s) => join(
                MonteCarlo::new(
                    by_state(s.initial_value),
                    Clocked::new(s.alpha, s.alpha_schedule),
                    s.visits,
                    None,
                ),
                behaviour,
            ),
            L::Direct(s) => {
                join(MonteCarlo::new(by_state(s.initial_value), averaging(), s.visits, None), behaviour)
            }
            L::LambdaReturn(s) => {
                let alpha = Clocked::new(s.alpha, Schedule::default());
                join(
                    MonteCarlo::new(by_state(s.initial_value), alpha, Visits::Every, Some(s.lambda)),
                    behaviour,
                )
            }
            L::NStepSarsa(s) => join(NStep::new(by_action(s.initial_value), s), behaviour),
            L::NStepTd(s) => join(NStep::new(by_state(s.initial_value), s), behaviour),

            L::SarsaLambda(s) => {
                join(WithTraces::new(by_action(s.initial_value), Variant::Plain, s), behaviour)
            }
            L::WatkinsQLambda(s) => {
                join(WithTraces::new(by_action(s.initial_value), Variant::Watkins, s), behaviour)
            }
            L::TrueOnlineSarsa(s) => join(WithTraces::true_online(by_action(s.initial_value), s), behaviour),
            L::TdLambda(s) => join(WithTraces::new(by_state(s.initial_value), Variant::Plain, s), behaviour),
            L::TrueOnlineTd(s) => join(WithTraces::true_online(by_state(s.initial_value), s), behaviour),

            L::ActorCritic(s) => {
                join(ActorCritic::new(self.preferences(explore), by_state(s.initial_value), s), behaviour)
            }
            L::Reinforce(s) => {
                join(Reinforce::new(self.preferences(explore), by_state(InitialValue(0.0)), *s), behaviour)
            }
            L::GradientBandit(s) => join(GradientBandit::new(self.preferences(explore), *s), behaviour),

            L::PassiveAdp(s) => {
                join(Adp::new(mdp, Mode::Passive, s.planning_sweeps, once, s.initial_value.0), behaviour)
            }
            L::ActiveAdp(s) => {
                join(Adp::new(mdp, Mode::Active, s.planning_sweeps, once, s.initial_value.0), behaviour)
            }
            L::ExploringAdp(s) => {
                join(Adp::new(mdp, Mode::Active, s.planning_sweeps, s.tries, s.optimism.0), behaviour)
            }
            L::MaximumLikelihood(s) => {
                join(Adp::new(mdp, Mode::Episodic, s.planning_sweeps, once, s.initial_value.0), behaviour)
            }
            L::DynaQ(s) => {
                self.dyna(by_action(s.initial_value), s.alpha, s.planning_steps, s.model, None, behaviour)
            }
            L::DynaQPlus(s) => self.dyna(
                by_action(s.initial_value),
                s.alpha,
                s.planning_steps,
                s.model,
                Some(s.kappa),
                behaviour,
            ),
            L::PrioritizedSweeping(s) => join(PrioritizedSweeping::new(mdp, *s), behaviour),
            _ => return None,
        })
    }

    pub(super) fn behaviour<S: State>(&self, explore: &ExploreSpec) -> Option<Box<dyn Behaviour<S>>> {
        let (mdp, action_count) = (&self.task.mdp, self.task.mdp.action_count());
        Some(match (explore, mdp.layout()) {
            (ExploreSpec::EpsilonGreedy(s), _) => {
                Box::new(FadingEpsilon(Clocked::new(s.epsilon, s.epsilon_schedule)))
            }
            (ExploreSpec::Greedy, _) => Box::new(EpsilonGreedy { epsilon: Epsilon(0.0) }),
            (ExploreSpec::Boltzmann(s), _) => {
                Box::new(Boltzmann(Clocked::new(s.temperature, s.temperature_schedule)))
            }
            (ExploreSpec::Ucb(s), _) => {
                Box::new(CountBased::new(BonusKind::Bound(s.c), mdp.state_count(), action_count))
            }
            (ExploreSpec::CountBonus(s), _) => {
                Box::new(CountBased::new(BonusKind::Bonus(s.bonus), mdp.state_count(), action_count))
            }
            (ExploreSpec::Thompson, Layout::Bandit(bandit)) => Box::new(Thompson::new(bandit)),
            (ExploreSpec::Gittins, _) => Box::new(Gittins::new(action_count, self.task.gamma)),
            (ExploreSpec::Softmax(s), _) => {
                Box::new(Softmax { floor: s.floor, action_count, forbidden: self.forbidden.clone() })
            }

            _ => Box::new(Fixed(self.policy.clone()?)),
        })
    }

    fn preferences(&self, explore: &ExploreSpec) -> Table {
        let mdp = &self.task.mdp;
        let start =
            if let ExploreSpec::Softmax(constraints) = explore { &constraints.start[..] } else { &[] };
        let mut table =
            Table::filled(mdp, |_, action| start.get(action).map_or(0.0, |&chance| libm::log(chance)));
        self.forbidden.iter().for_each(|&(state, action)| table.forbid(state, action));
        table
    }

    fn dyna(
        &self,
        q: Table,
        alpha: Alpha,
        steps: PlanningSteps,
        remembers: Remembers,
        kappa: Option<Kappa>,
        behaviour: Box<dyn Behaviour<usize>>,
    ) -> Box<dyn AnyAgent> {
        let model = SampleModel::new(self.task.mdp.state_count(), remembers);
        match q.with_four_actions() {
            Some(q) => join(Dyna::new(q, model, alpha, steps, kappa), behaviour),
            None => join(Dyna::new(q, model, alpha, steps, kappa), behaviour),
        }
    }
}

fn join<B: Behaviour<usize> + ?Sized>(
    learner: impl Learner<State = usize>,
    behaviour: Box<B>,
) -> Box<dyn AnyAgent> {
    Box::new(Agent::new(learner, behaviour))
}

/// A constant α with a constant ε is the common case, so it is compiled into the loop.
fn td<T: Target>(
    q: Table,
    settings: &TdSettings,
    explore: &ExploreSpec,
    behaviour: Box<dyn Behaviour<usize>>,
) -> Box<dyn AnyAgent> {
    fn plain<T: Target>(q: impl Values<State = usize>, alpha: Alpha, epsilon: Epsilon) -> Box<dyn AnyAgent> {
        join(Td::<_, T, _>::new(q, alpha), Box::new(EpsilonGreedy { epsilon }))
    }
    match explore {
        ExploreSpec::EpsilonGreedy(s)
            if s.epsilon_schedule.is_constant() && settings.alpha_schedule.is_constant() =>
        {
            q.with_four_actions().map_or_else(
                || plain::<T>(q, settings.alpha, s.epsilon),
                |q| plain::<T>(q, settings.alpha, s.epsilon),
            )
        }
        _ => join(Td::<_, T, _>::new(q, settings.step_size()), behaviour),
    }
}
