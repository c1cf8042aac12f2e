//! What the network estimates.

use crate::world::backgammon::{OFF, Position};

/// One player's chances of winning, winning a gammon, winning a backgammon, losing a gammon and losing a
/// backgammon. Each includes the greater results: a gammon is also a win.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chances(pub [f32; Self::COUNT]);

impl Chances {
    /// How many outputs the network has.
    pub const COUNT: usize = 5;

    /// Those of the player on roll. The rules settle some of them, whatever the network says.
    #[inline]
    pub(super) fn of(position: &Position, outputs: &[f32]) -> Self {
        if let Some(points) = position.points_won() {
            return Self([0.0, 0.0, 0.0, f32::from(points >= 2), f32::from(points == 3)]);
        }
        // A player who has borne off a chequer cannot lose a gammon.
        let [mine, theirs] = [position.waiting, position.on_roll].map(|loser| f32::from(loser[OFF] == 0));
        Self([outputs[0], outputs[1] * mine, outputs[2] * mine, outputs[3] * theirs, outputs[4] * theirs])
    }

    /// The chance of a win of any kind.
    pub fn win(self) -> f32 {
        self.0[0]
    }

    /// The expected points.
    #[inline]
    pub fn equity(self) -> f32 {
        let [win, gammon, backgammon, gammoned, backgammoned] = self.0;
        2.0 * win - 1.0 + gammon + backgammon - gammoned - backgammoned
    }

    /// The same chances, seen from the other side.
    #[inline]
    pub fn for_the_opponent(self) -> Self {
        let [win, gammon, backgammon, gammoned, backgammoned] = self.0;
        Self([1.0 - win, gammoned, backgammoned, gammon, backgammon])
    }

    /// These, moved this share of the way toward others.
    #[inline]
    pub(super) fn blend(self, others: Self, share: f32) -> Self {
        Self(std::array::from_fn(|index| self.0[index] + share * (others.0[index] - self.0[index])))
    }
}
