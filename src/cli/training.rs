//! What `run` and `sweep` share: their flags, and running many seeds in order.

use std::io::{self, Seek, Write};
use std::ops::Range;
use std::path::PathBuf;

use clap::Args;

use tempfile::SpooledTempFile;

use super::{Failure, Length, Output, Source, Threads, note, positive, seed_range, write_file};
use crate::error::{Invalid, require};
use crate::experiment::{AgentSummary, EpisodeSink, Experiment, Study, Work};
use crate::files;
use crate::run::{Clock, Metric};
use crate::solver::PATIENT;

/// In a larger world the exact metrics are computed only when asked for.
const MAX_STATES_FOR_DEFAULT_METRICS: usize = 1000;
/// One run's rows beyond this size wait on disk for their turn.
const SPOOL_BYTES: usize = 1 << 20;

#[derive(Args)]
pub struct Training {
    #[command(flatten)]
    pub(super) source: Source,
    /// Only this agent
    #[arg(long, value_name = "LABEL")]
    agent: Vec<String>,
    /// Seeds 0 to N-1, or A to B-1
    #[arg(long, value_name = "N|A..B", value_parser = seed_range)]
    seeds: Option<Range<u64>>,
    #[command(flatten)]
    pub(super) length: Length,
    /// Average each seed's last N episodes [default: the last fifth]
    #[arg(long, value_name = "N", value_parser = positive)]
    tail: Option<u64>,
    /// Compute only these, and at every episode: return, steps, start_value, greedy_return, looping, rms_error,
    /// weighted_rms_error, policy_loss, best_action, regret, loss, strength
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = metric)]
    metrics: Vec<Metric>,
    #[command(flatten)]
    pub(super) threads: Threads,
    /// Write every episode of every seed to this file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    pub(super) output: Output,
}

pub(super) fn metric(name: &str) -> Result<Metric, Invalid> {
    let found = Metric::ALL.into_iter().find(|metric| metric.name().eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| Invalid::unknown("metric", name, Metric::ALL.map(Metric::name)))
}

pub(super) fn default_metrics(experiment: &Experiment) -> Vec<Metric> {
    if experiment.preset().world.is_game() {
        return vec![Metric::Steps, Metric::StartValue, Metric::Strength];
    }
    let agents = &experiment.preset().agents;
    let is_small = experiment.problem().size().states <= MAX_STATES_FOR_DEFAULT_METRICS;
    if !is_small {
        note(
            "note: in a world this large, exact metrics such as greedy_return are computed only if --metrics names them",
        );
    }
    let view = &experiment.preset().view;
    let is_about_first_actions = experiment.problem().size().states == 1 || view.curve == Metric::BestAction;
    let applies = |metric: &Metric| match metric {
        // What a lesson with features plots is its point, whatever that costs.
        _ if *metric == view.curve && agents.iter().any(|agent| agent.features.is_some()) => true,
        Metric::Return | Metric::Steps => agents.iter().any(|agent| agent.learner.acts()),
        // It is cheap only where the share of time in each state stays the same.
        Metric::WeightedRmsError => {
            is_small && agents.iter().all(|a| a.explore.as_ref().is_some_and(|e| e.is_fixed()))
        }
        Metric::BestAction | Metric::Regret => {
            is_small && agents.iter().any(|agent| agent.learner.acts()) && is_about_first_actions
        }
        Metric::Loss => agents.iter().any(|agent| agent.learner.info().scalars.contains(&crate::agent::LOSS)),
        Metric::Strength => false,
        _ => is_small || !metric.is_exact(),
    };
    Metric::ALL.into_iter().filter(applies).collect()
}

impl Training {
    pub(super) fn agents(&self, experiment: &Experiment) -> Result<Vec<usize>, Invalid> {
        let chosen =
            self.agent.iter().map(|label| experiment.find_agent(label).map_err(|error| error.at("--agent")));
        let chosen = chosen.collect::<Result<Vec<_>, _>>()?;
        Ok((0..experiment.preset().agents.len())
            .filter(|agent| chosen.is_empty() || chosen.contains(agent))
            .collect())
    }

    pub(super) fn seeds(&self, experiment: &Experiment) -> Range<u64> {
        self.seeds.clone().unwrap_or_else(|| experiment.preset().seed_range())
    }

    /// Refuses to vary what a flag has fixed.
    pub(super) fn check_free(&self, name: &str) -> Result<(), Invalid> {
        let is_fixed = match &*name.to_lowercase() {
            "episodes" | "steps" | "sweeps" => self.length.episodes.or(self.length.steps).is_some(),
            "seeds" | "first_seed" => self.seeds.is_some(),
            _ => false,
        };
        require!(!is_fixed, "`{name}` is varied, and also fixed by a flag; leave one of them out");
        Ok(())
    }

    /// Those that were asked for, once each, or else the usual ones.
    pub(super) fn metrics(&self, usual: impl FnOnce() -> Vec<Metric>) -> Vec<Metric> {
        let all = if self.metrics.is_empty() { usual() } else { self.metrics.clone() };
        (0..all.len()).filter(|&index| !all[..index].contains(&all[index])).map(|index| all[index]).collect()
    }

    /// A preset's own study, as the flags change it.
    pub(super) fn study<'a>(&self, usual: Study<'a>) -> Study<'a> {
        let every_episode = !self.metrics.is_empty() || self.csv.is_some();
        let mut study = Study { tail: self.tail.or(usual.tail), every_episode, ..usual };
        match (self.length.episodes, self.length.steps) {
            (None, None) => {}
            (None, sweeps) if study.experiment.preset().clock() == Clock::Sweeps => study.episodes = sweeps,
            lengths => (study.episodes, study.steps) = lengths,
        }
        study
    }

    /// Does the work, with the CSV file open and its header written if one is wanted.
    pub(super) fn with_csv<T>(
        &self,
        varied: &[&str],
        metrics: &[Metric],
        work: impl FnOnce(Option<&mut dyn Write>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let Some(path) = &self.csv else { return work(None) };
        write_file(path, &self.source.preset, |file| {
            let names = varied
                .iter()
                .copied()
                .chain(["agent", "seed", "episode"])
                .chain(metrics.iter().map(|metric| metric.name()));
            let mut header = csv::Writer::from_writer(&mut *file);
            header
                .write_record(names.map(|name| files::as_text(name).into_owned()))
                .map_err(io::Error::from)?;
            header.flush()?;
            drop(header);
            work(Some(file))
        })
    }
}

/// Some agents of one experiment, over a range of seeds.
pub(super) struct Batch<'a> {
    pub study: Study<'a>,
    pub agents: &'a [usize],
    pub seeds: Range<u64>,
    /// The cells that lead each of its CSV rows.
    pub setting: Vec<String>,
}

impl Batch<'_> {
    /// Runs all the seeds, and writes their episodes if there is a CSV.
    pub fn run(
        &self,
        pool: &rayon::ThreadPool,
        csv: Option<&mut (dyn Write + '_)>,
        on_progress: &(dyn Fn(f64) + Sync),
    ) -> io::Result<Vec<AgentSummary>> {
        let Some(file) = csv else { return self.run_into(pool, on_progress, |_, _| (), |()| Ok(())) };
        let rows = |agent: usize, seed| {
            let label = files::as_text(&self.study.experiment.preset().agents[agent].label);
            CsvRows {
                writer: csv::WriterBuilder::new()
                    .has_headers(false)
                    .from_writer(SpooledTempFile::new(SPOOL_BYTES)),
                whose: [&self.setting[..], &[label.into_owned()]].concat(),
                seed,
                written: Ok(()),
            }
        };
        self.run_into(pool, on_progress, rows, |rows| rows.copy_to(file))
    }

    fn run_into<S: EpisodeSink>(
        &self,
        pool: &rayon::ThreadPool,
        on_progress: &(dyn Fn(f64) + Sync),
        sink: impl Fn(usize, u64) -> S + Sync,
        mut finish: impl FnMut(S) -> io::Result<()>,
    ) -> io::Result<Vec<AgentSummary>> {
        let start = |position: usize, offset: u64| {
            let (agent, seed) = (self.agents[position], self.seeds.start + offset);
            (self.study.sampler(self.study.experiment.run(agent, seed), S::WANTS_EPISODES), sink(agent, seed))
        };
        let work = Work { start: &start, pause: PATIENT, abandon: PATIENT, on_progress };
        let seeds = vec![self.seeds.end - self.seeds.start; self.agents.len()];
        let mut ensemble = pool.install(|| self.study.ensemble(seeds));
        while !ensemble.is_complete() {
            pool.install(|| ensemble.work(&work)).into_iter().try_for_each(&mut finish)?;
        }
        Ok(ensemble.summaries)
    }
}

/// One run's rows, which wait for their turn.
struct CsvRows {
    writer: csv::Writer<SpooledTempFile>,
    /// The cells that lead each row.
    whose: Vec<String>,
    seed: u64,
    written: io::Result<()>,
}

impl EpisodeSink for CsvRows {
    const WANTS_EPISODES: bool = true;

    fn record(&mut self, episode: u64, values: &[f64]) {
        if self.written.is_ok() {
            self.written = files::csv_row(&mut self.writer, &self.whose, self.seed, episode, values);
        }
    }
}

impl CsvRows {
    fn copy_to(self, file: &mut dyn Write) -> io::Result<()> {
        self.written?;
        let mut rows = self.writer.into_inner().map_err(|error| error.into_error())?;
        rows.rewind()?;
        io::copy(&mut rows, file).map(drop)
    }
}
