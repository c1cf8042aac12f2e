use std::process::ExitCode;

use clap::Parser;
use puzzlebox::cli::{Arguments, Failure, Source};
#[cfg(feature = "gui")]
use puzzlebox::gui::draw_figure;

fn main() -> ExitCode {
    let Arguments { command, preset, edits } = Arguments::parse();
    let outcome = match command {
        Some(command) => command.execute(draw_figure),
        None => open_window(&Source { preset, edits }),
    };
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}

#[cfg(feature = "gui")]
fn open_window(source: &Source) -> Result<(), Failure> {
    puzzlebox::cli::exit_cleanly_on_interrupt();
    let (experiment, import) = source.open()?;
    puzzlebox::gui::open(experiment, &source.preset, import, source.edits.change_the_preset())
        .map_err(Failure::Other)
}

#[cfg(not(feature = "gui"))]
fn open_window(source: &Source) -> Result<(), Failure> {
    source.open()?;
    Err(Failure::Other("this build has no window to display; `puzzlebox run` works without one".to_owned()))
}

#[cfg(not(feature = "gui"))]
fn draw_figure(
    _: puzzlebox::experiment::Experiment,
    _: &puzzlebox::experiment::Figure,
    _: &mut dyn std::io::Write,
    _: &puzzlebox::gauge::ProgressMeter,
) -> std::io::Result<()> {
    Err(std::io::Error::other("this build has no window, and so nothing to draw a figure with"))
}
