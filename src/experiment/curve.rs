//! Turns many seeds' samples into one curve with a band.

use serde::{Deserialize, Serialize};

use super::statistics::{Tally, quantile, t_95};
use crate::run::{Clock, Metric};

/// What a curve's x axis counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Axis {
    /// Whatever the preset's clock counts.
    #[default]
    Clock,
    /// Steps, where the clock counts episodes or sweeps.
    Steps,
}

/// How seeds are put together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub axis: Axis,
    /// The median and the middle half of the seeds, instead of their mean and its interval.
    pub is_median: bool,
}

/// One seed's samples, at its study's ticks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    pub values: Vec<f64>,
    /// The steps taken by each sample.
    pub steps: Vec<f32>,
    /// Whether the greedy policy may never end, if the metric is about that policy.
    pub looping: Vec<bool>,
    pub diverged: bool,
}

impl Series {
    /// Each value averaged with those before it, so that later data never moves an earlier point.
    pub fn smoothed(&self, window: usize) -> Vec<f64> {
        let (mut sum, mut count) = (0.0, 0.0);
        let mut smoothed = Vec::with_capacity(self.values.len());
        for (index, &value) in self.values.iter().enumerate() {
            let leaving = index.checked_sub(window).map(|index| self.values[index]);
            if let Some(leaving) = leaving.filter(|value| !value.is_nan()) {
                (sum, count) = if count == 1.0 { (0.0, 0.0) } else { (sum - leaving, count - 1.0) };
            }
            if !value.is_nan() {
                (sum, count) = (sum + value, count + 1.0);
            }
            smoothed.push(if value.is_nan() { value } else { sum / count });
        }
        smoothed
    }
}

/// One agent's curve. Each point holds all of its seeds, or else is NaN. So is the band of a single seed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    pub x: Vec<f64>,
    /// The mean and its 95% interval, or the median and the quartiles.
    pub centre: Vec<f64>,
    pub low: Vec<f64>,
    pub high: Vec<f64>,
    /// The share of seeds whose greedy policy may never end, if the metric is about that policy.
    pub looping: Vec<f64>,
    /// The seeds in the curve, and how many diverged. Those are left out, unless all did: the curve then
    /// ends where the first of them does.
    pub seeds: usize,
    pub diverged: usize,
}

impl Curve {
    /// Summarises series that were sampled at `ticks`. `window` counts samples.
    pub fn of(
        all: &[&Series],
        ticks: &[u64],
        clock: Clock,
        metric: Metric,
        style: Style,
        window: usize,
    ) -> Self {
        let Style { axis, is_median } = style;
        let diverged = all.iter().filter(|series| series.diverged).count();
        let series: Vec<&Series> =
            all.iter().copied().filter(|series| !series.diverged || diverged == all.len()).collect();
        let points = series.iter().map(|series| series.values.len()).min().unwrap_or(0);
        let by_steps = axis == Axis::Steps && clock != Clock::Steps && points > 0;
        let x: Vec<f64> = if by_steps {
            // The curve ends where the first seed does, so that every point holds all the seeds.
            let end =
                series.iter().map(|series| f64::from(series.steps[points - 1])).fold(f64::INFINITY, f64::min);
            (1..=points).map(|point| end * point as f64 / points as f64).collect()
        } else {
            ticks[..points].iter().map(|&tick| tick as f64).collect()
        };

        let mut tallies = vec![Tally::default(); points];
        let mut columns = vec![Vec::new(); if is_median { points } else { 0 }];
        let mut looping = vec![0.0; if metric.is_about_greedy_policy() { points } else { 0 }];
        for one in &series {
            let (smoothed, mut sample) = (one.smoothed(window), 0);
            for (point, &x) in x.iter().enumerate() {
                // By steps, a point takes the episode that is under way, or else the latest look at the agent.
                let is_past = |sample: usize| {
                    if metric.reads_agent() {
                        f64::from(one.steps[sample + 1]) <= x
                    } else {
                        f64::from(one.steps[sample]) < x
                    }
                };
                while by_steps && sample + 1 < points && is_past(sample) {
                    sample += 1;
                }
                let sample = if by_steps { sample } else { point };
                match columns.get_mut(point) {
                    Some(column) => column.extend(Some(smoothed[sample]).filter(|value| !value.is_nan())),
                    None => tallies[point].add(smoothed[sample]),
                }
                if let Some(share) = looping.get_mut(point) {
                    *share += f64::from(one.looping[sample]) / series.len() as f64;
                }
            }
        }

        let mut curve = Self { x, looping, seeds: series.len(), diverged, ..Self::default() };
        let mut t = (0, f64::NAN);
        for (point, tally) in tallies.iter().enumerate() {
            let present = columns.get(point).map_or(tally.count() as usize, Vec::len);
            let [low, centre, high] = if present < series.len() {
                [f64::NAN; 3]
            } else if let Some(column) = columns.get_mut(point) {
                column.sort_unstable_by(f64::total_cmp);
                [0.25, 0.5, 0.75].map(|share| {
                    if column.len() > 1 || share == 0.5 { quantile(column, share) } else { f64::NAN }
                })
            } else {
                if t.0 != tally.count() {
                    t = (tally.count(), t_95(tally.count()));
                }
                [tally.mean() - t.1 * tally.se(), tally.mean(), tally.mean() + t.1 * tally.se()]
            };
            curve.low.push(low);
            curve.centre.push(centre);
            curve.high.push(high);
        }
        curve
    }
}
