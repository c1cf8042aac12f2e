//! `puzzlebox record`: one run's transitions, as a log that `fit` can read.

use std::path::PathBuf;

use clap::Args;

use super::{Failure, Length, Progress, Source, write_file};
use crate::files;
use crate::run::Stop;

use crate::error::require;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    source: Source,
    /// The agent to record [default: the first]
    #[arg(long, value_name = "LABEL")]
    agent: Option<String>,
    /// The run to record
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    length: Length,
    /// Where to write the log
    #[arg(short = 'o', long = "output", visible_alias = "csv", value_name = "FILE")]
    path: PathBuf,
}

pub(super) fn execute(options: &Options) -> Result<(), Failure> {
    let experiment = options.source.load(options.length)?;
    let (preset, agent) = (experiment.preset(), super::one_agent(&experiment, options.agent.as_deref())?);
    require!(
        preset.has_transitions(agent),
        "`{}` makes no transitions that a log could hold",
        preset.agents[agent].label
    );
    let stop = match options.length {
        Length { episodes: None, steps: None } => preset.clock().stop(preset.end()),
        Length { episodes, steps } => {
            Stop::after_steps(steps.unwrap_or(u64::MAX)).or_after_episodes(episodes.unwrap_or(u64::MAX))
        }
    };
    let progress = Progress::begin("Recording");
    let mut run = experiment.watched_run(agent, options.seed);
    write_file(&options.path, &options.source.preset, |file| {
        let report = |share| {
            progress.set_share(share);
            false
        };
        files::record_log(file, &mut *run, stop, &report).map_err(super::as_failure)
    })
}
