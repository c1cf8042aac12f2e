//! One update, with the numbers that it used.

use super::Chances;
use crate::format::{fixed, significant};

/// What was learned about one position of a game. All the chances are those of its player on roll.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GameUpdate {
    pub turn: usize,
    pub alpha: f64,
    pub lambda: f64,
    pub old: Chances,
    /// The next position's estimate and its λ-return, which the target blends.
    pub next_value: Chances,
    pub next_return: Chances,
    pub target: Chances,
    pub new: Chances,
}

impl GameUpdate {
    /// The same update, seen from the other side.
    pub fn for_the_opponent(&self) -> Self {
        let [old, next_value, next_return, target, new] =
            [self.old, self.next_value, self.next_return, self.target, self.new]
                .map(Chances::for_the_opponent);
        Self { old, next_value, next_return, target, new, ..*self }
    }

    /// Two lines of working, for the chance of winning.
    pub fn worked(&self) -> [String; 2] {
        let [old, next_value, next_return, target, new] =
            [self.old, self.next_value, self.next_return, self.target, self.new]
                .map(|chances| fixed(100.0 * f64::from(chances.win()), 2));
        let [rest, lambda, alpha] =
            [1.0 - self.lambda, self.lambda, self.alpha].map(|number| significant(number, 3));
        [
            format!(
                "G = (1 − λ) V(s′) + λ G′ = {rest} × {next_value}% + {lambda} × {next_return}% = {target}%"
            ),
            format!("A step of α = {alpha} toward G takes V(s) from {old}% to {new}%"),
        ]
    }
}
