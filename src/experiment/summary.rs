//! How runs ended, seed by seed and summed up.

use super::Series;
use super::statistics::{Tally, middles};
use crate::format::{count, percent};

/// Medians and differences need every score, so they are given for at most this many seeds.
pub const MAX_KEPT_SCORES: u64 = 20_000;

/// What one run's score for a metric is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    /// The mean over the tail.
    Mean,
    /// The same, leaving out the times when the greedy policy may never end.
    WithoutLoops,
    /// The sum over the whole run.
    Total,
}

/// How one run ended. Its lists are by metric, with NaN for a score that does not exist.
#[derive(Clone, Debug, PartialEq)]
pub struct SeedResult {
    pub steps: u64,
    pub cut_offs: u64,
    pub diverged: bool,
    /// Each metric's mean over the tail.
    pub means: Vec<f64>,
    pub without_loops: Vec<f64>,
    pub totals: Vec<f64>,
    /// The share of the tail in which its greedy policy may never end, if a metric looked at that.
    pub looping: f64,
    pub series: Series,
}

/// One score of many seeds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scores {
    /// Over the seeds that have one.
    pub tally: Tally,
    /// Those of the first [`MAX_KEPT_SCORES`] seeds, with NaN for a seed that has none.
    pub by_seed: Vec<f64>,
    is_cut_short: bool,
}

impl Scores {
    fn add(&mut self, score: f64) {
        self.tally.add(score);
        self.is_cut_short = self.by_seed.len() as u64 == MAX_KEPT_SCORES;
        if !self.is_cut_short {
            self.by_seed.push(score);
        }
    }

    /// The median and the interquartile mean. NaN if there are too many seeds.
    pub fn middles(&self) -> [f64; 2] {
        middles(if self.is_cut_short { &[] } else { &self.by_seed })
    }
}

/// The seeds of one agent. One that diverged is counted, and has no scores.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentSummary {
    pub seeds: u64,
    pub steps: u64,
    pub cut_offs: u64,
    pub diverged: u64,
    pub looping: Scores,
    /// By metric, and then by statistic.
    metrics: Vec<[Scores; 3]>,
}

impl AgentSummary {
    /// Takes in one more seed.
    pub fn add(&mut self, seed: &SeedResult) {
        self.seeds += 1;
        self.steps += seed.steps;
        self.cut_offs += seed.cut_offs;
        self.diverged += u64::from(seed.diverged);
        let kept = |score: f64| if seed.diverged { f64::NAN } else { score };
        self.looping.add(kept(seed.looping));
        self.metrics.resize(seed.means.len(), Default::default());
        for (metric, [mean, without_loops, total]) in self.metrics.iter_mut().enumerate() {
            mean.add(kept(seed.means[metric]));
            without_loops.add(kept(seed.without_loops[metric]));
            total.add(kept(seed.totals[metric]));
        }
    }

    /// The scores of the study's metric in this position.
    pub fn scores(&self, metric: usize, statistic: Statistic) -> &Scores {
        static NONE: std::sync::LazyLock<Scores> = std::sync::LazyLock::new(Scores::default);
        self.metrics.get(metric).map_or(&NONE, |scores| &scores[statistic as usize])
    }

    /// Whether any of its greedy policies may never end.
    pub fn has_loops(&self) -> bool {
        self.looping.tally.mean() > 0.0
    }

    /// What its mean of a statistic leaves out, such as "3 diverged" or "16% loop".
    pub fn left_out(&self, statistic: Statistic) -> Option<String> {
        let loops = statistic == Statistic::WithoutLoops && self.has_loops();
        let parts = [
            (self.diverged > 0).then(|| format!("{} diverged", count(self.diverged))),
            loops.then(|| format!("{} loop", percent(self.looping.tally.mean()))),
        ];
        parts.into_iter().flatten().reduce(|first, second| format!("{first}, {second}"))
    }

    /// Keeps the means and intervals, and forgets each seed's own scores.
    pub fn forget_seeds(&mut self) {
        for scores in self.metrics.iter_mut().flatten().chain([&mut self.looping]) {
            scores.by_seed = Vec::new();
            scores.is_cut_short = true;
        }
    }
}
