//! One game: its dice, and every position so far.

use rand::{RngExt, SeedableRng};

use super::Position;
use crate::world::Rng;

/// A roll of two dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dice(pub u8, pub u8);

impl Dice {
    /// The 21 different rolls, each with its chance.
    pub fn all() -> impl Iterator<Item = (Self, f32)> {
        let chance = |high, low| if high == low { 1.0 / 36.0 } else { 2.0 / 36.0 };
        (1..=6).flat_map(move |high| (1..=high).map(move |low| (Self(high, low), chance(high, low))))
    }

    fn roll(rng: &mut Rng) -> Self {
        Self(rng.random_range(1..=6), rng.random_range(1..=6))
    }
}

impl std::fmt::Display for Dice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{}", self.0.max(self.1), self.0.min(self.1))
    }
}

/// The positions and rolls of one game.
#[derive(Clone, Debug)]
pub struct Game {
    /// The position before each turn, and then the present one.
    pub positions: Vec<Position>,
    /// The roll in each of those positions.
    pub rolls: Vec<Dice>,
    white_began: bool,
    rng: Rng,
}

impl Game {
    /// Each seed has a series of games. A game's dice do not depend on its moves, or on the other games.
    pub fn new(seed: u64, number: u64) -> Self {
        let mut rng = Rng::seed_from_u64(Rng::seed_from_u64(seed).random::<u64>().wrapping_add(number));
        // Each player throws one die, again if they tie, and the higher begins with both.
        let mut dice = Dice(0, 0);
        while dice.0 == dice.1 {
            dice = Dice::roll(&mut rng);
        }
        Self { positions: vec![Position::START], rolls: vec![dice], white_began: dice.0 > dice.1, rng }
    }

    /// A game that begins in a given position, with White on roll.
    pub fn from_position(position: Position, seed: u64) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        Self { positions: vec![position], rolls: vec![Dice::roll(&mut rng)], white_began: true, rng }
    }

    /// How many moves have been made.
    pub fn turns(&self) -> usize {
        self.positions.len() - 1
    }

    /// The position now, for the side on roll.
    pub fn position(&self) -> &Position {
        &self.positions[self.turns()]
    }

    /// The roll that is to be played.
    pub fn dice(&self) -> Dice {
        self.rolls[self.turns()]
    }

    /// Whether White is on roll once this many turns have been played.
    pub fn is_whites(&self, turn: usize) -> bool {
        turn.is_multiple_of(2) == self.white_began
    }

    /// Ends the turn in one of its results, and rolls for the next.
    pub fn play(&mut self, result: Position) {
        self.positions.push(result);
        self.rolls.push(Dice::roll(&mut self.rng));
    }

    /// The points that White has won, or minus those lost, once the game is over.
    pub fn whites_points(&self) -> Option<f64> {
        let sign = if self.is_whites(self.turns()) { -1.0 } else { 1.0 };
        self.position().points_won().map(|points| sign * f64::from(points))
    }
}
