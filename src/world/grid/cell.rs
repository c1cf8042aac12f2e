//! What the letters of a map mean.

use serde::{Deserialize, Serialize};

use super::Grid;

/// What a cell does to the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effect {
    /// Nothing: it is ordinary ground.
    Stay,
    /// Ends the episode.
    End,
    /// Sends the agent back to the start, in the same episode.
    Restart,
    /// Sends the agent to a cell with this letter.
    Jump(char),
    /// Cannot be entered.
    Wall,
    /// Opens the doors for the rest of the episode.
    Lever,
    /// A wall until a lever has been pressed.
    Door,
}

/// A preset's definition of a letter. What it leaves out comes from the standard letter, if any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cell {
    /// Paid in place of the step reward.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reward: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub then: Option<Effect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// A letter's whole meaning.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    pub letter: char,
    pub name: String,
    pub reward: Option<f64>,
    pub effect: Effect,
}

/// The letters that need no definition, with their names, rewards and effects.
pub const STANDARD_LETTERS: [(char, &str, Option<f64>, Effect); 11] = [
    ('.', "Floor", None, Effect::Stay),
    ('#', "Wall", None, Effect::Wall),
    ('S', "Start", None, Effect::Stay),
    ('G', "Goal", None, Effect::End),
    ('C', "Cliff", Some(-100.0), Effect::Restart),
    ('H', "Hole", None, Effect::End),
    ('+', "Exit", Some(1.0), Effect::End),
    ('-', "Exit", Some(-1.0), Effect::End),
    ('L', "Lever", None, Effect::Lever),
    ('D', "Door", None, Effect::Door),
    ('F', "Ice", None, Effect::Stay),
];

impl Tile {
    /// Whether coming here is a mishap: a cliff, a hole, or an exit that costs.
    pub fn is_fall(&self) -> bool {
        match self.effect {
            Effect::Restart => self.reward.is_none_or(|reward| reward <= 0.0),
            Effect::End => {
                self.letter != 'G' && self.reward.map_or(self.letter == 'H', |reward| reward < 0.0)
            }
            _ => false,
        }
    }
}

impl Grid {
    /// What a letter means in this grid. Lower case stands for upper case unless it has its own meaning.
    pub fn tile(&self, letter: char) -> Option<Tile> {
        self.exact_tile(letter).or_else(|| self.exact_tile(letter.to_ascii_uppercase()))
    }

    fn exact_tile(&self, letter: char) -> Option<Tile> {
        let standard = STANDARD_LETTERS.iter().find(|standard| standard.0 == letter);
        let own = self.cells.get(&letter);
        let is_landing = || self.cells.values().any(|cell| cell.then == Some(Effect::Jump(letter)));
        if standard.is_none() && own.is_none() && !is_landing() {
            return None;
        }
        let own = own.cloned().unwrap_or_default();
        let standard = standard.filter(|standard| own.then.is_none_or(|effect| effect == standard.3));
        Some(Tile {
            letter,
            name: own.name.or(standard.map(|standard| standard.1.into())).unwrap_or_else(|| letter.into()),
            reward: own.reward.or(standard.and_then(|standard| standard.2)),
            effect: own.then.or(standard.map(|standard| standard.3)).unwrap_or(Effect::Stay),
        })
    }

    /// Every letter that this grid knows.
    pub fn palette(&self) -> Vec<Tile> {
        let landings = self.cells.values().filter_map(|cell| match cell.then {
            Some(Effect::Jump(letter)) => Some(letter),
            _ => None,
        });
        let mut tiles: Vec<Tile> = Vec::new();
        for letter in STANDARD_LETTERS.iter().map(|s| s.0).chain(self.cells.keys().copied()).chain(landings) {
            if tiles.iter().all(|tile| tile.letter != letter) {
                tiles.extend(self.exact_tile(letter));
            }
        }
        tiles
    }
}
