//! Double Q-learning (Sutton & Barto, section 6.7):
//!
//! ```text
//! Q₁(s,a) ← Q₁(s,a) + α [ r + γ Q₂(s′, the action that Q₁ likes best) − Q₁(s,a) ]
//! ```
//!
//! A coin decides at each step which table is Q₁. One table picks the action and the other values it,
//! so a lucky estimate is not counted twice. The agent acts on the mean of the two.

use rand::RngExt;

use super::td::TdSettings;
use crate::agent::algorithm::*;
use crate::agent::probe::{Lookahead, Rule, Source};
use crate::agent::step_size::{Alpha, StepSize, move_toward};
use crate::agent::{Behaviour, Context, Experience, Learner, Probe, TargetPolicy};
use crate::param::{Clocked, Setting, Tunable};
use crate::value::Values;

/// Two tables: one picks the next action, and the other values it.
#[derive(Clone)]
pub struct DoubleQ<V> {
    tables: [V; 2],
    mean: V,
    alpha: Clocked<Alpha>,
}

impl<V: Values> DoubleQ<V> {
    /// Both tables start as `q`.
    pub fn new(q: V, alpha: Clocked<Alpha>) -> Self {
        Self { tables: [q.clone(), q.clone()], mean: q, alpha }
    }
}

impl<V: Values> Learner for DoubleQ<V> {
    type State = V::State;
    type Values = V;

    fn learn(
        &mut self,
        step: &Experience<V::State>,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        let &Experience { state, action, reward, next_state, .. } = step;
        let mut rng = context.rng();
        let coin = usize::from(rng.random::<bool>());

        let mut target = Lookahead { reward, gamma: context.gamma, next_value: 0.0 };
        if !step.terminated {
            let favourite = self.tables[coin].with_row(next_state, |row| row.best_action(rng.random()));
            target.next_value = self.tables[1 - coin].get(next_state, favourite);
            probe.record(|explanation| {
                explanation.sources.push(Source::of(&self.tables[1 - coin], next_state, favourite))
            });
        }
        let alpha = self.alpha.take(2 * self.mean.entry(state, action) + coin);
        let error = move_toward(&mut self.tables[coin], (state, action), target, alpha, &RULES[coin], probe);
        self.mean.add(state, action, alpha * error / 2.0);
        StepSize::end_step(&mut self.alpha, step.ends_episode());
    }

    fn values(&self) -> &V {
        &self.mean
    }

    fn target_policy(&self) -> TargetPolicy<'_> {
        TargetPolicy::Greedy
    }

    fn bytes(&self) -> usize {
        3 * self.mean.bytes() + self.alpha.bytes()
    }
}

impl<V> Tunable for DoubleQ<V> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.alpha.settings()
    }
}

const PSEUDOCODE: &[&str] = &[
    "at each step:",
    "  choose a by the mean of Q₁ and Q₂; take it, and see r and s′",
    "  toss a coin; a* is the best action in s′ by the table that is updated",
    "  heads: Q₁(s,a) ← Q₁(s,a) + α [r + γ Q₂(s′,a*) − Q₁(s,a)]",
    "  tails: Q₂(s,a) ← Q₂(s,a) + α [r + γ Q₁(s′,a*) − Q₂(s,a)]",
];
static RULES: [Rule; 2] = [
    Rule { estimate: "Q₁(s,a)", next_value: "Q₂(s′,a*)", ..Rule::sampled(PSEUDOCODE, 3) },
    Rule { estimate: "Q₂(s,a)", next_value: "Q₁(s′,a*)", ..Rule::sampled(PSEUDOCODE, 4) },
];

/// Q-learning with two tables.
pub struct DoubleQLearning;

impl Algorithm for DoubleQLearning {
    type Settings = TdSettings;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        copies: 3,
        ..AlgorithmInfo::new(
            "Double Q-learning",
            Purpose::Control,
            OFF_POLICY,
            "One table picks the next action, and another values it",
        )
    };
}

impl<P: TableParts> Build<P> for DoubleQLearning {
    fn build(settings: &TdSettings, parts: &P) -> P::Run {
        parts.acting(DoubleQ::new(parts.action_values(settings.initial_value), settings.step_size()))
    }
}
