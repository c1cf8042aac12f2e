//! Maps as people type or paste them: bare rows of letters, or a Python list of strings.

use crate::words::{Invalid, require};
use crate::world::{FiniteMdp, Grid};

/// A map on its own. One made only of S, F, H and G is Gymnasium's slippery FrozenLake.
pub fn parse_map(text: &str) -> Result<Grid, Invalid> {
    let map = parse_map_rows(text, &Grid::default())?;
    require!(map.iter().any(|row| row.contains('S')), "there is no start; mark a cell with S");
    Ok(if is_lake(&map) { Grid::frozen_lake(map) } else { Grid::with_map(map) })
}

/// Whether a map has only FrozenLake's letters.
pub fn is_lake(map: &[String]) -> bool {
    map.iter().all(|row| row.chars().all(|letter| "SFHG".contains(letter)))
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
                        let advice = if rows.is_empty() && piece.trim().contains(' ') {
                            "; remove any title above the map"
                        } else {
                            ""
                        };
                        let column = source[..offset + index].chars().count() + 1;
                        Invalid(format!(
                            "line {line}, column {column}: {}{advice}",
                            grid.unknown_letter(letter)
                        ))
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
