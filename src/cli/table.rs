//! Text in columns.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::format::printable;

/// Prints rows with the first `text_columns` aligned left and the rest right. Minus signs become
/// plain hyphens, which other programs can read.
pub(super) fn print(out: &mut impl Write, rows: &[Vec<String>], text_columns: usize) -> io::Result<()> {
    let rows: Vec<Vec<Cow<str>>> =
        rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column| {
        rows.iter()
            .filter_map(|row: &Vec<Cow<str>>| row.get(column))
            .map(|cell: &Cow<str>| cell.chars().count())
            .max()
    };
    let widths: Vec<usize> = (0..columns).map(|column| width(column).unwrap_or(0).min(200)).collect();
    for row in &rows {
        let pad = |(column, (cell, &width)): (usize, (&Cow<str>, &usize))| {
            if column < text_columns { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        };
        let cells: Vec<String> = row.iter().zip(&widths).enumerate().map(pad).collect();
        writeln!(out, "{}", cells.join("  ").trim_end().replace('−', "-"))?;
    }
    Ok(())
}
