//! Learning values straight from experience (Sutton & Barto, chapters 5 to 7, 11 and 12). Start at `td.rs`.

pub mod double_q;
pub mod monte_carlo;
pub mod n_step;
pub mod off_policy;
pub mod td;
pub mod traces;
pub mod true_online;
pub mod watkins;
