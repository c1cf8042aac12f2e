//! Presets, the catalogue of agents, and runs over many seeds.

pub mod built_in;
mod catalogue;
mod compiled;
mod curve;
mod ensemble;
mod gammon_school;
mod lesson;
mod preset;
pub mod statistics;
mod study;
mod tuning;

pub use catalogue::{AgentSpec, Badge, ExploreSpec, FeatureSpec, LearnerSpec, SoftmaxSpec};
pub use compiled::Experiment;
pub use curve::{Axis, Curve, Series, Style};
pub use ensemble::{Ensemble, Factory, Sampling};
pub use gammon_school::GammonSchool;
pub use lesson::{Layer, Lesson, Panel, TryThis, View};
pub use preset::{
    Change, Episodes, FORMAT_VERSION, Gamma, KeyedMoves, MAX_AGENTS, MaxEpisodeSteps, Preset, Seeds, Steps,
    Sweeps, WatchSeed,
};
pub use study::{AgentSummary, SeedResult, Study};
pub use tuning::Assignments;
