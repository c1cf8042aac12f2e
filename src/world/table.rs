//! A world given as a numbered transition table, as Gymnasium's toy-text environments keep it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::grid::{Board, Cell, Direction, Effect};
use super::{FiniteMdp, Grid, Layout, Outcome, Role};
use crate::error::{Invalid, require};

/// Probability, next state, reward, and whether the transition ends the episode.
pub type Entry = (f64, u32, f64, bool);

/// The arrays are shared, because every undo step holds a copy of the preset.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransitionTable {
    /// The probability of starting in each state.
    pub start: Arc<Vec<f64>>,
    /// For each state, for each action, its entries. An action with none is not allowed, and a state with none is an end.
    pub transitions: Arc<Vec<Vec<Vec<Entry>>>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub state_names: Arc<Vec<String>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub action_names: Vec<String>,
    /// A letter for each state, to draw it by. The entries alone say what happens.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub map: Vec<String>,
}

impl TransitionTable {
    /// Whether a state has no entries at all.
    pub fn is_end(&self, state: usize) -> bool {
        self.transitions.get(state).is_some_and(|row| row.iter().all(Vec::is_empty))
    }

    pub(super) fn compile(&self) -> Result<FiniteMdp, Invalid> {
        let (states, starts) = (self.transitions.len(), self.start.len());
        let actions = self.transitions.first().map_or(0, Vec::len);
        FiniteMdp::check_size(states, actions)?;
        require!(
            starts == states,
            "start: it needs one probability for each of the {states} states, not {starts}"
        );
        let mut roles = Vec::with_capacity(states);
        for (state, row) in self.transitions.iter().enumerate() {
            require!(
                row.len() == actions,
                "state {state} has {} actions, but state 0 has {actions}",
                row.len()
            );
            let absorbs = |&(_, next, reward, ends): &Entry| ends && next as usize == state && reward == 0.0;
            roles.push(if row.iter().flatten().all(absorbs) { Role::Exit } else { Role::Ordinary });
        }
        let is_end: Vec<bool> = (0..states).map(|state| self.is_end(state)).collect();
        let layout = self.layout(states, actions)?;
        let board = if let Layout::Grid(board) = &layout { Some(board.clone()) } else { None };
        let starts = self.start.iter().copied().enumerate().collect();
        FiniteMdp::build(roles, actions, starts, layout, |state, action, outcomes| {
            if is_end[state] {
                outcomes.push(Outcome::new(1.0, state, 0.0, true));
            }
            for &(probability, next, reward, ends) in &self.transitions[state][action] {
                let next = next as usize;
                let mut outcome =
                    Outcome::new(probability, next, reward, ends || is_end.get(next) == Some(&true));
                outcome.details.fell = board.as_ref().is_some_and(|board| {
                    next < states && next != state && board.tile(next).is_fall() || is_cliffs(board, reward)
                });
                outcomes.push(outcome);
            }
        })
    }

    fn layout(&self, states: usize, actions: usize) -> Result<Layout, Invalid> {
        let names = |field: &str, names: &[String], count: usize| -> Result<Vec<String>, Invalid> {
            require!(
                names.is_empty() || names.len() == count,
                "{field}: it needs {count} names, not {}",
                names.len()
            );
            require!(
                names.iter().collect::<foldhash::HashSet<_>>().len() == names.len(),
                "{field}: a name is listed twice"
            );
            Ok(if names.is_empty() {
                (0..count).map(|number| number.to_string()).collect()
            } else {
                names.to_vec()
            })
        };
        if !self.map.is_empty() {
            self.board(states, actions).map(Layout::Grid)
        } else if self.state_names.is_empty() && self.action_names.is_empty() {
            Ok(Layout::Numbered)
        } else {
            let states = names("state_names", &self.state_names, states)?;
            Ok(Layout::Named { states, actions: names("action_names", &self.action_names, actions)? })
        }
    }

    fn board(&self, states: usize, actions: usize) -> Result<Board, Invalid> {
        let mut grid = Grid::with_map(self.map.clone());
        let plain = Board::new(&grid)?;
        require!(
            plain.cell_count() == states && plain.layers == 1,
            "map: it needs one cell for each of the {states} states, not {}",
            plain.cell_count() * plain.layers
        );
        // The labels on the map must be the table's own numbers.
        let entries = || self.transitions.iter().flatten().flatten();
        for tile in plain.tiles().iter().filter(|tile| matches!(tile.effect, Effect::End | Effect::Restart)) {
            let enters = |entry: &&Entry| (entry.1 as usize) < states && plain.tile(entry.1 as usize) == tile;
            let rewards = entries()
                .filter(|entry| tile.effect == Effect::Restart || enters(entry))
                .map(|entry| entry.2);
            let reward = rewards.reduce(|a, b| {
                if tile.effect == Effect::Restart {
                    a.min(b)
                } else if a.abs() > b.abs() {
                    a
                } else {
                    b
                }
            });
            let is_shown =
                |reward: &f64| tile.reward.is_some() || *reward > 0.0 || *reward < 0.0 && tile.is_fall();
            grid.cells.insert(tile.letter, Cell { reward: reward.filter(is_shown), ..Cell::default() });
        }
        let mut board = Board::new(&grid)?;
        board.directions = (0..actions).map(|action| self.direction(&plain, action)).collect();
        require!(
            board
                .directions
                .iter()
                .enumerate()
                .all(|(action, way)| !board.directions[..action].contains(way)),
            "map: each action must move its own way; name them `up`, `right`, `down` and `left`, or leave the map out"
        );
        Ok(board)
    }

    /// The way that an action is named after, or else the way that it takes the agent on average.
    fn direction(&self, board: &Board, action: usize) -> Direction {
        if let Some(way) = self.action_names.get(action).and_then(|name| Direction::named(name)) {
            return way;
        }
        let (mut down, mut right) = (0.0, 0.0);
        for (state, row) in self.transitions.iter().enumerate() {
            for &(probability, next, ..) in
                row[action].iter().filter(|entry| (entry.1 as usize) < board.cell_count())
            {
                let (from, to) = (board.row_and_column(state), board.row_and_column(next as usize));
                if from.0.abs_diff(to.0) <= 1 && from.1.abs_diff(to.1) <= 1 {
                    down += probability * (to.0 as f64 - from.0 as f64);
                    right += probability * (to.1 as f64 - from.1 as f64);
                }
            }
        }
        let longest = f64::max(f64::abs(down), f64::abs(right));
        Direction { down: (down / longest).round() as i32, right: (right / longest).round() as i32 }
    }
}

/// A fall over a cliff lands on the start, so only its reward tells it from a plain move.
fn is_cliffs(board: &Board, reward: f64) -> bool {
    board.tiles().iter().any(|tile| tile.effect == Effect::Restart && tile.reward == Some(reward))
}
