//! Learning from whole returns (Sutton & Barto, chapter 5). On state values this is Russell &
//! Norvig's direct utility estimation; on action values, Monte Carlo control.
//!
//! ```text
//! Q(s,a) ← Q(s,a) + α [ G − Q(s,a) ],   where G is the return that followed
//! ```
//!
//! The updates wait for the episode's end, and are made in the order of the visits. An episode that is
//! cut off ends in the value of its last state. With λ below 1, G is the λ-return of section 12.1.

use super::traces::Lambda;
use crate::agent::algorithm::*;
use crate::agent::probe::{Backup, Lookahead, Rule};
use crate::agent::step_size::{Alpha, InitialValue, StepSize, averaging, move_toward};
use crate::agent::{Behaviour, Context, Experience, Learner, Probe};
use crate::param::{Clocked, Schedule, Setting, Tunable};
use crate::value::Values;
use crate::{choice, settings};

choice! {
    /// Whether every visit to a state in an episode is learned from, or only the first.
    Visits("visits", "Learn from"), live true { Every: "every visit", First: "first visits" }
}

settings! {
    pub struct MonteCarloSettings {
        #[serde(default = "crate::param::left_out")]
        alpha: Alpha,
        #[serde(skip_serializing_if = "Schedule::is_constant")]
        alpha_schedule: Schedule<Alpha>,
        visits: Visits,
        initial_value: InitialValue,
    }
}
settings! {
    /// The step size is 1/n, so each estimate is the average of its returns.
    pub struct AverageSettings { visits: Visits, initial_value: InitialValue }
}
settings! {
    pub struct LambdaReturnSettings {
        #[serde(default = "crate::param::left_out")]
        alpha: Alpha,
        lambda: Lambda,
        initial_value: InitialValue,
    }
}

/// A step that waits for the episode's end. Its reward is then replaced by the return from there.
#[derive(Clone, Copy)]
pub struct Visit<S> {
    pub state: S,
    pub action: usize,
    pub reward: f64,
}

impl<S: Copy> Visit<S> {
    pub(in crate::agent) fn of(step: &Experience<S>) -> Self {
        Self { state: step.state, action: step.action, reward: step.reward }
    }
}

/// Learns from whole returns, once the episode is over.
#[derive(Clone)]
pub struct MonteCarlo<V: Values> {
    q: V,
    alpha: Clocked<Alpha>,
    visits: Visits,
    lambda: Option<Lambda>,
    episode: Vec<Visit<V::State>>,
    /// By entry, whether it has been updated at this episode's end.
    is_done: Vec<bool>,
}

impl<V: Values> MonteCarlo<V> {
    /// With a `lambda`, its target is the λ-return.
    pub fn new(q: V, alpha: Clocked<Alpha>, visits: Visits, lambda: Option<Lambda>) -> Self {
        Self { q, alpha, visits, lambda, episode: Vec::new(), is_done: Vec::new() }
    }

    /// Works back from the end, since each return is one reward more than the next.
    fn work_out_returns(&mut self, gamma: f64, last_value: f64) {
        let mut following = last_value;
        for visit in self.episode.iter_mut().rev() {
            visit.reward += gamma * following;
            following = self.lambda.map_or(visit.reward, |Lambda(lambda)| {
                lambda * visit.reward + (1.0 - lambda) * self.q.get(visit.state, visit.action)
            });
        }
    }
}

impl<V: Values> Learner for MonteCarlo<V> {
    type State = V::State;
    type Values = V;

    fn learn(
        &mut self,
        step: &Experience<V::State>,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        self.episode.push(Visit::of(step));
        if step.ends_episode() {
            probe.record(|explanation| {
                explanation.rewards.extend(self.episode.iter().map(|visit| visit.reward))
            });
            self.work_out_returns(
                context.gamma,
                if step.terminated { 0.0 } else { context.value_of(&self.q, step.next_state) },
            );
            for visit in &self.episode {
                let entry = self.q.entry(visit.state, visit.action);
                self.is_done.resize(self.is_done.len().max(entry + 1), false);
                if !std::mem::replace(&mut self.is_done[entry], true) || self.visits == Visits::Every {
                    let rule = if self.lambda.is_some() { &LAMBDA_RETURN } else { &RULE };
                    move_toward(
                        &mut self.q,
                        (visit.state, visit.action),
                        Lookahead::whole(visit.reward),
                        self.alpha.take(entry),
                        rule,
                        probe,
                    );
                }
            }
            self.episode
                .drain(..)
                .for_each(|visit| self.is_done[self.q.entry(visit.state, visit.action)] = false);
        } else {
            probe.record(|explanation| {
                explanation.remark = "It waits for the episode's end to learn the return."
            });
        }
        StepSize::end_step(&mut self.alpha, step.ends_episode());
    }

    fn values(&self) -> &V {
        &self.q
    }

    fn bytes(&self) -> usize {
        self.q.bytes() + self.alpha.bytes() + self.is_done.len() + size_of_val(&self.episode[..])
    }
}

impl<V: Values> Tunable for MonteCarlo<V> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        [self.alpha.settings(), self.visits.settings()]
            .into_iter()
            .chain(self.lambda.as_mut().map(Tunable::settings))
            .flatten()
            .collect()
    }
}

const RULE: Rule = Rule {
    reward: "G",
    next_value: "",
    backup: Backup::Return,
    ..Rule::sampled(
        &[
            "for each episode:",
            "  act until it ends, noting each step",
            "  for each step, in order:",
            "    G ← the discounted rewards from there on",
            "    Q(s,a) ← Q(s,a) + α [G − Q(s,a)]",
        ],
        4,
    )
};
const LAMBDA_RETURN: Rule = Rule {
    pseudocode: &[
        "for each episode:",
        "  act until it ends, noting each step",
        "  for each step, in order:",
        "    G ← r + γ [(1 − λ) Q(s′,a′) + λ × the next step's G]",
        "    Q(s,a) ← Q(s,a) + α [G − Q(s,a)]",
    ],
    ..RULE
};

/// On action values.
pub struct MonteCarloControl;

impl Algorithm for MonteCarloControl {
    type Settings = MonteCarloSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        waits_for_the_end: true,
        safe_alpha: SafeAlpha::AtMost(0.05),
        ..AlgorithmInfo::new(
            "Monte Carlo control",
            Purpose::Control,
            ON_POLICY,
            "Learns action values from whole returns",
        )
    };
}

impl<P: Parts> Build<P> for MonteCarloControl {
    fn build(settings: &MonteCarloSettings, parts: &P) -> P::Run {
        let alpha = Clocked::new(settings.alpha, settings.alpha_schedule);
        parts.acting(MonteCarlo::new(
            parts.action_values(settings.initial_value),
            alpha,
            settings.visits,
            None,
        ))
    }
}

/// On state values. Whole returns are noisy, and one episode brings many to the same state, so α is small.
pub struct MonteCarloPrediction;

impl Algorithm for MonteCarloPrediction {
    type Settings = MonteCarloSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        waits_for_the_end: true,
        safe_alpha: SafeAlpha::AtMost(0.005),
        ..AlgorithmInfo::new(
            "Monte Carlo",
            Purpose::Prediction,
            ON_POLICY,
            "Direct utility estimation with a step size",
        )
    };
}

impl<P: Parts> Build<P> for MonteCarloPrediction {
    fn build(settings: &MonteCarloSettings, parts: &P) -> P::Run {
        let alpha = Clocked::new(settings.alpha, settings.alpha_schedule);
        parts.acting(MonteCarlo::new(
            parts.state_values(settings.initial_value),
            alpha,
            settings.visits,
            None,
        ))
    }
}

impl Algorithm for AverageSettings {
    type Settings = Self;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        waits_for_the_end: true,
        ..AlgorithmInfo::new(
            "Direct utility estimation",
            Purpose::Prediction,
            ON_POLICY,
            "Averages the returns that followed each state",
        )
    };
}

impl<P: TableParts> Build<P> for AverageSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        parts.acting(MonteCarlo::new(
            parts.state_values(settings.initial_value),
            averaging(),
            settings.visits,
            None,
        ))
    }
}

impl Algorithm for LambdaReturnSettings {
    type Settings = Self;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo {
        waits_for_the_end: true,
        safe_alpha: SafeAlpha::AtMost(0.05),
        ..AlgorithmInfo::new(
            "Offline λ-return",
            Purpose::Prediction,
            ON_POLICY,
            "Learns from a blend of all the n-step returns, at the episode's end",
        )
    };
}

impl<P: TableParts> Build<P> for LambdaReturnSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        let alpha = Clocked::new(settings.alpha, Schedule::default());
        parts.acting(MonteCarlo::new(
            parts.state_values(settings.initial_value),
            alpha,
            Visits::Every,
            Some(settings.lambda),
        ))
    }
}
