//! Mazes of 0s and 1s. People use either for the wall.

use super::ASKS;
use super::number_grid::{Row, check_width, number};
use crate::error::{Invalid, require};
use crate::world::FiniteMdp;

/// Rows of `0`, `1`, `S` and `G`.
pub(super) struct Maze {
    cells: Vec<char>,
    width: usize,
}

impl Maze {
    /// None if these rows hold anything else.
    pub fn recognise(rows: &[Row]) -> Result<Option<Self>, Invalid> {
        let letters = |cells: &[&str]| -> Vec<char> {
            let letter = |cell: &&str| match (number(cell), cell.parse::<char>()) {
                (Some(0.0), _) => '0',
                (Some(1.0), _) => '1',
                (_, letter) => letter.unwrap_or('?'),
            };
            let letters: String =
                if let [only] = cells { (*only).to_owned() } else { cells.iter().map(letter).collect() };
            letters.to_ascii_uppercase().replace('E', "G").chars().collect()
        };
        let rows: Vec<_> = rows.iter().map(|(line, cells)| (*line, letters(cells))).collect();
        let cells: Vec<char> = rows.iter().flat_map(|row| row.1.iter().copied()).collect();
        // With a start and no goal, the 1 is more likely a reward.
        if !cells.iter().all(|&cell| "01SG".contains(cell))
            || !cells.iter().any(char::is_ascii_digit)
            || cells.contains(&'S') && !cells.contains(&'G')
        {
            return Ok(None);
        }
        FiniteMdp::check_size(cells.len(), 1)?;
        check_width(&rows)?;
        Ok(Some(Self { cells, width: rows[0].1.len() }))
    }

    fn border(&self) -> Vec<usize> {
        let is_inside = |cell: &usize| {
            (self.width..self.cells.len() - self.width).contains(cell)
                && (1..self.width - 1).contains(&(cell % self.width))
        };
        (0..self.cells.len()).filter(|cell| !is_inside(cell)).collect()
    }

    /// The start and the goal: as marked, or else the two gaps in its border, or else its first and last open cells.
    fn ends(&self, wall: char) -> Option<(usize, usize)> {
        let is_open = |cell: &usize| self.cells[*cell] != wall;
        let gaps: Vec<usize> = self.border().into_iter().filter(is_open).collect();
        let open = if gaps.len() == 2 { gaps } else { (0..self.cells.len()).filter(is_open).collect() };
        let marked = |letter| self.cells.iter().position(|&cell| cell == letter);
        let goal = marked('G').or(open.last().copied())?;
        Some((marked('S').or(open.into_iter().find(|&cell| cell != goal))?, goal))
    }

    fn has_a_way_through(&self, wall: char) -> bool {
        let Some((start, goal)) = self.ends(wall) else { return false };
        let (mut is_reached, mut frontier) = (vec![false; self.cells.len()], vec![start]);
        while let Some(cell) = frontier.pop() {
            if cell < self.cells.len()
                && self.cells[cell] != wall
                && !std::mem::replace(&mut is_reached[cell], true)
            {
                frontier.extend([cell.wrapping_sub(self.width), cell + self.width]);
                frontier.extend((cell % self.width > 0).then(|| cell - 1));
                frontier.extend((cell % self.width + 1 < self.width).then_some(cell + 1));
            }
        }
        is_reached[goal]
    }

    /// The wall, if only one reading makes sense.
    fn wall(&self) -> Option<char> {
        let is_marked = self.cells.contains(&'S');
        let is_enclosed_by =
            |wall| self.border().iter().filter(|&&cell| self.cells[cell] != wall).count() <= 2;
        let corners = [self.cells[0], self.cells[self.cells.len() - 1]];
        let is_possible = |wall| {
            self.has_a_way_through(wall) && (is_marked || is_enclosed_by(wall) || !corners.contains(&wall))
        };
        match (is_possible('0'), is_possible('1')) {
            (true, false) => Some('0'),
            (false, true) => Some('1'),
            // A border of 1s is a wall by both the picture and the custom.
            (true, true) if is_enclosed_by('1') => Some('1'),
            _ => None,
        }
    }

    /// The map in letters, and a sentence on how it was read.
    pub fn into_map(mut self, wall: Option<f64>) -> Result<(Vec<String>, String), Invalid> {
        require!(matches!(wall, None | Some(0.0 | 1.0)), "--wall: this maze has only 0 and 1");
        let wall = wall.map(|wall| if wall == 1.0 { '1' } else { '0' }).or_else(|| self.wall());
        let wall = wall.ok_or_else(|| {
            Invalid(format!("either 0 or 1 could be this maze's wall{ASKS} with `--wall 1` or `--wall 0`"))
        })?;
        let (start, goal) =
            self.ends(wall).ok_or_else(|| Invalid("the maze needs two open cells".to_owned()))?;
        let mut remark = format!("{wall} is a wall.");
        for (cell, letter, what) in [(start, 'S', "start"), (goal, 'G', "goal")] {
            if std::mem::replace(&mut self.cells[cell], letter) != letter {
                remark += &format!(
                    " No {letter} marks a {what}, so it is ({},{}).",
                    cell / self.width,
                    cell % self.width
                );
            }
        }
        let letter = |&cell: &char| {
            if cell == wall {
                '#'
            } else if cell.is_ascii_digit() {
                '.'
            } else {
                cell
            }
        };
        Ok((self.cells.chunks(self.width).map(|row| row.iter().map(letter).collect()).collect(), remark))
    }
}
