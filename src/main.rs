use std::process::ExitCode;

use clap::Parser;
use puzzlebox::cli::{Arguments, Failure, Source};

fn main() -> ExitCode {
    let Arguments { command, preset, set } = Arguments::parse();
    let outcome = match command {
        Some(command) => command.execute(),
        None => open_window(&Source { preset, set }),
    };
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}

#[cfg(feature = "gui")]
fn open_window(source: &Source) -> Result<(), Failure> {
    puzzlebox::gui::open(source.load()?, &source.preset, !source.set.is_empty()).map_err(Failure::Other)
}

#[cfg(not(feature = "gui"))]
fn open_window(source: &Source) -> Result<(), Failure> {
    source.load()?;
    Err(Failure::Other("this build has no window to display; `puzzlebox run` works without one".to_owned()))
}
