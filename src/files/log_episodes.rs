//! Follows a log's episodes from row to row: to find next states that have no column, and to notice rows that do not chain.

use super::ASKS;
use crate::error::{Invalid, require};
use crate::format::{count, counted};
use crate::world::Transition;

/// The latest row of an episode that is still under way.
#[derive(Clone, Copy)]
struct Latest {
    row: usize,
    step: Option<f64>,
}

/// Marks a row whose next state is not known.
pub(super) const UNKNOWN: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Episodes {
    /// By episode, since several may be played at once.
    under_way: Vec<Option<Latest>>,
    /// How many rows were followed by another of their episode, and how many of those did not lead to its state.
    followed: usize,
    broken: usize,
}

impl Episodes {
    /// An episode has come to `state`, which is therefore where its latest row led. Gives that row.
    pub fn arrive(
        &mut self,
        episode: usize,
        step: Option<f64>,
        state: u32,
        rows: &mut [Transition],
    ) -> Result<Option<usize>, Invalid> {
        self.under_way.resize(self.under_way.len().max(episode + 1), None);
        let Some(latest) = self.under_way[episode].take() else { return Ok(None) };
        let (row, steps) = (&mut rows[latest.row], latest.step.zip(step));
        if steps.is_some_and(|(before, now)| now <= before && now <= 1.0) {
            // The count of steps has begun again.
            return Ok(None);
        } else if row.next == UNKNOWN {
            require!(
                steps.is_none_or(|(before, now)| now == before + 1.0),
                "this step does not follow the one before, so that one's next state is not known; sort the rows, or add a `next_state` column"
            );
            row.next = state;
        } else {
            self.followed += 1;
            self.broken += usize::from(row.next != state);
        }
        Ok(Some(latest.row))
    }

    /// The episode goes on after this row.
    pub fn go_on(&mut self, episode: usize, step: Option<f64>, row: usize) {
        self.under_way[episode] = Some(Latest { row, step });
    }

    /// A warning, if rows do not chain. Without `is_delimited`, a few breaks are taken for the starts of episodes.
    pub fn breaks(&self, is_delimited: bool) -> Option<String> {
        let allowed = if is_delimited { 0 } else { (self.followed / 3).max(1) };
        (self.broken > allowed).then(|| {
            format!(
                "The rows do not chain: in {} of {}, the next state is not the state of the row after. That is harmless if they \
                 were shuffled, and otherwise the log's author may not be advancing the state.",
                count(self.broken),
                count(self.followed)
            )
        })
    }
}

/// Deals with the rows that no row follows, and says how. `last_rows_end` is what the user or a column says of them.
pub(super) fn close_last_rows(
    rows: &mut Vec<Transition>,
    last_rows_end: Option<bool>,
) -> Result<String, Invalid> {
    let open = rows.iter().filter(|row| row.next == UNKNOWN).count() as u64;
    let remark = "Each next state is the state of its episode's next row.";
    match last_rows_end {
        _ if open == 0 => Ok(remark.to_owned()),
        Some(true) => {
            for row in rows.iter_mut().filter(|row| row.next == UNKNOWN) {
                (row.next, row.done) = (row.state, true);
            }
            Ok(format!("{remark} Its last row ends it."))
        }
        Some(false) => {
            rows.retain(|row| row.next != UNKNOWN);
            Ok(format!("{remark} Left out, with no row after: {}.", counted(open, "row")))
        }
        None => Err(Invalid(format!(
            "no column gives the next state or marks an end, so an episode's last row may be an end or a cut-off\
             {ASKS} with `--last-row end` or `--last-row cut`"
        ))),
    }
}
