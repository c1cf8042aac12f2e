//! The exact solution of a dataset's maximum-likelihood model, among the actions that it has tried.
//!
//! A world has room for the same number of actions in every state, and a log may try thousands in one state
//! and two in the rest. So each state's best few are solved at a time, until no other would do better.

use std::sync::Arc;

use super::{Aim, Interrupt, Task, Unsolved, largest};
use crate::world::{Dataset, FiniteMdp, Layout, Outcome, Role};

/// So many state-action pairs are always affordable.
const SMALL: usize = 4_000_000;

/// Values and a policy for a log's states.
pub struct Empirical {
    /// By state. One that is never left is worth 0.
    pub values: Vec<f64>,
    /// By state, a best pair. Following them reaches an end, where that is best.
    pub best: Vec<Option<u32>>,
}

/// A complaint names a state by its number.
pub fn solve_empirical(data: &Dataset, gamma: f64, interrupt: Interrupt) -> Result<Empirical, Unsolved> {
    let states = data.state_count();
    let widest = (0..states).map(|state| data.pairs(state).len()).max().unwrap_or(1);
    let width = widest.min((SMALL / states).max(4 * data.pair_count().div_ceil(states)));
    // Each state's pairs, with those in play first.
    let mut order: Vec<u32> = (0..data.pair_count() as u32).collect();
    // Without a discount, the first few must not all be loops.
    for state in (0..states).filter(|&state| gamma == 1.0 && data.pairs(state).len() > width) {
        order[data.pairs(state)].sort_by_key(|&pair| data.rows_of(pair as usize).iter().all(|row| !row.done));
    }
    loop {
        let pair = |state, slot| order[data.pairs(state)].get(slot).copied();
        let roles = vec![Role::Ordinary; states];
        let mdp = FiniteMdp::build_of_any_size(
            roles,
            width,
            vec![(0, 1.0)],
            Layout::Numbered,
            |state, slot, outcomes| match pair(state, slot) {
                Some(pair) => outcomes.extend(data.outcomes(pair as usize)),
                None => outcomes.extend((slot == 0).then(|| Outcome::new(1.0, state, 0.0, true))),
            },
        );
        let solution = Task::new(Arc::new(mdp.map_err(|_| Unsolved::IllConditioned)?), gamma)
            .solve(&Aim::Optimal, interrupt)?;
        let worth = |pair: u32| -> f64 {
            let onward =
                |outcome: &Outcome| outcome.onward().map_or(0.0, |next| gamma * solution.values[next]);
            data.outcomes(pair as usize)
                .map(|outcome| outcome.probability * (outcome.reward + onward(&outcome)))
                .sum()
        };
        // At γ = 1 a loop can tie with a way out, and the solution knows which is which.
        let best_of = |state| match gamma {
            1.0 => pair(state, solution.decisive_actions()[state]),
            _ => order[data.pairs(state)]
                .iter()
                .take(width)
                .map(|&pair| (worth(pair), pair))
                .reduce(|a, b| if b.0 > a.0 { b } else { a })
                .map(|best| best.1),
        };
        let best: Vec<Option<u32>> = (0..states).map(best_of).collect();

        let (slack, mut is_settled) = (1e-11 * largest(&solution.values), true);
        for state in (0..states).filter(|&state| data.pairs(state).len() > width) {
            let pairs = &mut order[data.pairs(state)];
            if pairs[width..].iter().any(|&pair| worth(pair) > solution.values[state] + slack) {
                // The present best stays in play, so that values only ever rise.
                let rank = |pair: u32| if Some(pair) == best[state] { f64::INFINITY } else { worth(pair) };
                pairs.sort_by(|&a, &b| rank(b).total_cmp(&rank(a)));
                is_settled = false;
            }
        }
        if is_settled {
            solution.check_bounded()?;
            return Ok(Empirical { values: solution.values.clone(), best });
        }
    }
}
