//! Puzzlebox: a debugger for reinforcement learning.
//!
//! The modules are layers. Each uses only those listed before it in `docs/architecture.md`:
//! [`param`], [`world`], [`value`], [`solver`], [`agent`], [`run`], [`experiment`] and [`files`]. The two front ends
//! and their workers are public only for the program and its tests.
//!
//! To try a world or an agent of your own, start from `examples/own_world.rs` or `examples/own_agent.rs`.

pub mod agent;
#[doc(hidden)]
pub mod cli;
pub mod error;
pub mod experiment;
pub mod files;
pub mod format;
pub mod gauge;
#[cfg(feature = "gui")]
#[doc(hidden)]
pub mod gui;
pub mod param;
pub mod run;
pub mod solver;
pub mod value;
#[doc(hidden)]
pub mod worker;
pub mod world;

/// The notices of the fonts that the window embeds.
pub const FONT_LICENCES: &str = include_str!("../assets/FONT-LICENSES");
