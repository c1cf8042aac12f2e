//! Maps whose cells are numbers, as in Berkeley's CS188: a number is an exit that pays it.

use std::collections::BTreeMap;

use super::{ASKS, ImportOptions};
use crate::error::{Invalid, require};
use crate::format::shorten;
use crate::world::grid::{Cell, Effect, STANDARD_LETTERS, Start};
use crate::world::{FiniteMdp, Grid};

const MAX_EXITS: usize = 150;

/// A row's line in the file, and its cells.
pub(super) type Row<'a> = (usize, Vec<&'a str>);

/// The rows of a grid whose cells stand apart, bare or as Python's lists.
pub(super) fn split_cells(text: &str) -> Result<Vec<Row<'_>>, Invalid> {
    let (mut rows, mut all) = (Vec::new(), 0);
    // Beside spaces, a tab only pads.
    let has_spaces = text.lines().any(|line| line.trim().contains(' '));
    for (line, source) in (1..).zip(text.lines()) {
        let is_list = source.contains('[');
        // Whatever stands before a list, such as `grid = np.array(`, is no cell.
        let pieces = source
            .split(']')
            .filter_map(|piece| if is_list { Some(piece.rsplit_once('[')?.1) } else { Some(piece) });
        for piece in pieces.filter(|_| is_list || !source.trim_start().starts_with(']')) {
            let cells: Vec<&str> = match [',', ';', '\t', '|']
                .into_iter()
                .find(|&separator| piece.contains(separator) && !(separator == '\t' && has_spaces))
            {
                Some(separator) => {
                    piece.trim_matches([' ', '|']).trim_end_matches(',').split(separator).collect()
                }
                None => piece.split_whitespace().collect(),
            };
            if cells.iter().any(|cell| !cell.trim().is_empty()) {
                all += cells.len();
                FiniteMdp::check_size(all, 1).map_err(|error| error.at(format!("line {line}")))?;
                rows.push((
                    line,
                    cells.into_iter().map(|cell| cell.trim().trim_matches(['\'', '"']).trim()).collect(),
                ));
            }
        }
    }
    Ok(rows)
}

pub(super) fn check_width(rows: &[(usize, Vec<impl Sized>)]) -> Result<(), Invalid> {
    for (line, cells) in rows {
        let (first_line, width) = (rows[0].0, rows[0].1.len());
        require!(
            cells.len() == width,
            "line {line}: this row has {} cells, but the row on line {first_line} has {width}",
            cells.len()
        );
    }
    Ok(())
}

pub(super) fn number(cell: &str) -> Option<f64> {
    cell.replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether most of its cells are numbers or single marks, and one at least is a number.
pub(super) fn has_numbers(rows: &[Row]) -> bool {
    let cells = || rows.iter().flat_map(|row| &row.1);
    let is_word = |cell: &&&str| cell.chars().count() > 1 && number(cell).is_none();
    cells().any(|cell| number(cell).is_some()) && 4 * cells().filter(is_word).count() < cells().count()
}

/// The map, with a letter of its own for each number. Its rules are still to be applied.
pub(super) fn parse_number_grid(rows: &[Row], options: &ImportOptions) -> Result<Grid, Invalid> {
    check_width(rows)?;
    let is_floor = |cell: &str| ["", "_", "."].contains(&cell);
    let (wall, floor) = (options.wall, options.floor.flatten());
    if options.floor.is_none() && !rows.iter().flat_map(|row| &row.1).any(|cell| is_floor(cell)) {
        let mut counts = BTreeMap::<&str, usize>::new();
        let numbers = rows
            .iter()
            .flat_map(|row| &row.1)
            .filter(|cell| number(cell).is_some_and(|number| Some(number) != wall));
        numbers.for_each(|cell| *counts.entry(cell).or_default() += 1);
        if let Some((commonest, _)) =
            counts.into_iter().filter(|entry| entry.1 > 2).max_by_key(|entry| entry.1)
        {
            return Err(Invalid(format!(
                "numbers are exits, and this map has no floor but numbers{ASKS} is the floor with `--floor {commonest}` or `--floor none`, and any wall with `--wall`"
            )));
        }
    }
    let mut free_letters = ('A'..='Z')
        .chain('α'..='ω')
        .chain('Ā'..)
        .filter(|letter| STANDARD_LETTERS.iter().all(|standard| standard.0 != *letter));
    let mut grid = Grid::with_map(Vec::new());
    for (line, cells) in rows {
        let mut row = String::new();
        for (column, &cell) in (1..).zip(cells) {
            row.push(match (number(cell), cell) {
                (None, "#") => '#',
                (None, "S" | "s") => 'S',
                (None, _) if is_floor(cell) => '.',
                (None, _) => {
                    return Err(Invalid(format!(
                        "line {line}, cell {column}: `{}` is not a number, `_`, `#` or `S`",
                        shorten(cell, 30)
                    )));
                }
                (reward, _) if reward == wall => '#',
                (reward, _) if reward == floor => '.',
                (reward, _) => match grid.cells.iter().find(|(_, known)| known.reward == reward) {
                    Some((&letter, _)) => letter,
                    None => {
                        require!(
                            grid.cells.len() < MAX_EXITS,
                            "line {line}: the limit is {MAX_EXITS} different numbers"
                        );
                        let letter = free_letters.next().unwrap_or_default();
                        grid.cells.insert(
                            letter,
                            Cell { reward, then: Some(Effect::End), name: Some("Exit".to_owned()) },
                        );
                        letter
                    }
                },
            });
        }
        grid.map.push(row);
    }
    if grid.map.iter().all(|row| !row.contains('S')) {
        grid.start = Start::Anywhere;
    }
    Ok(grid)
}
