//! The commands. Results go to standard output; progress and messages go to standard error.

mod backgammon;
mod game_trace;
mod progress;
mod run;
mod solve;
mod table;
mod trace;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use serde_json::json;

use self::progress::progress_bar;
use crate::experiment::{Experiment, built_in};
use crate::files;
use crate::param::Value;
use crate::words::Invalid;

/// A debugger for reinforcement learning. With no command, it opens the window.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// A built-in name, a .ron preset, a .txt map or a .json transition table
    #[arg(default_value = built_in::DEFAULT)]
    pub preset: PathBuf,
    /// Set a parameter: alpha=0.3, SARSA.alpha=0.3, world.slip=0 or gamma=0.9
    #[arg(long, value_name = "NAME=VALUE", value_parser = Value::parse_assignment)]
    pub set: Vec<(String, Value)>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the built-in presets
    List(Output),
    /// Print a preset as RON, with any --set applied
    Show {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        output: Output,
    },
    /// Train without a window, and print a summary
    Run(run::Options),
    /// Print the exact values and the optimal policy of a preset's world
    Solve {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        output: Output,
        /// Accepted as in `run`; solving uses one thread
        #[arg(long, value_name = "N", hide = true)]
        threads: Option<usize>,
    },
    /// Print one agent's updates, with their numbers
    Trace(trace::Options),
    /// List legal moves, choose moves, or train a network
    #[command(subcommand)]
    Backgammon(backgammon::Command),
}

/// A preset, and changes to it.
#[derive(Args)]
pub struct Source {
    /// A built-in name, a .ron preset, a .txt map or a .json transition table
    pub preset: PathBuf,
    /// Set a parameter: alpha=0.3, SARSA.alpha=0.3, world.slip=0 or gamma=0.9
    #[arg(long, value_name = "NAME=VALUE", value_parser = Value::parse_assignment)]
    pub set: Vec<(String, Value)>,
}

#[derive(Args)]
pub struct Output {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub struct Threads {
    /// Results do not depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    fn pool(&self) -> Result<rayon::ThreadPool, Failure> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build();
        pool.map_err(|error| Failure::Other(format!("cannot start the threads: {error}")))
    }
}

/// Names the file in an error from writing it.
fn cannot_write(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: cannot be written: {error}", path.display()))
}

/// Why a command stopped.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    BadInput(#[from] Invalid),
    #[error(transparent)]
    Output(#[from] io::Error),
    #[error("{0}")]
    Other(String),
}

impl Failure {
    /// Tells the user, and gives the exit status.
    pub fn report(&self) -> ExitCode {
        if matches!(self, Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        note(&format!("error: {self}"));
        ExitCode::from(if matches!(self, Self::BadInput(_)) { 2 } else { 1 })
    }
}

/// Unlike `eprintln!`, this survives a closed standard error.
fn note(message: &str) {
    writeln!(io::stderr(), "{message}").ok();
}

impl Source {
    pub fn load(&self) -> Result<Experiment, Invalid> {
        let mut preset = files::read(&self.preset)?;
        for (name, value) in &self.set {
            preset.set(name, value).map_err(|error| error.at("--set"))?;
        }
        files::compile(preset, &self.preset)
    }
}

impl Command {
    pub fn execute(self) -> Result<(), Failure> {
        let out = &mut io::BufWriter::new(io::stdout().lock());
        match self {
            Self::List(output) => list(out, &output)?,
            Self::Show { source, output } if output.json => print_json(out, source.load()?.preset())?,
            Self::Show { source, .. } => write!(out, "{}", files::preset_to_text(source.load()?.preset()))?,
            Self::Run(options) => run::execute(out, &options)?,
            Self::Solve { source, output, .. } => solve::execute(out, &source, &output)?,
            Self::Backgammon(command) => backgammon::execute(out, &command)?,
            Self::Trace(options) => trace::execute(out, &options)?,
        }
        Ok(out.flush()?)
    }
}

fn list(out: &mut impl Write, output: &Output) -> io::Result<()> {
    let presets = built_in::PRESETS.iter().filter_map(|&(name, _)| Some((name, files::built_in(name)?)));
    if output.json {
        let entries =
            presets.map(|(name, preset)| json!({"name": name, "title": preset.title, "topic": preset.topic}));
        return print_json(out, &entries.collect::<Vec<_>>());
    }
    let header = ["name", "topic", "title"].map(String::from).into();
    let rows = presets.map(|(name, preset)| vec![name.to_owned(), preset.topic, preset.title]);
    table::print(out, &std::iter::once(header).chain(rows).collect::<Vec<_>>(), 3)
}

fn print_json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}

/// Parses a count that must be at least 1.
fn positive(text: &str) -> Result<u64, String> {
    let count =
        text.replace('_', "").parse::<f64>().ok().filter(|n| (1.0..=1e12).contains(n) && n.fract() == 0.0);
    count.map(|count| count as u64).ok_or_else(|| "it must be a whole number from 1 to 1e12".to_owned())
}
