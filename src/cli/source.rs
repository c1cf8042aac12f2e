//! The preset that a command works on.

use std::path::PathBuf;

use clap::Args;

use super::{Length, Progress, note};
use crate::experiment::Experiment;
use crate::files;
use crate::param::Value;
use crate::words::Invalid;

/// A preset, and changes to it.
#[derive(Args)]
pub struct Source {
    /// A built-in name, a .ron preset, a .txt map, a .json transition table or a .csv log
    pub preset: PathBuf,
    /// Set a parameter: alpha=0.3, SARSA.alpha=0.3, world.slip=0 or gamma=0.9
    #[arg(long, value_name = "NAME=VALUE", value_parser = Value::parse_assignment)]
    pub set: Vec<(String, Value)>,
}

impl Source {
    /// The experiment, and its length before any `--set`.
    fn read(&self) -> Result<(Experiment, u64), Invalid> {
        let progress = Progress::begin("Opening");
        let (mut preset, remark) = if files::is_log(&self.preset) {
            files::read_log_preset(&self.preset, &files::LogFormat::default())
                .map_err(|error| error.at(self.preset.display()))?
        } else {
            (files::read(&self.preset)?, None)
        };
        let own_length = preset.length();
        for (name, value) in &self.set {
            preset.set(name, value).map_err(|error| error.at("--set"))?;
        }
        for (name, _) in &self.set {
            preset.check_has_effect(name).map_err(|error| error.at("--set"))?;
        }
        let experiment = files::compile(preset, &self.preset)?;
        drop(progress);
        remark.inspect(|remark| note(remark));
        Ok((experiment, own_length))
    }

    /// Opens it for the window, which points out any setting that has no effect, so that it can be mended.
    pub fn open(&self) -> Result<Experiment, Invalid> {
        Ok(self.read()?.0)
    }

    /// Opens it for a command, which may give it another length. A setting that has no effect is refused.
    pub(super) fn load(&self, length: Length) -> Result<Experiment, Invalid> {
        let (experiment, own_length) = self.read()?;
        let preset = experiment.preset();
        let length = length.ticks(preset.clock()).unwrap_or(preset.length());
        match experiment.check_effects().and_then(|()| preset.check_changes_happen(length.max(own_length))) {
            // What Puzzlebox itself has saved always opens.
            Err(problem) if files::was_saved_by_puzzlebox(&self.preset) => {
                note(&format!("warning: {problem}"))
            }
            Err(problem) => return Err(problem.at(self.preset.display())),
            Ok(()) if preset.check_changes_happen(length).is_err() => {
                note("note: a run this short ends before the last of the preset's changes")
            }
            Ok(()) => {}
        }
        Ok(experiment)
    }
}
