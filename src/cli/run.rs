//! `puzzlebox run`: many seeds, summed up.

use std::io::{self, Seek, Write};
use std::ops::Range;
use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;
use serde_json::json;
use tempfile::SpooledTempFile;

use super::progress::{Progress, progress_bar};
use super::{Failure, Output, Source, Threads, cannot_write, note, positive, print_json, table};
use crate::experiment::{AgentSummary, Experiment, LearnerSpec, SeedResult, Study};
use crate::files;
use crate::run::{Clock, Metric};
use crate::words::{Invalid, count, counted, fixed, require, significant};

/// In a larger world the exact metrics are computed only when asked for.
const MAX_STATES_FOR_DEFAULT_METRICS: usize = 1000;
const MAX_SEEDS: u64 = 100_000_000;
/// One run's rows beyond this size wait on disk for their turn.
const SPOOL_BYTES: usize = 1 << 20;
/// The progress bar's units in one run.
const PARTS: u64 = 1000;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// Only this agent
    #[arg(long, value_name = "LABEL")]
    agent: Vec<String>,
    /// Seeds 0 to N-1, or A to B-1
    #[arg(long, value_name = "N|A..B", value_parser = seed_range)]
    seeds: Option<Range<u64>>,
    /// The run's length in episodes, or in sweeps for a planner
    #[arg(long, value_name = "N", value_parser = positive)]
    episodes: Option<u64>,
    /// The run's length in steps
    #[arg(long, value_name = "N", value_parser = positive)]
    steps: Option<u64>,
    /// Average each seed's last N episodes [default: the last fifth]
    #[arg(long, value_name = "N", value_parser = positive)]
    tail: Option<u64>,
    /// Compute only these: return, steps, start_value, greedy_return, looping, rms_error,
    /// weighted_rms_error, policy_loss, best_action, regret, loss, strength
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = metric)]
    metrics: Vec<Metric>,
    #[command(flatten)]
    threads: Threads,
    /// Write every episode of every seed to this file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub(super) fn seed_range(text: &str) -> Result<Range<u64>, Invalid> {
    let (first, end) = text.split_once("..").unwrap_or(("0", text));
    let (Ok(first), Ok(end)) = (first.trim().parse(), end.trim().parse()) else {
        return Err(Invalid("write a count such as 100, or a range such as 500..1000".to_owned()));
    };
    require!(first < end, "there must be at least one seed");
    require!(end - first <= MAX_SEEDS, "the limit is {} seeds", count(MAX_SEEDS));
    Ok(first..end)
}

fn metric(name: &str) -> Result<Metric, Invalid> {
    let found = Metric::ALL.into_iter().find(|metric| metric.name().eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| Invalid::unknown("metric", name, Metric::ALL.map(Metric::name)))
}

fn default_metrics(experiment: &Experiment) -> Vec<Metric> {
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

pub(super) fn execute(out: &mut impl Write, options: &Options) -> Result<(), Failure> {
    let experiment = options.source.load()?;
    let preset = experiment.preset();
    let chosen =
        options.agent.iter().map(|label| experiment.find_agent(label).map_err(|error| error.at("--agent")));
    let chosen = chosen.collect::<Result<Vec<_>, _>>()?;
    let agents: Vec<usize> =
        (0..preset.agents.len()).filter(|a| chosen.is_empty() || chosen.contains(a)).collect();
    let seeds = options.seeds.clone().unwrap_or(0..preset.seeds.0 as u64);
    let asked = options
        .metrics
        .iter()
        .enumerate()
        .filter(|(index, metric)| !options.metrics[..*index].contains(metric));
    let asked: Vec<Metric> = asked.map(|(_, &metric)| metric).collect();
    let mut study =
        Study::new(&experiment, if asked.is_empty() { default_metrics(&experiment) } else { asked });
    study.tail = options.tail;
    match (options.episodes, options.steps) {
        (None, None) => {}
        (None, sweeps) if preset.clock() == Clock::Sweeps => study.episodes = sweeps,
        lengths => (study.episodes, study.steps) = lengths,
    }
    if study.steps.is_none() && study.episodes.is_none() {
        study.episodes = Some(preset.length());
    }

    let pool = options.threads.pool()?;
    let batch = Batch { study: &study, agents: &agents, seeds: seeds.clone(), pool };
    let mut summaries = Vec::new();
    if let Some(path) = &options.csv {
        let is_the_input = path
            .canonicalize()
            .is_ok_and(|path| options.source.preset.canonicalize().is_ok_and(|p| p == path));
        require!(!is_the_input, "--csv: {} is also the input; choose another file", path.display());
        files::write_atomically(path, |file| batch.run(Some(file)).map(|done| summaries = done))
            .map_err(cannot_write(path))?;
    } else {
        summaries = batch.run(None)?;
    }

    let labels = agents.iter().map(|&agent| preset.agents[agent].label.as_str());
    let results: Vec<(&str, AgentSummary)> = labels.zip(summaries).collect();
    if options.output.json {
        print_json(
            out,
            &json!({"agents": results.iter().map(|result| to_json(&study, result)).collect::<Vec<_>>()}),
        )?;
    } else {
        print_table(out, &study, seeds.end - seeds.start, &results)?;
    }
    Ok(())
}

struct Batch<'a> {
    study: &'a Study<'a>,
    agents: &'a [usize],
    seeds: Range<u64>,
    pool: rayon::ThreadPool,
}

impl Batch<'_> {
    /// Runs a bounded number of seeds at a time and merges them in order, so that neither memory nor
    /// the results depend on the number of seeds or threads.
    fn run(&self, mut csv: Option<&mut dyn Write>) -> io::Result<Vec<AgentSummary>> {
        if let Some(file) = &mut csv {
            let mut writer = csv::Writer::from_writer(file);
            files::csv_header(&mut writer, &self.study.metrics)?;
            writer.flush()?;
        }
        let (agents, wants_rows) = (self.agents.len() as u64, csv.is_some());
        let runs = agents * (self.seeds.end - self.seeds.start);
        let bar = progress_bar(runs * PARTS);
        let at_once = self.pool.current_num_threads() * if wants_rows { 8 } else { 4096 };
        let mut summaries = vec![AgentSummary::default(); self.agents.len()];
        for first in (0..runs).step_by(at_once) {
            let jobs = (first..runs.min(first + at_once as u64)).into_par_iter();
            let one = |job| {
                self.run_one(
                    self.agents[(job % agents) as usize],
                    self.seeds.start + job / agents,
                    wants_rows,
                    &bar,
                )
            };
            let results: Vec<_> = self.pool.install(|| jobs.map(one).collect::<io::Result<_>>())?;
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
            let label = &self.study.experiment.preset().agents[agent].label;
            let (mut writer, mut written) =
                (csv::WriterBuilder::new().has_headers(false).from_writer(&mut rows), Ok(()));
            let mut report = |episode, values: &[f64]| {
                if written.is_ok() {
                    written = files::csv_row(&mut writer, label, seed, episode, values);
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

fn to_json(study: &Study, (label, summary): &(&str, AgentSummary)) -> serde_json::Value {
    let metrics = study.metrics.iter().zip(&summary.metrics).map(|(metric, tally)| {
        (metric.name().to_owned(), json!({"mean": tally.mean(), "sd": tally.sd(), "se": tally.se()}))
    });
    let AgentSummary { seeds, steps, diverged, cut_offs, .. } = summary;
    let metrics: serde_json::Map<_, _> = metrics.collect();
    json!({"label": label, "seeds": seeds, "steps": steps, "diverged": diverged, "cut_offs": cut_offs, "metrics": metrics})
}

fn print_table(
    out: &mut impl Write,
    study: &Study,
    seeds: u64,
    results: &[(&str, AgentSummary)],
) -> io::Result<()> {
    let preset = study.experiment.preset();
    let unit = preset.units().0;
    let span = match (study.episodes, study.steps, study.tail) {
        (Some(all), None, _) => format!("{unit}s {} to {}", count(all - study.tail_of(all) + 1), count(all)),
        (_, steps, Some(tail)) => {
            format!("the last {} within {}", counted(tail, unit), counted(steps.unwrap_or(0), "step"))
        }
        (_, steps, None) => {
            format!("the last fifth of the {unit}s within {}", counted(steps.unwrap_or(0), "step"))
        }
    };
    let interval = if seeds > 1 { ", ± 95% interval" } else { "" };
    writeln!(out, "{}\nMean over {span}, {}{interval}\n", preset.title, counted(seeds, "seed"))?;

    let row = |name: &str, cell: &dyn Fn(&(&str, AgentSummary)) -> String| {
        std::iter::once(name.to_owned()).chain(results.iter().map(cell)).collect::<Vec<_>>()
    };
    let mut rows = vec![row("", &|result| result.0.to_owned())];
    for (index, metric) in study.metrics.iter().enumerate() {
        rows.push(row(metric.name(), &|(_, summary)| match summary.metrics[index] {
            tally if tally.count() > 1 => {
                let decimals = if tally.mean().abs() < 10.0 { 4 } else { 2 };
                format!("{} ± {}", fixed(tally.mean(), decimals), fixed(tally.margin(), decimals))
            }
            tally => significant(tally.mean(), 6),
        }));
    }
    if results.iter().any(|result| result.1.cut_offs > 0) {
        rows.push(row("episodes cut off", &|result| count(result.1.cut_offs)));
    }
    if results.iter().any(|result| result.1.diverged > 0) {
        rows.push(row("seeds diverged (left out)", &|result| count(result.1.diverged)));
    }
    table::print(out, &rows, 1)
}
