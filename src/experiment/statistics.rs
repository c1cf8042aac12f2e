//! Means and intervals across seeds.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::world::portable;

/// A running mean, which is NaN if any of its values is, or if it has none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mean {
    sum: f64,
    count: u64,
}

impl Mean {
    #[inline]
    pub fn add(&mut self, value: f64) {
        self.sum += value;
        self.count += 1;
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn get(&self) -> f64 {
        self.sum / self.count as f64
    }
}

/// A running mean and variance (Welford's method). NaN stands for a missing value and is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    count: u64,
    mean: f64,
    squares: f64,
}

impl Tally {
    /// Counts a value, unless it is NaN.
    #[inline]
    pub fn add(&mut self, value: f64) {
        if !value.is_nan() {
            self.count += 1;
            let distance = value - self.mean;
            self.mean += distance / self.count as f64;
            self.squares += distance * (value - self.mean);
        }
    }

    /// How many values were counted.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// NaN if there are no values.
    pub fn mean(&self) -> f64 {
        if self.count > 0 { self.mean } else { f64::NAN }
    }

    /// The sample standard deviation. NaN below two values.
    pub fn sd(&self) -> f64 {
        if self.count > 1 { (self.squares / (self.count - 1) as f64).sqrt() } else { f64::NAN }
    }

    /// The standard error of the mean.
    pub fn se(&self) -> f64 {
        self.sd() / (self.count as f64).sqrt()
    }

    /// Half the width of the mean's 95% t interval.
    pub fn margin(&self) -> f64 {
        t_95(self.count) * self.se()
    }
}

impl FromIterator<f64> for Tally {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut tally = Self::default();
        values.into_iter().for_each(|value| tally.add(value));
        tally
    }
}

/// How many standard errors a 95% interval spans on each side, for this many values.
pub fn t_95(count: u64) -> f64 {
    StudentsT::new(0.0, 1.0, count.min(100_000) as f64 - 1.0)
        .map_or(f64::NAN, |t| portable(t.inverse_cdf(0.975)))
}

/// The value that this share of the sorted values lies below. NaN if there are none.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let position = share * last as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    below + (above - below) * position.fract()
}

/// The median, and the mean of the middle half (Agarwal et al., 2021). NaN is left out, and is the answer for none.
pub fn middles(values: &[f64]) -> [f64; 2] {
    let mut sorted: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let middle = &sorted[sorted.len() / 4..sorted.len() - sorted.len() / 4];
    [quantile(&sorted, 0.5), middle.iter().sum::<f64>() / middle.len() as f64]
}
