//! What a preset must get right: the faults that stop it from running, and settings that would come to nothing.

use super::{AgentSpec, Experiment, ExploreSpec, MAX_AGENTS, Preset, TryThis};
use crate::error::{Invalid, require};
use crate::format::{count, shorten};
use crate::run::{Clock, Moment};

const MAX_CHANGES: usize = 1000;

impl Preset {
    /// The position of the agent with this label.
    pub fn find_agent(&self, label: &str) -> Result<usize, Invalid> {
        let labels = || self.agents.iter().map(|agent| &agent.label);
        labels().position(|known| known == label).ok_or_else(|| Invalid::unknown("agent", label, labels()))
    }

    /// The checks that need no compiled world.
    pub(super) fn check(&self) -> Result<(), Invalid> {
        let lengths = [self.episodes.is_some(), self.steps.is_some(), self.sweeps.is_some()];
        require!(
            lengths.iter().filter(|&&given| given).count() == 1,
            "give only one of `episodes`, `steps` and `sweeps`"
        );
        require!(
            (1..=MAX_AGENTS).contains(&self.agents.len()),
            "agents: a preset needs from 1 to {MAX_AGENTS}"
        );
        let is_discounted =
            self.gamma.0 != 1.0 || self.changes.iter().any(|change| change.set.contains_key("gamma"));
        require!(
            !(self.world.is_game() && is_discounted),
            "gamma: backgammon is not discounted, so γ must be 1"
        );
        require!(self.changes.len() <= MAX_CHANGES, "changes: the limit is {}", count(MAX_CHANGES));
        for change in &self.changes {
            require!(
                change.is_in_mid_run(),
                "changes: `after` must be at least 1; what holds from the start belongs in the preset itself"
            );
            require!(
                change.step == 0 || self.clock() == Clock::Episodes,
                "changes: after {}: `step` is only for a run that is counted in episodes",
                change.after
            );
        }
        if let Some(sweep) = &self.sweep {
            require!(
                (1..=2).contains(&sweep.vary.len()),
                "sweep: a preset's sweep varies one or two parameters"
            );
            sweep.check(self, 1).map_err(|error| error.at("sweep"))?;
        }
        for (index, agent @ AgentSpec { label, .. }) in self.agents.iter().enumerate() {
            require!(label != "world", "agents: the label `world` is kept for the world's parameters");
            require!(
                self.find_agent(label)? == index,
                "agents: two have the label `{label}`; give each its own"
            );
            agent.check_fit(&self.world).map_err(|error| error.at(format!("agent `{label}`")))?;
            require!(
                agent.explore != Some(ExploreSpec::GivenLog) || self.log.is_some(),
                "agent `{label}`: `GivenLog` needs a `log` in the preset"
            );
            if let Some(leader) = agent.leader() {
                let found =
                    self.find_agent(leader).map_err(|error| error.at(format!("agent `{label}`: explore")))?;
                require!(
                    self.agents[found].can_lead(),
                    "agent `{label}`: `{leader}` cannot be followed: a leader chooses its own moves, and keeps a table"
                );
            }
        }
        Ok(())
    }

    /// Refuses a change that a run of this many ticks would never get to.
    pub fn check_changes_happen(&self, length: u64) -> Result<(), Invalid> {
        let unit = self.clock().unit();
        for change in &self.changes {
            require!(
                change.after < length,
                "changes: the one after {unit} {} never happens, since the run ends with {unit} {}; \
                 make the run longer, or remove the change",
                count(change.after),
                count(length)
            );
        }
        Ok(())
    }

    /// Refuses a button that could not be pressed, or that would do nothing.
    pub fn check_button(&self, button: &TryThis) -> Result<(), Invalid> {
        require!(
            !button.set.is_empty() || !button.add.is_empty() || button.map.is_some(),
            "it names no parameter, agent or map, so it would do nothing"
        );
        let mut pressed = self.clone();
        pressed.try_this(button, Moment::default())?;
        pressed.check()?;
        button.set.keys().try_for_each(|name| pressed.check_has_effect(name))
    }

    /// Refuses a part of a schedule that its shape makes no use of.
    pub fn check_has_effect(&self, name: &str) -> Result<(), Invalid> {
        match self.idle_schedule(name) {
            Some((schedule, shape)) => {
                Err(Invalid(format!("`{name}` has no effect while `{schedule}` is {shape:?}")))
            }
            None => Ok(()),
        }
    }
}

impl Experiment {
    /// Refuses what can be opened and mended, but would not do what it says: a button that cannot work,
    /// or a target policy that the behaviour does not cover.
    pub fn check_effects(&self) -> Result<(), Invalid> {
        let preset = self.preset();
        if let Some(problem) = self.uncovered_target() {
            return Err(problem.clone());
        }
        for button in &preset.lesson.try_this {
            preset
                .check_button(button)
                .map_err(|error| error.at(format!("try_this: `{}`", shorten(&button.text, 40))))?;
        }
        Ok(())
    }
}
