//! The threads behind the window. Each takes requests down one channel and sends self-contained
//! answers back on another, so the window never waits.

pub mod adviser;
pub mod career;
pub mod curves;
pub mod exact;
pub mod history;
pub mod player;
mod search;
mod service;
mod setup;
pub mod sweeps;
pub mod trials;

pub use search::Condition;
pub use service::{Outlet, Service, Wake, Worker};
pub use setup::Setup;
