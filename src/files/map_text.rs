//! Maps as people type or paste them: bare rows of letters, or a Python list of strings.

use super::maze::Maze;
use super::number_grid::{has_numbers, parse_number_grid, split_cells};
use super::{ImportOptions, KINDS, MapRules};
use crate::error::{Invalid, require};
use crate::world::{FiniteMdp, Grid};

/// A map on its own, under the rules that it was taken to have.
pub struct BareMap {
    pub grid: Grid,
    pub rules: MapRules,
    /// Any choices that were made in reading its cells.
    pub remark: Option<String>,
}

/// Reads a map of letters, of numbers, or of 0s and 1s.
pub fn parse_map(text: &str, options: &ImportOptions) -> Result<BareMap, Invalid> {
    let (grid, rules, remark) = match parse_map_rows(text, &Grid::default()) {
        Ok(map) => {
            require!(
                options.wall.is_none() && options.floor.is_none(),
                "`--wall` and `--floor` are for maps of numbers"
            );
            require!(map.iter().any(|row| row.contains('S')), "there is no start; mark a cell with S");
            let rules = MapRules::of(&map);
            (Grid::with_map(map), rules, None)
        }
        Err(problem) => {
            let rows = split_cells(text)?;
            match Maze::recognise(&rows)?.filter(|_| options.floor.is_none()) {
                Some(maze) => {
                    let (map, remark) = maze.into_map(options.wall)?;
                    (Grid::with_map(map), MapRules::Steps, Some(remark))
                }
                None if has_numbers(&rows) => (parse_number_grid(&rows, options)?, MapRules::Cs188, None),
                None => return Err(with_advice(problem, text)),
            }
        }
    };
    let rules = options.rules.unwrap_or(rules);
    let start = grid.start;
    let mut grid = Grid { start, ..rules.apply(grid) };
    grid.step_reward.0 = options.floor.flatten().unwrap_or(grid.step_reward.0);
    Ok(BareMap { grid, rules, remark })
}

/// Adds to a complaint about the first line, which may be a title, or a sign that this is no map at all.
fn with_advice(problem: Invalid, text: &str) -> Invalid {
    let is_map = |text: &str| parse_map_rows(text, &Grid::default()).is_ok();
    let (first, rest) = text.trim_start().split_once('\n').unwrap_or((text, ""));
    if !is_map(first)
        && is_map(rest)
        && first.trim().chars().count()
            != rest.trim_start().lines().next().map_or(0, |row| row.trim().chars().count())
    {
        Invalid(format!("{problem}; remove any title above the map"))
    } else if problem.0.contains("unknown letter") && !text.lines().any(is_map) {
        Invalid(format!("this does not look like a map: {problem}. {KINDS}"))
    } else {
        problem
    }
}

/// The rows of a map in the letters that `grid` knows.
pub fn parse_map_rows(text: &str, grid: &Grid) -> Result<Vec<String>, Invalid> {
    let (mut rows, mut width, mut first_line) = (Vec::<String>::new(), 0, 0);
    let is_list = text.contains('[') && text.contains(is_quote) || text.trim_start().starts_with(is_quote);
    let mut known: Vec<(char, char)> = Vec::new();
    for (line, source) in (1..).zip(text.lines()) {
        for (offset, piece) in if is_list { quoted(source, line)? } else { vec![(0, source)] } {
            let mut row = String::new();
            for (index, letter) in letters(piece) {
                if known.iter().all(|known| known.0 != letter) {
                    let tile = grid.tile(letter).ok_or_else(|| {
                        let column = source[..offset + index].chars().count() + 1;
                        grid.unknown_letter(letter).at(format!("line {line}, column {column}"))
                    })?;
                    known.push((letter, tile.letter));
                }
                row.extend(known.iter().find(|known| known.0 == letter).map(|known| known.1));
            }
            let length = row.chars().count();
            if length == 0 {
                continue;
            } else if rows.is_empty() {
                (width, first_line) = (length, line);
            }
            require!(
                length == width,
                "line {line}, column {}: this row has {length} cells, but the row on line {first_line} has {width}",
                source[..offset].chars().count() + length.min(width) + 1
            );
            rows.push(row);
            FiniteMdp::check_size(rows.len() * width, 1).map_err(|error| error.at(format!("line {line}")))?;
        }
    }
    require!(!rows.is_empty(), "there is no map; type rows of letters, such as S..G");
    Ok(rows)
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '“' | '”' | '‘' | '’')
}

/// The quoted strings of a line of Python, each with its offset.
fn quoted(source: &str, line: usize) -> Result<Vec<(usize, &str)>, Invalid> {
    let (mut pieces, mut open) = (Vec::new(), None);
    for (index, c) in source.char_indices() {
        match open {
            None if c == '#' => break,
            None if c.is_ascii_digit() && source[..index].contains('[') => {
                return Err(Invalid(format!("line {line}: a number stands among the letters")));
            }
            None if is_quote(c) => open = Some(index + c.len_utf8()),
            Some(start) if is_quote(c) => {
                open = None;
                // A string before a colon is a dictionary's key, such as "4x4".
                if !source[index + c.len_utf8()..].trim_start().starts_with(':') {
                    pieces.push((start, &source[start..index]));
                }
            }
            _ => {}
        }
    }
    require!(open.is_none(), "line {line}: a quote is not closed");
    let is_bare_row = pieces.is_empty()
        && !source.trim().is_empty()
        && !source.contains(['[', ']', '(', ')', '{', '}', '=', '#', ' ']);
    require!(!is_bare_row, "line {line}: this row needs quotes, like the others");
    // In a list of single letters, each bracket is one row.
    if pieces.iter().all(|piece| piece.1.len() == 1) {
        let rows = pieces.chunk_by(|a, b| !source[a.0..b.0].contains(']'));
        return Ok(rows.map(|row| (row[0].0, &source[row[0].0..=row[row.len() - 1].0])).collect());
    }
    Ok(pieces)
}

/// A row's letters with their offsets. Separators are dropped only where every letter stands alone,
/// because a gap anywhere else could be meant as a cell.
fn letters(row: &str) -> impl Iterator<Item = (usize, char)> {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | ';' | '|') || is_quote(c);
    let start = row.len() - row.trim_start().len();
    let row = row.trim_start().trim_end_matches(is_separator);
    let mut gaps = row
        .trim_start_matches('|')
        .trim_start()
        .split(|c| !is_separator(c))
        .skip(1)
        .filter(|gap| !gap.is_empty());
    let first_gap = gaps.next();
    let is_spaced = gaps.all(|gap| Some(gap) == first_gap)
        && !row.contains("  ")
        && row.split(is_separator).all(|word| word.chars().count() <= 1);
    row.char_indices()
        .filter(move |&(_, c)| !(is_spaced && is_separator(c)))
        .map(move |(index, c)| (start + index, c))
}
