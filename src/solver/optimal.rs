//! The values of the best policy, among those that take a random action with probability ε.
//!
//! Values only ever rise. They start below the truth and are swept in place, outward from the end of
//! the episode, which settles most worlds. Most sweeps follow just the present policy, which is
//! several times cheaper. Between rounds of sweeps the policy is evaluated exactly,
//! so that a γ near 1 costs no accuracy. A policy changes only for a strictly better action; hence at
//! γ = 1 it can fall into an endless loop only if that loop pays, and that proves values unbounded.

use std::hint::select_unpredictable;

use super::reach::Reach;
use super::{Chain, Interrupt, Links, Policy, Unsolved, carry_on, largest};
use crate::world::{FiniteMdp, World};

/// Sweeps alone are trusted once they bound the error by this share of the largest value.
const ACCURACY: f64 = 1e-12;
/// A smaller share than this is rounding, and no reason to change an action.
const ROUNDING: f64 = 1e-14;

/// Between full sweeps, the policy alone is swept until its rises are this share of the last, or this often.
const SETTLING: f64 = 0.02;
const MOST_POLICY_SWEEPS: usize = 40;

/// The value of each state: NaN for a wall, and −∞ where every policy may run up costs for ever.
pub(super) fn best_values(
    mdp: &FiniteMdp,
    gamma: f64,
    epsilon: f64,
    interrupt: Interrupt,
) -> Result<Vec<f64>, Unsolved> {
    let (order, policy) = first_policy(mdp, gamma, epsilon)?;
    let mut search = Search::new(mdp, gamma, epsilon, order, policy);
    if gamma == 1.0 {
        search.evaluate(interrupt)?;
    }
    let sweeps_in_a_round = if gamma < 1.0 { 50 + search.order.len().isqrt() } else { 20 };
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
            if gamma < 1.0 && epsilon == 0.0 {
                sweeps += search.sweep_the_policy((rise * SETTLING).max(enough / 2.0));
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

/// The states to solve, nearest to the end first, and an action for each. At γ = 1 these actions
/// have finite values, and the states that have no such action are left out.
fn first_policy(mdp: &FiniteMdp, gamma: f64, epsilon: f64) -> Result<(Vec<usize>, Vec<usize>), Unsolved> {
    let reach = Reach::new(mdp);
    let any_action = |state| mdp.actions(state).next().unwrap_or(0);
    if gamma < 1.0 || epsilon > 0.0 {
        let approach = reach.approach(&[], |_, _| true);
        let rest = mdp.states().filter(|&state| !approach.found(state));
        let order: Vec<usize> = approach.order.iter().copied().chain(rest).collect();
        let action = |&state: &usize| {
            approach.best_action(mdp, state, mdp.actions(state)).unwrap_or(any_action(state))
        };
        let policy = order.iter().map(action).collect();
        return Ok((order, policy));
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
    Ok((approach.order, policy))
}

/// The world, renumbered in the order of the sweeps so that they read memory front to back.
struct Search<'a> {
    mdp: &'a FiniteMdp,
    gamma: f64,
    epsilon: f64,
    order: Vec<usize>,
    position: Vec<u32>,
    /// By state-action pair: the expected reward (−∞ if not allowed) and the discounted links.
    reward: Vec<f64>,
    links: Links,
    policy: Vec<usize>,
    /// After the states come one slot for all that were left out, one that stays 0, and a spare one.
    values: Vec<f64>,
    scale: f64,
    /// The policy's own links, end to end.
    route: Vec<Hop>,
}

/// One term of a backup. The last of a state's terms names the state and adds the reward; the others name
/// a spare slot. A sweep then has no branch to guess wrongly, however the states' terms vary in number.
#[derive(Clone, Copy)]
struct Hop {
    next: u32,
    into: u32,
    weight: f64,
    reward: f64,
}

impl<'a> Search<'a> {
    fn new(mdp: &'a FiniteMdp, gamma: f64, epsilon: f64, order: Vec<usize>, policy: Vec<usize>) -> Self {
        let mut position = vec![order.len() as u32; mdp.state_count()];
        order.iter().enumerate().for_each(|(index, &state)| position[state] = index as u32);
        let (mut reward, mut links, mut worst) = (Vec::new(), Links::new(), 0.0_f64);
        for &state in &order {
            for action in 0..mdp.action_count() {
                let expected = mdp.expected_reward(state, action);
                worst = worst.min(expected);
                reward.push(if mdp.allows(state, action) { expected } else { f64::NEG_INFINITY });
                let onward = mdp.outcomes(state, action).iter().filter(|outcome| !outcome.terminated);
                links.items.extend(onward.map(|o| (position[o.next as usize], gamma * o.probability)));
                links.end_row();
            }
        }
        let mut values = vec![if gamma < 1.0 { worst / (1.0 - gamma) } else { 0.0 }; order.len()];
        values.extend([f64::NEG_INFINITY, 0.0, 0.0]);
        Self {
            mdp,
            gamma,
            epsilon,
            order,
            position,
            reward,
            links,
            policy,
            values,
            scale: 0.0,
            route: Vec::new(),
        }
    }

    /// Backs up every state once, and returns the largest rise.
    fn sweep(&mut self) -> f64 {
        let actions = self.mdp.action_count();
        let (mut rise, mut scale) = (0.0_f64, 0.0_f64);
        for (state, chosen) in self.policy.iter_mut().enumerate() {
            let (mut best, mut best_action, mut kept, mut total, mut allowed) =
                (f64::NEG_INFINITY, 0, 0.0, 0.0, 0.0);
            for (action, &reward) in self.reward[state * actions..][..actions].iter().enumerate() {
                let links = self.links.row(state * actions + action);
                let value = links
                    .iter()
                    .fold(reward, |sum, &(next, weight)| sum + weight * self.values[next as usize]);
                (best, best_action) =
                    select_unpredictable(value > best, (value, action), (best, best_action));
                kept = select_unpredictable(action == *chosen, value, kept);
                if self.epsilon > 0.0 && reward > f64::NEG_INFINITY {
                    (total, allowed) = (total + value, allowed + 1.0);
                }
            }
            if best > kept + ROUNDING * self.scale.max(best.abs()) {
                (*chosen, kept) = (best_action, best);
            }
            let value =
                if self.epsilon > 0.0 { kept + self.epsilon * (total / allowed - kept) } else { kept };
            if value.is_finite() {
                (rise, scale) = (rise.max((value - self.values[state]).abs()), scale.max(value.abs()));
                self.values[state] = value;
            }
        }
        self.scale = scale;
        rise
    }

    /// Backs up the chosen actions alone, until no value rises by more than `enough`. It counts the sweeps.
    fn sweep_the_policy(&mut self, enough: f64) -> usize {
        let (actions, zero, spare) =
            (self.mdp.action_count(), self.order.len() as u32 + 1, self.order.len() as u32 + 2);
        self.route.clear();
        for (state, &action) in self.policy.iter().enumerate() {
            let pair = state * actions + action;
            let (&(next, weight), earlier) = self.links.row(pair).split_last().unwrap_or((&(zero, 0.0), &[]));
            self.route.extend(earlier.iter().map(|&(next, weight)| Hop {
                next,
                into: spare,
                weight,
                reward: 0.0,
            }));
            self.route.push(Hop { next, into: state as u32, weight, reward: self.reward[pair] });
        }
        let values = &mut self.values[..];
        let has_settled = |_: &usize| {
            let (mut sum, mut is_rising) = (0.0, false);
            for &Hop { next, into, weight, reward } in &self.route {
                sum += weight * values[next as usize] + reward;
                is_rising |=
                    (into != spare) & (sum - std::mem::replace(&mut values[into as usize], sum) > enough);
                sum = f64::from_bits(sum.to_bits() & u64::from(into == spare).wrapping_neg());
            }
            !is_rising
        };
        (1..MOST_POLICY_SWEEPS).find(has_settled).unwrap_or(MOST_POLICY_SWEEPS)
    }

    fn evaluate(&mut self, interrupt: Interrupt) -> Result<(), Unsolved> {
        let chain = Chain::new(self.mdp, self.order.iter().map(|&state| (state, 0.0)), |state, row| {
            row.fill(0.0);
            row[self.policy[self.position[state] as usize]] = 1.0;
            Policy::soften(self.mdp, state, self.epsilon, row);
        });
        let values = chain.values(self.gamma, interrupt)?;
        if let Some(index) = values.iter().position(|&value| value == f64::INFINITY) {
            return Err(Unsolved::EndlessGain(self.mdp.state_name(self.order[index])));
        } else if let Some(index) = values.iter().position(|value| value.is_nan()) {
            return Err(Unsolved::Endless(self.mdp.state_name(self.order[index])));
        }
        self.scale = largest(&values);
        self.values[..self.order.len()].copy_from_slice(&values[..self.order.len()]);
        Ok(())
    }

    fn values_by_state(&self) -> Vec<f64> {
        let mut values = vec![f64::NAN; self.mdp.state_count()];
        self.mdp.states().for_each(|state| values[state] = self.values[self.position[state] as usize]);
        values
    }
}
