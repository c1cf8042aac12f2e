//! Measures every reported episode of a seed, and sums up the ends of many seeds.

use super::Experiment;
use super::statistics::Tally;
use crate::run::{Episode, Meter, Metric, Run, Stop};
use crate::solver::{Interrupt, PATIENT};
use crate::words::{count, counted};

/// Steps between reports of progress. It also bounds the episodes held at once.
const MOST_HELD: usize = 1 << 20;
const STRIDE: u64 = 1 << 18;

/// Medians and differences need every score, so they are given for at most this many seeds.
pub const MAX_KEPT_SCORES: u64 = 20_000;

/// Takes an episode's number, from 1, and its metrics.
pub type Report<'a> = &'a mut dyn FnMut(u64, &[f64]);

/// What to measure in each run.
pub struct Study<'a> {
    pub experiment: &'a Experiment,
    /// The run ends at whichever of these comes first.
    pub episodes: Option<u64>,
    pub steps: Option<u64>,
    /// How many of the last episodes are averaged. By default, a fifth.
    pub tail: Option<u64>,
    pub metrics: Vec<Metric>,
    /// Once this holds, runs end early, and their results mean nothing.
    pub interrupt: Interrupt<'a>,
}

/// How one run ended.
#[derive(Clone, Debug, PartialEq)]
pub struct SeedResult {
    pub steps: u64,
    pub cut_offs: u64,
    pub diverged: bool,
    /// Each metric's mean over the tail.
    pub means: Vec<f64>,
}

/// The seeds of one agent. One that diverged is counted, and kept out of the metrics.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentSummary {
    pub seeds: u64,
    pub steps: u64,
    pub cut_offs: u64,
    pub diverged: u64,
    pub metrics: Vec<Tally>,
    /// By metric and then seed; NaN for one that diverged. Empty once there are too many.
    pub scores: Vec<Vec<f64>>,
}

impl AgentSummary {
    /// Takes in one more seed.
    pub fn add(&mut self, seed: &SeedResult) {
        (self.seeds, self.steps, self.cut_offs) =
            (self.seeds + 1, self.steps + seed.steps, self.cut_offs + seed.cut_offs);
        self.diverged += u64::from(seed.diverged);
        self.metrics.resize(seed.means.len(), Tally::default());
        self.scores.resize(seed.means.len(), Vec::new());
        for (scores, &mean) in self.scores.iter_mut().zip(&seed.means) {
            if self.seeds > MAX_KEPT_SCORES {
                scores.clear()
            } else {
                scores.push(if seed.diverged { f64::NAN } else { mean })
            }
        }
        if !seed.diverged {
            self.metrics.iter_mut().zip(&seed.means).for_each(|(tally, &mean)| tally.add(mean));
        }
    }
}

impl<'a> Study<'a> {
    /// The preset's own length, with the default tail.
    pub fn new(experiment: &'a Experiment, metrics: Vec<Metric>) -> Self {
        let preset = experiment.preset();
        let steps = preset.steps.map(|_| preset.length());
        Self {
            experiment,
            episodes: steps.is_none().then(|| preset.length()),
            steps,
            tail: None,
            metrics,
            interrupt: PATIENT,
        }
    }

    /// Where each run ends.
    pub fn stop(&self) -> Stop {
        Stop::after_steps(self.steps.unwrap_or(u64::MAX)).or_after_episodes(self.episodes.unwrap_or(u64::MAX))
    }

    /// How many of this many episodes the summary averages.
    pub fn tail_of(&self, episodes: u64) -> u64 {
        self.tail.unwrap_or(episodes.div_ceil(5)).min(episodes)
    }

    /// The episodes that the summary averages, in words.
    pub fn span(&self) -> String {
        let (unit, within) = (self.experiment.preset().units().0, counted(self.steps.unwrap_or(0), "step"));
        match (self.episodes, self.steps, self.tail) {
            (Some(all), None, _) => {
                format!("{unit}s {} to {}", count(all - self.tail_of(all) + 1), count(all))
            }
            (_, _, Some(tail)) => format!("the last {} within {within}", counted(tail, unit)),
            _ => format!("the last fifth of the {unit}s within {within}"),
        }
    }

    /// Runs one seed. If there is a `report`, it gets every episode.
    /// `on_progress` gets the share of the run that is done.
    pub fn run_seed(
        &self,
        agent: usize,
        seed: u64,
        mut report: Option<Report>,
        on_progress: &mut dyn FnMut(f64),
    ) -> SeedResult {
        let (stop, mut run) = (self.stop(), self.experiment.run(agent, seed));
        let mut episodes = Vec::new();
        let mut travel = |run: &mut dyn Run, stop: Stop, on_episode: &mut dyn FnMut(&[Episode], &dyn Run)| loop {
            let arrived = run.advance(stop, STRIDE, &mut episodes);
            on_episode(&episodes, run);
            episodes.clear();
            if arrived || (self.interrupt)() {
                break;
            }
            let share = |done: u64, all: Option<u64>| all.map_or(0.0, |all| done as f64 / all as f64);
            on_progress(
                share(run.progress().episode, self.episodes)
                    .max(share(run.progress().total_steps, self.steps)),
            );
        };

        // Where steps end the run, a first pass finds how many episodes there are, and so where the tail
        // begins. If that pass's episodes say all that is asked, and are not too many to hold, it is the only one.
        let reads_agent = self.metrics.iter().any(|metric| metric.reads_agent());
        let (mut count, mut finish, mut held) = (self.episodes.unwrap_or(0), None, Vec::new());
        if let Some(steps) = self.steps {
            let mut hold = |episodes: &[Episode], _: &dyn Run| {
                held.extend(episodes.iter().take(if reads_agent { 0 } else { MOST_HELD - held.len() }));
            };
            travel(&mut *run, Stop { total_steps: steps / 10 * 7, ..stop }, &mut hold);
            let resume = run.clone();
            travel(&mut *run, stop, &mut hold);
            (count, finish) = (run.progress().finished_episodes(), Some(*run.progress()));
            if held.len() as u64 != count || count == 0 {
                let can_resume =
                    report.is_none() && resume.progress().finished_episodes() <= count - self.tail_of(count);
                run = if can_resume { resume } else { self.experiment.run(agent, seed) };
                held.clear();
            }
        }
        let before_tail = count - self.tail_of(count);
        if report.is_none() && before_tail > 0 {
            travel(&mut *run, stop.or_after_episodes(before_tail), &mut |_, _| {});
        }

        if (self.interrupt)() {
            return SeedResult {
                steps: 0,
                cut_offs: 0,
                diverged: true,
                means: vec![f64::NAN; self.metrics.len()],
            };
        }
        let (mut sums, mut row) = (vec![0.0; self.metrics.len()], vec![0.0; self.metrics.len()]);
        let mut number = run.progress().finished_episodes() - held.len() as u64;
        let mut record = |row: &[f64]| {
            number += 1;
            if number > before_tail {
                sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
            }
            if let Some(report) = &mut report {
                report(number, row);
            }
        };
        let mut meter = Meter::new(self.experiment.preset().max_episode_steps.0 as u64, false);
        if count > 0 && !reads_agent {
            let mut take_in = |episodes: &[Episode], run: &dyn Run| {
                for episode in episodes {
                    self.measure(&mut meter, run, Some(episode), &mut row);
                    record(&row);
                }
            };
            take_in(&held, &*run);
            travel(&mut *run, stop.or_after_episodes(count), &mut take_in);
        } else {
            // A run that ends before its first episode does reports that episode as far as it got.
            for number in run.progress().finished_episodes()..count.max(1) {
                let mut ended = None;
                travel(&mut *run, stop.or_after_episodes(number + 1), &mut |episodes, _| {
                    ended = episodes.last().copied()
                });
                if run.progress().diverged_at.is_some() || (self.interrupt)() {
                    break;
                }
                self.measure(&mut meter, &*run, ended.as_ref(), &mut row);
                record(&row);
            }
        }
        let (finish, tail) = (finish.unwrap_or(*run.progress()), self.tail_of(count).max(1) as f64);
        let means = sums.iter().map(|sum| sum / tail).collect();
        SeedResult {
            steps: finish.total_steps,
            cut_offs: finish.cut_offs + u64::from(count == 0 && finish.state.is_some()),
            diverged: finish.diverged_at.is_some(),
            means,
        }
    }

    #[inline]
    fn measure(&self, meter: &mut Meter, run: &dyn Run, episode: Option<&Episode>, row: &mut [f64]) {
        for (value, &metric) in row.iter_mut().zip(&self.metrics) {
            let measured = match episode {
                Some(episode) if !metric.reads_agent() => {
                    meter.of_episode(metric, episode, run, self.interrupt)
                }
                _ => meter.measure(metric, run, self.interrupt),
            };
            *value = measured.unwrap_or(f64::NAN);
        }
    }
}
