//! n-step TD and n-step SARSA (Sutton & Barto, sections 7.1 and 7.2):
//!
//! ```text
//! Q(s,a) ← Q(s,a) + α [ r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ Q(sₙ,aₙ) − Q(s,a) ]
//! ```
//!
//! Each update lags n steps behind the agent. At the episode's end, those still owed are made in order.

use std::collections::VecDeque;

use crate::agent::algorithm::*;
use crate::agent::probe::{Backup, Lookahead, Rule, Source};
use crate::agent::step_size::{Alpha, InitialValue, StepSize, move_toward};
use crate::agent::{Behaviour, Context, Experience, Learner, Probe};
use crate::param::{Clocked, Schedule, Setting, Tunable};
use crate::value::Values;
use crate::{number, settings};

number! {
    /// How many real rewards a target holds before it relies on an estimate.
    StepCount("n", "Steps n") = 4.0, Count [1.0, 10000.0], slider [1.0, 512.0], live true
}

settings! {
    pub struct NStepSettings {
        #[serde(default = "crate::param::left_out")]
        alpha: Alpha,
        #[serde(skip_serializing_if = "Schedule::is_constant")]
        alpha_schedule: Schedule<Alpha>,
        n: StepCount,
        initial_value: InitialValue,
    }
}

/// Looks n rewards ahead before it trusts an estimate.
#[derive(Clone)]
pub struct NStep<V: Values> {
    q: V,
    alpha: Clocked<Alpha>,
    n: StepCount,
    /// The steps that have not been learned from yet, oldest first.
    owed: VecDeque<Experience<V::State>>,
}

impl<V: Values> NStep<V> {
    /// Starts from the estimates `q`.
    pub fn new(q: V, settings: &NStepSettings) -> Self {
        Self {
            q,
            alpha: Clocked::new(settings.alpha, settings.alpha_schedule),
            n: settings.n,
            owed: VecDeque::new(),
        }
    }
}

impl<V: Values> Learner for NStep<V> {
    type State = V::State;
    type Values = V;
    const NEEDS_NEXT_ACTION: bool = true;

    fn learn(
        &mut self,
        step: &Experience<V::State>,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        self.owed.push_back(*step);
        probe.record(|explanation| explanation.remark = "It waits until it has seen n rewards.");
        let may_wait = if step.ends_episode() { 0 } else { self.n.0 as usize - 1 };
        while let Some(&oldest) = self.owed.front().filter(|_| self.owed.len() > may_wait) {
            let next_value =
                if step.terminated { 0.0 } else { self.q.get(step.next_state, context.next_action) };
            let mut target = Lookahead { reward: 0.0, gamma: 1.0, next_value };
            for later in &self.owed {
                target.reward += target.gamma * later.reward;
                target.gamma *= context.gamma;
            }
            probe.record(|explanation| {
                if explanation.updates.is_empty() {
                    explanation.rewards.extend(self.owed.iter().map(|step| step.reward));
                    explanation.sources.extend(
                        (!step.terminated).then(|| Source::of(&self.q, step.next_state, context.next_action)),
                    );
                }
            });
            let alpha = self.alpha.take(self.q.entry(oldest.state, oldest.action));
            move_toward(&mut self.q, (oldest.state, oldest.action), target, alpha, &RULE, probe);
            self.owed.pop_front();
        }
        StepSize::end_step(&mut self.alpha, step.ends_episode());
    }

    fn values(&self) -> &V {
        &self.q
    }

    fn bytes(&self) -> usize {
        self.q.bytes() + self.alpha.bytes() + self.owed.len() * size_of::<Experience<V::State>>()
    }
}

impl<V: Values> Tunable for NStep<V> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.alpha.settings().into_iter().chain(self.n.settings()).collect()
    }
}

const RULE: Rule = Rule {
    reward: "R",
    discount: "γⁿ",
    backup: Backup::Return,
    ..Rule::sampled(
        &[
            "at each step:",
            "  let s be the state of n steps ago, and s′ the state now",
            "  R ← r₁ + γ r₂ + … + γⁿ⁻¹ rₙ, the rewards since",
            "  Q(s,a) ← Q(s,a) + α [R + γⁿ Q(s′,a′) − Q(s,a)]",
            "at the episode's end, do the same for the steps that remain",
        ],
        3,
    )
};

/// On action values.
pub struct NStepSarsa;

impl Algorithm for NStepSarsa {
    type Settings = NStepSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "n-step SARSA",
        Purpose::Control,
        ON_POLICY,
        "Learns from n rewards and then an estimate",
    );
}

impl<P: Parts> Build<P> for NStepSarsa {
    fn build(settings: &NStepSettings, parts: &P) -> P::Run {
        parts.acting(NStep::new(parts.action_values(settings.initial_value), settings))
    }
}

/// On state values.
pub struct NStepTd;

impl Algorithm for NStepTd {
    type Settings = NStepSettings;
    type Keeps = TableOrFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "n-step TD",
        Purpose::Prediction,
        ON_POLICY,
        "Learns from n rewards and then an estimate",
    );
}

impl<P: Parts> Build<P> for NStepTd {
    fn build(settings: &NStepSettings, parts: &P) -> P::Run {
        parts.acting(NStep::new(parts.state_values(settings.initial_value), settings))
    }
}
