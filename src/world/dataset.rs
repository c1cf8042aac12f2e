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
    /// How much each of the sorted rows counts. Empty if they all count alike.
    weights: Vec<f64>,
}

fn sort_key(row: &Transition) -> impl Ord + use<> {
    (u64::from(row.state) << 32 | u64::from(row.action), row.next, row.done, row.reward.to_bits())
}

impl Dataset {
    /// Groups rows whose states are numbered below `states`.
    pub fn new(rows: Arc<Vec<Transition>>, states: usize) -> Self {
        let mut sorted = rows.to_vec();
        sorted.sort_unstable_by_key(sort_key);
        let (mut first_pair, mut first_row) = (Vec::with_capacity(states + 1), vec![0]);
        for pair in sorted.chunk_by(|a, b| (a.state, a.action) == (b.state, b.action)) {
            first_pair.resize(pair[0].state as usize + 1, first_row.len() as u32 - 1);
            first_row.push(first_row[first_row.len() - 1] + pair.len() as u32);
        }
        first_pair.resize(states + 1, first_row.len() as u32 - 1);
        Self { rows, sorted, first_pair, first_row, weights: Vec::new() }
    }

    /// The same for rows that each have a probability or a count. Only [`Dataset::outcomes`] takes account of those.
    pub fn weighted(rows: Arc<Vec<Transition>>, weights: &[f64], states: usize) -> Self {
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_unstable_by_key(|&row| sort_key(&rows[row]));
        Self { weights: order.into_iter().map(|row| weights[row]).collect(), ..Self::new(rows, states) }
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
        let (rows, mut first) = (self.rows_of(pair), self.first_row[pair] as usize);
        let weight = |row: usize| self.weights.get(row).copied().unwrap_or(1.0);
        let all: f64 = (first..first + rows.len()).map(weight).sum();
        rows.chunk_by(|a, b| (a.next, a.done) == (b.next, b.done)).map(move |alike| {
            let weights = (first..first + alike.len()).map(weight);
            first += alike.len();
            let count: f64 = weights.clone().sum();
            let total: f64 = alike.iter().zip(weights).map(|(row, weight)| weight * row.reward).sum();
            Outcome::new(count / all, alike[0].next as usize, total / count, alike[0].done)
        })
    }
}
