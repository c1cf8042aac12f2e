//! Learning a policy directly (Sutton & Barto, chapter 13).

pub mod actor;
pub mod actor_critic;
pub mod reinforce;
