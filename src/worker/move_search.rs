//! Searches for a backgammon move, for the user's opponent or for a hint.

use std::sync::Arc;

use super::{Worker, WorkerLink};
use crate::agent::deep::td_gammon::{Candidate, Player, Scratch};
use crate::world::backgammon::{Dice, Position};

const LISTED: usize = 12;

#[derive(Clone)]
pub struct MoveQuery {
    pub player: Arc<Player>,
    pub position: Position,
    pub dice: Dice,
    pub plies: u8,
}

impl PartialEq for MoveQuery {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.player, &other.player)
            && (self.position, self.dice, self.plies) == (other.position, other.dice, other.plies)
    }
}

pub struct MoveSuggestion {
    pub puzzle: MoveQuery,
    /// The best few, in order, with their names.
    pub moves: Vec<(Candidate, String)>,
    pub legal_moves: usize,
}

#[derive(Default)]
pub struct MoveSearchWorker(Scratch);

impl Worker for MoveSearchWorker {
    type Request = MoveQuery;
    type Answer = MoveSuggestion;

    fn handle(&mut self, puzzle: MoveQuery, _: &WorkerLink<MoveSuggestion>) -> Option<MoveSuggestion> {
        let ranked = puzzle.player.rank(&puzzle.position, puzzle.dice, puzzle.plies, &mut self.0);
        let named =
            |candidate: &Candidate| (*candidate, puzzle.position.describe(puzzle.dice, &candidate.result));
        Some(MoveSuggestion {
            moves: ranked.iter().take(LISTED).map(named).collect(),
            legal_moves: ranked.len(),
            puzzle,
        })
    }
}
