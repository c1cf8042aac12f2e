//! Learning with neural networks.

pub mod dqn;
pub mod td_gammon;
