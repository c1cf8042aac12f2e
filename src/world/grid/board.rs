//! A map once its letters are read: which tile lies where, and where a move lands.

use super::{Coordinates, Direction, Effect, Grid, Rewards, Tile};
use crate::error::{Invalid, require};
use crate::world::FiniteMdp;

const MAX_LETTERS: usize = 200;

/// States are numbered row by row from the top left. With a lever there is a second layer of
/// states, in which the doors are open.
#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    pub rows: usize,
    pub columns: usize,
    pub layers: usize,
    /// The direction of each action.
    pub directions: Vec<Direction>,
    pub wind: Vec<i8>,
    pub rewards: Rewards,
    coordinates: Coordinates,
    /// The tiles that occur on the map, and each cell's position among them.
    tiles: Vec<Tile>,
    tile_of_cell: Vec<u8>,
}

impl Board {
    /// Reads the map. It need not be playable yet, so that the editor can draw a half-finished one.
    pub fn new(grid: &Grid) -> Result<Self, Invalid> {
        let (rows, columns) = grid.size();
        require!(rows > 0, "map: it is empty");
        require!(grid.cells.len() <= MAX_LETTERS, "cells: the limit is {MAX_LETTERS} letters");
        FiniteMdp::check_size(rows.saturating_mul(columns), 1).map_err(|error| error.at("map"))?;
        let mut tiles: Vec<Tile> = Vec::new();
        let mut seen: Vec<(char, u8)> = Vec::new();
        let mut tile_of_cell = Vec::with_capacity(rows * columns);
        for (row, letters) in (1..).zip(grid.rows()) {
            let length = letters.chars().count();
            require!(length == columns, "map: row {row} has {length} cells, but row 1 has {columns}");
            for (column, letter) in (1..).zip(letters.chars()) {
                if seen.iter().all(|known| known.0 != letter) {
                    let tile = grid.tile(letter).ok_or_else(|| {
                        grid.unknown_letter(letter).at(format!("map: row {row}, column {column}"))
                    })?;
                    let index = tiles.iter().position(|known| *known == tile).unwrap_or(tiles.len());
                    require!(index < MAX_LETTERS, "map: the limit is {MAX_LETTERS} letters");
                    if index == tiles.len() {
                        tiles.push(tile);
                    }
                    seen.push((letter, index as u8));
                }
                tile_of_cell.extend(seen.iter().find(|known| known.0 == letter).map(|known| known.1));
            }
        }
        let winds = grid.wind.len();
        require!(
            winds == 0 || winds == columns,
            "wind: it needs one number for each of the {columns} columns, not {winds}"
        );
        Ok(Self {
            rows,
            columns,
            layers: 1 + usize::from(tiles.iter().any(|tile| tile.effect == Effect::Lever)),
            directions: grid.moves.directions(),
            wind: grid.wind.clone(),
            rewards: grid.rewards,
            coordinates: grid.coordinates,
            tiles,
            tile_of_cell,
        })
    }

    /// How many cells the map has.
    pub fn cell_count(&self) -> usize {
        self.tile_of_cell.len()
    }

    /// A state's cell, in reading order.
    pub fn cell(&self, state: usize) -> usize {
        state - self.layer(state) * self.cell_count()
    }

    /// 1 if the door is open in this state, and otherwise 0.
    pub fn layer(&self, state: usize) -> usize {
        usize::from(state >= self.cell_count())
    }

    /// Where a state is, from the top left.
    pub fn row_and_column(&self, state: usize) -> (usize, usize) {
        (self.cell(state) / self.columns, self.cell(state) % self.columns)
    }

    /// The state at a place.
    pub fn state(&self, layer: usize, row: usize, column: usize) -> usize {
        (layer * self.rows + row) * self.columns + column
    }

    /// What is at a state's cell.
    pub fn tile(&self, state: usize) -> &Tile {
        &self.tiles[usize::from(self.tile_of_cell[self.cell(state)])]
    }

    /// The tiles that occur on the map.
    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    /// Whether it is a wall or a shut door.
    pub fn is_blocked(&self, state: usize) -> bool {
        match self.tile(state).effect {
            Effect::Wall => true,
            Effect::Door => self.layer(state) == 0,
            _ => false,
        }
    }

    /// Whether an agent only ever passes through this cell, as it does a cliff.
    pub fn is_passed_through(&self, state: usize) -> bool {
        self.rewards == Rewards::OnEntering
            && matches!(self.tile(state).effect, Effect::Restart | Effect::Jump(_))
    }

    pub(in crate::world) fn has_falls(&self) -> bool {
        self.tiles.iter().any(Tile::is_fall)
    }

    /// The wind's strength in a column.
    pub fn wind_at(&self, column: usize) -> i32 {
        self.wind.get(column).map_or(0, |&wind| wind.into())
    }

    /// Where an action lands, before that cell has its effect. Move and wind are added and then
    /// clipped to the map once (Sutton & Barto, Example 6.5); a wall stops either.
    pub fn landing(&self, state: usize, action: usize, gust: i8) -> usize {
        let (row, column) = self.row_and_column(state);
        let clipped = |row: i32, column: i32| {
            let (row, column) =
                (row.clamp(0, self.rows as i32 - 1), column.clamp(0, self.columns as i32 - 1));
            self.state(self.layer(state), row as usize, column as usize)
        };
        let (wind, direction) = (self.wind_at(column) + i32::from(gust), self.directions[action]);
        let (mut row, mut column) = (row as i32, column as i32);
        if !self.is_blocked(clipped(row + direction.down, column + direction.right)) {
            (row, column) = (row + direction.down, column + direction.right);
        }
        for _ in 0..wind.abs() {
            if !self.is_blocked(clipped(row - wind.signum(), column)) {
                row -= wind.signum();
            }
        }
        clipped(row, column)
    }

    /// Its size, and how its cells are named.
    pub fn describe_coordinates(&self) -> String {
        let (rows, columns) = (self.rows, self.columns);
        let naming = match self.coordinates {
            Coordinates::RowColumn => {
                format!("(row,column), from (0,0) at the top left to ({},{})", rows - 1, columns - 1)
            }
            Coordinates::XY => format!("(x,y), from (1,1) at the bottom left to ({columns},{rows})"),
        };
        format!("the map has {rows} rows and {columns} columns, and its cells are {naming}")
    }

    /// A state's coordinates, for users.
    pub fn state_name(&self, state: usize) -> String {
        let (row, column) = self.row_and_column(state);
        let open = if self.layer(state) == 1 { " open" } else { "" };
        match self.coordinates {
            Coordinates::RowColumn => format!("({row},{column}){open}"),
            Coordinates::XY => format!("({},{}){open}", column + 1, self.rows - row),
        }
    }
}

impl Grid {
    /// The complaint about a letter that this grid does not know.
    pub fn unknown_letter(&self, letter: char) -> Invalid {
        let known: Vec<String> = self.palette().iter().map(|tile| tile.letter.into()).collect();
        Invalid(format!("unknown letter `{}`; the letters are {}", letter.escape_debug(), known.join(" ")))
    }
}
