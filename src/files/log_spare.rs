//! Watches the columns that have no role. One that could change the answer is asked about.

use super::ASKS;
use super::log_columns::{Columns, listed, twins};
use super::log_roles::{Role, is_among, plain};
use super::spelling::flag;
use crate::error::Invalid;
use crate::format::shorten;
use crate::world::Transition;

/// Bookkeeping, and what the log's author made of the rows. None of it is a fact about the world.
const HARMLESS: &str = "index idx id i row unnamed0 time timestamp date note comment remark info agent algorithm policy epsilon eps \
    alpha gamma lr q qvalue oldq newq value tderror delta loss return totalreward cumulativereward cumreward episodereturn \
    episodereward nextaction ap a2 explored exploratory random israndom greedy isgreedy isfirst logprob actionprob globalstep totalstep";
const WEIGHTS: &str = "n w weight visit times num nb samples chance likelihood";
const MORE_REWARD: [&str; 5] = ["reward", "cost", "penalty", "bonus", "payoff"];
const ENDINGS: &str = "done terminal terminated end last goal win won lost fell dead timeout truncated";
/// Flags that say how an episode ended.
const RESULTS: &str = "success issuccess win won goal reachedgoal fell";

/// What has been seen in one column that has no role.
struct Watched {
    column: usize,
    holds_only_flags: bool,
    is_ever_true: bool,
    is_true_in_mid_episode: bool,
    names_an_end: bool,
    /// Its numbers, while they could be probabilities.
    shares: Option<Vec<f32>>,
}

/// The columns that have no role.
pub(super) struct SpareColumns(Vec<Watched>);

fn question(names: &[String], column: usize, doubt: &str, role: &str) -> Invalid {
    let (name, number) = (&names[column], column + 1);
    let given =
        if name.chars().all(|c| c.is_alphanumeric() || c == '_') && name.starts_with(char::is_alphabetic) {
            shorten(name, 30)
        } else {
            number.to_string()
        };
    Invalid(format!(
        "the column {} {doubt}{ASKS} with `--column {role}={given}`, or leave it out with `--ignore {given}`",
        listed(names, [column])
    ))
}

impl SpareColumns {
    /// Asks at once about any whose name raises a doubt.
    pub fn new(names: &[String], columns: &Columns) -> Result<Self, Invalid> {
        let mut spare = columns.spare(names);
        // Programs put the row's number under an empty header.
        spare.retain(|&column| {
            let name = plain(&names[column]);
            !(is_among(&name, HARMLESS)
                || column == 0 && name.is_empty()
                || Role::of_header(&name).is_some_and(|role| role != Role::Cost))
        });
        if let Some(&(before, after)) = twins(names, &spare).first() {
            let [before, after] = [before, after].map(|column| listed(names, [column]));
            return Err(Invalid(format!(
                "the columns {before} and {after} could be a part of the state{ASKS} columns make the state, with \
                 `--column state=NAME` and `--column next_state=NAME` for each, or leave these out with `--ignore`"
            )));
        }
        for &column in &spare {
            let name = plain(&names[column]);
            let (doubt, role) = match name.as_str() {
                "" => continue,
                _ if is_among(&name, WEIGHTS) => ("could weigh the rows", "count"),
                _ if is_among(&name, "discount") => ("could mark where episodes end", "continues"),
                _ if name.contains("cost") => ("could count against the reward", "cost"),
                _ if MORE_REWARD.iter().any(|word| name.contains(word)) => {
                    ("could be a part of the reward", "reward")
                }
                _ if columns[Role::NextState].is_empty() => {
                    ("could be the next state, or a part of the state", "next_state")
                }
                _ => continue,
            };
            return Err(question(names, column, doubt, role));
        }
        let watch = |column| Watched {
            column,
            holds_only_flags: true,
            is_ever_true: false,
            is_true_in_mid_episode: false,
            names_an_end: false,
            shares: Some(Vec::new()),
        };
        Ok(Self(spare.into_iter().map(watch).collect()))
    }

    /// Takes in a row. It `stops` if its episode goes no further.
    pub fn watch<'a>(&mut self, cell: impl Fn(usize) -> &'a str, stops: bool, has_ends: bool) {
        for watched in &mut self.0 {
            let text = cell(watched.column);
            if watched.holds_only_flags {
                let flag = flag(text);
                watched.holds_only_flags = flag.is_some();
                watched.is_ever_true |= flag == Some(true);
                watched.is_true_in_mid_episode |= flag == Some(true) && !stops;
            }
            if !has_ends && text.len() <= 10 && text.starts_with(char::is_alphabetic) {
                watched.names_an_end |= is_among(&text.to_lowercase(), ENDINGS);
            }
            if let Some(shares) = &mut watched.shares {
                match crate::format::parse_share(text).filter(|share| (0.0..=1.0).contains(share)) {
                    Some(share) => shares.push(share as f32),
                    None => watched.shares = None,
                }
            }
        }
    }

    /// Asks about any whose cells raise a doubt.
    pub fn check(&self, names: &[String], columns: &Columns, rows: &[Transition]) -> Result<(), Invalid> {
        let may_hide_cut_offs = columns[Role::Terminated].is_empty() && columns[Role::Truncated].is_empty();
        for watched in &self.0 {
            let is_flag = watched.holds_only_flags && watched.is_ever_true;
            let is_result = is_among(&plain(&names[watched.column]), RESULTS);
            let (doubt, role) = if !columns.has_ends() && (is_flag || watched.names_an_end) {
                ("could mark where episodes end", "done")
            } else if is_flag && !watched.is_true_in_mid_episode && may_hide_cut_offs && !is_result {
                ("could mark the episodes that were cut off", "truncated")
            } else if watched.shares.as_ref().is_some_and(|shares| !is_flag && add_up_to_one(shares, rows)) {
                ("could hold probabilities", "probability")
            } else {
                continue;
            };
            return Err(question(names, watched.column, doubt, role));
        }
        Ok(())
    }
}

/// Whether the shares of each state and action do.
fn add_up_to_one(shares: &[f32], rows: &[Transition]) -> bool {
    let mut totals = foldhash::HashMap::<_, f32>::default();
    for (row, share) in rows.iter().zip(shares) {
        *totals.entry((row.state, row.action)).or_default() += share;
    }
    totals.values().all(|total| (total - 1.0).abs() < 0.02)
}
