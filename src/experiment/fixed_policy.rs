//! Turns a preset's fixed policy into probabilities, or says why it does not fit the world.

use std::collections::HashMap;

use super::ExploreSpec;
use crate::solver::{Aim, PATIENT, Policy, Task};
use crate::words::{Invalid, require};
use crate::world::grid::Direction;
use crate::world::{FiniteMdp, World};

impl ExploreSpec {
    /// The policy, if this is a fixed one.
    pub(super) fn fixed_policy(&self, task: &Task) -> Result<Option<Policy>, Invalid> {
        let mdp = &task.mdp;
        Ok(Some(match self {
            Self::Random => Policy::random(mdp),
            Self::Optimal => {
                let optimal = task
                    .solve(&Aim::Optimal, PATIENT)
                    .map_err(|why| Invalid(format!("there is no optimal policy: {why}")))?;
                Policy::choosing(mdp, |state| Some(optimal.decisive_actions()[state]))
            }
            Self::Arrows(rows) => arrows(mdp, rows)?,
            Self::Actions(actions) => named(mdp, actions.iter())?,
            _ => return Ok(None),
        }))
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
    let states: HashMap<String, usize> = mdp.states().map(|state| (mdp.state_name(state), state)).collect();
    let mut chosen = vec![None; mdp.state_count()];
    for (name, action) in actions {
        let unknown = || Invalid::unknown("state", name, mdp.states().map(|state| mdp.state_name(state)));
        let state = *states.get(name).ok_or_else(unknown)?;
        chosen[state] =
            (0..mdp.action_count()).find(|&a| mdp.allows(state, a) && mdp.action_name(a) == *action);
        if chosen[state].is_none() {
            let allowed = mdp.actions(state).map(|action| mdp.action_name(action));
            return Err(Invalid::unknown("action", action, allowed).at(format!("state {name}")));
        }
    }
    Ok(Policy::choosing(mdp, |state| chosen[state]))
}
