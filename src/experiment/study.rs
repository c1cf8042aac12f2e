//! What to measure in an experiment's runs, over which part of them, and how to say so.

use super::sampler::{Sampler, Sampling, Ticks};
use super::{Ensemble, EpisodeSink, Experiment, SeedResult, Statistic};
use crate::format::{count, counted};
use crate::run::{Clock, Metric, Run, Stop};
use crate::solver::{Interrupt, PATIENT};

/// The last episodes of a run that is counted in steps are held in memory, up to this many.
const MOST_HELD: u64 = 1 << 20;

/// Takes an episode's number, from 1, and its metrics.
pub type Report<'a> = &'a mut dyn FnMut(u64, &[f64]);

/// What to measure in each run.
pub struct Study<'a> {
    pub experiment: &'a Experiment,
    /// The run ends at whichever of these comes first.
    pub episodes: Option<u64>,
    pub steps: Option<u64>,
    /// How many of the last episodes are averaged. By default it is the last fifth of the run, on its own clock.
    pub tail: Option<u64>,
    pub metrics: Vec<Metric>,
    /// Whether the agent is read after every episode, instead of at a few points. A `tail` asks for that too.
    pub every_episode: bool,
    /// Whether errors are taken against the optimal values, instead of each agent's own truth.
    pub against_optimum: bool,
    /// Whether returns and steps are also added up over the whole run. Regret always is.
    pub running_total: bool,
    /// The most points in each seed's curve of the first metric. With 0, no curve is kept.
    pub curve_points: u64,
    /// Once this holds, runs end early, and their results mean nothing.
    pub interrupt: Interrupt<'a>,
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
            every_episode: false,
            against_optimum: preset.view.against_optimum,
            running_total: preset.view.running_total,
            curve_points: 0,
            interrupt: PATIENT,
        }
    }

    /// Where each run ends.
    pub fn stop(&self) -> Stop {
        Stop::after_steps(self.steps.unwrap_or(u64::MAX)).or_after_episodes(self.episodes.unwrap_or(u64::MAX))
    }

    fn length(&self) -> u64 {
        self.steps.or(self.episodes).unwrap_or(0)
    }

    fn reads_every_episode(&self) -> bool {
        self.every_episode || self.tail.is_some()
    }

    /// The ticks at which a metric is read from the agent, or else those of its curve. They depend on
    /// neither the seeds nor the front end, and are few enough to cost no more than twice the learning.
    pub fn ticks(&self, metric: Metric, length: u64) -> Ticks {
        let problem = self.experiment.problem();
        // Reading an agent in a world with no model takes a few episodes, as it does in a mid-sized table.
        let states = problem.model().map_or(1000, |mdp| mdp.state_count());
        let by_states_read = |states: usize| match states {
            0..=2500 => 100,
            2501..=100_000 => 20,
            _ => 5,
        };
        let has_fixed_behaviour = || {
            self.experiment
                .preset()
                .agents
                .iter()
                .all(|agent| agent.explore.as_ref().is_some_and(|way| way.is_fixed()))
        };
        let points = match metric {
            _ if !metric.reads_agent() => self.curve_points,
            Metric::Loss | Metric::Strength => 1000,
            Metric::StartValue => by_states_read(problem.model().map_or(1, |mdp| mdp.starts().len())),
            Metric::RmsError => by_states_read(states),
            Metric::WeightedRmsError if has_fixed_behaviour() => by_states_read(states),
            // These solve a policy each time.
            _ => match states {
                0..=50 => 100,
                51..=200 => 50,
                201..=100_000 => 20,
                _ => 5,
            },
        };
        Ticks { length, points: points.min(length) }
    }

    /// The run's clock, and the ticks of its curve.
    pub fn curve_ticks(&self) -> (Clock, Vec<u64>) {
        let metric = self.metrics[0];
        let ticks = self.ticks(metric, self.length());
        // What an agent believes exists before its first episode; a return does not.
        let first = u64::from(!metric.reads_agent());
        let clock = if self.steps.is_some() { Clock::Steps } else { Clock::Episodes };
        (clock, (first..=ticks.points).map(|point| ticks.at(point)).collect())
    }

    /// How a metric is best summed up in this experiment.
    pub fn statistic(&self, metric: Metric) -> Statistic {
        if metric.is_added_up(self.running_total) {
            Statistic::Total
        } else if metric.is_about_greedy_policy()
            && self.experiment.final_gamma() == 1.0
            && self.counts_loops()
        {
            Statistic::WithoutLoops
        } else {
            Statistic::Mean
        }
    }

    /// Whether a greedy policy that never ends is a failure, and so worth counting.
    pub fn counts_loops(&self) -> bool {
        self.experiment.problem().is_meant_to_end()
    }

    /// The part of each run that its scores average, in words.
    pub fn span(&self) -> String {
        let unit = self.experiment.preset().units().0;
        let from_to = |all: u64, tail: u64| format!("{} to {}", count(all - tail.min(all) + 1), count(all));
        match (self.episodes, self.steps, self.tail) {
            (Some(all), None, tail) => format!("{unit}s {}", from_to(all, tail.unwrap_or(all.div_ceil(5)))),
            (None, Some(all), None) => format!("steps {}", from_to(all, all.div_ceil(5))),
            (_, Some(all), Some(tail)) => {
                format!("the last {} within {}", counted(tail, unit), counted(all, "step"))
            }
            _ => "the last fifth of each run".to_owned(),
        }
    }

    /// At how many points of that span a metric is read, unless that is after every episode.
    pub fn readings(&self, metric: Metric) -> Option<u64> {
        let (length, ticks) = (self.length(), self.ticks(metric, self.length()));
        let is_thinned = self.steps.is_some() || ticks.points < length;
        (metric.reads_agent() && !self.reads_every_episode() && is_thinned)
            .then(|| ticks.points + 1 - ticks.first_after(length - length.div_ceil(5)))
    }

    /// What a metric's scores cover, such as "episodes 401 to 500, read at 20 points".
    pub fn coverage(&self, metric: Metric) -> String {
        match (self.statistic(metric), self.readings(metric)) {
            (Statistic::Total, _) => "the whole run".to_owned(),
            (_, Some(readings)) => format!("{}, read at {}", self.span(), counted(readings, "point")),
            _ => self.span(),
        }
    }

    /// Begins to measure a fresh run. With `has_rows`, every episode is reported.
    pub fn sampler(&self, run: Box<dyn Run>, has_rows: bool) -> Sampler {
        let preset = self.experiment.preset();
        let reads_agent = self.metrics.iter().any(|metric| metric.reads_agent());
        let can_hold_tail = |tail| !reads_agent && tail <= MOST_HELD;
        let mut sampling = Sampling {
            clock: if self.steps.is_some() { Clock::Steps } else { Clock::Episodes },
            length: self.length(),
            tail_start: Stop::NEVER,
            held_episodes: None,
            every_episode: self.reads_every_episode() || has_rows,
            has_rows,
            has_curve: self.curve_points > 0,
            max_episode_steps: preset.max_episode_steps.0 as u64,
            against_optimum: self.against_optimum,
        };
        // Where it cannot be known beforehand which limit ends the run, or with which episode, a copy goes ahead to see.
        let mut episodes = self.episodes;
        if self.steps.is_some() && (episodes.is_some() || self.tail.is_some_and(|tail| !can_hold_tail(tail)))
        {
            let mut scout = run.clone();
            while !scout.advance(self.stop(), 1 << 18, &mut Vec::new()) && !(self.interrupt)() {}
            let progress = scout.progress();
            if episodes == Some(progress.finished_episodes()) {
                (sampling.clock, sampling.length) = (Clock::Episodes, progress.finished_episodes());
            }
            episodes = Some(progress.episode + 1);
        }
        sampling.tail_start = match (self.tail, episodes) {
            (None, _) => {
                sampling.clock.stop(sampling.clock.after(sampling.length - sampling.length.div_ceil(5)))
            }
            (Some(tail), Some(all)) => Stop::NEVER.or_after_episodes(all.saturating_sub(tail)),
            (Some(tail), None) => {
                sampling.held_episodes = Some(tail as usize);
                Stop::after_steps(0)
            }
        };
        let metrics = self.metrics.iter().map(|&metric| {
            (metric, self.ticks(metric, sampling.length), metric.is_added_up(self.running_total))
        });
        Sampler::new(run, sampling, metrics)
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
        let mut sampler = self.sampler(self.experiment.run(agent, seed), report.is_some());
        let mut row =
            |episode: u64, values: &[f64]| report.iter_mut().for_each(|report| report(episode, values));
        while sampler.advance(self.interrupt, &mut row) == Ok(false) && !(self.interrupt)() {
            on_progress(sampler.share());
        }
        sampler.finish()
    }

    /// An ensemble of these agents, each with its number of seeds.
    pub fn ensemble<S: EpisodeSink>(&self, seeds: Vec<u64>) -> Ensemble<S> {
        Ensemble::new(seeds, self.experiment.runs_at_once())
    }
}
