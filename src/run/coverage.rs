//! How much of a world an agent's data covers, and where its policy rests on none.

use super::Run;
use crate::solver::Chain;
use crate::world::Role;

/// How much of a world an agent's data covers.
#[derive(Clone, Debug, PartialEq)]
pub struct Coverage {
    pub rows: u64,
    /// How many have data, and how many can be reached.
    pub states: [usize; 2],
    pub pairs: [usize; 2],
    /// The states that its greedy policy can get to, and in which it may take an action that has no data.
    pub blind_spots: Vec<usize>,
}

impl Coverage {
    /// None for a planner, which has no data, and in a world whose states cannot be listed.
    pub fn of(run: &dyn Run) -> Option<Self> {
        let (task, estimates) = (run.problem().finite()?, run.estimates()?);
        let mdp = &task.mdp;
        let mut coverage = Self { rows: 0, states: [0; 2], pairs: [0; 2], blind_spots: Vec::new() };
        // A log's own model forbids what was not tried, and ends where the log does. Those are the gaps to count.
        let is_own_model = mdp.is_fitted();
        for state in if is_own_model { mdp.states().collect() } else { task.reachable().to_vec() } {
            let visits = run.visits(state)?;
            let tried = visits.iter().filter(|&&count| count > 0).count();
            coverage.rows += visits.iter().map(|&count| u64::from(count)).sum::<u64>();
            coverage.states = [coverage.states[0] + tried.min(1), coverage.states[1] + 1];
            let possible = if is_own_model { visits.len() } else { mdp.actions(state).count() };
            coverage.pairs = [coverage.pairs[0] + tried, coverage.pairs[1] + possible];
        }
        Chain::from_start(mdp, |state, row| {
            estimates.greedy_policy(state, row);
            let is_guess = row
                .iter()
                .zip(run.visits(state).unwrap_or_default())
                .any(|(&chance, &count)| chance > 0.0 && count == 0);
            coverage
                .blind_spots
                .extend((is_guess && (is_own_model || mdp.role(state) == Role::Ordinary)).then_some(state));
        });
        Some(coverage)
    }
}
