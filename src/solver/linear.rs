//! Solves the Bellman equations of a fixed policy: V(i) = reward(i) + Σ weight(i,j) V(j).
//!
//! A poor policy can take 10²⁰ steps to end. Then 1 − Σ weight is lost in rounding, and a general
//! solver returns noise. So each equation carries that remainder, its leak, as a number of its own.

use super::{Interrupt, Links, Unsolved, carry_on, largest};

/// Elimination is used at once below this many operations.
const CHEAP_ELIMINATION: usize = 30_000_000;
/// The most numbers that elimination may hold: 320 MB.
const ELIMINATION_MEMORY: usize = 40_000_000;
const RESIDUAL: f64 = 4e-15;
/// A residual proves little once values are this many times the rewards.
const TRUSTED_GROWTH: f64 = 1e10;

/// Self-loops are left out of `links`: they are whatever the leak and the links leave over.
pub(super) struct Equations {
    pub links: Links,
    pub leak: Vec<f64>,
    pub reward: Vec<f64>,
}

impl Equations {
    pub fn solve(&self, interrupt: Interrupt) -> Result<Vec<f64>, Unsolved> {
        let size = self.links.len();
        let (mut behind, mut ahead) = (0, 0);
        for i in 0..size {
            for &(j, _) in self.links.row(i) {
                behind = behind.max(i.saturating_sub(j as usize));
                ahead = ahead.max((j as usize).saturating_sub(i));
            }
        }
        let fits = size * (behind + ahead + 1) <= ELIMINATION_MEMORY;
        if !fits || size * behind * ahead > CHEAP_ELIMINATION {
            match self.iterate(interrupt) {
                Err(Unsolved::IllConditioned) if fits => {}
                answer => return answer,
            }
        }
        self.eliminate(behind, ahead, interrupt)
    }

    /// Banded Gaussian elimination in the form of Grassmann, Taksar and Heyman, which never
    /// subtracts one probability from another.
    fn eliminate(&self, behind: usize, ahead: usize, interrupt: Interrupt) -> Result<Vec<f64>, Unsolved> {
        let (size, width) = (self.links.len(), behind + ahead + 1);
        let at = |i: usize, j: usize| i * width + j + behind - i;
        let mut band = vec![0.0; size * width];
        for i in 0..size {
            self.links.row(i).iter().for_each(|&(j, weight)| band[at(i, j as usize)] += weight);
        }
        let (mut leak, mut values) = (self.leak.clone(), self.reward.clone());
        for k in 0..size {
            if k % 1024 == 1023 {
                carry_on(interrupt)?;
            }
            let (above, below) = band.split_at_mut((k + 1) * width);
            let onward = &mut above[at(k, k) + 1..][..ahead.min(size - 1 - k)];
            let leaving = leak[k] + onward.iter().sum::<f64>();
            onward.iter_mut().for_each(|weight| *weight /= leaving);
            (leak[k], values[k]) = (leak[k] / leaving, values[k] / leaving);
            for i in k + 1..size.min(k + behind + 1) {
                let row = &mut below[at(i, k) - (k + 1) * width..];
                let via = row[0];
                if via != 0.0 {
                    row[1..].iter_mut().zip(&*onward).for_each(|(weight, onward)| *weight += via * onward);
                    leak[i] += via * leak[k];
                    values[i] += via * values[k];
                }
            }
        }
        for k in (0..size).rev() {
            values[k] += dot(&band[at(k, k) + 1..][..ahead], &values[k + 1..]);
        }
        if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(Unsolved::IllConditioned) }
    }

    /// BiCGSTAB, restarted from the true residual, and preconditioned by a sweep each way.
    fn iterate(&self, interrupt: Interrupt) -> Result<Vec<f64>, Unsolved> {
        let size = self.links.len();
        let leaving: Vec<f64> = (0..size)
            .map(|i| self.leak[i] + self.links.row(i).iter().map(|link| link.1).sum::<f64>())
            .collect();
        let apply = |x: &[f64], out: &mut [f64]| {
            for (i, out) in out.iter_mut().enumerate() {
                let flow: f64 = self.links.row(i).iter().map(|&(j, w)| w * (x[i] - x[j as usize])).sum();
                *out = self.leak[i] * x[i] + flow;
            }
        };
        let precondition = |source: &[f64], out: &mut [f64]| {
            out.fill(0.0);
            for i in (0..size).chain((0..size).rev()) {
                let onward: f64 = self.links.row(i).iter().map(|&(j, w)| w * out[j as usize]).sum();
                out[i] = (source[i] + onward) / leaving[i];
            }
        };
        let [mut values, mut residual, mut direction, mut step, mut pushed, mut smoothed] =
            std::array::from_fn(|_| vec![0.0; size]);
        let (scale, mut best, mut setbacks) = (largest(&self.reward), f64::INFINITY, 0);
        while setbacks < 3 && largest(&values) <= TRUSTED_GROWTH * scale {
            apply(&values, &mut residual);
            residual.iter_mut().zip(&self.reward).for_each(|(r, reward)| *r = reward - *r);
            let remaining = largest(&residual);
            if residual.iter().any(|r| !r.is_finite()) {
                break;
            } else if remaining <= RESIDUAL * (scale + largest(&values)) {
                return Ok(values);
            }
            setbacks += usize::from(remaining > best / 2.0);
            best = best.min(remaining);

            let shadow = residual.clone();
            direction.copy_from_slice(&residual);
            let mut rho = dot(&shadow, &residual);
            for _ in 0..100 + 2 * size.isqrt() {
                carry_on(interrupt)?;
                precondition(&direction, &mut step);
                apply(&step, &mut pushed);
                let alpha = rho / dot(&shadow, &pushed);
                if !alpha.is_normal() {
                    break;
                }
                add_scaled(&mut values, alpha, &step);
                add_scaled(&mut residual, -alpha, &pushed);
                precondition(&residual, &mut step);
                apply(&step, &mut smoothed);
                let omega = dot(&smoothed, &residual) / dot(&smoothed, &smoothed);
                if !omega.is_normal() {
                    break;
                }
                add_scaled(&mut values, omega, &step);
                add_scaled(&mut residual, -omega, &smoothed);
                if largest(&residual) <= RESIDUAL * (scale + largest(&values)) / 4.0 {
                    break;
                }
                let previous = std::mem::replace(&mut rho, dot(&shadow, &residual));
                let beta = rho / previous * alpha / omega;
                for i in 0..size {
                    direction[i] = residual[i] + beta * (direction[i] - omega * pushed[i]);
                }
            }
        }
        Err(Unsolved::IllConditioned)
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sum: &mut [f64], factor: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += factor * term);
}
