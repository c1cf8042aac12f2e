//! Learning from experience that already exists.

pub mod fixed_episodes;
pub mod from_log;
pub mod offline;
