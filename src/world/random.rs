//! Random numbers that are the same on every processor.

use rand::RngExt;
use rand_distr::StandardNormal;

/// The one generator in use.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// Drops the last digits of a number that another library made with the system's `ln` or `exp`, which vary by processor.
pub fn portable(number: f64) -> f64 {
    f64::from(number as f32)
}

/// A draw from the normal distribution with mean 0 and standard deviation 1.
#[inline]
pub fn standard_normal(rng: &mut Rng) -> f64 {
    /// Only draws beyond this are made with a logarithm.
    const TAIL: f64 = 3.654;
    let draw: f64 = rng.sample(StandardNormal);
    if draw.abs() > TAIL { portable(draw) } else { draw }
}
