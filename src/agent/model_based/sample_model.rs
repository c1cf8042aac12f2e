//! Dyna's model, which gives samples of what may follow an action (Sutton & Barto, section 8.2).
//!
//! The book's keeps each pair's latest outcome, which is right where moves are sure, and follows a wall that moves.
//! By default so does this one, until some pair's outcome changes on two tries in a row. The world is then taken to be
//! random, and outcomes are counted. A pair's counts are dropped only when they cannot explain its latest tries.

use rand::RngExt;

use super::model::{Model, Pair};
use crate::agent::Experience;
use crate::choice;
use crate::world::Rng;

choice! {
    /// What Dyna's model remembers: how often each outcome came, once the world proves random, or only the latest, as in the book.
    Remembers("model", "Model keeps"), live false { Counts: "counts", Latest: "the latest outcome" }
}

/// A streak of one outcome that is less likely than this shows that the world has changed.
const TOO_UNLIKELY: f64 = 1e-6;

/// A learned model that can be sampled.
#[derive(Clone)]
pub struct SampleModel {
    pub counts: Model,
    /// By the pair's position in `counts`.
    streaks: Vec<RepeatedOutcome>,
    remembers: Remembers,
    is_random: bool,
}

/// A pair's latest next state, end and reward, and how many tries in a row have given them.
#[derive(Clone, Copy, Default)]
struct RepeatedOutcome {
    outcome: (usize, bool, f64),
    length: u32,
}

impl SampleModel {
    /// A model that has seen nothing.
    pub fn new(state_count: usize, remembers: Remembers) -> Self {
        Self { counts: Model::new(state_count), streaks: Vec::new(), remembers, is_random: false }
    }

    /// Enters a guess at an untried action, which its first real try replaces.
    pub fn suppose(&mut self, step: &Experience<usize>) {
        self.counts.suppose(step, true);
        self.streaks.push(RepeatedOutcome::default());
    }

    /// Takes in a real step.
    pub fn record(&mut self, step: &Experience<usize>) {
        let position = self.counts.position(step.state, step.action).unwrap_or(self.streaks.len());
        self.streaks.resize(self.streaks.len().max(position + 1), RepeatedOutcome::default());
        let streak = &mut self.streaks[position];
        let outcome = (step.next_state, step.terminated, step.reward);
        let tried = self.counts.pair(step.state, step.action).filter(|pair| pair.tries > 0);

        if outcome == streak.outcome {
            streak.length = streak.length.saturating_add(1);
        } else {
            self.is_random |= streak.length == 1 && tried.is_some_and(|pair| pair.tries > 1);
            *streak = RepeatedOutcome { outcome, length: 1 };
        }
        let keeps_counts = self.remembers == Remembers::Counts
            && self.is_random
            && tried.is_some_and(|pair| streak.chance_under(pair) > TOO_UNLIKELY);
        self.counts.record(step, !keeps_counts);
    }

    /// A remembered step from a random state and action, and how many steps ago that pair was last tried.
    #[inline]
    pub fn sample(&self, rng: &mut Rng) -> Option<(Experience<usize>, u64)> {
        let states = self.counts.sources();
        let mut pairs = self.counts.leaving(states[rng.random_range(0..states.len())]);
        let pair = pairs.nth(rng.random_range(0..pairs.len()))?;
        Some((pair.sample(rng), self.counts.steps() - pair.last_tried))
    }

    /// Roughly how much memory a clone takes.
    pub fn bytes(&self) -> usize {
        self.counts.bytes() + size_of_val(&self.streaks[..])
    }
}

impl RepeatedOutcome {
    /// Its chance by the tries before it, when all but its last try have been counted.
    fn chance_under(&self, pair: &Pair) -> f64 {
        let (next, terminated, _) = self.outcome;
        let alike =
            pair.outcomes.iter().find(|seen| (seen.next as usize, seen.terminated) == (next, terminated));
        let counted = f64::from(self.length - 1);
        let alike_before = (alike.map_or(0.0, |seen| seen.count) - counted).max(0.0);
        let all_before = (pair.count - counted).max(0.0);
        // One made-up sighting keeps an outcome that is new from being impossible.
        ((alike_before + 1.0) / (all_before + 1.0)).powi(self.length.min(1000) as i32)
    }
}
