//! How an update reports the numbers that it really used. Nothing is recomputed for display.

use super::Experience;
use crate::world::Incident;

/// Somewhere to write an explanation, or nowhere.
pub trait Probe {
    fn record(&mut self, write: impl FnOnce(&mut Explanation));
}

/// Records nothing, and costs nothing.
pub struct NoProbe;

impl Probe for NoProbe {
    #[inline(always)]
    fn record(&mut self, _: impl FnOnce(&mut Explanation)) {}
}

impl Probe for Explanation {
    #[inline(always)]
    fn record(&mut self, write: impl FnOnce(&mut Explanation)) {
        write(self);
    }
}

/// Everything that happened in one step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Explanation {
    /// The move, unless the step was planning alone.
    pub experience: Option<Experience<usize>>,
    pub incident: Incident,
    /// How this step's action was chosen.
    pub choice: Choice,
    /// How the next one was, if the update needed it.
    pub(super) next_choice: Choice,
    /// The estimates that were written, the main one first.
    pub updates: Vec<Update>,
    /// The estimates that the main update's target was made from.
    pub sources: Vec<Source>,
}

impl Explanation {
    /// Forgets the last step, and keeps the memory.
    pub fn begin_step(&mut self) {
        self.experience = None;
        self.updates.clear();
        self.sources.clear();
    }
}

/// The grounds on which an action was chosen, as they stood at that time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    pub motive: Motive,
    pub values: Vec<f64>,
    pub probabilities: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Motive {
    #[default]
    Greedy,
    /// Greedy, but other actions looked as good.
    Tied,
    /// Some other action looked better.
    Exploratory,
    /// A fixed policy or another agent chose it.
    Followed,
    /// The user chose it.
    Driven,
}

impl Motive {
    pub fn label(self) -> &'static str {
        match self {
            Self::Greedy => "greedy move",
            Self::Tied => "greedy move (tied)",
            Self::Exploratory => "exploratory move",
            Self::Followed => "given move",
            Self::Driven => "your move",
        }
    }
}

/// One estimate, rewritten. Always `target = reward + gamma × next_value`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Update {
    pub rule: &'static Rule,
    pub state: usize,
    /// None for a state value.
    pub action: Option<usize>,
    pub old: f64,
    pub reward: f64,
    pub gamma: f64,
    pub next_value: f64,
    pub target: f64,
    pub td_error: f64,
    /// The share of the error that was applied. None if the target simply replaced the estimate.
    pub alpha: Option<f64>,
    pub new: f64,
}

/// One term of `next_value`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    pub state: usize,
    pub action: Option<usize>,
    /// Its share. An alternative that was looked at and passed over has 0.
    pub weight: f64,
    pub value: f64,
}

/// An update rule in symbols. State values are written V; a display may show them as U.
#[derive(Debug, PartialEq)]
pub struct Rule {
    /// The estimate that is updated, such as `Q(s,a)`.
    pub estimate: &'static str,
    /// What comes before the target's bracket, such as `max`. Often nothing.
    pub operator: &'static str,
    pub reward: &'static str,
    /// What γ multiplies, such as `Q(s′,a′)`.
    pub next_value: &'static str,
    pub backup: Backup,
    pub pseudocode: &'static [&'static str],
    /// The line of the pseudocode that makes this update.
    pub line: usize,
}

/// What a target looks ahead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backup {
    /// One sampled step.
    Sample,
    /// Every outcome, weighted by a model.
    Expectation,
}
