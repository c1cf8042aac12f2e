//! Sets a preset's parameters by name, for `--set`, changes in mid-run and "try this" buttons.

use std::collections::BTreeMap;

use super::{AgentSpec, Change, ExploreSpec, Preset, TryThis};
use crate::error::{Invalid, require};
use crate::param::schedule::Shape;
use crate::param::{Param, Setting, Tunable, Value};
use crate::run::{Clock, Moment};
use crate::world::Grid;

/// Values by name: `alpha` for every agent, `SARSA.alpha` for one, `world.slip`, or `gamma`.
pub type Assignments = BTreeMap<String, Value>;

/// The names that a setting of this owner answers to.
fn names(owner: &str, param: &Param) -> impl Iterator<Item = String> {
    let own = (!owner.is_empty()).then(|| format!("{owner}.{}", param.name));
    (owner != "world").then(|| param.name.to_owned()).into_iter().chain(own)
}

impl Preset {
    /// Calls `visit` with each setting, and with `world`, an agent's label or nothing as its owner.
    fn each_setting(&mut self, mut visit: impl FnMut(&str, &mut dyn Setting)) {
        self.settings().into_iter().for_each(|setting| visit("", setting));
        self.world.settings().into_iter().for_each(|setting| visit("world", setting));
        for agent in &mut self.agents {
            let label = agent.label.clone();
            agent.settings().into_iter().for_each(|setting| visit(&label, setting));
        }
    }

    /// Every name that [`Preset::set`] takes, with its declaration and its value. Those for all agents come first.
    pub fn parameters(&self) -> Vec<(String, &'static Param, f64)> {
        let mut all: Vec<(String, &'static Param, f64)> = Vec::new();
        self.clone().each_setting(|owner, setting| {
            for name in names(owner, setting.param()) {
                if all.iter().all(|known| known.0 != name) {
                    all.push((name, setting.param(), setting.number()));
                }
            }
        });
        all.sort_by_key(|known| known.0.contains('.'));
        all
    }

    /// The name and the shape of the schedule that this parameter is a part of, if no such schedule makes use of it.
    pub(super) fn idle_schedule(&self, name: &str) -> Option<(String, Shape)> {
        let (start, part) = name.rsplit_once('_')?;
        let (schedule, mut shapes) = (format!("{start}_schedule"), Vec::new());
        self.clone().each_setting(|owner, setting| {
            if names(owner, setting.param()).any(|name| name == schedule) {
                shapes.push(Shape::ALL[setting.number() as usize]);
            }
        });
        let shape = *shapes.first()?;
        shapes.iter().all(|shape| !shape.uses(part)).then_some((schedule, shape))
    }

    /// Sets every parameter of this name, and returns its declaration.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<&'static Param, Invalid> {
        let before = self.agents.clone();
        let outcome = self.store(name, value);
        if matches!(outcome, Some(Ok(param)) if !param.live) {
            for (agent, before) in
                self.agents.iter_mut().zip(&before).filter(|(agent, before)| agent != before)
            {
                agent.follow_defaults(before, &self.world, false);
            }
        }
        outcome.unwrap_or_else(|| {
            let known: Vec<String> = self.parameters().into_iter().map(|known| known.0).collect();
            let in_world = format!("world.{name}");
            require!(!known.contains(&in_world), "unknown parameter `{name}`; did you mean `{in_world}`?");
            Err(Invalid::unknown("parameter", name, known))
        })
    }

    /// None if nothing has this name.
    fn store(&mut self, name: &str, value: &Value) -> Option<Result<&'static Param, Invalid>> {
        let mut outcome = None;
        self.each_setting(|owner, setting| {
            let param = setting.param();
            let is_named = name.ends_with(param.name) && names(owner, param).any(|known| known == name);
            if is_named && !matches!(outcome, Some(Err(_))) {
                outcome = Some(param.check(value).map(|number| setting.store(number)).map(|()| param));
            }
        });
        outcome
    }

    /// Applies a change in place. One in mid-run also ends the schedule of any parameter that it sets.
    pub fn apply(&mut self, change: &Change) -> Result<(), Invalid> {
        // Names for all agents go first, so that one agent's own value has the last word.
        let (own, shared): (Vec<_>, Vec<_>) = change.set.iter().partition(|(name, _)| name.contains('.'));
        for (name, value) in shared.into_iter().chain(own) {
            let param = self.set(name, value)?;
            if change.is_in_mid_run() {
                require!(param.live, "`{name}` cannot change in mid-run");
                self.store(&format!("{name}_schedule"), &Shape::PARAM.value(Shape::Constant.number()));
            }
        }
        if change.map.is_some() || !change.cells.is_empty() {
            let grid =
                self.world.grid_mut().ok_or_else(|| Invalid("only a grid world has a map".to_owned()))?;
            grid.cells.extend(change.cells.clone());
            if let Some(map) = &change.map {
                grid.map.clone_from(map);
            }
        }
        Ok(())
    }

    /// The preset with every change applied that is in force for the step after this moment.
    pub fn as_of(&self, moment: Moment) -> Self {
        let mut preset = self.clone();
        for change in self.changes.iter().filter(|change| change.moment(self.clock()) <= moment) {
            // A change that does not fit is reported when the preset is compiled.
            preset.apply(change).ok();
        }
        preset
    }

    /// The earliest moment, from this one on, at which a change can take effect. A sweep is never changed halfway.
    pub fn next_moment_for_a_change(&self, moment: Moment) -> Moment {
        if self.clock() == Clock::Sweeps && moment.step > 0 {
            Moment { step: Moment::END, ..moment }
        } else {
            moment
        }
    }

    /// The change at this moment, which is added if there is none. A run that would be over by then is made
    /// longer, so that the change shows.
    pub fn change_at(&mut self, moment: Moment) -> &mut Change {
        let change @ Change { after, step, .. } = Change::at(self.next_moment_for_a_change(moment));
        if after >= self.length() {
            let length = self.length_setting();
            if let Ok(longer) = length.param().check(&Value::Number((after + after.div_ceil(2)) as f64)) {
                length.store(longer);
            }
        }
        let later = self.changes.partition_point(|known| (known.after, known.step) <= (after, step));
        if self.changes[..later].last().is_some_and(|known| (known.after, known.step) == (after, step)) {
            return &mut self.changes[later - 1];
        }
        self.changes.insert(later, change);
        &mut self.changes[later]
    }

    /// Sets a parameter from the start, and in each change up to `moment` that would otherwise overrule it.
    pub fn set_until(&mut self, moment: Moment, name: &str, value: &Value) -> Result<(), Invalid> {
        let (param, clock) = (self.set(name, value)?, self.clock());
        for change in self.changes.iter_mut().filter(|change| change.moment(clock) <= moment) {
            if change.set.contains_key(name) || change.set.contains_key(param.name) {
                change.set.insert(name.to_owned(), value.clone());
            }
        }
        Ok(())
    }

    /// Does what a lesson's button says, with the cursor at this moment.
    pub fn try_this(&mut self, button: &TryThis, cursor: Moment) -> Result<(), Invalid> {
        for agent in &button.add {
            if self.agents.iter().all(|present| present.label != agent.label) {
                self.agents.push(agent.clone());
            }
        }
        if button.from_here {
            // Before there is a past, the middle of the run stands in for "here".
            let middle = self.clock().after(self.length().div_ceil(2));
            let moment = if cursor == Moment::default() { middle } else { cursor };
            let change = Change { set: button.set.clone(), map: button.map.clone(), ..Change::at(moment) };
            self.clone().apply(&change)?;
            let known = self.change_at(moment);
            known.set.extend(change.set);
            known.map = change.map.or(known.map.take());
            Ok(())
        } else {
            self.apply(&Change { set: button.set.clone(), map: button.map.clone(), ..Change::default() })
        }
    }

    /// Adds an agent, numbering its label if that is taken.
    pub fn add_agent(&mut self, mut agent: AgentSpec) {
        agent.label = self.free_label(&agent.label);
        agent.settle_in(&self.world);
        self.agents.push(agent);
    }

    /// This label, or the same with the first number that makes it unique.
    pub fn free_label(&self, wanted: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted} {number}"));
        let is_free =
            |label: &String| label != "world" && self.agents.iter().all(|agent| agent.label != *label);
        std::iter::once(wanted.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
    }

    /// Renames an agent, and every mention of it.
    pub fn rename_agent(&mut self, index: usize, wanted: &str) {
        let old = self.agents[index].label.clone();
        if wanted.trim().is_empty() || wanted.trim() == old {
            return;
        }
        let new = self.free_label(wanted.trim());
        self.agents[index].label.clone_from(&new);
        self.agents.iter_mut().for_each(|agent| agent.rename_leader(&old, &new));
        let rename = |name: &str| match name.rsplit_once('.') {
            Some((owner, param)) if owner == old => format!("{new}.{param}"),
            _ => name.to_owned(),
        };
        let buttons = self.lesson.try_this.iter_mut().map(|button| &mut button.set);
        for set in self.changes.iter_mut().map(|change| &mut change.set).chain(buttons) {
            *set = std::mem::take(set).into_iter().map(|(name, value)| (rename(&name), value)).collect();
        }
        self.sweep
            .iter_mut()
            .flat_map(|sweep| &mut sweep.vary)
            .for_each(|varied| varied.name = rename(&varied.name));
    }

    /// Drops the later maps, and cuts or extends the painted policies, after the map changed its shape.
    pub fn fit_to_new_map(&mut self) {
        let (rows, columns) = self.world.grid().map_or((0, 0), Grid::size);
        self.changes.iter_mut().for_each(|change| change.map = None);
        for agent in &mut self.agents {
            if let Some(ExploreSpec::Arrows(arrows)) = &mut agent.explore {
                let mut painted = Grid::with_map(std::mem::take(arrows));
                painted.resize(rows, columns);
                *arrows = painted.map;
            }
        }
    }

    /// Drops whatever refers to an agent or a parameter that an edit has taken away.
    pub fn drop_loose_ends(&mut self) {
        let leaders: Vec<String> =
            self.agents.iter().filter(|a| a.can_lead()).map(|a| a.label.clone()).collect();
        for agent in &mut self.agents {
            if agent.leader().is_some_and(|leader| !leaders.iter().any(|label| label == leader)) {
                agent.explore = None;
            }
            agent.fill_in();
        }
        if let Some(actions) = self.world.grid().map(|grid| grid.moves.directions().len()) {
            self.moves.retain(|moves| moves.actions.iter().all(|&action| action < actions));
        }
        let mut trial = self.clone();
        for change in &mut self.changes {
            change.set.retain(|name, value| trial.set(name, value).is_ok());
        }
        if let Some(sweep) = &mut self.sweep {
            sweep
                .vary
                .retain(|varied| varied.values.iter().all(|value| trial.set(&varied.name, value).is_ok()));
        }
        self.sweep.take_if(|sweep| sweep.vary.is_empty());
        self.changes.retain(|change| !change.is_empty());
    }
}
