//! Whether one agent's scores really differ from another's.

use super::statistics::Tally;
use crate::words::{count, significant};

/// With fewer seeds, an interval leans too hard on the scores being bell-shaped.
const FEWEST_SEEDS: u64 = 5;

/// One agent's scores minus another's, seed by seed. Agents share their seeds, so this is a paired t interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference(pub Tally);

impl Difference {
    /// A seed that is NaN in either is left out.
    pub fn between(scores: &[f64], others: &[f64]) -> Self {
        Self(scores.iter().zip(others).map(|(score, other)| score - other).collect())
    }

    /// Whether there are enough seeds, and the 95% interval leaves out zero.
    pub fn is_clear(&self) -> bool {
        self.0.count() >= FEWEST_SEEDS && self.0.mean().abs() > self.0.margin()
    }

    /// What may be concluded, in a sentence.
    pub fn verdict(&self, label: &str, other: &str) -> String {
        let (seeds, mean, margin) = (self.0.count(), self.0.mean(), self.0.margin());
        if seeds < FEWEST_SEEDS {
            return format!("Too few seeds to tell {label} from {other}: run at least {FEWEST_SEEDS}.");
        }
        let [size, low, high] = [mean, mean - margin, mean + margin].map(|number| significant(number, 3));
        let needed = (seeds as f64 * (1.5 * margin / mean).powi(2)).ceil();
        let conclusion = match () {
            _ if margin == 0.0 && mean == 0.0 => {
                return format!("{label} and {other} score the same in every seed.");
            }
            _ if self.is_clear() => {
                format!("{label} is clearly {}.", if mean > 0.0 { "higher" } else { "lower" })
            }
            _ if needed < 1e5 => format!(
                "Too few seeds to tell; a gap of this size needs about {}.",
                count((needed as u64).next_multiple_of(10))
            ),
            _ => "Too few seeds to tell, and there may be no gap at all.".to_owned(),
        };
        format!("{label} − {other} = {size} (95% interval {low} to {high}). {conclusion}")
    }
}
