//! The rewards, slips and time limit that a bare map gets.

use crate::choice;
use crate::world::Grid;
use crate::world::grid::{Cell, Coordinates, Rewards, Slip, StepReward};

choice! {
    /// The game that a bare map is taken for.
    MapRules("rules", "Rules"), live false {
        Lake: "FrozenLake", Steps: "a shortest path", Exits: "exits that pay 1 and −1", Cs188: "Berkeley's CS188",
    }
}

impl MapRules {
    /// The game that a map's letters suggest.
    pub fn of(map: &[String]) -> Self {
        let count = |letters: &str| {
            map.iter().flat_map(|row| row.chars()).filter(|&letter| letters.contains(letter)).count()
        };
        let (ice, others) = (count("F"), count(".#"));
        if count("+-") > 0 {
            Self::Exits
        } else if count("CLD") == 0 && (others == 0 || ice > count(".")) {
            Self::Lake
        } else {
            Self::Steps
        }
    }

    /// The map under these rules. Letters that have a meaning already keep it.
    pub fn apply(self, grid: Grid) -> Grid {
        let (rows, columns) = grid.size();
        let (has_holes, own_cells) = (grid.map.iter().any(|row| row.contains('H')), grid.cells.clone());
        let paying = |letter, reward| (letter, Cell { reward: Some(reward), ..Cell::default() });
        let won_or_lost = [paying('G', 1.0), paying('H', -1.0)];
        let mut grid = match self {
            Self::Lake => Grid::frozen_lake(grid.map),
            Self::Steps => {
                // A hole must cost more than the longest walk, or jumping in would be the best way to stop paying.
                let cost = 10_u64.pow((2 * rows * columns).max(100).saturating_sub(1).ilog10() + 1) as f64;
                Grid { cells: has_holes.then(|| paying('H', -cost)).into_iter().collect(), ..grid }
            }
            // In a large world, even the textbook's small cost would make the bad exit the best.
            Self::Exits => Grid {
                step_reward: StepReward(if rows * columns <= 25 { -0.04 } else { 0.0 }),
                cells: won_or_lost.into(),
                ..grid
            },
            Self::Cs188 => Grid {
                step_reward: StepReward(0.0),
                slip: Slip(0.2),
                rewards: Rewards::OnLeaving,
                coordinates: Coordinates::XY,
                cells: won_or_lost.into(),
                ..grid
            },
        };
        grid.cells.retain(|&letter, _| self == Self::Lake || grid.map.iter().any(|row| row.contains(letter)));
        grid.cells.extend(own_cells);
        grid
    }

    /// Gymnasium cuts a lake's episodes off. On a lake much larger than its own, no agent could then get across.
    pub fn time_limit(self, grid: &Grid) -> Option<f64> {
        let (rows, columns) = grid.size();
        (self == Self::Lake && rows + columns <= 24).then_some(100.0)
    }
}
