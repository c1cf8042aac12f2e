//! A sweep: one preset, run with every combination of some parameters' values.

use serde::{Deserialize, Serialize};

use super::{Assignments, Change, Experiment, Preset, Study};
use crate::error::{Invalid, require};
use crate::format::count;
use crate::param::Value;
use crate::run::Metric;

const MAX_SETTINGS: u64 = 10_000;
/// The most runs in one sweep.
pub const MAX_RUNS: u64 = 100_000_000;

/// What a score averages, where the settings differ in length or in seeds.
pub const OWN_SPAN: &str = "the last part of each setting's own runs";

/// The parameters to vary, and how each setting is scored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sweep {
    pub vary: Vec<Varied>,
    /// What is plotted, and over how many of the last episodes. By default, the last fifth.
    pub metric: Metric,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tail: Option<u64>,
}

/// A parameter, and the values that it takes in a sweep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Varied {
    /// As `--set` names it.
    pub name: String,
    pub values: Vec<Value>,
}

impl Varied {
    /// Reads `NAME=V1,V2,…`.
    pub fn parse(text: &str) -> Result<Self, Invalid> {
        let (name, values) = text.rsplit_once('=').unwrap_or((text, ""));
        let values: Vec<Value> =
            values.split([',', ';', ' ']).filter(|value| !value.is_empty()).map(Value::parse).collect();
        require!(!name.trim().is_empty() && !values.is_empty(), "write NAME=V1,V2,…, such as alpha=0.1,0.5");
        Ok(Self { name: name.trim().to_owned(), values })
    }
}

impl Sweep {
    /// How many combinations there are.
    pub fn size(&self) -> u64 {
        self.vary.iter().fold(1, |size, varied| size.saturating_mul(varied.values.len() as u64))
    }

    /// One combination's values, in the order of `vary`. The last parameter changes fastest.
    pub fn values(&self, mut setting: usize) -> Vec<&Value> {
        let pick = |varied: &Varied| (setting % varied.values.len(), setting /= varied.values.len()).0;
        let picks: Vec<usize> = self.vary.iter().rev().map(pick).collect();
        self.vary.iter().zip(picks.into_iter().rev()).map(|(varied, pick)| &varied.values[pick]).collect()
    }

    /// What a setting sets.
    pub fn assignments(&self, setting: usize) -> Assignments {
        self.vary
            .iter()
            .zip(self.values(setting))
            .map(|(varied, value)| (varied.name.clone(), value.clone()))
            .collect()
    }

    /// The preset with one combination in force from the start, and no sweep of its own.
    pub fn apply(&self, preset: &Preset, setting: usize) -> Result<Preset, Invalid> {
        let mut preset = Preset { sweep: None, ..preset.clone() };
        preset.apply(&Change { set: self.assignments(setting), ..Change::default() })?;
        Ok(preset)
    }

    /// What is measured in one setting's experiment.
    pub fn study<'a>(&self, experiment: &'a Experiment, metrics: Vec<Metric>) -> Study<'a> {
        Study { tail: self.tail, ..Study::new(experiment, metrics) }
    }

    /// Refuses to vary a part of a schedule that no setting makes use of.
    pub fn check_effects(&self, preset: &Preset) -> Result<(), Invalid> {
        let shapes_vary = self.vary.iter().any(|varied| varied.name.ends_with("_schedule"));
        self.vary.iter().filter(|_| !shapes_vary).try_for_each(|varied| preset.check_has_effect(&varied.name))
    }

    /// Refuses a name or a value that does not fit, or too much work, before any is done.
    pub fn check(&self, preset: &Preset, runs_of_each: u64) -> Result<(), Invalid> {
        let (size, runs) = (self.size(), self.size().saturating_mul(runs_of_each));
        require!(
            size <= MAX_SETTINGS,
            "the sweep has {} settings; the limit is {}",
            count(size),
            count(MAX_SETTINGS)
        );
        require!(
            runs <= MAX_RUNS,
            "the sweep has {} settings and {} runs; the limit is {} runs",
            count(size),
            count(runs),
            count(MAX_RUNS)
        );
        require!(self.tail != Some(0), "`tail` must be at least 1");
        let mut trial = preset.clone();
        for (index, Varied { name, values }) in self.vary.iter().enumerate() {
            require!(!values.is_empty(), "`{name}` has no values");
            require!(self.vary[..index].iter().all(|other| other.name != *name), "`{name}` is varied twice");
            values.iter().try_for_each(|value| trial.set(name, value).map(drop))?;
        }
        Ok(())
    }
}
