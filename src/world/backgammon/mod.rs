//! Backgammon without the doubling cube. It is a game, not a world: it has two players, and too many
//! positions to number.

mod game;
mod human_game;
mod moves;
mod notation;
mod position_id;

pub use game::{Dice, Game};
pub use human_game::{ChequerMove, HumanGame};
pub use moves::{PartTurn, Step};

/// How many each side has.
pub const CHEQUERS: u8 = 15;
/// Each player moves from their point 24 toward their point 1. These two places lie beyond the ends.
pub const OFF: usize = 0;
/// The bar's number, as a point.
pub const BAR: usize = 25;
/// The highest point of the home board.
pub const HOME: usize = 6;

/// One player's chequers, by that player's own numbering. The padding makes a side quick to copy and compare.
pub type Side = [u8; 32];

/// The board before a roll. It has no colours, only a player on roll and a player waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub on_roll: Side,
    pub waiting: Side,
}

impl Position {
    /// The opening position.
    pub const START: Self = {
        let mut side = [0; 32];
        (side[24], side[13], side[8], side[6]) = (2, 5, 3, 5);
        Self { on_roll: side, waiting: side }
    };

    /// The same board with the other player on roll.
    #[inline]
    pub fn swapped(&self) -> Self {
        Self { on_roll: self.waiting, waiting: self.on_roll }
    }

    /// The points that the waiting player has just won: 1, 2 for a gammon, or 3 for a backgammon.
    #[inline]
    pub fn points_won(&self) -> Option<u8> {
        (self.waiting[OFF] == CHEQUERS).then(|| match self.on_roll[OFF] {
            0 if points_with(&self.on_roll, 1) >> (BAR - HOME) != 0 => 3,
            0 => 2,
            _ => 1,
        })
    }
}

/// A bit for each point, and for the bar, that holds at least this many chequers.
#[inline]
pub fn points_with(side: &Side, least: u8) -> u32 {
    let mask = |half: usize| {
        let counts = wide::u8x16::from(side.as_chunks::<16>().0[half]);
        counts.max(wide::u8x16::splat(least)).simd_eq(counts).to_bitmask()
    };
    (mask(0) | mask(1) << 16) & !(1 << OFF)
}

/// The same points, as the other player numbers them.
#[inline]
pub fn from_the_other_side(points: u32) -> u32 {
    ((points & !(1 << BAR)).reverse_bits() >> (31 - BAR)) & !(1 << BAR)
}

/// How far a side's chequers have to go in all.
#[inline]
pub fn pips(side: &Side) -> u32 {
    (0..).zip(side).map(|(point, &count): (u16, _)| point * u16::from(count)).sum::<u16>().into()
}
