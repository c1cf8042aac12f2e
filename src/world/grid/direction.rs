//! The ways to move on a grid.

use super::Moves;

/// A move, as rows down and columns to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Direction {
    pub down: i32,
    pub right: i32,
}

const fn toward(down: i32, right: i32) -> Direction {
    Direction { down, right }
}

/// Clockwise from up, then standing still.
const COMPASS: [(Direction, &str, char); 9] = [
    (toward(-1, 0), "up", '↑'),
    (toward(-1, 1), "up-right", '↗'),
    (toward(0, 1), "right", '→'),
    (toward(1, 1), "down-right", '↘'),
    (toward(1, 0), "down", '↓'),
    (toward(1, -1), "down-left", '↙'),
    (toward(0, -1), "left", '←'),
    (toward(-1, -1), "up-left", '↖'),
    (toward(0, 0), "stay", '•'),
];

impl Direction {
    /// No move at all.
    pub const STAY: Self = toward(0, 0);

    /// In a word.
    pub fn name(self) -> &'static str {
        COMPASS.iter().find(|point| point.0 == self).map_or("?", |point| point.1)
    }

    /// As one character.
    pub fn arrow(self) -> char {
        COMPASS.iter().find(|point| point.0 == self).map_or('?', |point| point.2)
    }

    /// Reads a word such as `left` or `west`, its first letter, or an arrow.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase();
        let name = match name.as_str() {
            "north" | "n" => "up",
            "east" | "e" => "right",
            "south" | "s" => "down",
            "west" | "w" => "left",
            other => other,
        };
        COMPASS
            .iter()
            .find(|point| point.1 == name)
            .map(|point| point.0)
            .or_else(|| Self::from_arrow(name.parse().ok()?))
    }

    /// Reads an arrow, or one of `^ > v <` and `U R D L`.
    pub fn from_arrow(arrow: char) -> Option<Self> {
        let arrow = match arrow.to_ascii_uppercase() {
            '^' | 'U' => '↑',
            '>' | 'R' => '→',
            'V' | 'D' => '↓',
            '<' | 'L' => '←',
            other => other,
        };
        COMPASS.iter().find(|point| point.2 == arrow).map(|point| point.0)
    }

    pub(super) fn is_perpendicular_to(self, other: Self) -> bool {
        self != Self::STAY && other != Self::STAY && self.down * other.down + self.right * other.right == 0
    }
}

impl Moves {
    /// The direction of each action.
    pub fn directions(self) -> Vec<Direction> {
        let points: &[usize] = match self {
            Self::Four => &[0, 2, 4, 6],
            Self::Eight => &[0, 1, 2, 3, 4, 5, 6, 7],
            Self::EightAndStay => &[0, 1, 2, 3, 4, 5, 6, 7, 8],
            Self::FrozenLake => &[6, 4, 2, 0],
        };
        points.iter().map(|&point| COMPASS[point].0).collect()
    }
}
