//! Reads a CSV log of transitions, a row at a time.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::labels::Labels;
use super::log_columns::{Columns, listed};
use super::log_episodes::{Episodes, UNKNOWN, close_last_rows};
use super::log_lines::Rows;
use super::log_numbers::NumberColumn;
use super::log_roles::Role;
use super::log_spare::SpareColumns;
use super::spelling::flag;
use super::{ASKS, ImportOptions};
use crate::error::{Invalid, require};
use crate::format::{count, parse_share, shorten};
use crate::world::{Dataset, Log, MAX_REWARD, Transition};

pub(super) const MAX_ROWS: usize = 30_000_000;
const MAX_LABELS: usize = 10_000_000;

/// What a CSV of transitions holds.
pub struct LogFile {
    pub log: Log,
    /// By row, its probability or its count. Rows that have them are a model, and were not played.
    pub weights: Option<Vec<f64>>,
    /// How it was read.
    pub remarks: Vec<String>,
}

impl LogFile {
    /// Its rows, grouped for learning.
    pub fn dataset(&self) -> Dataset {
        match &self.weights {
            Some(weights) => Dataset::weighted(self.log.rows.clone(), weights, self.log.states.len()),
            None => self.log.dataset(),
        }
    }
}

/// One row's cells, by their roles.
struct Row<'a> {
    rows: &'a Rows,
    columns: &'a Columns,
    has_header: bool,
}

impl Row<'_> {
    fn fault(&self, column: usize, problem: impl std::fmt::Display) -> Invalid {
        let name = if self.has_header {
            format!(" (`{}`)", shorten(&self.rows.header.names[column], 30))
        } else {
            String::new()
        };
        Invalid(format!("line {}, column {}{name}: {problem}", self.rows.line(), column + 1))
    }

    fn cell(&self, column: usize) -> Result<&str, Invalid> {
        self.rows.cell(column).map_err(|problem| self.fault(column, problem))
    }

    fn filled_cell(&self, column: usize) -> Result<&str, Invalid> {
        let text = self.cell(column)?;
        if text.is_empty() { Err(self.fault(column, "the cell is empty")) } else { Ok(text) }
    }

    fn is_blank(&self, role: Role) -> bool {
        let is_blank = |text: &str| ["", "NA", "nan", "NaN", "None", "null"].contains(&text);
        self.columns[role].iter().all(|&column| self.rows.cell(column).is_ok_and(is_blank))
    }

    /// Several cells make a tuple.
    fn label(&self, role: Role) -> Result<Cow<'_, str>, Invalid> {
        if let [only] = self.columns[role] {
            return self.filled_cell(only).map(Cow::from);
        }
        let mut label = "(".to_owned();
        for &column in &self.columns[role] {
            let text = self.filled_cell(column)?;
            label += if label.len() > 1 { ", " } else { "" };
            label += &if text.contains(',') && !text.ends_with([')', ']']) {
                format!("'{text}'").into()
            } else {
                Cow::from(text)
            };
        }
        Ok((label + ")").into())
    }

    /// Whether any of the role's cells is true.
    fn flag(&self, role: Role) -> Result<bool, Invalid> {
        let mut is_true = false;
        for &column in &self.columns[role] {
            let text = self.cell(column)?;
            let as_discount =
                || parse_share(text).filter(|_| role == Role::Continues).map(|discount| discount > 0.0);
            is_true |= flag(text).or_else(as_discount).ok_or_else(|| {
                let advice = format!("{ASKS} column to leave out with `--ignore`, if this is no flag");
                self.fault(column, format!("`{}` is not true, false, 1 or 0{advice}", shorten(text, 30)))
            })?;
        }
        Ok(is_true)
    }

    /// Whether the episode really ended, and whether it stopped for any reason.
    fn ending(&self) -> Result<(bool, bool), Invalid> {
        let (is_cut_off, is_terminated) = (self.flag(Role::Truncated)?, self.flag(Role::Terminated)?);
        let is_done = self.flag(Role::Done)?
            || !self.columns[Role::Continues].is_empty() && !self.flag(Role::Continues)?;
        // `done` includes cut-offs, and `terminated` does not.
        let ends =
            if self.columns[Role::Terminated].is_empty() { is_done && !is_cut_off } else { is_terminated };
        Ok((ends, is_done || is_terminated || is_cut_off))
    }

    fn number(&self, column: usize, numbers: &mut NumberColumn, index: usize) -> Result<f64, Invalid> {
        let text = self.filled_cell(column)?;
        let number =
            numbers.read(text, index, || self.rows.line()).filter(|number| number.abs() <= MAX_REWARD);
        number.ok_or_else(|| {
            self.fault(column, format!("`{}` is not a number within ±{MAX_REWARD:e}", shorten(text, 30)))
        })
    }

    fn weight(&self, column: usize, is_count: bool) -> Result<f64, Invalid> {
        let text = self.filled_cell(column)?;
        // A count is whole, so a mark before three digits groups its thousands.
        let is_grouped = is_count
            && text.rsplit_once([',', '.', ' ']).is_some_and(|(_, last)| last.len() == 3)
            && !text.starts_with('0');
        let weight =
            if is_grouped { text.replace([',', '.', ' '], "").parse().ok() } else { parse_share(text) };
        weight.filter(|weight| (0.0..=1e15).contains(weight)).ok_or_else(|| {
            self.fault(
                column,
                format!(
                    "`{}` is not a {}",
                    shorten(text, 30),
                    if is_count { "count" } else { "probability" }
                ),
            )
        })
    }
}

/// With a number in the place of the reward's name, the first line is data.
fn has_header(names: &[String], columns: &Columns) -> bool {
    let rewards = columns[Role::Reward].iter().chain(&columns[Role::Cost]);
    !rewards.take(1).any(|&column| NumberColumn::default().read(&names[column], 0, || 0).is_some())
}

/// Reads a log, or asks about whatever it leaves in doubt.
pub fn read_log(path: &Path, options: &ImportOptions) -> Result<LogFile, Invalid> {
    let mut source = Rows::open(path, options)?;
    let (mut names, header_line) = (source.header.names.clone(), format!("line {}", source.header.line + 1));
    let mut columns = Columns::guess(&names, options).map_err(|error| error.at(&header_line))?;
    let has_header = has_header(&names, &columns);
    if !has_header {
        names = (1..=names.len()).map(|number| format!("column {number}")).collect();
        columns = Columns::guess(&names, options)?;
    }
    columns.check(&names, options).map_err(|error| error.at(&header_line))?;
    let mut spare = SpareColumns::new(&names, &columns).map_err(|error| error.at(&header_line))?;

    let [mut states, mut actions] = [(); 2].map(|()| Labels::new(options.ignores_case == Some(true)));
    let (mut episode_numbers, mut episodes) = (Labels::default(), Episodes::default());
    let signed = |role, sign: f64| {
        columns[role].iter().map(move |&column| (column, sign, NumberColumn::default(), Vec::new()))
    };
    let mut rewards: Vec<_> = signed(Role::Reward, 1.0).chain(signed(Role::Cost, -1.0)).collect();
    let weight_column = columns[Role::Probability].first().or(columns[Role::Count].first()).copied();
    let (has_next, has_ends) = (!columns[Role::NextState].is_empty(), columns.has_ends());
    let (mut rows, mut weights) = (Vec::new(), Vec::new());

    while source.advance(has_header)? {
        let row = Row { rows: &source, columns: &columns, has_header };
        let state = states.number(&row.label(Role::State)?);
        let episode = if row.is_blank(Role::Episode) {
            0
        } else {
            1 + episode_numbers.number(&row.label(Role::Episode)?) as usize
        };
        let step = columns[Role::Step].first().and_then(|&column| source.cell(column).ok()?.parse().ok());
        let row_before = episodes
            .arrive(episode, step, state, &mut rows)
            .map_err(|error| error.at(format!("line {}", source.line())))?;
        let (done, stops) = row.ending()?;
        // An episode's last state may have a row of its own, with no action and no reward.
        if !has_next && row.is_blank(Role::Action) && row.is_blank(Role::Reward) && row.is_blank(Role::Cost) {
            if let Some(before) = row_before {
                rows[before].done = done;
            }
            continue;
        }
        let action = actions.number(&row.label(Role::Action)?);
        for (column, _, numbers, values) in &mut rewards {
            values.push(row.number(*column, numbers, rows.len())?);
        }
        let next = match has_next {
            _ if done && row.is_blank(Role::NextState) => state,
            true => states.number(&row.label(Role::NextState)?),
            false => UNKNOWN,
        };
        if let Some(column) = weight_column {
            weights.push(row.weight(column, columns[Role::Probability].is_empty())?);
        }
        spare.watch(|column| source.cell(column).unwrap_or_default(), stops, has_ends);
        if !stops {
            episodes.go_on(episode, step, rows.len());
        }
        rows.push(Transition { state, action, reward: 0.0, next, done });
        require!(
            rows.len() <= MAX_ROWS,
            "the log has more than {} rows, which is the limit",
            count(MAX_ROWS)
        );
        require!(
            states.names.len().max(actions.names.len()) <= MAX_LABELS,
            "the log has more than {} states or actions, which is the limit",
            count(MAX_LABELS)
        );
    }
    require!(!rows.is_empty(), "the log is empty: it has a header, and no rows");
    states.check_thousands().and_then(|()| actions.check_thousands())?;
    if options.ignores_case.is_none() {
        states.check_case().and_then(|()| actions.check_case())?;
    }
    for (_, sign, numbers, mut values) in rewards {
        for row in numbers.thousands(options.decimal, source.header.separator)? {
            values[row] = (values[row] * 1000.0).round();
        }
        rows.iter_mut().zip(values).for_each(|(row, value)| row.reward += sign * value);
    }
    spare.check(&names, &columns, &rows).map_err(|error| error.at(&header_line))?;

    let mut remarks = describe(&names, &columns);
    if !has_next {
        remarks.push(close_last_rows(&mut rows, options.last_rows_end.or(has_ends.then_some(false)))?);
        require!(!rows.is_empty(), "no row has a next state");
    }
    if rows.iter().all(|row| row.reward == 0.0) {
        remarks.push(
            "The log holds no reward, so every value is 0 and no action is better than another.".to_owned(),
        );
    }
    let log = Log { states: states.names, actions: actions.names, rows: Arc::new(rows) };
    if let [column] = columns[Role::Probability] {
        check_probabilities(&log, &weights, &listed(&names, [column]))?;
    } else if weight_column.is_none() {
        remarks.extend(episodes.breaks(!episode_numbers.names.is_empty()));
    }
    Ok(without_empty_rows(LogFile { log, weights: weight_column.map(|_| weights), remarks }))
}

fn describe(names: &[String], columns: &Columns) -> Vec<String> {
    let mut remarks = vec![columns.describe(names)];
    let unused =
        (0..names.len()).filter(|&column| columns.role_of(column).is_none() && !names[column].is_empty());
    let unused: Vec<String> = unused.take(20).map(|column| shorten(&names[column], 30)).collect();
    if !unused.is_empty() {
        remarks.push(format!("These columns are not used: {}.", unused.join(", ")));
    }
    if !columns.has_ends() && !columns[Role::NextState].is_empty() {
        remarks
            .push("No column marks an end, so only a state that is never left ends an episode.".to_owned());
    } else if !columns[Role::Truncated].is_empty() {
        remarks.push("A cut-off is no end, so the state after it keeps its value.".to_owned());
    }
    remarks
}

fn check_probabilities(log: &Log, weights: &[f64], column: &str) -> Result<(), Invalid> {
    let mut totals = foldhash::HashMap::<_, f64>::default();
    for (row, weight) in log.rows.iter().zip(weights) {
        *totals.entry((row.state, row.action)).or_default() += weight;
    }
    for row in log.rows.iter() {
        let total = totals[&(row.state, row.action)];
        require!(
            (total - 1.0).abs() <= 2e-6,
            "state {}, action {}: the probabilities in {column} sum to {}, not 1. Thirds can be typed as 1/3\
             {ASKS} column to leave out with `--ignore`, if the rows were played one by one",
            shorten(&log.states[row.state as usize], 30),
            shorten(&log.actions[row.action as usize], 30),
            total as f32
        );
    }
    Ok(())
}

/// A row that has no weight never happens.
fn without_empty_rows(mut file: LogFile) -> LogFile {
    if let Some(weights) = &mut file.weights {
        let mut each = weights.iter();
        Arc::make_mut(&mut file.log.rows).retain(|_| each.next().is_some_and(|&weight| weight > 0.0));
        weights.retain(|&weight| weight > 0.0);
    }
    file
}
