//! Matches a preset's policies and constraints to a world, or says why they do not fit it.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::{AgentBuilder, ExploreSpec, SoftmaxSpec};
use crate::error::{Invalid, require};
use crate::solver::{Aim, Chain, PATIENT, Policy, Task};
use crate::world::grid::Direction;
use crate::world::{FiniteMdp, Role};

impl ExploreSpec {
    /// The policy, if this is a fixed one.
    pub(super) fn fixed_policy(&self, task: &Task) -> Result<Option<Policy>, Invalid> {
        let mdp = &task.mdp;
        Ok(Some(match self {
            Self::Random => Policy::random(mdp),
            Self::Logged(log) if log.random_share.0 == 1.0 => Policy::random(mdp),
            Self::Optimal | Self::Logged(_) => {
                let optimal = task
                    .solve(&Aim::Optimal, PATIENT)
                    .map_err(|why| Invalid(format!("there is no optimal policy: {why}")))?;
                optimal.policy_to_follow()
            }
            Self::Arrows(rows) => arrows(mdp, rows)?,
            Self::Actions(actions) => named(mdp, actions.iter())?,
            _ => return Ok(None),
        }))
    }
}

impl AgentBuilder {
    /// Importance sampling can only reweight what happens, so the behaviour must take every action that the target does.
    pub fn check_coverage(&self) -> Result<(), Invalid> {
        let (Some(behaviour), Some(target), Some(mdp)) = (&self.policy, &self.target, self.problem.model())
        else {
            return Ok(());
        };
        let visited = Chain::from_start(mdp, |state, row| row.copy_from_slice(behaviour.row(state)));
        for &state in visited.states().iter().filter(|&&state| mdp.role(state) == Role::Ordinary) {
            for action in mdp.actions(state) {
                require!(
                    behaviour.row(state)[action] > 0.0 || target.row(state)[action] == 0.0,
                    "the behaviour does not cover the target: in {} it never takes {}, and the target does. \
                     The values would be wrong; use `explore: Random`",
                    mdp.state_name(state),
                    mdp.action_name(action)
                );
            }
        }
        Ok(())
    }
}

fn arrows(mdp: &FiniteMdp, rows: &[String]) -> Result<Policy, Invalid> {
    let board =
        mdp.board().ok_or_else(|| Invalid("arrows need a grid world; use `Actions` instead".to_owned()))?;
    let rows: Vec<&str> = rows.iter().map(|row| row.trim()).filter(|row| !row.is_empty()).collect();
    require!(
        rows.len() == board.rows && rows.iter().all(|row| row.chars().count() == board.columns),
        "the arrows must cover the map: {} rows of {} cells",
        board.rows,
        board.columns
    );
    let mut actions = Vec::with_capacity(board.cell_count());
    for (cell, arrow) in rows.iter().flat_map(|row| row.chars()).enumerate() {
        let action =
            Direction::from_arrow(arrow).and_then(|way| board.directions.iter().position(|&d| d == way));
        require!(
            action.is_some() || ".*#".contains(arrow) || arrow == board.tile(cell).letter,
            "row {}, column {}: `{arrow}` is not a move in this world; use ^ > v <, or . to act at random",
            cell / board.columns + 1,
            cell % board.columns + 1
        );
        actions.push(action);
    }
    Ok(Policy::choosing(mdp, |state| actions[board.cell(state)]))
}

fn named<'a>(
    mdp: &FiniteMdp,
    actions: impl Iterator<Item = (&'a String, &'a String)>,
) -> Result<Policy, Invalid> {
    let mut chosen = vec![None; mdp.state_count()];
    find_pairs(mdp, actions)?.into_iter().for_each(|(state, action)| chosen[state] = Some(action));
    Ok(Policy::choosing(mdp, |state| chosen[state]))
}

/// Finds states by their names.
pub(super) fn state_numbers(mdp: &FiniteMdp) -> impl Fn(&str) -> Result<usize, Invalid> {
    let states = LazyCell::new(|| {
        (0..mdp.state_count()).map(|state| (mdp.state_name(state), state)).collect::<HashMap<_, _>>()
    });
    move |name| {
        let unknown = || mdp.unknown_state(name);
        states.get(name).or_else(|| states.get(&name.replace(", ", ","))).copied().ok_or_else(unknown)
    }
}

/// The numbers of states and actions that are given by name.
fn find_pairs<'a>(
    mdp: &FiniteMdp,
    names: impl Iterator<Item = (&'a String, &'a String)>,
) -> Result<Vec<(usize, usize)>, Invalid> {
    let number = state_numbers(mdp);
    let find = |(name, action): (&String, &String)| {
        let state = number(name)?;
        let allowed = || mdp.actions(state).map(|action| mdp.action_name(action));
        let found = mdp.actions(state).find(|&candidate| mdp.action_name(candidate) == *action);
        Ok((
            state,
            found.ok_or_else(|| Invalid::unknown("action", action, allowed()).at(format!("state {name}")))?,
        ))
    };
    names.map(find).collect()
}

impl SoftmaxSpec {
    /// The forbidden state-action pairs. In a world that hides its states, a ban holds in all of them.
    pub(super) fn forbidden_pairs(&self, mdp: &FiniteMdp) -> Result<Vec<(usize, usize)>, Invalid> {
        let actions = mdp.action_count();
        require!(
            self.start.is_empty()
                || self.start.len() == actions
                    && self.start.iter().all(|&chance| chance > 0.0 && chance <= 1.0),
            "start: it needs a probability above 0 for each of the {actions} actions"
        );
        let names =
            self.forbid.iter().flat_map(|(state, actions)| actions.iter().map(move |action| (state, action)));
        let mut pairs = find_pairs(mdp, names).map_err(|error| error.at("forbid"))?;
        if mdp.is_aliased() {
            pairs = pairs
                .iter()
                .flat_map(|&(_, action)| mdp.states().map(move |state| (state, action)))
                .collect();
        }
        pairs.sort_unstable();
        pairs.dedup();
        for banned in pairs.chunk_by(|a, b| a.0 == b.0) {
            let state = banned[0].0;
            require!(
                banned.len() < mdp.actions(state).count(),
                "forbid: state {} must keep one action",
                mdp.state_name(state)
            );
        }
        Ok(pairs)
    }
}
