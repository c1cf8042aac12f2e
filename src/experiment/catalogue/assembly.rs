//! The parts that algorithms build themselves from, as a preset chooses them.

use std::cell::Cell;
use std::sync::Arc;

use rand::SeedableRng;

use super::{AgentSpec, ExploreSpec, FeatureSpec};
use crate::agent::algorithm::*;
use crate::agent::behaviour::{Epsilon, EpsilonGreedy, Fixed, Uniform};
use crate::agent::deep::td_gammon::TdGammon;
use crate::agent::exploration::by_observation::ByObservation;
use crate::agent::exploration::follow::{Follow, Leader};
use crate::agent::exploration::gittins::Gittins;
use crate::agent::exploration::thompson::Thompson;
use crate::agent::exploration::{Boltzmann, BonusKind, CountBased, FadingEpsilon};
use crate::agent::policy_gradient::actor::Softmax;
use crate::agent::step_size::InitialValue;
use crate::agent::{Agent, Behaviour, Learner, Sweeper};
use crate::error::Invalid;
use crate::experiment::Preset;
use crate::param::Clocked;
use crate::run::{Plan, Run, SelfPlay, Sweeping, Training};
use crate::solver::{Policy, Problem, Task};
use crate::value::features::Features;
use crate::value::network::Network;
use crate::value::{Approximator, Function, Linear, StateTable, Table};
use crate::world::{FixedEpisodes, Layout, Point, Rng, State, Transition, WorldSpec};

const CHECKED: &str = "a preset's agents are checked against its world before they are built";

/// What one agent needs from one task, worked out once for all the seeds that share that task.
#[derive(Clone)]
pub(in crate::experiment) struct AgentBuilder {
    pub(super) problem: Arc<Problem>,
    pub(super) policy: Option<Arc<Policy>>,
    pub(super) target: Option<Arc<Policy>>,
    pub features: Option<Arc<Features>>,
    forbidden: Arc<Vec<(usize, usize)>>,
}

impl AgentBuilder {
    pub fn new(spec: &AgentSpec, problem: &Arc<Problem>) -> Result<Self, Invalid> {
        let fixed = |explore: &Option<ExploreSpec>, field| {
            let policy = explore
                .as_ref()
                .zip(problem.exact.as_ref())
                .map_or(Ok(None), |(explore, task)| explore.fixed_policy(task));
            policy.map(|policy| policy.map(Arc::new)).map_err(|error| error.at(field))
        };
        let forbidden = match (&spec.explore, problem.world.finite()) {
            (Some(ExploreSpec::Softmax(constraints)), Some(mdp)) => {
                constraints.forbidden_pairs(mdp).map_err(|error| error.at("explore"))?
            }
            _ => Vec::new(),
        };
        let features = spec.features.as_ref().map_or(Ok(None), |features| features.build(&problem.world));
        Ok(Self {
            problem: problem.clone(),
            policy: fixed(&spec.explore, "explore")?,
            target: fixed(&spec.target, "target")?,
            features: features.map_err(|error| error.at("features"))?,
            forbidden: Arc::new(forbidden),
        })
    }
}

/// An agent whose type is known only to itself, until it is given a run or a follower.
pub trait AnyAgent: Leader<usize> {
    fn into_run(self: Box<Self>, plan: Arc<Plan>, seed: u64) -> Box<dyn Run>;
}

impl<L: Learner<State = usize>, B: Behaviour<usize> + ?Sized> AnyAgent for Agent<L, B> {
    fn into_run(self: Box<Self>, plan: Arc<Plan>, seed: u64) -> Box<dyn Run> {
        Box::new(Training::new(*self, plan, seed))
    }
}

/// What an algorithm has built.
pub enum Built {
    /// It keeps a table and acts, so another agent may yet follow it.
    Agent(Box<dyn AnyAgent>),
    Run(Box<dyn Run>),
}

/// All that goes into one agent's run from one seed.
pub struct RunParts {
    pub(in crate::experiment) builder: AgentBuilder,
    pub(in crate::experiment) preset: Arc<Preset>,
    pub(in crate::experiment) agent: usize,
    pub(in crate::experiment) plan: Arc<Plan>,
    pub(in crate::experiment) seed: u64,
    /// The agent that this one follows.
    pub(in crate::experiment) leader: Cell<Option<Box<dyn AnyAgent>>>,
}

impl RunParts {
    fn spec(&self) -> &AgentSpec {
        &self.preset.agents[self.agent]
    }

    fn explore(&self) -> &ExploreSpec {
        self.spec().explore.as_ref().expect(CHECKED)
    }

    fn behaviour<S: State>(&self) -> Box<dyn Behaviour<S>> {
        let AgentBuilder { problem, policy, forbidden, .. } = &self.builder;
        let (states, action_count) = (problem.world.state_count(), problem.world.action_count());
        match (self.explore(), &self.preset.world) {
            (ExploreSpec::EpsilonGreedy(s), _) => {
                Box::new(FadingEpsilon(Clocked::new(s.epsilon, s.epsilon_schedule)))
            }
            (ExploreSpec::Greedy, _) => Box::new(EpsilonGreedy { epsilon: Epsilon(0.0) }),
            (ExploreSpec::Boltzmann(s), _) => {
                Box::new(Boltzmann(Clocked::new(s.temperature, s.temperature_schedule)))
            }
            (ExploreSpec::Ucb(s), _) => {
                Box::new(CountBased::new(BonusKind::Bound(s.c), states, action_count))
            }
            (ExploreSpec::CountBonus(s), _) => {
                Box::new(CountBased::new(BonusKind::Bonus(s.bonus), states, action_count))
            }
            (ExploreSpec::Thompson, _)
                if let Some(Layout::Bandit(bandit)) = problem.model().map(|mdp| mdp.layout()) =>
            {
                Box::new(Thompson::new(bandit))
            }
            (ExploreSpec::Gittins, _) => Box::new(Gittins::new(action_count, problem.gamma)),
            (ExploreSpec::Softmax(s), _) => {
                Box::new(Softmax { floor: s.floor, action_count, forbidden: forbidden.clone() })
            }
            _ if let Some(policy) = policy => Box::new(Fixed(policy.clone())),
            _ => Box::new(Uniform),
        }
    }
}

/// The parts, with estimates that are tables or else features.
pub struct PartsWith<const TABLES: bool>(RunParts);

impl Parts for PartsWith<true> {
    type Run = Built;
    type State = usize;
    type ActionValues = Table;
    type StateValues = StateTable;

    fn action_values(&self, initial: InitialValue) -> Table {
        Table::of_actions(&self.task().mdp, initial.0)
    }

    fn state_values(&self, initial: InitialValue) -> StateTable {
        StateTable::new(&self.task().mdp, initial.0)
    }

    fn preferences(&self) -> Table {
        let start = if let ExploreSpec::Softmax(constraints) = self.0.explore() {
            &constraints.start[..]
        } else {
            &[]
        };
        let mut table = Table::filled(&self.task().mdp, |_, action| {
            start.get(action).map_or(0.0, |&chance| libm::log(chance))
        });
        self.0.builder.forbidden.iter().for_each(|&(state, action)| table.forbid(state, action));
        table
    }

    fn acting(&self, learner: impl Learner<State = usize>) -> Built {
        Built::Agent(Box::new(Agent::new(learner, self.behaviour())))
    }

    fn acting_fast(&self, initial: InitialValue, learner: impl OverActionValues) -> Option<Built> {
        let behaviour = match self.0.explore() {
            ExploreSpec::EpsilonGreedy(s) if s.epsilon_schedule.is_constant() => {
                Box::new(EpsilonGreedy { epsilon: s.epsilon })
            }
            _ => return None,
        };
        let q = self.action_values(initial);
        Some(Built::Agent(match q.with_four_actions() {
            Some(q) => Box::new(Agent::new(learner.over(q), behaviour)),
            None => Box::new(Agent::new(learner.over(q), behaviour)),
        }))
    }
}

impl PartsWith<true> {
    fn behaviour(&self) -> Box<dyn Behaviour<usize>> {
        use ExploreSpec::{Boltzmann, CountBonus, EpsilonGreedy, Ucb};
        let may_count = matches!(self.0.explore(), EpsilonGreedy(_) | Boltzmann(_) | Ucb(_) | CountBonus(_));
        match (self.0.leader.take(), self.task().mdp.observations()) {
            (Some(leader), _) => Box::new(Follow(leader)),
            (None, Some(observations)) if may_count && self.task().mdp.is_aliased() => {
                Box::new(ByObservation { behaviour: self.0.behaviour(), observations: observations.clone() })
            }
            (None, _) => self.0.behaviour(),
        }
    }
}

impl Parts for PartsWith<false> {
    type Run = Built;
    type State = Point;
    type ActionValues = Approximator<true>;
    type StateValues = Approximator<false>;

    fn action_values(&self, initial: InitialValue) -> Approximator<true> {
        self.approximator(initial, self.0.seed)
    }

    fn state_values(&self, initial: InitialValue) -> Approximator<false> {
        self.approximator(initial, !self.0.seed)
    }

    fn preferences(&self) -> Approximator<true> {
        self.action_values(InitialValue(0.0))
    }

    fn acting(&self, learner: impl Learner<State = Point>) -> Built {
        Built::Run(Box::new(Training::new(
            Agent::new(learner, self.0.behaviour()),
            self.0.plan.clone(),
            self.0.seed,
        )))
    }
}

impl PartsWith<false> {
    fn approximator<const BY_ACTION: bool>(
        &self,
        initial: InitialValue,
        seed: u64,
    ) -> Approximator<BY_ACTION> {
        let (AgentBuilder { problem, features, .. }, spec) = (&self.0.builder, &self.0.spec().features);
        Approximator::new(&problem.world, initial.0, |outputs| match (spec, features) {
            (Some(FeatureSpec::Network(settings)), _) => {
                // Rotated, so that the first weights share no bits with the run's own streams.
                let mut rng = Rng::seed_from_u64((!seed).rotate_left(32));
                Function::Network(Network::new(settings, problem.world.space(), outputs, &mut rng))
            }
            (spec, features) => {
                let given = if let Some(FeatureSpec::Given(given)) = spec { &given.weights[..] } else { &[] };
                let weight = |feature: usize| given.get(feature).copied().unwrap_or(0.0);
                Function::Linear(Box::new(Linear::new(features.clone().expect(CHECKED), outputs, weight)))
            }
        })
    }
}

impl<const TABLES: bool> ModelParts for PartsWith<TABLES>
where
    Self: Parts<Run = Built>,
{
    fn task(&self) -> Arc<Task> {
        self.0.builder.problem.exact.clone().expect(CHECKED)
    }

    fn policy(&self) -> Arc<Policy> {
        self.0.builder.policy.clone().unwrap_or_else(|| Arc::new(Policy::random(&self.task().mdp)))
    }

    fn target_policy(&self) -> Arc<Policy> {
        self.0.builder.target.clone().expect(CHECKED)
    }

    fn sweeping(&self, sweeper: impl Sweeper) -> Built {
        Built::Run(Box::new(Sweeping::new(sweeper, self.0.plan.clone())))
    }
}

impl TableParts for PartsWith<true> {
    fn log(&self) -> Arc<Vec<Transition>> {
        let RunParts { preset, plan, seed, .. } = &self.0;
        match (&self.0.spec().explore, &preset.world) {
            (Some(ExploreSpec::Logged(log)), _) => {
                Arc::new(log.collect(&self.task().mdp, &self.policy(), plan.max_episode_steps, *seed))
            }
            (None, WorldSpec::Log(log)) => log.rows.clone(),
            _ => preset.log.clone().expect(CHECKED),
        }
    }

    fn fixed_episodes(&self) -> FixedEpisodes {
        let lines = if let WorldSpec::Episodes(lines) = &self.0.preset.world { &lines[..] } else { &[] };
        FixedEpisodes::parse(lines).expect(CHECKED)
    }
}

impl FeatureParts for PartsWith<false> {}

impl GameParts for PartsWith<true> {
    fn seed(&self) -> u64 {
        self.0.seed
    }

    fn playing(&self, learner: TdGammon) -> Built {
        Built::Run(Box::new(SelfPlay::new(learner, self.0.plan.clone(), self.0.seed)))
    }
}

/// What an algorithm can keep its estimates in.
#[derive(Clone, Copy, PartialEq)]
pub enum Representation {
    Table,
    Features,
    Either,
    Network,
    OwnNetwork,
}

/// Hands an algorithm the parts that it says it takes. One that says so and cannot build from them does not compile.
pub trait Dispatch<A: Algorithm> {
    const KEEPS: Representation;
    fn build(settings: &A::Settings, parts: RunParts) -> Built;
}

macro_rules! one_kind_of_parts {
    ($($keeps:ty => $representation:ident, $tables:literal;)+) => {$(
        impl<A: Build<PartsWith<$tables>>> Dispatch<A> for $keeps {
            const KEEPS: Representation = Representation::$representation;

            fn build(settings: &A::Settings, parts: RunParts) -> Built {
                A::build(settings, &PartsWith(parts))
            }
        }
    )+};
}

one_kind_of_parts! {
    OnlyTable => Table, true;
    OwnNetwork => OwnNetwork, true;
    OnlyFeatures => Features, false;
    OnlyNetwork => Network, false;
}

impl<A: Build<PartsWith<true>> + Build<PartsWith<false>>> Dispatch<A> for TableOrFeatures {
    const KEEPS: Representation = Representation::Either;

    fn build(settings: &A::Settings, parts: RunParts) -> Built {
        if parts.spec().features.is_some() {
            A::build(settings, &PartsWith::<false>(parts))
        } else {
            A::build(settings, &PartsWith::<true>(parts))
        }
    }
}
