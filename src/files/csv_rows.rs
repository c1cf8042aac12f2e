//! Results as CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::agent::Explanation;
use crate::run::{Run, Stop};
use crate::solver::Interrupt;

/// A user's text, with an apostrophe before it if a spreadsheet would run it as a formula.
pub fn as_text(label: &str) -> Cow<'_, str> {
    let is_formula = label.trim_start().starts_with(['=', '+', '-', '@']) || label.starts_with(['\t', '\r']);
    if is_formula { format!("'{label}").into() } else { label.into() }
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

/// Writes the transitions of a watched run up to `stop`, as a log that can be read again. For a batch
/// learner, those are the ones that it was given.
pub fn record_log(
    out: &mut dyn Write,
    run: &mut dyn Run,
    stop: Stop,
    interrupt: Interrupt,
) -> io::Result<()> {
    let (mut out, mdp) =
        (csv::WriterBuilder::new().has_headers(false).from_writer(out), run.task().mdp.clone());
    out.write_record(["episode", "state", "action", "reward", "next_state", "terminated", "truncated"])?;
    let mut write =
        |episode: Option<u64>, [state, action, next]: [usize; 3], reward: f64, ends: [bool; 2]| {
            if interrupt() {
                return Err(io::Error::other("it was cancelled"));
            }
            let [state, action, next] =
                [mdp.state_name(state), mdp.action_name(action), mdp.state_name(next)];
            Ok(out.serialize((episode, as_text(&state), as_text(&action), reward, as_text(&next), ends))?)
        };
    if let Some(rows) = run.beliefs().log() {
        for row in rows {
            write(
                None,
                [row.state, row.action, row.next].map(|number| number as usize),
                row.reward,
                [row.done, false],
            )?;
        }
    } else {
        let mut explanation = Explanation::default();
        while run.explain_step(stop, &mut explanation) {
            let Some(step) = explanation.experience else { continue };
            write(
                Some(run.progress().episode + 1),
                [step.state, step.action, step.next_state],
                step.reward,
                [step.terminated, step.truncated],
            )?;
        }
    }
    out.flush()
}
