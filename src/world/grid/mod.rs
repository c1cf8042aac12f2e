//! Grid worlds: a map of letters, what each letter means, and how moves go astray.

mod board;
mod cell;
mod direction;
mod dynamics;
mod editing;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use board::Board;
pub use cell::{Cell, Effect, STANDARD_LETTERS, Tile};
pub use direction::Direction;

use crate::param::Setting;
use crate::{choice, number};

number! {
    /// The chance that a move goes astray.
    Slip("slip", "Slip") = 0.0, Real [0.0, 1.0], slider [0.0, 1.0], live true
}
number! {
    /// The reward for a move, wherever a cell has no reward of its own.
    StepReward("step_reward", "Step reward") = -1.0, Real [-1e9, 1e9], slider [-2.0, 0.5], live true
}
number! {
    /// Added to the reward when a move runs into a wall or the edge.
    BumpReward("bump_reward", "Bump reward") = 0.0, Real [-1e9, 1e9], slider [-5.0, 0.0], live true
}
number! {
    /// The standard deviation of normal noise on every reward.
    RewardNoise("reward_noise", "Reward noise") = 0.0, Real [0.0, 1e9], slider [0.0, 5.0], live true
}
number! {
    /// The chance that the wind, where there is any, is one cell stronger or weaker than usual.
    Gusts("gusts", "Gusts") = 0.0, Real [0.0, 1.0], slider [0.0, 1.0], live true
}
choice! {
    /// Where a slip leads: to either side, in one of the other directions, or in any direction,
    /// the intended one included.
    SlipTo("slip_to", "Slips go"), live true {
        Sideways: "sideways", OtherWays: "any other way", AnyWay: "any way at all",
    }
}
choice! {
    /// The actions. They are numbered clockwise from up, except in FrozenLake's order: left, down,
    /// right, up.
    Moves("moves", "Moves"), live false {
        Four: "four", Eight: "eight", EightAndStay: "eight, or stay", FrozenLake: "four (lake order)",
    }
}
choice! {
    /// When a cell pays its reward and has its effect: on the move that enters it, or on the move
    /// that leaves it. Leaving is the textbook's R(s), where an exit's utility is its reward.
    Rewards("rewards", "Rewards"), live false { OnEntering: "on entering", OnLeaving: "on leaving" }
}
choice! {
    /// Where episodes begin: in any cell marked S, or in any cell that is not a wall.
    Start("start", "Start"), live true { Marked: "at S", Anywhere: "anywhere" }
}
choice! {
    /// How cells are named: (row, column) from 0 at the top left, or (x, y) from 1 at the bottom left.
    Coordinates("coordinates", "Cell names"), live false { RowColumn: "(row, column)", XY: "(x, y)" }
}

/// A grid world as a preset describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grid {
    pub map: Vec<String>,
    /// Letters of this map's own, and changes to the standard ones.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub cells: BTreeMap<char, Cell>,
    pub step_reward: StepReward,
    pub bump_reward: BumpReward,
    pub reward_noise: RewardNoise,
    pub rewards: Rewards,
    pub moves: Moves,
    pub slip: Slip,
    pub slip_to: SlipTo,
    /// For each column, how many cells upward it blows an agent that leaves it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub wind: Vec<i8>,
    pub gusts: Gusts,
    pub start: Start,
    pub coordinates: Coordinates,
}

impl Default for Grid {
    fn default() -> Self {
        Self::with_map(
            ["............", "............", "............", "SCCCCCCCCCCG"].map(String::from).into(),
        )
    }
}

impl Grid {
    /// This map, with standard letters and default settings.
    pub fn with_map(map: Vec<String>) -> Self {
        Self {
            map,
            cells: BTreeMap::new(),
            step_reward: StepReward::default(),
            bump_reward: BumpReward::default(),
            reward_noise: RewardNoise::default(),
            rewards: Rewards::default(),
            moves: Moves::default(),
            slip: Slip::default(),
            slip_to: SlipTo::default(),
            wind: Vec::new(),
            gusts: Gusts::default(),
            start: Start::default(),
            coordinates: Coordinates::default(),
        }
    }

    /// This map under the rules of Gymnasium's slippery FrozenLake.
    pub fn frozen_lake(map: Vec<String>) -> Self {
        Self {
            cells: [('G', Cell { reward: Some(1.0), ..Cell::default() })].into(),
            step_reward: StepReward(0.0),
            moves: Moves::FrozenLake,
            slip: Slip(2.0 / 3.0),
            ..Self::with_map(map)
        }
    }

    pub(super) fn settings(&mut self) -> Vec<&mut dyn Setting> {
        vec![
            &mut self.slip,
            &mut self.step_reward,
            &mut self.slip_to,
            &mut self.moves,
            &mut self.rewards,
            &mut self.bump_reward,
            &mut self.reward_noise,
            &mut self.gusts,
            &mut self.start,
            &mut self.coordinates,
        ]
    }
}
