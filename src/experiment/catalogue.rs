//! Every agent that a preset can name. A new algorithm needs lines here, and none in `cli` or `gui`.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::agent::behaviour::EpsilonGreedy;
use crate::agent::follow::Leader;
use crate::agent::planning::{Method, ModifiedSettings, Planner, PolicyIterationSettings, SweepSettings};
use crate::agent::td::{ExpectedSarsa, QLearning, Sarsa, Target, Td, TdSettings};
use crate::agent::{Agent, Behaviour, Learner};
use crate::param::{Setting, Tunable};
use crate::run::{Plan, Run, Sweeping, Training};
use crate::solver::{Policy, Task};
use crate::value::Table;
use crate::world::FiniteMdp;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentSpec {
    #[serde(default)]
    pub label: String,
    pub learner: LearnerSpec,
    /// How it acts. For a planner, the policy that it evaluates or starts from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explore: Option<ExploreSpec>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LearnerSpec {
    Sarsa(TdSettings),
    QLearning(TdSettings),
    ExpectedSarsa(TdSettings),
    PolicyEvaluation(SweepSettings),
    ValueIteration(SweepSettings),
    PolicyIteration(PolicyIterationSettings),
    ModifiedPolicyIteration(ModifiedSettings),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExploreSpec {
    EpsilonGreedy(EpsilonGreedy),
    /// Every allowed action is equally likely.
    Random,
    Optimal,
    /// A grid's policy, drawn as rows of arrows. Any other cell acts at random.
    Arrows(Vec<String>),
    /// An action for each named state. Any other state acts at random.
    Actions(BTreeMap<String, String>),
    /// The very moves of the agent with this label.
    Follow(String),
}

/// One word of an algorithm's classification, and what it means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Badge(pub &'static str, pub &'static str);

const ON_POLICY: Badge = Badge("on-policy", "It learns the values of the policy that it acts by.");
const OFF_POLICY: Badge = Badge("off-policy", "It learns about one policy while it acts by another.");
const MODEL_FREE: Badge =
    Badge("model-free", "It learns values straight from experience, with no model of the world.");
const GIVEN_MODEL: Badge =
    Badge("given the model", "It is told the world's rules and computes. It never acts.");
const TABULAR: Badge = Badge("tabular", "It keeps a separate number for every state.");

/// What a learner does with the `explore` field.
#[derive(Clone, Copy, PartialEq)]
enum Needs {
    AnyBehaviour,
    FixedPolicy,
    Nothing,
}

struct Entry {
    name: &'static str,
    help: &'static str,
    badges: &'static [Badge],
    needs: Needs,
}

impl LearnerSpec {
    /// Every learner, with its defaults.
    pub fn all() -> Vec<Self> {
        vec![
            Self::Sarsa(Default::default()),
            Self::QLearning(Default::default()),
            Self::ExpectedSarsa(Default::default()),
            Self::PolicyEvaluation(Default::default()),
            Self::ValueIteration(Default::default()),
            Self::PolicyIteration(Default::default()),
            Self::ModifiedPolicyIteration(Default::default()),
        ]
    }

    fn entry(&self) -> Entry {
        use Needs::{AnyBehaviour, FixedPolicy, Nothing};
        const ON: &[Badge] = &[ON_POLICY, MODEL_FREE, TABULAR];
        const OFF: &[Badge] = &[OFF_POLICY, MODEL_FREE, TABULAR];
        const PLANS: &[Badge] = &[GIVEN_MODEL, TABULAR];
        let (name, badges, needs, help) = match self {
            Self::Sarsa(_) => ("SARSA", ON, AnyBehaviour, "Learns from the action that it really takes next"),
            Self::QLearning(_) => ("Q-learning", OFF, AnyBehaviour, "Learns from the best next action"),
            Self::ExpectedSarsa(_) => {
                ("Expected SARSA", ON, AnyBehaviour, "Learns from the average next action")
            }
            Self::PolicyEvaluation(_) => {
                ("Policy evaluation", PLANS, FixedPolicy, "Computes one policy's values")
            }
            Self::ValueIteration(_) => {
                ("Value iteration", PLANS, Nothing, "Backs up the best action everywhere")
            }
            Self::PolicyIteration(_) => {
                ("Policy iteration", PLANS, FixedPolicy, "Evaluates fully, then improves")
            }
            Self::ModifiedPolicyIteration(_) => {
                ("Modified policy iteration", PLANS, FixedPolicy, "Evaluates for k sweeps, then improves")
            }
        };
        Entry { name, help, badges, needs }
    }

    pub fn name(&self) -> &'static str {
        self.entry().name
    }

    pub fn help(&self) -> &'static str {
        self.entry().help
    }

    pub fn badges(&self) -> &'static [Badge] {
        self.entry().badges
    }

    /// Whether it acts in the world, instead of sweeping over it.
    pub fn acts(&self) -> bool {
        self.planning().is_none()
    }

    /// Whether it can work with this way of acting.
    pub fn accepts(&self, explore: &ExploreSpec) -> bool {
        match self.entry().needs {
            Needs::AnyBehaviour => true,
            Needs::FixedPolicy => explore.is_fixed(),
            Needs::Nothing => false,
        }
    }

    fn planning(&self) -> Option<(Method, SweepSettings)> {
        match *self {
            Self::PolicyEvaluation(settings) => Some((Method::Evaluation, settings)),
            Self::ValueIteration(settings) => Some((Method::ValueIteration, settings)),
            Self::PolicyIteration(PolicyIterationSettings { tolerance, arrays, initial_value }) => {
                Some((Method::PolicyIteration(tolerance), SweepSettings { arrays, initial_value }))
            }
            Self::ModifiedPolicyIteration(ModifiedSettings { evaluation_sweeps, arrays, initial_value }) => {
                Some((Method::Modified(evaluation_sweeps), SweepSettings { arrays, initial_value }))
            }
            _ => None,
        }
    }

    /// A fresh agent, if this learner acts.
    pub(super) fn agent(&self, mdp: &FiniteMdp, behaviour: Acting) -> Option<Box<dyn AnyAgent>> {
        Some(match *self {
            Self::Sarsa(settings) => td::<Sarsa>(mdp, settings, behaviour),
            Self::QLearning(settings) => td::<QLearning>(mdp, settings, behaviour),
            Self::ExpectedSarsa(settings) => td::<ExpectedSarsa>(mdp, settings, behaviour),
            _ => return None,
        })
    }

    /// A fresh run, if this learner sweeps.
    pub(super) fn sweeping(
        &self,
        task: &Arc<Task>,
        policy: Arc<Policy>,
        plan: Arc<Plan>,
    ) -> Option<Box<dyn Run>> {
        let (method, settings) = self.planning()?;
        Some(Box::new(Sweeping::new(Planner::new(task.clone(), method, settings, policy), plan)))
    }
}

impl Tunable for LearnerSpec {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        match self {
            Self::Sarsa(td) | Self::QLearning(td) | Self::ExpectedSarsa(td) => td.settings(),
            Self::PolicyEvaluation(s) | Self::ValueIteration(s) => vec![&mut s.arrays, &mut s.initial_value],
            Self::PolicyIteration(s) => vec![&mut s.tolerance, &mut s.arrays, &mut s.initial_value],
            Self::ModifiedPolicyIteration(s) => {
                vec![&mut s.evaluation_sweeps, &mut s.arrays, &mut s.initial_value]
            }
        }
    }
}

fn td<T: Target>(mdp: &FiniteMdp, settings: TdSettings, behaviour: Acting) -> Box<dyn AnyAgent> {
    let table = Table::of_actions(mdp, settings.initial_value.0);
    match (table.with_four_actions(), behaviour) {
        (Some(table), Acting::EpsilonGreedy(greedy)) => {
            Box::new(Agent::new(Td::<_, T>::new(table, settings), Box::new(greedy)))
        }
        (None, Acting::EpsilonGreedy(greedy)) => {
            Box::new(Agent::new(Td::<_, T>::new(table, settings), Box::new(greedy)))
        }
        (_, Acting::Other(behaviour)) => Box::new(Agent::new(Td::<_, T>::new(table, settings), behaviour)),
    }
}

/// A behaviour, with the commonest kept apart so that it can be compiled into the loop.
pub(super) enum Acting {
    EpsilonGreedy(EpsilonGreedy),
    Other(Box<dyn Behaviour<usize>>),
}

/// An agent whose type is known only to itself, until it is given a run or a follower.
pub(super) trait AnyAgent: Leader<usize> {
    fn into_run(self: Box<Self>, plan: Arc<Plan>, seed: u64) -> Box<dyn Run>;
}

impl<L: Learner<State = usize>, B: Behaviour<usize> + ?Sized> AnyAgent for Agent<L, B> {
    fn into_run(self: Box<Self>, plan: Arc<Plan>, seed: u64) -> Box<dyn Run> {
        Box::new(Training::new(*self, plan, seed))
    }
}

impl ExploreSpec {
    pub fn name(&self) -> String {
        match self {
            Self::EpsilonGreedy(_) => "ε-greedy".to_owned(),
            Self::Random => "random policy".to_owned(),
            Self::Optimal => "optimal policy".to_owned(),
            Self::Arrows(_) => "painted policy".to_owned(),
            Self::Actions(_) => "given policy".to_owned(),
            Self::Follow(leader) => format!("follows {leader}"),
        }
    }

    /// Whether it is a policy that takes no notice of what is learned.
    pub fn is_fixed(&self) -> bool {
        matches!(self, Self::Random | Self::Optimal | Self::Arrows(_) | Self::Actions(_))
    }
}

impl Tunable for ExploreSpec {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        if let Self::EpsilonGreedy(greedy) = self { greedy.settings() } else { Vec::new() }
    }
}

impl AgentSpec {
    /// This learner, with its usual label and way of acting.
    pub fn new(learner: LearnerSpec) -> Self {
        let mut agent = Self { label: String::new(), learner, explore: None };
        agent.fill_in();
        agent
    }

    pub(super) fn fill_in(&mut self) {
        if self.label.trim().is_empty() {
            self.label = self.learner.name().to_owned();
        }
        let usual = [ExploreSpec::EpsilonGreedy(Default::default()), ExploreSpec::Random];
        self.explore =
            self.explore.take().or_else(|| usual.into_iter().find(|usual| self.learner.accepts(usual)));
    }

    /// Switches algorithm, keeping the parameters and the way of acting that still apply.
    pub fn set_learner(&mut self, mut learner: LearnerSpec) {
        crate::run::Settings::read(self.learner.settings()).write(learner.settings());
        self.explore.take_if(|explore| !learner.accepts(explore) || learner.acts() != self.learner.acts());
        self.learner = learner;
        self.fill_in();
    }

    /// The ways of acting that fit this agent, among these agents.
    pub fn explore_choices(&self, agents: &[Self]) -> Vec<ExploreSpec> {
        let is_followed = agents.iter().any(|other| other.leader() == Some(&self.label));
        let leaders =
            agents.iter().filter(|other| other.label != self.label && other.can_lead() && !is_followed);
        let own = [ExploreSpec::EpsilonGreedy(Default::default()), ExploreSpec::Random, ExploreSpec::Optimal];
        let choices = own.into_iter().chain(leaders.map(|leader| ExploreSpec::Follow(leader.label.clone())));
        choices.filter(|choice| self.learner.accepts(choice)).collect()
    }

    /// The label of the agent that this one follows.
    pub fn leader(&self) -> Option<&str> {
        if let Some(ExploreSpec::Follow(leader)) = &self.explore { Some(leader) } else { None }
    }

    pub(super) fn can_lead(&self) -> bool {
        self.learner.acts() && self.leader().is_none()
    }

    pub(super) fn rename_leader(&mut self, old: &str, new: &str) {
        if self.leader() == Some(old) {
            self.explore = Some(ExploreSpec::Follow(new.to_owned()));
        }
    }
}

impl Tunable for AgentSpec {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.learner
            .settings()
            .into_iter()
            .chain(self.explore.iter_mut().flat_map(Tunable::settings))
            .collect()
    }
}
