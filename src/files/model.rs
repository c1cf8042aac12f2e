//! What the readers of models share: a table with whatever else its file said, and where it starts and ends.

use std::sync::Arc;

use super::log_csv::LogFile;
use super::spelling::{numerical_order, usual_spelling};
use crate::error::Invalid;
use crate::format::{count, shorten};
use crate::world::{Entry, FiniteMdp, TransitionTable};

/// A step limit for a model that has no end, and gives no limit of its own.
const ENDLESS_EPISODE: f64 = 200.0;

/// A transition table as a file gives it.
#[derive(Default)]
pub(super) struct Model {
    /// Its `start` is empty if the file has none.
    pub table: TransitionTable,
    pub time_limit: Option<f64>,
    pub gamma: Option<f64>,
    pub remarks: Vec<String>,
}

impl Model {
    /// One that has no entries yet.
    pub fn empty(states: usize, actions: usize) -> Result<Self, Invalid> {
        FiniteMdp::check_size(states, actions)?;
        let transitions = Arc::new(vec![vec![Vec::new(); actions]; states]);
        Ok(Self { table: TransitionTable { transitions, ..TransitionTable::default() }, ..Self::default() })
    }

    /// By state and action, the entries.
    pub fn rows(&mut self) -> &mut [Vec<Vec<Entry>>] {
        &mut Arc::make_mut(&mut self.table.transitions)[..]
    }

    /// The model that rows with probabilities or counts describe. It starts in the first row's state.
    pub fn from_weighted_rows(file: LogFile) -> Result<Self, Invalid> {
        let (data, log) = (file.dataset(), &file.log);
        let mut model = Self::empty(log.states.len(), log.actions.len())?;
        let [states, actions] = [&log.states, &log.actions].map(|names| numerical_order(names));
        let mut place = vec![0; states.len()];
        states.iter().enumerate().for_each(|(new, &old)| place[old] = new);
        for (row, &state) in model.rows().iter_mut().zip(&states) {
            for (entries, &action) in row.iter_mut().zip(&actions) {
                let outcomes = data.pair(state, action).into_iter().flat_map(|pair| data.outcomes(pair));
                entries.extend(
                    outcomes.map(|o| (o.probability, place[o.next as usize] as u32, o.reward, o.terminated)),
                );
            }
        }
        model.table.state_names = Arc::new(states.iter().map(|&state| log.states[state].clone()).collect());
        model.table.action_names = actions.iter().map(|&action| log.actions[action].clone()).collect();
        model.start_in(place[0]);
        model.remarks = file.remarks;
        model.end_where_absorbed();
        Ok(model)
    }

    /// Makes every episode start in this state.
    pub fn start_in(&mut self, start: usize) {
        self.table.start =
            Arc::new((0..self.table.transitions.len()).map(|state| f64::from(state == start)).collect());
    }

    fn state_name(&self, state: usize) -> String {
        self.table.state_names.get(state).cloned().unwrap_or_else(|| state.to_string())
    }

    /// The state with this name, or else with this number.
    pub fn find_state(&self, name: &str) -> Result<usize, Invalid> {
        let states = self.table.transitions.len();
        let named =
            self.table.state_names.iter().position(|known| usual_spelling(known) == usual_spelling(name));
        named.or(name.parse().ok().filter(|&state| state < states)).ok_or_else(|| {
            match &self.table.state_names[..] {
                [] => Invalid(format!(
                    "there is no state `{}`; states run from 0 to {}",
                    shorten(name, 30),
                    states - 1
                )),
                names => Invalid::unknown("state", name, names),
            }
        })
    }

    /// For a format with no end flags: a state that is never left and never pays is an end. No value changes.
    pub fn end_where_absorbed(&mut self) {
        for (state, row) in self.rows().iter_mut().enumerate() {
            if row.iter().flatten().all(|&(_, next, reward, _)| next as usize == state && reward == 0.0) {
                row.fill(Vec::new());
            }
        }
        let table = &self.table;
        let can_end = (0..table.transitions.len()).any(|state| table.is_end(state))
            || table.transitions.iter().flatten().flatten().any(|entry| entry.3);
        self.time_limit = self.time_limit.or((!can_end).then_some(ENDLESS_EPISODE));
    }

    /// Settles the start, and remarks on whatever the file left unsaid.
    pub fn finish(mut self, start: Option<&str>) -> Result<Self, Invalid> {
        let states = 0..self.table.transitions.len();
        let (ends, others): (Vec<_>, Vec<_>) = states.partition(|&state| self.table.is_end(state));
        if let Some(name) = start {
            self.start_in(self.find_state(name).map_err(|error| error.at("--start"))?);
        } else if self.table.start.is_empty() {
            self.start_in(others.first().copied().unwrap_or(0));
            self.remarks.push("The file names no start, so the first state is taken.".to_owned());
        }
        if !ends.is_empty() {
            let names: Vec<_> =
                ends.iter().take(5).map(|&state| shorten(&self.state_name(state), 30)).collect();
            let more = if ends.len() > names.len() {
                format!(" and {} more", count(ends.len() - names.len()))
            } else {
                String::new()
            };
            self.remarks
                .push(format!("States that lead nowhere are ends, worth 0: {}{more}.", names.join(", ")));
        }
        Ok(self)
    }
}
