//! Tells the probe about one of ADP's backups. A solve makes very many, so they are merged by state.

use super::model::Pair;
use crate::agent::Explanation;
use crate::agent::probe::{Lookahead, Rule, Update};

/// The most backups that one explanation lists.
const LISTED: usize = 200;

/// One state's backup, before its new value is stored.
pub(super) struct Backup<'a> {
    pub state: usize,
    /// Whether it is the state that the agent has just left.
    pub is_main: bool,
    pub gamma: f64,
    pub values: &'a [f64],
    pub new: f64,
    /// The actions that the new value is made of, each with its share. With none, it is what is `hoped`.
    pub used: Vec<(&'a Pair, f64)>,
    pub hoped: Lookahead,
    pub rule: &'static Rule,
}

impl Backup<'_> {
    /// Keeps one update for each state: its last backup, from the value that it had before the step.
    pub fn explain(self, explanation: &mut Explanation) {
        let Self { state, gamma, values, used, .. } = self;
        let mean = |part: fn(Lookahead) -> f64| {
            used.iter().map(|(pair, share)| share * part(pair.look_ahead(gamma, |next| values[next]))).sum()
        };
        let target = if used.is_empty() {
            self.hoped
        } else {
            Lookahead {
                reward: mean(|target| target.reward),
                gamma,
                next_value: mean(|target| target.next_value),
            }
        };
        let updates = &mut explanation.updates;
        let known = updates.iter().position(|known| known.state == state);
        let old = known.map_or(values[state], |index| updates[index].old);
        let update = Update::new(self.rule, (state, None), old, target, None, self.new);
        match known {
            Some(index) => updates[index] = update,
            None if self.is_main => updates.insert(0, update),
            None if updates.len() < LISTED => updates.push(update),
            None => {}
        }
        if explanation.updates[0].state == state {
            explanation.sources.clear();
            for source in used.iter().flat_map(|(pair, share)| pair.terms(*share, |next| values[next])) {
                explanation.add_source(source);
            }
        }
    }
}
