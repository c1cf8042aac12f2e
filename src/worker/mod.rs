//! The threads behind the window. Each takes requests down one channel and sends self-contained
//! answers back on another, so the window never waits.

pub mod curves;
pub mod exact;
pub mod field;
pub mod history;
pub mod move_search;
pub mod player;
mod queries;
mod search;
mod service;
mod setup;
pub mod snapshot;
pub mod strength_history;
pub mod sweeps;
pub mod trials;

pub use queries::{JobLink, Queries, Same};
pub use search::Condition;
pub use service::{Service, Wake, Worker, WorkerLink};
pub use setup::Setup;
