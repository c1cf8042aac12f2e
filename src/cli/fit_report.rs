//! What `puzzlebox fit` found, as a table, as JSON and as CSV.

use std::io::{self, Write};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::table;
use crate::agent::batch::from_log::Untried;
use crate::files::{as_cell, numerical_order};
use crate::format::{count, counted, fixed};
use crate::solver::Empirical;
use crate::world::{Dataset, Log};

/// A longer or wider table is for `--csv` or `--json`.
const LISTED_STATES: usize = 200;
const LISTED_ACTIONS: usize = 9;

/// The world that the log came from, solved.
pub(super) struct Truth {
    /// The optimal value of each of the log's states.
    pub values: Vec<f64>,
    /// The value of the start, at best and under the fitted policy.
    pub optimum: f64,
    pub greedy_return: f64,
}

pub(super) struct Fit {
    pub log: Log,
    /// The states in the order in which they are listed.
    pub order: Vec<usize>,
    pub gamma: f64,
    pub untried: Untried,
    /// The log's rows, and the same with any that stand for untried actions. `solved` and `q` belong to the second.
    pub given: Arc<Dataset>,
    pub data: Arc<Dataset>,
    pub solved: Empirical,
    pub q: Vec<f64>,
    pub truth: Option<Truth>,
}

/// Writes a map without building it, since a log may have millions of states.
struct MapOf<F>(F);

impl<'a, V: Serialize, I: Iterator<Item = (&'a str, V)>, F: Fn() -> I> Serialize for MapOf<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0())
    }
}

#[derive(Serialize)]
struct Entry<'a, Q> {
    value: f64,
    action: Option<&'a str>,
    rows: usize,
    q: Q,
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<f64>,
}

#[derive(Serialize)]
struct Answer<States> {
    gamma: f64,
    #[serde(flatten)]
    scores: Option<Scores>,
    states: States,
}

#[derive(Serialize)]
struct Scores {
    greedy_return: f64,
    policy_loss: f64,
    rms_error: f64,
}

impl Fit {
    /// The best action in a state, if the log ever leaves it.
    pub fn action(&self, state: usize) -> Option<usize> {
        self.solved.best[state].map(|pair| self.data.rows_of(pair as usize)[0].action as usize)
    }

    fn action_label(&self, state: usize) -> Option<&str> {
        self.action(state).map(|action| self.log.actions[action].as_str())
    }

    /// How many rows a state's best action rests on.
    fn rows(&self, state: usize) -> usize {
        self.action(state)
            .and_then(|action| self.given.pair(state, action))
            .map_or(0, |pair| self.given.rows_of(pair).len())
    }

    fn action_value(&self, state: usize, action: usize) -> Option<f64> {
        self.data
            .pair(state, action)
            .map(|pair| self.q[pair])
            .or((self.untried == Untried::Zero).then_some(0.0))
    }

    fn scores(&self) -> Option<Scores> {
        let truth = self.truth.as_ref()?;
        let left = || (0..self.log.states.len()).filter(|&state| self.action(state).is_some());
        let squares: f64 =
            left().map(|state| (self.solved.values[state] - truth.values[state]).powi(2)).sum();
        let policy_loss = (truth.optimum - truth.greedy_return).clamp(0.0, f64::INFINITY);
        Some(Scores {
            greedy_return: truth.greedy_return,
            policy_loss,
            rms_error: (squares / left().count() as f64).sqrt(),
        })
    }

    pub fn answer(&self) -> impl Serialize {
        let entry = move |state: usize| {
            let named = move |pair| {
                (self.log.actions[self.data.rows_of(pair)[0].action as usize].as_str(), self.q[pair])
            };
            let (q, exact) = (
                MapOf(move || self.data.pairs(state).map(named)),
                self.truth.as_ref().map(|truth| truth.values[state]),
            );
            Entry {
                value: self.solved.values[state],
                action: self.action_label(state),
                rows: self.rows(state),
                q,
                exact,
            }
        };
        let states = MapOf(move || {
            self.order.iter().map(move |&state| (self.log.states[state].as_str(), entry(state)))
        });
        Answer { gamma: self.gamma, scores: self.scores(), states }
    }

    pub fn write_policy(&self, file: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        writer.write_record(["state", "action", "value", "rows"])?;
        for &state in &self.order {
            writer.serialize((
                as_cell(&self.log.states[state]),
                self.action_label(state).map(as_cell),
                self.solved.values[state],
                self.rows(state),
            ))?;
        }
        writer.flush()
    }

    pub fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let Log { states, actions, rows } = &self.log;
        let [rows, all_states, all_actions] =
            [(rows.len(), "row"), (states.len(), "state"), (actions.len(), "action")]
                .map(|(n, noun)| counted(n as u64, noun));
        writeln!(out, "{rows}, {all_states}, {all_actions}; γ = {}.", self.gamma)?;
        writeln!(
            out,
            "Pairs tried: {} of {}. States never left, and so worth 0: {}.",
            count(self.given.pair_count()),
            count(states.len() * actions.len()),
            count(self.solved.best.iter().filter(|best| best.is_none()).count())
        )?;
        writeln!(
            out,
            "States whose action rests on a single row: {}.",
            count((0..states.len()).filter(|&state| self.rows(state) == 1).count())
        )?;
        if let Some((truth, scores)) = self.truth.as_ref().zip(self.scores()) {
            let [earned, best, error] =
                [truth.greedy_return, truth.optimum, scores.rms_error].map(|number| fixed(number, 6));
            writeln!(
                out,
                "In the real world this policy is worth {earned} from the start, and the best is worth {best}. The values' RMS error is {error}."
            )?;
        }

        let shown = if actions.len() <= LISTED_ACTIONS { numerical_order(actions) } else { Vec::new() };
        let mut header: Vec<String> = ["state", "action", "value", "rows"].map(String::from).into();
        header.extend(
            self.truth
                .iter()
                .map(|_| "exact".to_owned())
                .chain(shown.iter().map(|&action| format!("Q({})", actions[action]))),
        );
        let row = |&state: &usize| {
            let action = self.action_label(state).unwrap_or("(no data)");
            let mut cells = vec![
                states[state].clone(),
                action.to_owned(),
                fixed(self.solved.values[state], 6),
                count(self.rows(state)),
            ];
            cells.extend(self.truth.iter().map(|truth| fixed(truth.values[state], 6)));
            cells.extend(
                shown.iter().map(|&action| fixed(self.action_value(state, action).unwrap_or(f64::NAN), 6)),
            );
            cells
        };
        writeln!(out)?;
        table::print(
            out,
            &std::iter::once(header)
                .chain(self.order.iter().take(LISTED_STATES).map(row))
                .collect::<Vec<_>>(),
            2,
        )?;
        if states.len() > LISTED_STATES {
            writeln!(
                out,
                "… and {} more; --csv and --json give them all.",
                count(states.len() - LISTED_STATES)
            )?;
        }
        Ok(())
    }
}
