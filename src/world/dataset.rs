//! Transitions, grouped by state and action. It takes memory for the pairs that were tried, and no others.

use std::ops::Range;
use std::sync::Arc;

use super::{Outcome, Transition};

/// A log's rows, grouped by state and action.
#[derive(Debug)]
pub struct Dataset {
    /// In the order in which they happened.
    pub rows: Arc<Vec<Transition>>,
    /// The same, by state, then action, then outcome.
    sorted: Vec<Transition>,
    /// The tried pairs are numbered in that order. These say where each state's pairs and each pair's rows begin.
    first_pair: Vec<u32>,
    first_row: Vec<u32>,
}

impl Dataset {
    /// Groups rows whose states are numbered below `states`.
    pub fn new(rows: Arc<Vec<Transition>>, states: usize) -> Self {
        let mut sorted = rows.to_vec();
        sorted.sort_unstable_by_key(|row| {
            (u64::from(row.state) << 32 | u64::from(row.action), row.next, row.done, row.reward.to_bits())
        });
        let (mut first_pair, mut first_row) = (Vec::with_capacity(states + 1), vec![0]);
        for pair in sorted.chunk_by(|a, b| (a.state, a.action) == (b.state, b.action)) {
            first_pair.resize(pair[0].state as usize + 1, first_row.len() as u32 - 1);
            first_row.push(first_row[first_row.len() - 1] + pair.len() as u32);
        }
        first_pair.resize(states + 1, first_row.len() as u32 - 1);
        Self { rows, sorted, first_pair, first_row }
    }

    /// How many states there are, whether or not they were left.
    pub fn state_count(&self) -> usize {
        self.first_pair.len() - 1
    }

    /// How many state-action pairs were tried.
    pub fn pair_count(&self) -> usize {
        self.first_row.len() - 1
    }

    /// The pairs that were tried in a state.
    #[inline]
    pub fn pairs(&self, state: usize) -> Range<usize> {
        self.first_pair[state] as usize..self.first_pair[state + 1] as usize
    }

    /// A pair's number, if it was tried.
    #[inline]
    pub fn pair(&self, state: usize, action: usize) -> Option<usize> {
        let pairs = self.pairs(state);
        let found = self.first_row[pairs.clone()]
            .binary_search_by_key(&action, |&row| self.sorted[row as usize].action as usize);
        found.ok().map(|index| pairs.start + index)
    }

    /// A pair's rows. There is at least one.
    #[inline]
    pub fn rows_of(&self, pair: usize) -> &[Transition] {
        &self.sorted[self.first_row[pair] as usize..self.first_row[pair + 1] as usize]
    }

    /// The maximum-likelihood model of a pair: each outcome with its share of the rows, and its mean reward.
    pub fn outcomes(&self, pair: usize) -> impl Iterator<Item = Outcome> {
        let rows = self.rows_of(pair);
        rows.chunk_by(|a, b| (a.next, a.done) == (b.next, b.done)).map(|alike| {
            let (count, total) = (alike.len() as f64, alike.iter().map(|row| row.reward).sum::<f64>());
            Outcome::new(count / rows.len() as f64, alike[0].next as usize, total / count, alike[0].done)
        })
    }
}
