//! The commands. Results go to standard output; progress and messages go to standard error.

mod backgammon;
mod figure;
mod fit;
mod fit_report;
mod game_trace;
mod progress;
mod reading;
mod record;
mod run;
mod signals;
mod solve;
mod source;
mod sweep;
mod table;
mod terminal;
mod trace;
mod training;

use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use serde_json::json;

use self::progress::Progress;
pub use self::signals::exit_cleanly_on_interrupt;
pub use self::source::{Edits, Source};
use self::terminal::Escaping;
use crate::error::{Invalid, require};
use crate::experiment::{Experiment, MAX_RUNS, built_in};
use crate::files;
use crate::format::count;
use crate::param::{Setting, Value};
use crate::run::Clock;

/// A debugger for reinforcement learning. With no command, it opens the window.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// A built-in name, a .ron preset, a .txt map, a .json or .npz model, or a .csv log
    #[arg(default_value = built_in::DEFAULT)]
    pub preset: PathBuf,
    #[command(flatten)]
    pub edits: Edits,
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
    Run(training::Training),
    /// Run every combination of some parameters' values
    Sweep(sweep::Options),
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
    /// Learn a policy from a CSV log of transitions
    Fit(fit::Options),
    /// Write one run's transitions as a CSV log
    Record(record::Options),
    /// Draw a panel to a file, with no display
    Figure(figure::Options),
    /// List legal moves, choose moves, or train a network
    #[command(subcommand)]
    Backgammon(backgammon::Command),
    /// Print a script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the licences of the fonts that are built in
    Licences,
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
    fn builder(&self) -> rayon::ThreadPoolBuilder {
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from))
    }

    fn pool(&self) -> Result<rayon::ThreadPool, Failure> {
        Ok(self.builder().build()?)
    }

    /// For work that starts threads of its own.
    fn limit_everything(&self) -> Result<(), Failure> {
        Ok(self.builder().build_global()?)
    }
}

#[derive(Args, Clone, Copy, Default)]
pub struct Length {
    /// The run's length in episodes, or in the sweeps or games that stand for them
    #[arg(long, value_name = "N", value_parser = positive)]
    episodes: Option<u64>,
    /// The run's length in steps
    #[arg(long, value_name = "N", value_parser = positive)]
    steps: Option<u64>,
}

impl Length {
    /// The length on this clock, if that was given.
    fn ticks(self, clock: Clock) -> Option<u64> {
        match clock {
            Clock::Episodes => self.episodes,
            Clock::Steps => self.steps,
            Clock::Sweeps => self.episodes.or(self.steps),
        }
    }
}

/// Writes a result whole or not at all, and never over the input that it came from.
fn write_file<T>(
    path: &Path,
    input: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T, Failure>,
) -> Result<T, Failure> {
    require!(
        !files::is_same_file(path, input),
        "{} is also the input; choose another file to write",
        path.display()
    );
    let mut outcome = Err(Failure::Other(String::new()));
    let written = files::write_atomically(path, |file| match write(file) {
        Err(Failure::Output(error)) => Err(error),
        result => {
            outcome = result;
            outcome.as_ref().map(drop).map_err(|_| io::ErrorKind::Interrupted.into())
        }
    });
    match written {
        Err(error) if error.kind() != io::ErrorKind::Interrupted => Err(cannot_write(path)(error).into()),
        _ => outcome,
    }
}

/// Applies `--set` to a command's own few settings.
fn set_among(set: &[(String, Value)], settings: Vec<&mut dyn Setting>) -> Result<(), Invalid> {
    crate::param::assign(set, settings).map_err(|error| error.at("--set"))
}

/// The agent that `--agent` names, or the first.
fn one_agent(experiment: &Experiment, label: Option<&str>) -> Result<usize, Invalid> {
    label.map_or(Ok(0), |label| experiment.find_agent(label).map_err(|error| error.at("--agent")))
}

/// An error from writing may really be a complaint about the input.
fn as_failure(error: io::Error) -> Failure {
    error.downcast::<Invalid>().map_or_else(Failure::Output, Failure::BadInput)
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
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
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
    writeln!(io::stderr(), "{}", crate::format::printable(message)).ok();
}

impl Command {
    pub fn execute(self, draw: figure::Draw) -> Result<(), Failure> {
        // Training has its own answer to Ctrl+C.
        if !matches!(self, Self::Backgammon(backgammon::Command::Train(_))) {
            exit_cleanly_on_interrupt();
        }
        let out = &mut Escaping(io::BufWriter::new(io::stdout().lock()));
        match self {
            Self::List(output) => list(out, &output)?,
            Self::Show { source, output } if output.json => {
                print_json(out, source.load(Length::default())?.preset())?
            }
            Self::Show { source, .. } => {
                write!(out, "{}", files::preset_to_text(source.load(Length::default())?.preset()))?
            }
            Self::Run(options) => run::execute(out, &options)?,
            Self::Solve { source, output, .. } => solve::execute(out, &source, &output)?,
            Self::Backgammon(command) => backgammon::execute(out, &command)?,
            Self::Sweep(options) => sweep::execute(out, &options)?,
            Self::Fit(options) => fit::execute(out, &options)?,
            Self::Record(options) => record::execute(&options)?,
            Self::Figure(options) => figure::execute(&options, draw)?,
            Self::Completions { shell } => out.0.write_all(&completions(shell))?,
            Self::Licences => out.0.write_all(crate::FONT_LICENCES.as_bytes())?,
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

/// The parser takes any path for a preset, so the lessons' names are added here.
fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let with_lessons = |command: clap::Command| {
        command.mut_args(|argument| match argument.get_id().as_str() {
            "preset" => {
                argument.value_parser(built_in::PRESETS.iter().map(|preset| preset.0).collect::<Vec<_>>())
            }
            _ => argument,
        })
    };
    let mut script = Vec::new();
    let mut command = with_lessons(Arguments::command()).mut_subcommands(with_lessons);
    clap_complete::generate(shell, &mut command, "puzzlebox", &mut script);
    script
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

fn seed_range(text: &str) -> Result<Range<u64>, Invalid> {
    let (first, end) = text.split_once("..").unwrap_or(("0", text));
    let (Ok(first), Ok(end)) = (first.trim().parse(), end.trim().parse()) else {
        return Err(Invalid("write a count such as 100, or a range such as 500..1000".to_owned()));
    };
    require!(first < end, "there must be at least one seed");
    require!(end - first <= MAX_RUNS, "the limit is {} seeds", count(MAX_RUNS));
    Ok(first..end)
}
