//! How far some long work has come. The worker writes it, and a progress bar or the window reads it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// What is being done, and how much of that is done.
#[derive(Default)]
pub struct ProgressMeter {
    activity: Mutex<&'static str>,
    /// The bits of the share, which is NaN where the end cannot be foreseen.
    share: AtomicU64,
    /// In that case, how many rounds have been made.
    rounds: AtomicU64,
}

impl ProgressMeter {
    /// Starts on another part of the work, of which nothing is known yet.
    pub fn begin(&self, activity: &'static str) {
        *self.activity.lock().unwrap_or_else(PoisonError::into_inner) = activity;
        self.set_share(f64::NAN);
        self.rounds.store(0, Relaxed);
    }

    /// Says what share of it is done.
    pub fn set_share(&self, share: f64) {
        self.share.store(share.to_bits(), Relaxed);
    }

    /// Counts a round of work whose end cannot be foreseen.
    pub fn count_round(&self) {
        self.rounds.fetch_add(1, Relaxed);
    }

    /// What is being done.
    pub fn activity(&self) -> &'static str {
        *self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The share that is done, if that is known.
    pub fn share(&self) -> Option<f64> {
        Some(f64::from_bits(self.share.load(Relaxed))).filter(|share| !share.is_nan())
    }

    /// How many rounds have been counted.
    pub fn rounds(&self) -> u64 {
        self.rounds.load(Relaxed)
    }
}
