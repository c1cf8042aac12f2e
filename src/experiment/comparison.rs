//! Whether one agent's scores really differ from another's.

use super::statistics::Tally;
use super::{AgentSummary, Statistic};
use crate::format::{count, percent, significant};

/// With fewer seeds, an interval leans too hard on the scores being bell-shaped.
const FEWEST_SEEDS: u64 = 5;

/// One agent's scores minus another's, seed by seed. Agents share their seeds, so this is a paired t interval.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Difference {
    /// Over the seeds in which both have a score.
    pub tally: Tally,
    seeds: u64,
    /// For each of the two: how many seeds diverged, and the share of its greedy policies that were left out for looping.
    pub diverged: [u64; 2],
    looping: [f64; 2],
}

impl Difference {
    /// A seed that is NaN in either is left out. A single score stands for every seed, as a planner's does.
    pub fn between(scores: &[f64], others: &[f64]) -> Self {
        let seeds = match (scores.len(), others.len()) {
            (1, seeds) | (seeds, 1) => seeds,
            (seeds, other_seeds) => seeds.min(other_seeds),
        };
        let pairs = scores.iter().cycle().zip(others.iter().cycle()).take(seeds);
        Self {
            tally: pairs.map(|(score, other)| score - other).collect(),
            seeds: seeds as u64,
            ..Self::default()
        }
    }

    /// The first agent minus the second, by the study's metric in this position.
    pub fn of_agents(agents: [&AgentSummary; 2], metric: usize, statistic: Statistic) -> Self {
        let [scores, others] = agents.map(|agent| &agent.scores(metric, statistic).by_seed);
        let left_out = |agent: &AgentSummary| {
            if statistic == Statistic::WithoutLoops && agent.has_loops() {
                agent.looping.tally.mean()
            } else {
                0.0
            }
        };
        Self {
            diverged: agents.map(|agent| agent.diverged),
            looping: agents.map(left_out),
            ..Self::between(scores, others)
        }
    }

    /// Whether there are enough seeds, none diverged, and the 95% interval leaves out zero.
    pub fn is_clear(&self) -> bool {
        self.diverged == [0, 0]
            && self.tally.count() >= FEWEST_SEEDS
            && self.tally.mean().abs() > self.tally.margin()
    }

    /// What may be concluded, in a sentence or two.
    pub fn verdict(&self, label: &str, other: &str) -> String {
        let (paired, labels) = (self.tally.count(), [label, other]);
        let mut sentences = Vec::new();
        for (label, &diverged) in labels.iter().zip(&self.diverged).filter(|(_, diverged)| **diverged > 0) {
            sentences.push(format!(
                "{label} diverged in {} of {} seeds.",
                count(diverged),
                count(self.seeds)
            ));
        }
        for (label, &share) in labels.iter().zip(&self.looping).filter(|(_, share)| **share > 0.0) {
            sentences
                .push(format!("{} of {label}'s greedy policies loop, and are left out.", percent(share)));
        }
        if paired >= FEWEST_SEEDS {
            sentences.push(self.conclusion(label, other));
        } else if self.seeds < FEWEST_SEEDS {
            sentences
                .push(format!("Too few seeds to tell {label} from {other}: run at least {FEWEST_SEEDS}."));
        } else {
            sentences.push(format!("Too few seeds give both {label} and {other} a score to compare."));
        }
        sentences.join(" ")
    }

    fn conclusion(&self, label: &str, other: &str) -> String {
        let (paired, mean, margin) = (self.tally.count(), self.tally.mean(), self.tally.margin());
        let [size, low, high] = [mean, mean - margin, mean + margin].map(|number| significant(number, 3));
        let needed = (paired as f64 * (1.5 * margin / mean).powi(2)).ceil();
        let conclusion = if self.diverged != [0, 0] {
            "Seeds that survived cannot show which is better.".to_owned()
        } else if margin == 0.0 && mean == 0.0 && paired == self.seeds {
            return format!("{label} and {other} score the same in every seed.");
        } else if self.is_clear() {
            format!("{label} is clearly {}.", if mean > 0.0 { "higher" } else { "lower" })
        } else if needed < 1e5 {
            format!(
                "Too few seeds to tell; a gap of this size needs about {}.",
                count((needed as u64).next_multiple_of(10))
            )
        } else {
            "Too few seeds to tell, and there may be no gap at all.".to_owned()
        };
        let within = if paired < self.seeds {
            format!("In the other {} seeds, ", count(paired))
        } else {
            String::new()
        };
        format!("{within}{label} − {other} = {size} (95% interval {low} to {high}). {conclusion}")
    }
}
