//! The two things that steady deep Q-learning: a memory of past steps, and an old copy of the network.

use std::collections::VecDeque;

use rand::RngExt;

use super::network::{Network, Pass};
use crate::world::{Point, Rng};

/// The latest steps, from which batches are drawn.
#[derive(Clone)]
pub struct ReplayMemory<T> {
    pub steps: VecDeque<T>,
    /// The positions of the steps that were drawn last.
    pub batch: Vec<usize>,
}

impl<T> Default for ReplayMemory<T> {
    fn default() -> Self {
        Self { steps: VecDeque::new(), batch: Vec::new() }
    }
}

impl<T> ReplayMemory<T> {
    /// Remembers a step, and forgets all but the latest `capacity`.
    pub fn push(&mut self, step: T, capacity: usize) {
        self.steps.push_back(step);
        self.steps.drain(..self.steps.len().saturating_sub(capacity));
    }

    /// Draws a new batch, with replacement.
    pub fn draw(&mut self, size: usize, mut rng: Rng) {
        self.batch.clear();
        self.batch.extend((0..size).map(|_| rng.random_range(0..self.steps.len())));
    }

    /// The steps of the batch.
    pub fn drawn(&self) -> impl Iterator<Item = &T> {
        self.batch.iter().map(|&position| &self.steps[position])
    }
}

/// A copy of a network that is brought up to date only now and then.
#[derive(Clone)]
pub struct TargetNetwork {
    network: Network,
    /// How many copies have been made. What a copy has worked out holds until the next.
    pub version: u64,
}

impl TargetNetwork {
    /// The first copy.
    pub fn of(network: &Network) -> Self {
        Self { network: network.clone(), version: 1 }
    }

    /// Takes a new copy.
    pub fn copy(&mut self, network: &Network) {
        self.network.weights.clone_from(&network.weights);
        self.version += 1;
    }

    /// Works out its outputs for these states.
    pub fn forward(&self, states: impl Iterator<Item = Point>, pass: &mut Pass) {
        self.network.forward(states, pass);
    }
}
