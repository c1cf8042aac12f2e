//! The exact values of one policy, and the actions that are best by them.

use std::sync::{Arc, OnceLock};

use super::reach::Reach;
use super::{Aim, Policy, Unsolved, largest, share_among_best};
use crate::world::FiniteMdp;

/// The exact values of one policy.
#[derive(Debug)]
pub struct Solution {
    mdp: Arc<FiniteMdp>,
    gamma: f64,
    /// By state. NaN for a wall; infinite where an episode may never end at γ = 1.
    pub values: Vec<f64>,
    aim: Aim,
    /// Action values this close count as tied.
    slack: f64,
    decisive: OnceLock<Vec<usize>>,
}

impl Solution {
    /// `aim` says how the policy follows from the values: it is optimal, best soft, or fixed.
    pub(super) fn new(mdp: Arc<FiniteMdp>, gamma: f64, values: Vec<f64>, aim: Aim) -> Self {
        let slack = 1e-9_f64.max(4e-12 * largest(&values));
        Self { mdp, gamma, values, aim, slack, decisive: OnceLock::new() }
    }

    /// The expected value of the start.
    pub fn start_value(&self) -> f64 {
        self.mdp.at_start(|state| self.values[state])
    }

    /// The exact value of taking an action in a state.
    pub fn action_value(&self, state: usize, action: usize) -> f64 {
        self.mdp.action_value(state, action, self.gamma, &self.values)
    }

    /// Fails if some state has no finite value.
    pub fn check_bounded(&self) -> Result<(), Unsolved> {
        let starts = self.mdp.starts().iter().map(|start| start.0);
        match starts.chain(self.mdp.states()).find(|&state| !self.values[state].is_finite()) {
            Some(state) => Err(Unsolved::Endless(self.mdp.state_name(state))),
            None => Ok(()),
        }
    }

    /// Writes equal probabilities for the actions that are best by these values.
    pub fn greedy(&self, state: usize, row: &mut [f64]) {
        // The floor keeps an allowed action of value −∞ above those that are not allowed.
        row.fill(f64::NEG_INFINITY);
        self.mdp
            .actions(state)
            .for_each(|action| row[action] = self.action_value(state, action).max(f64::MIN));
        share_among_best(row, self.slack);
    }

    /// The actions that are best by these values.
    pub fn best_actions(&self, state: usize) -> Vec<usize> {
        let mut row = vec![0.0; self.mdp.action_count()];
        self.greedy(state, &mut row);
        (0..row.len()).filter(|&action| row[action] > 0.0).collect()
    }

    /// Writes the action probabilities of the policy that has these values, with ties split evenly.
    pub fn policy(&self, state: usize, row: &mut [f64]) {
        match &self.aim {
            Aim::Fixed(policy) => row.copy_from_slice(policy.row(state)),
            Aim::BestSoft(epsilon) => {
                self.greedy(state, row);
                Policy::soften(&self.mdp, state, *epsilon, row);
            }
            _ => self.greedy(state, row),
        }
    }

    /// The policy to follow: one best action in each state or, where the states look alike, the best mix.
    pub fn policy_to_follow(&self) -> Policy {
        match &self.aim {
            Aim::Optimal => Policy::choosing(&self.mdp, |state| Some(self.decisive_actions()[state])),
            _ => Policy::from_fn(&self.mdp, |state, row| self.policy(state, row)),
        }
    }

    /// One best action for each state. At γ = 1 bumping a wall for ever can tie with walking to the
    /// goal, so among the best actions this takes one that gets nearer to the end.
    pub fn decisive_actions(&self) -> &[usize] {
        self.decisive.get_or_init(|| self.choose_decisively())
    }

    /// The arrows to draw: all the best actions, unless at γ = 1 some of them might lead nowhere.
    pub fn shown_actions(&self, state: usize) -> Vec<usize> {
        let best = self.best_actions(state);
        let is_free = |&action: &usize| self.mdp.expected_reward(state, action) >= 0.0;
        if self.gamma == 1.0 && best.len() > 1 && best.iter().any(is_free) {
            vec![self.decisive_actions()[state]]
        } else {
            best
        }
    }

    fn choose_decisively(&self) -> Vec<usize> {
        let mdp = &*self.mdp;
        let best = Policy::from_fn(mdp, |state, row| self.greedy(state, row));
        let is_best = |state: usize, action: usize| best.row(state)[action] > 0.0;
        let reach = Reach::new(mdp);
        let to_the_end = reach.approach(&[], is_best);
        // Where ending is not best, the aim is a state from which going on is worth nothing more.
        let at_rest = |&state: &usize| to_the_end.found(state) || self.values[state].abs() <= self.slack;
        let to_rest = std::cell::LazyCell::new(|| {
            reach.approach(&mdp.states().filter(at_rest).collect::<Vec<_>>(), is_best)
        });
        let choose = |state| {
            let candidates = || mdp.actions(state).filter(|&action| is_best(state, action));
            let nearer = to_the_end.best_action(mdp, state, candidates());
            nearer.or_else(|| to_rest.best_action(mdp, state, candidates())).or_else(|| candidates().next())
        };
        (0..mdp.state_count()).map(|state| choose(state).unwrap_or(0)).collect()
    }
}
