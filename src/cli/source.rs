//! The preset that a command works on.

use std::path::PathBuf;

use clap::Args;

use super::reading::{LogFlags, WorldFlags};
use super::{Length, Progress, note};
use crate::error::Invalid;
use crate::experiment::{Experiment, Preset, Sweeps};
use crate::files::{self, Import, MapRules};
use crate::param::Value;
use crate::run::Clock;

/// A preset, and changes to it.
#[derive(Args)]
pub struct Source {
    /// A built-in name, a .ron preset, a .txt map, a .json or .npz model, or a .csv log
    pub preset: PathBuf,
    #[command(flatten)]
    pub edits: Edits,
}

/// How a preset is to be read and changed.
#[derive(Args)]
pub struct Edits {
    /// Set a parameter: alpha=0.3, SARSA.alpha=0.3, world.slip=0 or gamma=0.9
    #[arg(long, value_name = "NAME=VALUE", value_parser = Value::parse_assignment)]
    pub set: Vec<(String, Value)>,
    /// In place of the preset's agents, one of this kind, such as PolicyIteration or Dqn. Repeats
    #[arg(long, value_name = "NAME")]
    pub learner: Vec<String>,
    #[command(flatten)]
    log: LogFlags,
    #[command(flatten)]
    world: WorldFlags,
}

impl Edits {
    /// Whether the preset is no longer as its file has it.
    pub fn change_the_preset(&self) -> bool {
        !self.set.is_empty() || !self.learner.is_empty()
    }
}

impl Source {
    /// The experiment, how it was imported, and its length before any `--set`.
    fn read(&self) -> Result<(Experiment, Option<Import>, u64), Invalid> {
        let (progress, Edits { set, learner, log, world }) = (Progress::begin("Opening"), &self.edits);
        let (mut preset, import) = files::open(&self.preset, &log.options(world)?)?;
        if !learner.is_empty() {
            preset.use_learners(learner).map_err(|error| error.at("--learner"))?;
            if import.as_ref().is_some_and(|import| import.rules == Some(MapRules::Cs188)) {
                // That course's planners start the exits at 0. Other learners have no such parameter.
                preset.set("exits", &Value::parse("Swept")).ok();
            }
        }
        let own_length = preset.length();
        for (name, value) in set {
            preset.set(name, value).map_err(|error| error.at("--set"))?;
        }
        for (name, _) in set {
            preset.check_has_effect(name).map_err(|error| error.at("--set"))?;
        }
        let mut experiment = files::compile(preset, &self.preset)?;
        if !learner.is_empty()
            && experiment.preset().clock() == Clock::Sweeps
            && set.iter().all(|(name, _)| name != "sweeps")
        {
            let sweeps = Some(Sweeps(experiment.sweeps_to_settle() as f64));
            experiment = Experiment::reusing(
                Preset { sweeps, ..Preset::clone(experiment.preset()) }.into(),
                Some(&experiment),
            )?;
        }
        drop(progress);
        Ok((experiment, import, own_length))
    }

    /// Opens it for the window, which says how it was read, and points out any setting that has no effect.
    pub fn open(&self) -> Result<(Experiment, Option<Import>), Invalid> {
        self.read().map(|(experiment, import, _)| (experiment, import))
    }

    /// Opens it for a command, which may give it another length. A setting that has no effect is refused.
    pub(super) fn load(&self, length: Length) -> Result<Experiment, Invalid> {
        let (experiment, import, own_length) = self.read()?;
        if let Some(import) = import {
            note(&import.describe(&experiment));
            experiment.rules().warning.iter().for_each(|warning| note(&format!("warning: {warning}")));
        }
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
