//! Results as CSV.

use std::borrow::Cow;
use std::io::{self, Write};

/// A user's text, with an apostrophe before it if a spreadsheet would run it as a formula.
pub fn as_text(label: &str) -> Cow<'_, str> {
    let is_formula = label.trim_start().starts_with(['=', '+', '-', '@']) || label.starts_with(['\t', '\r']);
    if is_formula { format!("'{label}").into() } else { label.into() }
}

/// The name of a state or an action. A negative number is no formula, and stays a number.
pub fn as_cell(label: &str) -> Cow<'_, str> {
    let is_number = label.starts_with('-') && label.parse::<f64>().is_ok_and(f64::is_finite);
    if is_number { label.into() } else { as_text(label) }
}

/// One episode: the cells that say whose it is, and then its numbers. One that does not exist is left empty.
pub fn csv_row(
    out: &mut csv::Writer<impl Write>,
    whose: &[String],
    seed: u64,
    episode: u64,
    values: &[f64],
) -> io::Result<()> {
    let values: smallvec::SmallVec<[Option<f64>; 8]> =
        values.iter().map(|&x| x.is_finite().then_some(x)).collect();
    Ok(out.serialize((whose, seed, episode, &values[..]))?)
}
