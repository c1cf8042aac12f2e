//! A log of transitions. As a world, it is the model that makes the log most likely.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Dataset, FiniteMdp, Layout, Outcome, Role};
use crate::error::{Invalid, require};

/// One row of a log. A preset writes it as `(state, action, reward, next, done)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Row", into = "Row")]
pub struct Transition {
    pub state: u32,
    pub action: u32,
    pub reward: f64,
    pub next: u32,
    /// The reward counts, and the value of `next` does not.
    pub done: bool,
}

type Row = (u32, u32, f64, u32, bool);

impl From<Row> for Transition {
    fn from((state, action, reward, next, done): Row) -> Self {
        Self { state, action, reward, next, done }
    }
}

impl From<Transition> for Row {
    fn from(row: Transition) -> Self {
        (row.state, row.action, row.reward, row.next, row.done)
    }
}

/// The rows hold positions in the two lists of labels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Log {
    pub states: Vec<String>,
    pub actions: Vec<String>,
    pub rows: Arc<Vec<Transition>>,
}

/// A reward that is not a number never compiles. Saying so lets a shared log be compared by its address.
impl Eq for Log {}
impl Eq for Transition {}

impl Log {
    /// Its rows, grouped for learning.
    pub fn dataset(&self) -> Dataset {
        Dataset::new(self.rows.clone(), self.states.len())
    }

    /// Only the actions that were tried are allowed, and a state that is never left is worth 0.
    pub(super) fn compile(&self) -> Result<FiniteMdp, Invalid> {
        require!(!self.rows.is_empty(), "the log has no rows");
        FiniteMdp::check_size(self.states.len(), self.actions.len())?;
        let mut starts = vec![0.0; self.states.len()];
        for (index, row) in self.rows.iter().enumerate() {
            require!(
                (row.state.max(row.next) as usize) < self.states.len()
                    && (row.action as usize) < self.actions.len(),
                "row {}: it names a state or an action that is not listed",
                index + 1
            );
            // An episode begins wherever a row does not carry on from the one before.
            let carries_on =
                self.rows[..index].last().is_some_and(|before| !before.done && before.next == row.state);
            starts[row.state as usize] += f64::from(!carries_on);
        }
        let (data, episodes) = (self.dataset(), starts.iter().sum::<f64>());
        let starts = starts.iter().map(|count| count / episodes).enumerate().collect();
        let role = |state| if data.pairs(state).is_empty() { Role::Exit } else { Role::Ordinary };
        let layout = Layout::Named { states: self.states.clone(), actions: self.actions.clone() };
        let roles = (0..self.states.len()).map(role).collect();
        FiniteMdp::build(roles, self.actions.len(), starts, layout, |state, action, outcomes| {
            match data.pair(state, action) {
                Some(pair) => outcomes.extend(data.outcomes(pair)),
                None => outcomes.extend(
                    (role(state) == Role::Exit && action == 0).then(|| Outcome::new(1.0, state, 0.0, true)),
                ),
            }
        })
    }
}
