//! Presets, the catalogue of agents, and runs over many seeds.

pub mod built_in;
mod catalogue;
mod checks;
mod comparison;
mod compiled;
mod curve;
mod ensemble;
mod figure;
mod lesson;
mod memory;
mod parallel_trainer;
mod preset;
mod reference;
mod rules;
mod sampler;
mod stages;
mod starters;
pub mod statistics;
mod study;
mod summary;
mod sweep;
mod tuning;

pub use catalogue::{AgentSpec, Badge, ExploreSpec, FeatureSpec, LearnerSpec, SoftmaxSpec, register};
pub use comparison::Difference;
pub use compiled::Experiment;
pub use curve::{Axis, Curve, Series, Style};
pub use ensemble::{Ensemble, EpisodeSink, MAX_SAMPLES, Work};
pub use figure::{Figure, Format};
pub use lesson::{Layer, Lesson, Opening, Panel, TryThis, View};
pub use memory::CHECKPOINT_BYTES;
pub use parallel_trainer::ParallelTrainer;
pub use preset::{
    Change, Episodes, FORMAT_VERSION, Gamma, MAX_AGENTS, ManualMoves, MaxEpisodeSteps, Preset, Seeds, Steps,
    Sweeps, WatchSeed,
};
pub use reference::parameters_page;
pub use rules::{Rules, impossible_rows};
pub use sampler::{Sampler, Ticks};
pub use starters::LOG_GAMMA;
pub use study::Study;
pub use summary::{AgentSummary, MAX_KEPT_SCORES, Scores, SeedResult, Statistic};
pub use sweep::{MAX_RUNS, OWN_SPAN, Sweep, Varied};
pub use tuning::Assignments;

/// Lets a preset leave out a field that is as usual.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
