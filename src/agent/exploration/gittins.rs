//! Gittins indices for arms that pay 1 or 0: the one case where the best way to explore is known.
//!
//! An arm's index is the sure payment per pull that would be as good as pulling the arm, with the
//! option of switching to that payment later. Always pulling the highest index earns the most
//! discounted reward that any strategy can expect, given a uniform prior on each arm.

use crate::agent::{ActionDraw, Behaviour, Experience};
use crate::param::Tunable;
use crate::solver::share_among_best;
use crate::value::Row;
use crate::world::State;

/// A larger γ looks so far ahead that the indices take too long.
pub const MAX_GAMMA: f64 = 0.99;

/// The index of an arm with this record, to about five decimals.
pub fn gittins_index(wins: f64, losses: f64, gamma: f64) -> f64 {
    let horizon = (libm::log(1e-4) / libm::log(gamma)).ceil().max(1.0) as usize;
    let chance = |pulls: usize, won: usize| (wins + won as f64 + 1.0) / (wins + losses + pulls as f64 + 2.0);
    let mut index = chance(0, 0);
    // The index is the best reward per discounted pull over all rules for when to stop. Each round
    // takes the rule that is best against the present guess, and its rate as the next guess.
    loop {
        // By wins so far: the discounted reward and pulls still to come before stopping.
        let for_ever = |won| {
            if chance(horizon, won) > index {
                (chance(horizon, won) / (1.0 - gamma), 1.0 / (1.0 - gamma))
            } else {
                (0.0, 0.0)
            }
        };
        let mut ahead: Vec<(f64, f64)> = (0..=horizon).map(for_ever).collect();
        for pulls in (0..horizon).rev() {
            for won in 0..=pulls {
                let (p, lose, win) = (chance(pulls, won), ahead[won], ahead[won + 1]);
                let (reward, time) = (
                    p + gamma * (p * win.0 + (1.0 - p) * lose.0),
                    1.0 + gamma * (p * win.1 + (1.0 - p) * lose.1),
                );
                ahead[won] = if reward > index * time || pulls == 0 { (reward, time) } else { (0.0, 0.0) };
            }
        }
        let rate = ahead[0].0 / ahead[0].1;
        if rate - index < 1e-5 {
            return rate;
        }
        index = rate;
    }
}

/// Pulls the arm with the highest Gittins index.
#[derive(Clone)]
pub struct Gittins {
    gamma: f64,
    /// By arm: its wins and losses.
    records: Vec<(f64, f64)>,
    indices: Vec<f64>,
    /// An arm that is known to lead although its index is out of date, which saves most of the work.
    leader: Option<usize>,
}

impl Gittins {
    /// Starts with no arm pulled.
    pub fn new(arms: usize, gamma: f64) -> Self {
        Self {
            gamma,
            records: vec![(0.0, 0.0); arms],
            indices: vec![gittins_index(0.0, 0.0, gamma); arms],
            leader: None,
        }
    }

    fn index(&self, arm: usize) -> f64 {
        gittins_index(self.records[arm].0, self.records[arm].1, self.gamma)
    }
}

impl<S: State> Behaviour<S> for Gittins {
    fn choose(&self, _: S, _: Row, draw: ActionDraw) -> usize {
        self.leader.unwrap_or_else(|| Row::new(&self.indices).best_action(draw.pick()))
    }

    fn probabilities(&self, _: S, _: Row, probabilities: &mut [f64]) {
        probabilities.copy_from_slice(&self.indices);
        self.leader.into_iter().for_each(|leader| probabilities[leader] = f64::INFINITY);
        share_among_best(probabilities, 0.0);
    }

    fn indices(&self, _: S, _: Row) -> Option<(&'static str, Vec<f64>)> {
        let exact = |arm| if self.leader == Some(arm) { self.index(arm) } else { self.indices[arm] };
        Some(("Gittins index", (0..self.indices.len()).map(exact).collect()))
    }

    fn observe(&mut self, step: Experience<S>, gamma: f64, _: ActionDraw) {
        let (pulled, has_won) = (step.action, step.reward > 0.0);
        let (wins, losses) = &mut self.records[pulled];
        *(if has_won { &mut *wins } else { &mut *losses }) += 1.0;
        let mean = (*wins + 1.0) / (*wins + *losses + 2.0);
        let (was_leading, has_new_gamma) =
            (self.leader.take(), std::mem::replace(&mut self.gamma, gamma) != gamma);
        for arm in (0..self.records.len())
            .filter(|&arm| arm != pulled && (has_new_gamma || was_leading == Some(arm)))
        {
            self.indices[arm] = self.index(arm);
        }
        // An index is never below the arm's mean, and a win only raises it.
        let at_least = if has_won && !has_new_gamma { mean.max(self.indices[pulled] + 1e-9) } else { mean };
        if (0..self.records.len()).all(|arm| arm == pulled || self.indices[arm] < at_least) {
            (self.leader, self.indices[pulled]) = (Some(pulled), at_least);
        } else {
            self.indices[pulled] = self.index(pulled);
        }
    }
}

impl Tunable for Gittins {}
