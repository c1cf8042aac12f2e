//! A fixed set of episodes. As a world, it is the model that makes them most likely.

use std::collections::BTreeMap;

use super::named::Numbering;
use super::{FiniteMdp, Layout, Outcome, Role};
use crate::error::{Invalid, require};

/// A state, the reward for leaving it, and the next state unless the episode ended.
pub type RecordedStep = (usize, f64, Option<usize>);

/// Episodes that have been read from lines such as `A, 0, B, 1`: states, each followed by its reward.
#[derive(Clone, Debug)]
pub struct FixedEpisodes {
    names: Vec<String>,
    pub episodes: Vec<Vec<RecordedStep>>,
}

impl FixedEpisodes {
    /// Reads episodes, one to a line.
    pub fn parse(lines: &[String]) -> Result<Self, Invalid> {
        let is_separator = |c: char| c.is_whitespace() || c == ',' || c == ';';
        let words: Vec<Vec<&str>> = lines
            .iter()
            .map(|line| line.split(is_separator).filter(|word| !word.is_empty()).collect())
            .collect();
        let states = Numbering::of(words.iter().flat_map(|words| words.iter().copied().step_by(2)));
        let mut episodes = Vec::new();
        for (line, words) in (1..).zip(&words).filter(|(_, words)| !words.is_empty()) {
            require!(
                words.len().is_multiple_of(2),
                "episode {line}: each state needs its reward after it, as in `A, 0, B, 1`"
            );
            let mut steps = Vec::new();
            for (index, pair) in words.chunks(2).enumerate() {
                let reward = pair[1].replace('−', "-").parse().ok().filter(|reward: &f64| reward.is_finite());
                let reward = reward.ok_or_else(|| {
                    Invalid(format!(
                        "episode {line}: the reward after {} must be a number, not `{}`",
                        pair[0], pair[1]
                    ))
                })?;
                steps.push((
                    states.number(pair[0]),
                    reward,
                    words.get(2 * index + 2).map(|next| states.number(next)),
                ));
            }
            episodes.push(steps);
        }
        require!(!episodes.is_empty(), "there are no episodes; write one to a line, as in `A, 0, B, 1`");
        Ok(Self { names: states.names, episodes })
    }

    /// Each transition's probability is the share of times that it happened. The last state is the end.
    pub(super) fn compile(&self) -> Result<FiniteMdp, Invalid> {
        let end = self.names.len();
        let (mut counts, mut starts) = (vec![BTreeMap::<(usize, u64), f64>::new(); end], vec![0.0; end]);
        for episode in &self.episodes {
            starts[episode[0].0] += 1.0 / self.episodes.len() as f64;
            for &(state, reward, next) in episode {
                *counts[state].entry((next.unwrap_or(end), reward.to_bits())).or_default() += 1.0;
            }
        }
        let roles = (0..=end).map(|state| if state == end { Role::Exit } else { Role::Ordinary }).collect();
        let layout = Layout::Named {
            states: [&self.names[..], &["end".to_owned()]].concat(),
            actions: vec!["step".to_owned()],
        };
        FiniteMdp::build(roles, 1, starts.into_iter().enumerate().collect(), layout, |state, _, outcomes| {
            let Some(counts) = counts.get(state) else {
                return outcomes.push(Outcome::new(1.0, end, 0.0, true));
            };
            let total: f64 = counts.values().sum();
            outcomes.extend(counts.iter().map(|(&(next, reward), count)| {
                Outcome::new(count / total, next, f64::from_bits(reward), next == end)
            }));
        })
    }
}
