//! Learning a model of the world, and planning with it (Russell & Norvig, chapter 21; Sutton & Barto, chapter 8).

pub mod adp;
mod adp_explanation;
pub mod dyna;
pub mod model;
pub mod prioritized;
pub mod sample_model;
