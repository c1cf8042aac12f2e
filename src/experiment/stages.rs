//! The worlds that a preset's changes lead through.

use std::sync::Arc;

use super::memory::{Budget, LATER_WORLDS_BYTES};
use super::{Change, Preset};
use crate::error::{Invalid, require};
use crate::format::count;
use crate::run::{Moment, StageProblem};
use crate::solver::{Problem, compile_refined};
use crate::world::{FiniteMdp, Grid, Size, WorldSpec};

/// Checking a world takes time, so the worlds that changes lead to may have this many state-action pairs in all.
const MAX_PAIRS_IN_ALL_WORLDS: usize = 64_000_000;

/// Compiles each world and discount once, while there is room to keep them.
#[derive(Default)]
pub(super) struct Worlds {
    /// The first is the one that the run starts in.
    pub kept: Vec<(WorldSpec, Arc<Problem>)>,
    later_bytes: usize,
    pairs: usize,
    /// The last that was not kept.
    latest: Option<(WorldSpec, f64, StageProblem)>,
}

impl Worlds {
    /// Refuses worlds whose sizes can be foreseen to be too large, before any of them is compiled.
    pub fn foresee(preset: &Preset) -> Result<(), Invalid> {
        let mut budget = Budget::new();
        let Some(first) = preset.world.expected_size().map_err(|error| error.at("world"))? else {
            return Ok(());
        };
        budget.add_first_world(first).map_err(|error| error.at("world"))?;
        // A changed world has as many states as the first, and nearly always as many outcomes.
        let changes_world = |change: &&Change| change.set.keys().any(|name| name.starts_with("world."));
        match preset.changes.iter().find(changes_world) {
            Some(change) if first.bytes() > LATER_WORLDS_BYTES => budget
                .add_later_world(first.bytes(), false)
                .map_err(|error| error.at(format!("changes: after {}", change.after))),
            _ => Ok(()),
        }
    }
    /// The task of `now`, which is `preset` as it stands at `moment`. Worlds of an earlier experiment are `spare`.
    pub fn task_for(
        &mut self,
        preset: &Arc<Preset>,
        (now, moment): (&Preset, Moment),
        spare: &[(WorldSpec, Arc<Problem>)],
        budget: &mut Budget,
    ) -> Result<StageProblem, Invalid> {
        let world = now.world.drawn_for(now.watch_seed.0 as u64).unwrap_or_else(|| now.world.clone());
        let gamma = now.gamma.0;
        let find = |tasks: &[(WorldSpec, Arc<Problem>)], gamma: Option<f64>| {
            let found = tasks
                .iter()
                .find(|(known, task)| gamma.is_none_or(|gamma| gamma == task.gamma) && *known == world);
            found.map(|(_, task)| task.clone())
        };
        if let Some(task) = find(&self.kept, Some(gamma)) {
            return Ok(StageProblem::Compiled(task));
        } else if let Some((_, _, task)) =
            self.latest.as_ref().filter(|known| known.1 == gamma && known.0 == world)
        {
            return Ok(task.clone());
        }

        // A world whose size cannot be foreseen is no larger than its description.
        let compile = || compile_refined(&world).map_err(|error| error.at("world"));
        let kept_mdp = find(&self.kept, None).and_then(|problem| problem.model().cloned());
        let mut mdp = kept_mdp.clone().or_else(|| find(spare, None)?.model().cloned());
        let size = match world.expected_size().map_err(|error| error.at("world"))? {
            Some(size) => size,
            None => {
                mdp = if mdp.is_some() { mdp } else { compile()? };
                Problem::new(&world, mdp.clone(), gamma).size()
            }
        };
        if !self.make_room(&world, size, kept_mdp.is_some(), budget)? {
            let task = on_demand(preset.clone(), moment, kept_mdp);
            self.latest = Some((world, gamma, task.clone()));
            return Ok(task);
        }
        let task = match find(spare, Some(gamma)) {
            Some(task) => task,
            None => Arc::new(Problem::new(&world, if mdp.is_some() { mdp } else { compile()? }, gamma)),
        };
        self.kept.push((world, task.clone()));
        Ok(StageProblem::Compiled(task))
    }

    /// Checks a new task's world against the first and against the budget. True if it is to be kept.
    fn make_room(
        &mut self,
        world: &WorldSpec,
        size: Size,
        is_compiled: bool,
        budget: &mut Budget,
    ) -> Result<bool, Invalid> {
        let Some((first_world, first)) = self.kept.first() else {
            budget.add_first_world(size).map_err(|error| error.at("world"))?;
            return Ok(true);
        };
        require!(
            (size.states, size.actions) == (first.size().states, first.size().actions)
                && world.grid().map(Grid::size) == first_world.grid().map(Grid::size),
            "a map that changes in mid-run must keep its size, and keep its lever if it has one"
        );
        self.pairs += size.pairs();
        require!(
            self.pairs <= MAX_PAIRS_IN_ALL_WORLDS,
            "the changed worlds have more than {} state-action pairs in all, which is the limit",
            count(MAX_PAIRS_IN_ALL_WORLDS)
        );
        let solutions = 16 * size.pairs();
        let bytes = solutions + if is_compiled { 0 } else { size.bytes() };
        let is_kept = self.later_bytes + bytes <= LATER_WORLDS_BYTES;
        if is_kept {
            self.later_bytes += bytes;
        }
        budget.add_later_world(bytes, is_kept)?;
        Ok(is_kept)
    }
}

fn on_demand(preset: Arc<Preset>, moment: Moment, mdp: Option<Arc<FiniteMdp>>) -> StageProblem {
    let compile = move || {
        let now = preset.as_of(moment);
        let compile =
            || compile_refined(&now.world).expect("the world was checked when its preset was opened");
        Problem::new(&now.world, mdp.clone().or_else(compile), now.gamma.0)
    };
    StageProblem::OnDemand { compile: Arc::new(compile), in_use: Arc::default() }
}
