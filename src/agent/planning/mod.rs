//! Computing values from a model that is given (Sutton & Barto, chapter 4).

pub mod dynamic_programming;
pub mod semi_gradient;
