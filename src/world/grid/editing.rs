//! Changes to a grid's map.

use super::{Cell, Effect, Grid};

impl Grid {
    /// The map's rows, without stray spaces or empty rows.
    pub fn rows(&self) -> impl Iterator<Item = &str> {
        self.map.iter().map(|row| row.trim()).filter(|row| !row.is_empty())
    }

    /// The number of rows and of columns.
    pub fn size(&self) -> (usize, usize) {
        (self.rows().count(), self.rows().next().map_or(0, |row| row.chars().count()))
    }

    /// Puts a letter in each of these (row, column) cells.
    pub fn paint(&mut self, cells: impl IntoIterator<Item = (usize, usize)>, letter: char) {
        self.map = self.rows().map(String::from).collect();
        for (row, column) in cells {
            if let Some(row) = self.map.get_mut(row) {
                *row =
                    row.chars().enumerate().map(|(c, old)| if c == column { letter } else { old }).collect();
            }
        }
    }

    /// Cuts or extends the map at its bottom and right edges.
    pub fn resize(&mut self, rows: usize, columns: usize) {
        let fit = |row: &str| row.chars().chain(std::iter::repeat('.')).take(columns).collect();
        self.map = self.rows().chain(std::iter::repeat("")).take(rows).map(fit).collect();
        if !self.wind.is_empty() {
            self.wind.resize(columns, 0);
        }
    }

    /// Replaces the map, keeping the rules and as much of the wind as fits.
    pub fn replace_map(&mut self, map: Vec<String>) {
        self.map = map;
        let (rows, columns) = self.size();
        self.resize(rows, columns);
    }

    /// Defines a new letter, if one is free. A jump lands on the same letter in lower case.
    pub fn add_letter(&mut self, reward: f64, effect: impl Fn(char) -> Effect) -> Option<char> {
        let letter = ('A'..='Z').find(|letter| self.tile(letter.to_ascii_lowercase()).is_none())?;
        let then = Some(effect(letter.to_ascii_lowercase()));
        self.cells.insert(letter, Cell { reward: Some(reward), then, name: None });
        Some(letter)
    }
}
