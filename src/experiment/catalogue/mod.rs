//! Every agent that a preset can name. A new algorithm needs a line in `learners.rs` and an arm in
//! `assembly.rs`, and nothing in `cli` or `gui`.

mod assembly;
mod behaviours;
mod fixed_policy;
mod learners;

use serde::{Deserialize, Serialize};

pub(super) use assembly::{AnyAgent, Workshop};
pub use behaviours::{ExploreSpec, SoftmaxSpec};
pub use learners::{Badge, LearnerSpec};

use crate::param::{Setting, Tunable};
use crate::run::Settings;
use crate::words::{Invalid, require};
use crate::world::WorldSpec;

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
        self.explore = self.explore.take().or_else(|| self.learner.usual_explore());
    }

    /// Switches algorithm, keeping the parameters and the way of acting that still apply.
    pub fn set_learner(&mut self, mut learner: LearnerSpec) {
        Settings::read(self.learner.settings()).write(learner.settings());
        let was_usual = self.explore == self.learner.usual_explore();
        self.explore.take_if(|explore| {
            was_usual || !learner.accepts(explore) || learner.acts() != self.learner.acts()
        });
        self.learner = learner;
        self.fill_in();
    }

    /// The ways of acting that fit this agent, in this world and among these agents.
    pub fn explore_choices(&self, world: &WorldSpec, agents: &[Self]) -> Vec<ExploreSpec> {
        let is_followed = agents.iter().any(|other| other.leader() == Some(&self.label));
        let leaders =
            agents.iter().filter(|other| other.label != self.label && other.can_lead() && !is_followed);
        let choices = ExploreSpec::all(world)
            .into_iter()
            .chain(leaders.map(|leader| ExploreSpec::Follow(leader.label.clone())));
        choices.filter(|choice| self.learner.accepts(choice) && choice.check_fit(world).is_ok()).collect()
    }

    /// Says why this agent cannot work in a world, if it cannot.
    pub(super) fn check_fit(&self, world: &WorldSpec) -> Result<(), Invalid> {
        self.learner.check_fit(world)?;
        let Some(explore) = &self.explore else { return Ok(()) };
        let fitting: Vec<String> = self.explore_choices(world, &[]).iter().map(ExploreSpec::name).collect();
        let advice = if fitting.is_empty() {
            "leave `explore` out".to_owned()
        } else {
            format!("it takes: {}", fitting.join(", "))
        };
        require!(
            self.learner.accepts(explore),
            "{} cannot use `{}`; {advice}",
            self.learner.name(),
            explore.name()
        );
        explore.check_fit(world)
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

    /// Its policy's constraints, if it learns a policy directly.
    pub fn constraints(&mut self) -> Option<&mut SoftmaxSpec> {
        if let Some(ExploreSpec::Softmax(constraints)) = &mut self.explore { Some(constraints) } else { None }
    }

    pub fn has_actor(&self) -> bool {
        matches!(self.explore, Some(ExploreSpec::Softmax(_)))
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
