//! Puzzlebox: a debugger for reinforcement learning.
//!
//! The modules are layers. Each uses only those listed before it in `docs/architecture.md`:
//! [`param`], [`world`], [`value`], [`solver`], [`agent`], [`run`], [`experiment`], and then
//! [`files`], [`worker`], [`cli`] and `gui`.

pub mod agent;
pub mod cli;
pub mod experiment;
pub mod files;
#[cfg(feature = "gui")]
pub mod gui;
pub mod param;
pub mod run;
pub mod solver;
pub mod value;
pub mod words;
pub mod worker;
pub mod world;

/// The notices of the fonts that the window embeds.
pub const FONT_LICENCES: &str = include_str!("../assets/FONT-LICENSES");
