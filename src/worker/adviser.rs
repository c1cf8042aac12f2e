//! Searches for a backgammon move, for the user's opponent or for a hint.

use std::sync::Arc;

use super::{Outlet, Worker};
use crate::agent::td_gammon::{Candidate, Player, Scratch};
use crate::world::backgammon::{Dice, Position};

const LISTED: usize = 12;

#[derive(Clone)]
pub struct Puzzle {
    pub player: Arc<Player>,
    pub position: Position,
    pub dice: Dice,
    pub plies: u8,
}

impl PartialEq for Puzzle {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.player, &other.player)
            && (self.position, self.dice, self.plies) == (other.position, other.dice, other.plies)
    }
}

pub struct Advice {
    pub puzzle: Puzzle,
    /// The best few, in order, with their names.
    pub moves: Vec<(Candidate, String)>,
    pub legal_moves: usize,
}

#[derive(Default)]
pub struct Adviser(Scratch);

impl Worker for Adviser {
    type Request = Puzzle;
    type Answer = Advice;

    fn handle(&mut self, puzzle: Puzzle, _: &Outlet<Advice>) -> Option<Advice> {
        let ranked = puzzle.player.rank(&puzzle.position, puzzle.dice, puzzle.plies, &mut self.0);
        let named =
            |candidate: &Candidate| (*candidate, puzzle.position.describe(puzzle.dice, &candidate.result));
        Some(Advice {
            moves: ranked.iter().take(LISTED).map(named).collect(),
            legal_moves: ranked.len(),
            puzzle,
        })
    }
}
