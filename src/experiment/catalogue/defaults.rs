//! Defaults that depend on the rest of an agent, and on its world. A table's step size blows up features that
//! are all on at once. Typed presets and the window's pickers both take theirs from here.

use std::collections::HashMap;

use super::{AgentSpec, ExploreSpec, FeatureSpec};
use crate::agent::algorithm::SafeAlpha;
use crate::param::{Param, Tunable};
use crate::world::{FixedEpisodes, WorldSpec};

impl AgentSpec {
    /// The default of one of its parameters, in this world.
    fn default_of(&self, param: &Param, world: &WorldSpec) -> f64 {
        match (param.name, &self.features) {
            ("width", Some(FeatureSpec::Coarse(coarse))) if coarse.fields.0 < 5.0 => {
                2.0 / (coarse.fields.0 + 1.0)
            }
            // The number of tiles in all grows as a power of the number of coordinates.
            ("tiles", _) if world.axis_count() > 4 => 3.0,
            ("alpha" | "actor_alpha", _) if !self.learner.is_deep() => {
                let safe_alpha = if param.name == "actor_alpha" {
                    SafeAlpha::ForAnActor
                } else {
                    self.learner.info().safe_alpha
                };
                let for_the_rule = match (safe_alpha, world) {
                    (SafeAlpha::AtMost(most), _) => most,
                    (SafeAlpha::OverActions(most), _) => most / world.action_count() as f64,
                    (SafeAlpha::OverVisits, WorldSpec::Episodes(lines)) => 1.0 / most_visits(lines),
                    (SafeAlpha::OverVisits, _) => 1.0,
                    (SafeAlpha::ForAnActor, _) => self.step_size_for_an_actor(param, world),
                };
                two_digits(param.default.min(for_the_rule).min(self.step_size_for_the_features(world)))
            }
            _ => param.default,
        }
    }

    /// Preferences move in proportion to the rewards, and one large step leaves a policy stuck for good.
    fn step_size_for_an_actor(&self, param: &Param, world: &WorldSpec) -> f64 {
        let [largest_reward, _] = world.reward_sizes();
        let returns = size_of_returns(world);
        param.default
            / if param.name == "actor_alpha" {
                largest_reward.max(1.0).sqrt()
            } else {
                returns * returns.sqrt()
            }
    }

    /// One update moves an estimate by α times the squared length of its gradient.
    fn step_size_for_the_features(&self, world: &WorldSpec) -> f64 {
        // Traces add up the gradients of several steps.
        let traces = if self.learner.info().has_traces { 4.0 } else { 1.0 };
        // A sweep takes one step along the mean of its states' gradients, and nothing in it is random.
        let is_swept = !self.learner.acts();
        let share = |if_sampled: f64| if is_swept { 1.0 } else { if_sampled };
        let axes = || world.axis_count() as i32;
        match &self.features {
            Some(FeatureSpec::Fourier(basis)) => share(0.5) / traces / (basis.order.0 + 1.0).powi(axes()),
            Some(FeatureSpec::Polynomial(basis)) => {
                // Powers are so alike that an update in one place moves all the others.
                share(0.05)
                    / (1..=axes()).map(f64::from).map(|axis| (basis.order.0 + axis) / axis).product::<f64>()
            }
            Some(FeatureSpec::Given(given)) => {
                0.5 / given
                    .states
                    .values()
                    .map(|features| features.iter().map(|x| x * x).sum())
                    .fold(1.0, f64::max)
            }
            Some(FeatureSpec::Network(network)) => {
                // Its gradient grows with the values that it has learned. Those of an aimless policy are the largest.
                let evaluated = self.target.as_ref().or(self.explore.as_ref());
                let is_aimless =
                    self.learner.info().waits_for_the_end || evaluated == Some(&ExploreSpec::Random);
                let for_its_width = if is_swept { 2.0 } else { 0.6 } / network.hidden.0.max(64.0);
                for_its_width / libm::pow(size_of_returns(world), if is_aimless { 2.2 } else { 1.2 })
            }
            _ => 1.0,
        }
    }

    /// Every parameter with its value and its default here.
    fn with_defaults(&self, world: &WorldSpec) -> Vec<(&'static Param, f64, f64)> {
        let describe = |setting: &&mut dyn crate::param::Setting| {
            (setting.param(), setting.number(), self.default_of(setting.param(), world))
        };
        self.clone().settings().iter().map(describe).collect()
    }

    /// Gives each parameter that the preset left out its default.
    pub(super) fn fill_left_out(&mut self, world: &WorldSpec) {
        if self.settings().iter().any(|setting| setting.number().is_nan()) {
            let defaults = self.with_defaults(world);
            for (setting, (_, value, default)) in self.settings().into_iter().zip(defaults) {
                setting.store(if value.is_nan() { default } else { value });
            }
        }
    }

    /// Gives every parameter its default here.
    pub(super) fn reset_to_defaults(&mut self, world: &WorldSpec) {
        let defaults = self.with_defaults(world);
        self.settings().into_iter().zip(defaults).for_each(|(setting, (.., default))| setting.store(default));
    }

    /// After an edit, moves each parameter that stood at its default, and that the edit did not set, to its new
    /// default. With `is_another_method`, a step size that is no longer safe is lowered too.
    pub(in crate::experiment) fn follow_defaults(
        &mut self,
        before: &Self,
        world: &WorldSpec,
        is_another_method: bool,
    ) {
        let (before, now) = (before.with_defaults(world), self.with_defaults(world));
        for (setting, (param, value, default)) in self.settings().into_iter().zip(now) {
            let (old_value, old_default) =
                before.iter().find(|old| old.0 == param).map_or((value, param.default), |old| (old.1, old.2));
            if value == old_value && value == old_default {
                setting.store(default);
            } else if is_another_method && default < old_default && param.name.ends_with("alpha") {
                setting.store(value.min(default));
            }
        }
    }

    /// The size of its largest estimate before it has learned anything.
    pub(in crate::experiment) fn largest_initial_value(&self) -> f64 {
        let mut learner = self.learner.clone();
        let initial = learner.settings().into_iter().find(|setting| setting.param().name == "initial_value");
        initial.map_or(0.0, |setting| setting.number().abs())
            + match &self.features {
                Some(FeatureSpec::Network(_)) => 1.0,
                Some(FeatureSpec::Given(given)) => {
                    let value = |features: &Vec<f64>| {
                        features.iter().zip(&given.weights).map(|(x, weight)| (x * weight).abs()).sum()
                    };
                    given.states.values().map(value).fold(0.0, f64::max)
                }
                _ => 0.0,
            }
    }
}

/// A guess at how large returns are, from the rewards alone.
fn size_of_returns(world: &WorldSpec) -> f64 {
    const USUAL_STEPS: f64 = 30.0;
    let [largest, of_a_step] = world.reward_sizes();
    largest.max(USUAL_STEPS * of_a_step).max(1.0)
}

fn most_visits(lines: &[String]) -> f64 {
    let mut visits = HashMap::<usize, f64>::new();
    for (state, ..) in
        FixedEpisodes::parse(lines).into_iter().flat_map(|recording| recording.episodes).flatten()
    {
        *visits.entry(state).or_default() += 1.0;
    }
    visits.into_values().fold(1.0, f64::max)
}

/// A default is read and typed, so it is a round number.
fn two_digits(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}
