//! What `run` and `sweep` share: their flags, and running many seeds in order.

use std::io::{self, Seek, Write};
use std::ops::Range;
use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;
use tempfile::SpooledTempFile;

use super::progress::Progress;
use super::{Failure, Length, Output, Source, Threads, note, positive, seed_range, write_file};
use crate::experiment::{AgentSummary, Experiment, LearnerSpec, SeedResult, Study};
use crate::files;
use crate::run::{Clock, Metric};
use crate::words::{Invalid, require};

/// In a larger world the exact metrics are computed only when asked for.
const MAX_STATES_FOR_DEFAULT_METRICS: usize = 1000;
/// One run's rows beyond this size wait on disk for their turn.
const SPOOL_BYTES: usize = 1 << 20;
/// The progress bar's units in one run.
pub(super) const PARTS: u64 = 1000;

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
    length: Length,
    /// Average each seed's last N episodes [default: the last fifth]
    #[arg(long, value_name = "N", value_parser = positive)]
    pub(super) tail: Option<u64>,
    /// Compute only these: return, steps, start_value, greedy_return, looping, rms_error,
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
    let is_small = experiment.task().mdp.state_count() <= MAX_STATES_FOR_DEFAULT_METRICS;
    if !is_small {
        note(
            "note: in a world this large, exact metrics such as greedy_return are computed only if --metrics names them",
        );
    }
    let view = &experiment.preset().view;
    let is_about_first_actions = experiment.task().mdp.state_count() == 1 || view.curve == Metric::BestAction;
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
        Metric::Loss => agents.iter().any(|agent| matches!(agent.learner, LearnerSpec::Dqn(_))),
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

    pub(super) fn study<'a>(
        &self,
        experiment: &'a Experiment,
        metrics: Vec<Metric>,
        tail: Option<u64>,
    ) -> Study<'a> {
        let mut study = Study { tail, ..Study::new(experiment, metrics) };
        match (self.length.episodes, self.length.steps) {
            (None, None) => {}
            (None, sweeps) if experiment.preset().clock() == Clock::Sweeps => study.episodes = sweeps,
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
    pub fn runs(&self) -> u64 {
        self.agents.len() as u64 * (self.seeds.end - self.seeds.start)
    }

    /// Runs a bounded number of seeds at a time and merges them in order, so that neither memory nor
    /// the results depend on the number of seeds or threads.
    pub fn run(
        &self,
        pool: &rayon::ThreadPool,
        mut csv: Option<&mut (dyn Write + '_)>,
        bar: &Progress,
    ) -> io::Result<Vec<AgentSummary>> {
        let (agents, wants_rows) = (self.agents.len() as u64, csv.is_some());
        let at_once = pool.current_num_threads() * if wants_rows { 8 } else { 4096 };
        let mut summaries = vec![AgentSummary::default(); self.agents.len()];
        for first in (0..self.runs()).step_by(at_once) {
            let jobs = (first..self.runs().min(first + at_once as u64)).into_par_iter();
            let one = |job| {
                self.run_one(
                    self.agents[(job % agents) as usize],
                    self.seeds.start + job / agents,
                    wants_rows,
                    bar,
                )
            };
            let results: Vec<_> = pool.install(|| jobs.map(one).collect::<io::Result<_>>())?;
            for (job, (result, mut rows)) in (first..).zip(results) {
                summaries[(job % agents) as usize].add(&result);
                if let Some(file) = &mut csv {
                    rows.rewind()?;
                    io::copy(&mut rows, file)?;
                }
            }
        }
        Ok(summaries)
    }

    fn run_one(
        &self,
        agent: usize,
        seed: u64,
        wants_rows: bool,
        bar: &Progress,
    ) -> io::Result<(SeedResult, SpooledTempFile)> {
        let mut shown = 0;
        let mut on_progress = |share: f64| {
            let parts = shown.max((share * PARTS as f64) as u64);
            bar.advance_by(parts - std::mem::replace(&mut shown, parts));
        };
        let mut rows = SpooledTempFile::new(SPOOL_BYTES);
        let result = if wants_rows {
            let label = files::as_text(&self.study.experiment.preset().agents[agent].label);
            let whose = [&self.setting[..], &[label.into_owned()]].concat();
            let (mut writer, mut written) =
                (csv::WriterBuilder::new().has_headers(false).from_writer(&mut rows), Ok(()));
            let mut report = |episode, values: &[f64]| {
                if written.is_ok() {
                    written = files::csv_row(&mut writer, &whose, seed, episode, values);
                }
            };
            let result = self.study.run_seed(agent, seed, Some(&mut report), &mut on_progress);
            written.and_then(|()| writer.flush()).map(|()| result)?
        } else {
            self.study.run_seed(agent, seed, None, &mut on_progress)
        };
        on_progress(1.0);
        Ok((result, rows))
    }
}
