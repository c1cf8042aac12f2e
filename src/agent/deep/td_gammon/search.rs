//! Looking ahead, for play only. One ply values each result directly. Each further ply averages, over the
//! 21 rolls, what follows the reply that the network likes best.

use super::{Chances, Player, Scratch};
use crate::world::backgammon::{Dice, Position};

/// The deepest search.
pub const MAX_PLIES: u8 = 3;

/// Before the second ply and the third: how many candidates go on, and how far behind the best they may be.
const FILTERS: [(usize, f32); 2] = [(8, 0.2), (4, 0.08)];

/// A move, and the mover's chances after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub result: Position,
    pub chances: Chances,
    /// How deeply it was looked at.
    pub plies: u8,
}

impl Player {
    /// All the moves for a roll, best first. Those that passed more filters come before the rest.
    pub fn rank(&self, position: &Position, dice: Dice, plies: u8, scratch: &mut Scratch) -> Vec<Candidate> {
        let best_first = |a: &Candidate, b: &Candidate| b.chances.equity().total_cmp(&a.chances.equity());
        let options = self.options(position, dice, scratch);
        let mut candidates: Vec<_> =
            options.map(|(&result, chances)| Candidate { result, chances, plies: 1 }).collect();
        candidates.sort_by(best_first);
        let mut kept = &mut candidates[..];
        for (plies, (most, margin)) in (2..=plies).zip(FILTERS) {
            let least = kept[0].chances.equity() - margin;
            let count = kept.partition_point(|candidate| candidate.chances.equity() >= least);
            kept = &mut kept[..count.clamp(1, most)];
            for candidate in kept.iter_mut() {
                candidate.chances = self.expected(&candidate.result, plies - 1, scratch).for_the_opponent();
                candidate.plies = plies;
            }
            kept.sort_by(best_first);
        }
        candidates
    }

    /// The chances of the player on roll, looking this many turns ahead.
    fn expected(&self, position: &Position, turns: u8, scratch: &mut Scratch) -> Chances {
        if position.points_won().is_some() {
            return self.value(position, scratch);
        }
        let mut mean = Chances([0.0; Chances::COUNT]);
        for (dice, chance) in Dice::all() {
            let (result, mut chances) = self.greedy(position, dice, scratch);
            if turns > 1 {
                chances = self.expected(&result, turns - 1, scratch).for_the_opponent();
            }
            mean.0.iter_mut().zip(chances.0).for_each(|(sum, part)| *sum += chance * part);
        }
        mean
    }
}
