//! The values of the best policy, among those that take a random action with probability ε.
//!
//! Values only ever rise. They start below the truth and are swept in place, outward from the end of
//! the episode, which settles most worlds. Most sweeps follow just the present policy, which is
//! several times cheaper. Between rounds of sweeps the policy is evaluated exactly,
//! so that a γ near 1 costs no accuracy. A policy changes only for a strictly better action; hence at
//! γ = 1 it can fall into an endless loop only if that loop pays, and that proves values unbounded.

use super::reach::Reach;
use super::search::{Search, WAVE};
use super::{Interrupt, Unsolved, carry_on};
use crate::world::FiniteMdp;

/// Sweeps alone are trusted once they bound the error by this share of the largest value.
const ACCURACY: f64 = 1e-12;
/// Between full sweeps, the policy alone is swept until its rises are this share of the last.
const SETTLING: f64 = 0.02;

/// The value of each state: NaN for a wall, and −∞ where every policy may run up costs for ever.
pub(super) fn best_values(
    mdp: &FiniteMdp,
    gamma: f64,
    epsilon: f64,
    interrupt: Interrupt,
) -> Result<Vec<f64>, Unsolved> {
    let (order, depth, policy) = first_policy(mdp, gamma, epsilon)?;
    let mut search = Search::new(mdp, gamma, epsilon, order, policy);
    if gamma == 1.0 {
        search.evaluate(interrupt)?;
    }
    let sweeps_in_a_round = if gamma < 1.0 { 50 + 2 * search.order.len().isqrt() } else { 20 };
    let mut evaluated: Option<Vec<f64>> = None;
    loop {
        let mut sweeps = 0;
        while sweeps < sweeps_in_a_round {
            carry_on(interrupt)?;
            let rise = search.sweep();
            let enough = ACCURACY * search.scale * (1.0 - gamma);
            if gamma < 1.0 && rise * gamma <= enough {
                return Ok(search.values_by_state());
            } else if rise == 0.0 {
                break;
            }
            sweeps += 1;
            if depth > 2 * WAVE {
                sweeps += search.sweep_in_a_wave(depth, interrupt)?;
            } else if gamma < 1.0 && epsilon == 0.0 {
                sweeps += search.sweep_the_policy((rise * SETTLING).max(enough / 2.0)) / mdp.action_count();
            }
        }
        search.evaluate(interrupt)?;
        let has_risen = |(now, before): (&f64, &f64)| now - before > ACCURACY * search.scale;
        if evaluated.is_some_and(|before| !search.values.iter().zip(&before).any(has_risen)) {
            return Ok(search.values_by_state());
        }
        evaluated = Some(search.values.clone());
    }
}

/// The states to solve, nearest to the end first; how far the last is; and an action for each. At γ = 1 these actions
/// have finite values, and the states that have no such action are left out.
fn first_policy(
    mdp: &FiniteMdp,
    gamma: f64,
    epsilon: f64,
) -> Result<(Vec<usize>, usize, Vec<usize>), Unsolved> {
    let reach = Reach::new(mdp);
    let any_action = |state| mdp.actions(state).next().unwrap_or(0);
    if gamma < 1.0 || epsilon > 0.0 {
        // Good news spreads from the best ending, and a hole beside the way brings none.
        let endings = |state, action| mdp.outcomes(state, action).iter().filter(|outcome| outcome.terminated);
        let all = mdp
            .states()
            .flat_map(|state| (0..mdp.action_count()).flat_map(move |action| endings(state, action)));
        let best =
            all.map(|outcome| outcome.reward).filter(|_| gamma < 1.0).fold(f64::NEG_INFINITY, f64::max);
        let mut approach = reach.approach(&[], |state, action| {
            endings(state, action)
                .map(|outcome| outcome.reward)
                .reduce(f64::max)
                .is_none_or(|reward| reward >= best)
        });
        // The best ending may be one that few states can reach, such as leaving a goal that is never stood on.
        if approach.order.len() < mdp.states().count() / 2 {
            approach = reach.approach(&[], |_, _| true);
        }
        let rest = mdp.states().filter(|&state| !approach.found(state));
        let order: Vec<usize> = approach.order.iter().copied().chain(rest).collect();
        let action = |&state: &usize| {
            approach.best_action(mdp, state, mdp.actions(state)).unwrap_or(any_action(state))
        };
        let policy = order.iter().map(action).collect();
        return Ok((order, approach.depth(), policy));
    }
    let free = reach.free_actions();
    let havens: Vec<usize> = mdp.states().filter(|&state| free[state].is_some()).collect();
    let (approach, safe) = reach.sure_approach(&havens);
    for state in mdp.states().filter(|&state| !approach.found(state)) {
        let goes_on = |action| mdp.outcomes(state, action).iter().all(|outcome| !outcome.terminated);
        if mdp.actions(state).any(|action| goes_on(action) && mdp.expected_reward(state, action) > 0.0) {
            // Gains and losses may both be endless here, so no value is claimed for any state.
            return Err(Unsolved::Endless(mdp.state_name(state)));
        }
    }
    let action = |&state: &usize| {
        let safe_actions = mdp.actions(state).filter(|action| safe[state * mdp.action_count() + action]);
        free[state].or_else(|| approach.best_action(mdp, state, safe_actions)).unwrap_or(any_action(state))
    };
    let policy = approach.order.iter().map(action).collect();
    let depth = approach.depth();
    Ok((approach.order, depth, policy))
}
