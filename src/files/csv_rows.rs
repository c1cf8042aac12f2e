//! Results as tidy CSV: agent, seed, episode and the metrics.

use std::io::{self, Write};

use crate::run::Metric;

pub fn csv_header(out: &mut csv::Writer<impl Write>, metrics: &[Metric]) -> io::Result<()> {
    Ok(out.write_record(
        ["agent", "seed", "episode"].into_iter().chain(metrics.iter().map(|metric| metric.name())),
    )?)
}

/// A value that does not exist is left empty.
pub fn csv_row(
    out: &mut csv::Writer<impl Write>,
    label: &str,
    seed: u64,
    episode: u64,
    values: &[f64],
) -> io::Result<()> {
    // A spreadsheet would run such a label as a formula.
    if label.trim_start().starts_with(['=', '+', '-', '@']) || label.starts_with(['\t', '\r']) {
        out.write_field(format!("'{label}"))?;
    } else {
        out.write_field(label)?;
    }
    let values: smallvec::SmallVec<[Option<f64>; 8]> =
        values.iter().map(|&x| x.is_finite().then_some(x)).collect();
    Ok(out.serialize((seed, episode, &values[..]))?)
}
