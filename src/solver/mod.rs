//! Exact answers for a finite world: the value of a policy, and the best policy.
//!
//! Nothing here is meant to be watched. The lessons on dynamic programming are in `agent::planning`.

mod chain;
mod components;
mod empirical;
mod linear;
mod optimal;
mod policy;
mod problem;
mod reach;
mod refine;
mod search;
mod solution;
mod stochastic;
mod task;

pub use chain::Chain;
pub use empirical::{Empirical, solve_empirical};
pub use policy::{Policy, share_among_best, softmax};
pub use problem::Problem;
pub use refine::compile_refined;
pub use solution::Solution;
pub use task::{Aim, Task, Visits};

/// Asked now and then during long work, which is dropped if the answer is true.
pub type Interrupt<'a> = &'a (dyn Fn() -> bool + Sync);

/// Lets the work run to its end.
pub const PATIENT: Interrupt<'static> = &|| false;

/// Why there is no exact answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unsolved {
    #[error(
        "values are unbounded at γ = 1: from state {0}, rewards can be collected for ever; \
         use a γ below 1, or let no loop pay"
    )]
    EndlessGain(String),
    #[error(
        "values are unbounded at γ = 1: from state {0} an episode may never end, and its rewards have \
         no finite sum; use a γ below 1, or open a way to an end"
    )]
    Endless(String),
    #[error("episodes last too long for exact values in a world of this size; use a smaller γ")]
    IllConditioned,
    #[error(
        "no policy was found that is the Boltzmann policy of its own values; try comparing with the optimum"
    )]
    Unsettled,
    #[error("this world has too many real coordinates to be solved on a grid")]
    TooManyCoordinates,
    #[error("backgammon has about 10²⁰ positions, which is too many to solve")]
    TooManyPositions,
    #[error("the work was interrupted")]
    Interrupted,
}

fn carry_on(interrupt: Interrupt) -> Result<(), Unsolved> {
    if interrupt() { Err(Unsolved::Interrupted) } else { Ok(()) }
}

/// The largest magnitude among the finite numbers.
fn largest(numbers: &[f64]) -> f64 {
    numbers.iter().filter(|x| x.is_finite()).fold(0.0, |most, x| x.abs().max(most))
}

/// Rows of varying length in one allocation.
#[derive(Clone, Debug, PartialEq)]
struct Rows<T> {
    first: Vec<u32>,
    items: Vec<T>,
}

impl<T> Rows<T> {
    fn new() -> Self {
        Self { first: vec![0], items: Vec::new() }
    }

    /// Makes a row of the items that were pushed since the last one.
    fn end_row(&mut self) {
        self.first.push(self.items.len() as u32);
    }

    fn len(&self) -> usize {
        self.first.len() - 1
    }

    #[inline]
    fn row(&self, index: usize) -> &[T] {
        &self.items[self.first[index] as usize..self.first[index + 1] as usize]
    }
}

/// For each state, the states that it leads to, with a weight for each.
type Links = Rows<(u32, f64)>;
