//! Every agent that a preset can name. A new algorithm needs one line in `learners.rs`.

mod assembly;
mod behaviours;
mod defaults;
mod features;
mod fixed_policy;
mod learners;
mod own;

use serde::{Deserialize, Serialize};

pub(super) use assembly::{AgentBuilder, Built, RunParts};
pub use behaviours::{ExploreSpec, SoftmaxSpec};
pub use features::FeatureSpec;
pub use learners::{Badge, LearnerSpec};
pub use own::register;

use crate::error::{Invalid, require};
use crate::param::{Setting, Tunable};
use crate::run::Settings;
use crate::world::WorldSpec;

/// One agent of a preset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AgentSpec {
    #[serde(default)]
    pub label: String,
    pub learner: LearnerSpec,
    /// How it acts. For a planner, the policy that it evaluates or starts from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explore: Option<ExploreSpec>,
    /// What it keeps in place of a table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub features: Option<FeatureSpec>,
    /// The policy that off-policy TD evaluates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<ExploreSpec>,
}

impl AgentSpec {
    /// This learner, with its usual label and way of acting.
    pub fn new(learner: LearnerSpec) -> Self {
        let mut agent = Self { label: String::new(), learner, explore: None, features: None, target: None };
        agent.fill_in();
        agent
    }

    /// This learner, with the defaults that suit a world.
    pub fn for_world(learner: LearnerSpec, world: &WorldSpec) -> Self {
        let mut agent = Self::new(learner);
        agent.settle_in(world);
        agent.reset_to_defaults(world);
        agent
    }

    pub(super) fn fill_in(&mut self) {
        if self.label.trim().is_empty() {
            self.label = self.learner.info().name.to_owned();
        }
        self.explore = self.explore.take().or_else(|| self.learner.usual_explore());
        if self.learner.info().takes_a_target {
            self.target.get_or_insert(ExploreSpec::Optimal);
        }
    }

    /// Gives it features or a log, if it needs them in this world and has none, and the defaults that depend on them.
    pub(super) fn settle_in(&mut self, world: &WorldSpec) {
        self.fill_in();
        self.features = self.features.take().or_else(|| self.learner.usual_features(world));
        if self.learner.learns_from_a_log() && !matches!(world, WorldSpec::Log(_)) {
            self.explore.get_or_insert(ExploreSpec::Logged(Default::default()));
        }
        self.fill_left_out(world);
    }

    /// Whether its runs differ from seed to seed.
    pub fn draws_at_random(&self) -> bool {
        self.learner.acts() || matches!(self.explore, Some(ExploreSpec::Logged(_)))
    }

    /// Switches what it keeps, and takes a step size that suits that.
    pub fn set_features(&mut self, features: Option<FeatureSpec>, world: &WorldSpec) {
        let before = self.clone();
        self.features = features;
        self.follow_defaults(&before, world, true);
    }

    /// Its place in the classification of algorithms.
    pub fn badges(&self) -> impl Iterator<Item = Badge> {
        const DEEP: Badge = Badge("deep", "A neural network gives its estimates.");
        let keeps = match self.features {
            _ if self.learner.is_deep() => DEEP,
            None => Badge("tabular", "It keeps a separate number for every state."),
            Some(FeatureSpec::Network(_)) => DEEP,
            Some(_) => Badge("linear", "Its estimates are weighted sums of features."),
        };
        self.learner.badges().into_iter().chain([keeps])
    }

    /// What it could keep its estimates in. None is a table.
    pub fn feature_choices(&self, world: &WorldSpec, agents: &[Self]) -> Vec<Option<FeatureSpec>> {
        let is_followed = agents.iter().any(|other| other.leader() == Some(&self.label));
        let fits = |features: &Option<FeatureSpec>| match features {
            None => self.learner.usual_features(world).is_none(),
            _ => {
                !is_followed
                    && Self { features: features.clone(), ..self.clone() }.check_features(world).is_ok()
            }
        };
        [None].into_iter().chain(FeatureSpec::all().into_iter().map(Some)).filter(fits).collect()
    }

    fn check_features(&self, world: &WorldSpec) -> Result<(), Invalid> {
        let (name, Some(features)) = (self.learner.info().name, &self.features) else { return Ok(()) };
        require!(self.learner.can_approximate(), "{name} keeps a table; leave `features` out");
        require!(world.has_places(), "features need a world whose states can be told apart");
        require!(self.leader().is_none(), "an agent with features cannot follow another");
        require!(
            !self.learner.is_deep() || matches!(features, FeatureSpec::Network(_)),
            "{name} needs `features: Network()`"
        );
        require!(
            !matches!(&self.explore, Some(ExploreSpec::Softmax(s)) if !s.forbid.is_empty() || !s.start.is_empty()),
            "`forbid` and `start` need a table of preferences; leave `features` out"
        );
        Ok(())
    }

    /// Switches algorithm, keeping the parameters and the way of acting that still apply.
    pub fn set_learner(&mut self, mut learner: LearnerSpec, world: &WorldSpec) {
        let before = self.clone();
        Settings::read(self.learner.settings()).write(learner.settings());
        let was_usual = self.explore == self.learner.usual_explore();
        self.explore.take_if(|explore| {
            was_usual || !learner.accepts(explore) || learner.acts() != self.learner.acts()
        });
        let is_deep = |features: &FeatureSpec| matches!(features, FeatureSpec::Network(_));
        self.features
            .take_if(|features| !learner.can_approximate() || learner.is_deep() && !is_deep(features));
        self.target.take_if(|_| !learner.info().takes_a_target);
        self.learner = learner;
        self.settle_in(world);
        self.follow_defaults(&before, world, true);
    }

    /// The ways of acting that fit this agent, in this world and among these agents.
    pub fn explore_choices(&self, world: &WorldSpec, agents: &[Self]) -> Vec<ExploreSpec> {
        let is_followed = agents.iter().any(|other| other.leader() == Some(&self.label));
        let leaders = agents.iter().filter(|other| {
            other.label != self.label && other.can_lead() && !is_followed && self.features.is_none()
        });
        let choices = ExploreSpec::all(world)
            .into_iter()
            .chain(leaders.map(|leader| ExploreSpec::Follow(leader.label.clone())));
        choices.filter(|choice| self.learner.accepts(choice) && choice.check_fit(world).is_ok()).collect()
    }

    /// Says why this agent cannot work in a world, if it cannot.
    pub(super) fn check_fit(&self, world: &WorldSpec) -> Result<(), Invalid> {
        self.learner.check_fit(world)?;
        self.check_features(world)?;
        let takes_target = self.learner.info().takes_a_target;
        require!(
            self.target.as_ref().is_none_or(|target| target.is_fixed() && takes_target),
            "`target` is a fixed policy, and only `OffPolicyTd` takes one"
        );
        let Some(explore) = &self.explore else { return Ok(()) };
        let fitting: Vec<String> =
            self.explore_choices(world, &[]).iter().map(|choice| format!("`{}`", choice.key())).collect();
        let advice = if fitting.is_empty() {
            "leave `explore` out".to_owned()
        } else {
            format!("it takes: {}", fitting.join(", "))
        };
        require!(
            self.learner.accepts(explore),
            "{} cannot use `{}`; {advice}",
            self.learner.info().name,
            explore.key()
        );
        explore.check_fit(world)
    }

    /// The label of the agent that this one follows.
    pub fn leader(&self) -> Option<&str> {
        if let Some(ExploreSpec::Follow(leader)) = &self.explore { Some(leader) } else { None }
    }

    pub(super) fn can_lead(&self) -> bool {
        self.learner.acts() && self.leader().is_none() && self.features.is_none()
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

    /// Whether it acts by a policy that it learns directly.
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
            .chain(self.features.iter_mut().flat_map(Tunable::settings))
            .collect()
    }
}
