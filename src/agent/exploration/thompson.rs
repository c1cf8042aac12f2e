//! Thompson sampling for a bandit: draw a plausible mean for each arm, and pull the best of the draws.
//!
//! Its prior is the one that the arms were drawn from: uniform for arms that pay 1 or 0, and otherwise
//! normal with a standard deviation of 1, with the noise known.

use rand::{RngExt, SeedableRng};

use statrs::distribution::ContinuousCDF;

use crate::agent::{ActionDraw, Behaviour, Experience};
use crate::param::Tunable;
use crate::value::Row;
use crate::world::bandit::{Bandit, Payout};
use crate::world::{Rng, State, portable, standard_normal};

/// The probabilities are integrals, taken over this many slices.
const SLICES: usize = 96;

/// Pulls each arm with the chance that it is the best.
#[derive(Clone)]
pub struct Thompson {
    payout: Payout,
    prior_mean: f64,
    noise_variance: f64,
    /// By arm: its pulls, and the sum of its rewards.
    arms: Vec<(f64, f64)>,
}

impl Thompson {
    /// Starts with no arm pulled.
    pub fn new(bandit: &Bandit) -> Self {
        let noise_variance = bandit.noise.0.powi(2).max(1e-18);
        Self {
            payout: bandit.payout,
            prior_mean: bandit.centre.0,
            noise_variance,
            arms: vec![(0.0, 0.0); bandit.means.len()],
        }
    }

    /// The mean and the standard deviation of its belief about an arm's mean.
    fn belief(&self, (pulls, sum): (f64, f64)) -> (f64, f64) {
        if self.payout == Payout::Bernoulli {
            let mean = (sum + 1.0) / (pulls + 2.0);
            return (mean, (mean * (1.0 - mean) / (pulls + 3.0)).sqrt());
        }
        let precision = 1.0 + pulls / self.noise_variance;
        ((self.prior_mean + sum / self.noise_variance) / precision, precision.sqrt().recip())
    }

    fn draw_mean(&self, arm @ (pulls, sum): (f64, f64), rng: &mut Rng) -> f64 {
        let (mean, spread) = self.belief(arm);
        match self.payout {
            Payout::Bernoulli => {
                rand_distr::Beta::new(sum + 1.0, pulls - sum + 1.0).map_or(mean, |belief| rng.sample(belief))
            }
            Payout::Normal => mean + spread * standard_normal(rng),
        }
    }

    /// How likely it holds an arm's mean to be below `x`.
    fn chance_below(&self, arm @ (pulls, sum): (f64, f64), x: f64) -> f64 {
        let (mean, spread) = self.belief(arm);
        match self.payout {
            Payout::Bernoulli => statrs::distribution::Beta::new(sum + 1.0, pulls - sum + 1.0)
                .map_or(0.0, |belief| portable(belief.cdf(x))),
            Payout::Normal => 0.5 * libm::erfc((mean - x) / spread / std::f64::consts::SQRT_2),
        }
    }
}

impl<S: State> Behaviour<S> for Thompson {
    fn choose(&self, _: S, _: Row, draw: ActionDraw) -> usize {
        let mut rng = Rng::seed_from_u64(draw.random_bits);
        let draws = self.arms.iter().map(|&arm| self.draw_mean(arm, &mut rng)).enumerate();
        draws.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(arm, _)| arm)
    }

    /// In each slice, the chance that the best draw falls there is shared by how much each arm adds to it.
    fn probabilities(&self, _: S, _: Row, probabilities: &mut [f64]) {
        let highest = |sigmas: f64| {
            self.arms
                .iter()
                .map(|&arm| self.belief(arm))
                .map(|(mean, spread)| mean + sigmas * spread)
                .fold(f64::MIN, f64::max)
        };
        // Slices follow the best arms' own spreads, so that a narrow belief is not lumped into one.
        let mut edges: Vec<f64> =
            (0..=SLICES).map(|slice| highest(12.0 * slice as f64 / SLICES as f64 - 6.0)).collect();
        edges.push(f64::INFINITY);
        let (mut below, mut best_below) = (vec![0.0; self.arms.len()], 0.0);
        probabilities.fill(0.0);
        for edge in edges {
            let now: Vec<f64> = self.arms.iter().map(|&arm| self.chance_below(arm, edge)).collect();
            let growth = |arm: usize| (now[arm] - below[arm]).max(0.0) / (now[arm] + below[arm] + 1e-300);
            let (total, best_now): (f64, f64) = ((0..now.len()).map(growth).sum(), now.iter().product());
            for (arm, probability) in probabilities.iter_mut().enumerate().filter(|_| total > 0.0) {
                *probability += (best_now - best_below) * growth(arm) / total;
            }
            (below, best_below) = (now, best_now);
        }
    }

    fn observe(&mut self, step: Experience<S>, _: f64, _: ActionDraw) {
        let (pulls, sum) = &mut self.arms[step.action];
        (*pulls, *sum) = (*pulls + 1.0, *sum + step.reward);
    }
}

impl Tunable for Thompson {}
