//! Samples one metric over many seeds, a little at a time, so that partial curves can be shown.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::statistics::Tally;
use super::{Curve, Series, Style};
use crate::run::{Clock, Episode, Meter, Metric, Run};
use crate::solver::Interrupt;

/// Effort between chances to pause.
const STRIDE: u64 = 1 << 15;
const MAX_POINTS: u64 = 1000;
/// The most samples kept, over all agents and seeds. More seeds get fewer points each.
const MAX_SAMPLES: u64 = 6_000_000;

/// Makes the run of one agent from one seed.
pub type Factory = Arc<dyn Fn(usize, u64) -> Box<dyn Run> + Send + Sync>;

/// What to measure, and for how long.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampling {
    pub metric: Metric,
    /// Whether each point adds up all the episodes so far, instead of averaging the latest.
    pub is_running_total: bool,
    pub against_optimum: bool,
    pub clock: Clock,
    pub length: u64,
    pub max_episode_steps: u64,
    /// The size of the world. Exact metrics get fewer points in a larger one.
    pub states: usize,
}

impl Sampling {
    /// The ticks at which each of this many runs is sampled.
    pub fn ticks(&self, runs: u64) -> Vec<u64> {
        let affordable = match self.states {
            _ if !self.metric.is_exact() => MAX_POINTS,
            0..=2500 if runs <= 8 => 500,
            0..=2500 => 100,
            2501..=100_000 => 20,
            _ => 5,
        };
        let points = affordable.min(self.length).min((MAX_SAMPLES / runs).max(5));
        // What an agent believes exists before its first episode; a return does not.
        let first = u64::from(!self.metric.reads_agent());
        (first..=points).map(|point| (self.length * point).div_ceil(points)).collect()
    }
}

/// Many seeds of each agent, summed up as curves while they run.
pub struct Ensemble {
    factory: Factory,
    sampling: Sampling,
    ticks: Vec<u64>,
    /// How many seeds each agent gets.
    seeds: Vec<usize>,
    /// By seed and then agent, which is also the order in which they are taken up.
    finished: Vec<Option<Series>>,
    next: AtomicUsize,
    /// What each thread was doing when it paused.
    lanes: Vec<Option<Job>>,
}

struct Job {
    index: usize,
    run: Box<dyn Run>,
    meter: Meter,
    series: Series,
    /// The episodes that have ended since the last sample.
    recent: Tally,
    total: f64,
    /// Episodes that have ended and are not yet measured.
    episodes: Vec<Episode>,
}

impl Ensemble {
    /// Will run this many seeds of each agent, counting from 0.
    pub fn new(factory: Factory, seeds: Vec<usize>, sampling: Sampling) -> Self {
        Self {
            factory,
            sampling,
            ticks: sampling.ticks(seeds.iter().sum::<usize>() as u64),
            finished: vec![None; seeds.len() * seeds.iter().max().unwrap_or(&0)],
            seeds,
            next: AtomicUsize::new(0),
            lanes: (0..rayon::current_num_threads()).map(|_| None).collect(),
        }
    }

    /// Works on all cores until it is done, which it returns, or until `pause` holds. An exact solve
    /// is broken off only for `abandon`, since it would have to begin again.
    pub fn work(&mut self, pause: Interrupt, abandon: Interrupt) -> bool {
        let mut lanes = std::mem::take(&mut self.lanes);
        let done: Vec<_> =
            lanes.par_iter_mut().flat_map_iter(|lane| self.work_in(lane, pause, abandon)).collect();
        for (index, series) in done {
            self.finished[index] = Some(series);
        }
        self.lanes = lanes;
        self.lanes.iter().all(Option::is_none) && self.next.load(Ordering::Relaxed) >= self.finished.len()
    }

    fn work_in(&self, lane: &mut Option<Job>, pause: Interrupt, abandon: Interrupt) -> Vec<(usize, Series)> {
        let mut done = Vec::new();
        loop {
            if lane.is_none() {
                let index = self.next.fetch_add(1, Ordering::Relaxed);
                let (agent, seed) = (index % self.seeds.len(), index / self.seeds.len());
                if index < self.finished.len() && seed >= self.seeds[agent] {
                    continue;
                }
                *lane = (index < self.finished.len()).then(|| Job {
                    index,
                    run: (self.factory)(agent, seed as u64),
                    meter: Meter::new(self.sampling.max_episode_steps, self.sampling.against_optimum),
                    series: Series::default(),
                    recent: Tally::default(),
                    total: 0.0,
                    episodes: Vec::new(),
                });
            }
            let Some(job) = lane else { return done };
            if self.advance(job, abandon) {
                done.extend(lane.take().map(|job| (job.index, job.series)));
            }
            if pause() || abandon() {
                return done;
            }
        }
    }

    /// Takes a stride, or one exact sample. True when the job is finished.
    fn advance(&self, job: &mut Job, abandon: Interrupt) -> bool {
        let Sampling { metric, clock, .. } = self.sampling;
        let spent = job.run.effort() + STRIDE;
        while let Some(&tick) = self.ticks.get(job.series.values.len()) {
            let budget = spent.saturating_sub(job.run.effort());
            let arrived = job.run.advance(clock.stop(clock.after(tick)), budget, &mut job.episodes);
            if job.take_in_episodes(metric, abandon).is_none() {
                return false;
            }
            if job.run.progress().diverged_at.is_some() {
                job.series.diverged = true;
                break;
            } else if !arrived || job.sample(self.sampling, abandon).is_none() || metric.is_exact() {
                return false;
            }
        }
        true
    }

    fn series(&self, agent: usize) -> impl Iterator<Item = &Option<Series>> {
        self.finished.iter().skip(agent).step_by(self.seeds.len()).take(self.seeds[agent])
    }

    /// An agent's curve from the seeds that have finished, or else from its first seed so far.
    /// Returns and steps are averaged over the last `smoothing` ticks.
    pub fn curve(&self, agent: usize, style: Style, smoothing: u64) -> Curve {
        let Sampling { metric, clock, length, .. } = self.sampling;
        let mut series: Vec<&Series> = self.series(agent).flatten().collect();
        if series.is_empty() {
            series
                .extend(self.lanes.iter().flatten().filter(|job| job.index == agent).map(|job| &job.series));
        }
        let window = if metric.reads_agent() || self.sampling.is_running_total {
            1
        } else {
            (smoothing * self.ticks.len() as u64 / length).max(1)
        };
        Curve::of(&series, &self.ticks, clock, metric, style, window as usize)
    }

    /// Each seed's final score; NaN until it has finished.
    pub fn scores(&self, agent: usize) -> Vec<f64> {
        self.series(agent).map(|series| series.as_ref().map_or(f64::NAN, Series::final_score)).collect()
    }
}

impl Job {
    fn take_in_episodes(&mut self, metric: Metric, abandon: Interrupt) -> Option<()> {
        while let Some(episode) = self.episodes.last() {
            let value = self.meter.of_episode(metric, episode, &*self.run, abandon).ok()?;
            self.recent.add(value);
            self.total += value;
            self.episodes.pop();
        }
        Some(())
    }

    fn sample(
        &mut self,
        Sampling { metric, is_running_total, .. }: Sampling,
        abandon: Interrupt,
    ) -> Option<()> {
        let value = if metric.reads_agent() {
            self.meter.measure(metric, &*self.run, abandon).ok()?
        } else if is_running_total {
            self.total
        } else if self.recent.count() == 0 {
            // On the step clock, the last episode stands until another ends.
            self.series.values.last().map_or(f64::NAN, |&value| value.into())
        } else {
            std::mem::take(&mut self.recent).mean()
        };
        if metric.is_about_greedy_policy() {
            self.series.looping.push(self.meter.measure(Metric::Looping, &*self.run, abandon).ok()? == 1.0);
        }
        self.series.values.push(value as f32);
        self.series.steps.push(self.run.progress().total_steps as f32);
        Some(())
    }
}
