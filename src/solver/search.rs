//! The backups behind `optimal.rs`, on a world that is renumbered so that sweeps read memory front to back.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::{Chain, Interrupt, Policy, Rows, Unsolved, carry_on, largest};
use crate::world::{FiniteMdp, World};

/// How many layers of states a wave of sweeps is deep.
pub(super) const WAVE: usize = 32;
const MOST_POLICY_SWEEPS: usize = 40;
/// A smaller share of the values than this is rounding, and no reason to change an action.
const ROUNDING: f64 = 1e-14;
/// It stands for −∞ in a product, since 0 × −∞ is not a number.
const HOPELESS: f64 = -1e300;

/// Actions are backed up four at a time, because they mostly share their next states.
type Four = [f64; 4];

pub(super) struct Search<'a> {
    mdp: &'a FiniteMdp,
    gamma: f64,
    epsilon: f64,
    pub order: Vec<usize>,
    position: Vec<u32>,
    /// By state and four of its actions: their expected rewards (−∞ if not allowed), and each next state
    /// with their discounted chances of it.
    rewards: Vec<Four>,
    links: Rows<(u32, Four)>,
    policy: Vec<usize>,
    /// After the states come one slot for all that were left out, one that stays 0, and a spare one.
    pub values: Vec<f64>,
    /// The size of the largest value.
    pub scale: f64,
    /// The policy's own links, end to end.
    route: Vec<Successor>,
}

/// One term of a backup. The last of a state's terms names the state and adds the reward; the others name
/// the spare slot. A sweep then has no branch to guess wrongly, however the states' terms vary in number.
#[derive(Clone, Copy)]
struct Successor {
    next: u32,
    into: u32,
    weight: f64,
    reward: f64,
}

#[inline(always)]
fn higher(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl<'a> Search<'a> {
    pub fn new(mdp: &'a FiniteMdp, gamma: f64, epsilon: f64, order: Vec<usize>, policy: Vec<usize>) -> Self {
        let mut position = vec![order.len() as u32; mdp.state_count()];
        order.iter().enumerate().for_each(|(index, &state)| position[state] = index as u32);
        let (mut rewards, mut links, mut worst) = (Vec::new(), Rows::<(u32, Four)>::new(), 0.0_f64);
        // Where each state was last linked to, so that the four actions share one link.
        let mut last_link = vec![u32::MAX; order.len() + 1];
        for &state in &order {
            for first_action in (0..mdp.action_count()).step_by(4) {
                let (mut expected, first_link) = ([f64::NEG_INFINITY; 4], links.items.len());
                for lane in (0..4).filter(|lane| mdp.allows(state, first_action + lane)) {
                    expected[lane] = mdp.expected_reward(state, first_action + lane);
                    worst = worst.min(expected[lane]);
                    for outcome in
                        mdp.outcomes(state, first_action + lane).iter().filter(|outcome| !outcome.terminated)
                    {
                        let next = position[outcome.next as usize];
                        let link = &mut last_link[next as usize];
                        if !(first_link..links.items.len()).contains(&(*link as usize)) {
                            *link = links.items.len() as u32;
                            links.items.push((next, [0.0; 4]));
                        }
                        links.items[*link as usize].1[lane] += gamma * outcome.probability;
                    }
                }
                rewards.push(expected);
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
            rewards,
            links,
            policy,
            values,
            scale: 0.0,
            route: Vec::new(),
        }
    }

    /// The values of a state's actions, four at a time.
    #[inline(always)]
    fn action_values(&self, state: usize) -> impl Iterator<Item = Four> {
        let fours = self.mdp.action_count().div_ceil(4);
        (state * fours..(state + 1) * fours).map(
            #[inline(always)]
            |four| {
                let mut sums = self.rewards[four];
                for (next, weights) in self.links.row(four) {
                    let value = higher(self.values[*next as usize], HOPELESS);
                    (0..4).for_each(|lane| sums[lane] += weights[lane] * value);
                }
                sums
            },
        )
    }

    /// Backs up every state once, and returns the largest rise.
    pub fn sweep(&mut self) -> f64 {
        let rise = self.improve(0..self.order.len());
        self.scale = largest(&self.values[..self.order.len()]);
        rise
    }

    fn improve(&mut self, states: Range<usize>) -> f64 {
        let mut rise = 0.0;
        for state in states {
            let (mut best, mut kept) = ((f64::NEG_INFINITY, 0), (0.0, self.policy[state]));
            let (mut total, mut allowed) = (0.0, 0.0);
            for (first_action, four) in (0..).step_by(4).zip(self.action_values(state)) {
                for (action, value) in (first_action..).zip(four) {
                    best = select_unpredictable(value > best.0, (value, action), best);
                    kept.0 = select_unpredictable(action == kept.1, value, kept.0);
                    if self.epsilon > 0.0 && value > f64::NEG_INFINITY {
                        (total, allowed) = (total + value, allowed + 1.0);
                    }
                }
            }
            let (value, action) = select_unpredictable(
                best.0 > kept.0 + ROUNDING * higher(self.scale, best.0.abs()),
                best,
                kept,
            );
            let value =
                if self.epsilon > 0.0 { value + self.epsilon * (total / allowed - value) } else { value };
            self.policy[state] = action;
            if value > HOPELESS * 1e-100 {
                rise = higher(rise, value - self.values[state]);
                self.values[state] = value;
            }
        }
        rise
    }

    /// Far from the end, a plain sweep works on values that are about to change anyway. This sweeps a band
    /// of states that moves outward a layer at a time, so that each is left nearly settled. It counts the sweeps.
    pub fn sweep_in_a_wave(&mut self, depth: usize, interrupt: Interrupt) -> Result<usize, Unsolved> {
        let (states, layer) = (self.order.len(), self.order.len().div_ceil(depth));
        for front in (layer..states + WAVE * layer).step_by(layer) {
            carry_on(interrupt)?;
            let band = front.saturating_sub(WAVE * layer)..front.min(states);
            if self.gamma == 1.0 || self.epsilon > 0.0 {
                self.improve(band);
                continue;
            }
            // With a discount, no policy can go wrong, so the next whole sweep may find it.
            for state in band {
                let highest = |[a, b, c, d]: Four| higher(higher(a, c), higher(b, d));
                let mut best = f64::NEG_INFINITY;
                for four in self.action_values(state) {
                    best = higher(best, highest(four));
                }
                self.values[state] = best;
            }
        }
        Ok(WAVE)
    }

    /// Backs up the chosen actions alone, until no value rises by more than `enough`. It counts the sweeps.
    pub fn sweep_the_policy(&mut self, enough: f64) -> usize {
        let (zero, spare) = (self.order.len() as u32 + 1, self.order.len() as u32 + 2);
        self.route.clear();
        for (state, &action) in self.policy.iter().enumerate() {
            let (four, lane, first) =
                (state * self.mdp.action_count().div_ceil(4) + action / 4, action % 4, self.route.len());
            let hops = self.links.row(four).iter().map(|&(next, weights)| Successor {
                next,
                into: spare,
                weight: weights[lane],
                reward: 0.0,
            });
            self.route.extend(hops.filter(|hop| hop.weight > 0.0));
            let last = if self.route.len() > first { self.route.pop() } else { None };
            let (next, weight) = last.map_or((zero, 0.0), |hop| (hop.next, hop.weight));
            self.route.push(Successor { next, into: state as u32, weight, reward: self.rewards[four][lane] });
        }
        let values = &mut self.values[..];
        let has_settled = |_: &usize| {
            let (mut sum, mut is_rising) = (0.0, false);
            for &Successor { next, into, weight, reward } in &self.route {
                sum += weight * values[next as usize] + reward;
                is_rising |=
                    (into != spare) & (sum - std::mem::replace(&mut values[into as usize], sum) > enough);
                sum = f64::from_bits(sum.to_bits() & u64::from(into == spare).wrapping_neg());
            }
            !is_rising
        };
        (1..MOST_POLICY_SWEEPS).find(has_settled).unwrap_or(MOST_POLICY_SWEEPS)
    }

    /// Replaces the values by the policy's exact ones.
    pub fn evaluate(&mut self, interrupt: Interrupt) -> Result<(), Unsolved> {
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

    pub fn values_by_state(&self) -> Vec<f64> {
        let mut values = vec![f64::NAN; self.mdp.state_count()];
        self.mdp.states().for_each(|state| values[state] = self.values[self.position[state] as usize]);
        values
    }
}
