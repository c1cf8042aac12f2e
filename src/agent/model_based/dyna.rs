//! Dyna-Q and Dyna-Q+ (Sutton & Barto, sections 8.2 and 8.3): Q-learning from each real step, and then
//! from some remembered ones.
//!
//! Dyna-Q+ adds κ √(steps since the pair was tried) to remembered rewards, and also plans with the untried
//! actions of a state that it has been in, as if they stayed put and paid 0.

use super::sample_model::{Remembers, SampleModel};
use crate::agent::algorithm::*;
use crate::agent::model_free::td::{QLearning, Td};
use crate::agent::probe::Rule;
use crate::agent::step_size::{Alpha, InitialValue};
use crate::agent::{Behaviour, Context, Experience, Internals, Learner, Probe, TargetPolicy};
use crate::param::{Setting, Tunable};
use crate::value::Values;
use crate::{number, settings};

number! {
    /// How many updates are made from the model after each real step.
    PlanningSteps("planning_steps", "Planning n") = 10.0, Count [0.0, 1e5], slider [0.0, 100.0], live true
}
number! {
    /// κ: how much a remembered step gains for not having been tried lately.
    Kappa("kappa", "Bonus κ") = 0.001, Real [0.0, 1e3], slider [1e-6, 0.1], live true
}

settings! {
    pub struct DynaSettings { alpha: Alpha, planning_steps: PlanningSteps, model: Remembers, initial_value: InitialValue }
}
settings! {
    pub struct DynaPlusSettings { alpha: Alpha, planning_steps: PlanningSteps, kappa: Kappa, model: Remembers, initial_value: InitialValue }
}

/// Q-learning that also learns from remembered steps.
#[derive(Clone)]
pub struct Dyna<V> {
    q_learning: Td<V, QLearning, Alpha>,
    model: SampleModel,
    planning_steps: PlanningSteps,
    kappa: Option<Kappa>,
    planned: u64,
}

impl<V: Values<State = usize>> Dyna<V> {
    /// Starts with nothing remembered.
    pub fn new(
        q: V,
        model: SampleModel,
        alpha: Alpha,
        planning_steps: PlanningSteps,
        kappa: Option<Kappa>,
    ) -> Self {
        Self { q_learning: Td::new(q, alpha), model, planning_steps, kappa, planned: 0 }
    }
}

impl<V: Values<State = usize>> Learner for Dyna<V> {
    type State = usize;
    type Values = V;
    const PLANS: bool = true;

    fn learn(
        &mut self,
        step: &Experience<usize>,
        context: &Context<impl Behaviour<usize> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        self.q_learning.learn(step, context, probe);
        let mut real_sources = 0;
        probe.record(|explanation| real_sources = explanation.sources.len());

        if self.kappa.is_some() && self.model.counts.leaving(step.state).len() == 0 {
            let allowed: Vec<_> =
                self.q_learning.values().with_row(step.state, |row| row.allowed().collect());
            for (action, _) in allowed {
                self.model.suppose(&Experience {
                    action,
                    reward: 0.0,
                    next_state: step.state,
                    terminated: false,
                    ..*step
                });
            }
        }
        self.model.record(step);

        let mut rng = context.rng();
        for _ in 0..self.planning_steps.0 as u64 {
            let Some((mut remembered, steps_since)) = self.model.sample(&mut rng) else { continue };
            if let Some(Kappa(kappa)) = self.kappa {
                remembered.reward += kappa * (steps_since as f64).sqrt();
            }
            self.q_learning.learn(&remembered, context, probe);
            self.planned += 1;
        }
        probe.record(|explanation| {
            explanation.sources.truncate(real_sources);
            explanation
                .updates
                .iter_mut()
                .enumerate()
                .for_each(|(index, update)| update.rule = &RULES[index.min(1)]);
        });
    }

    fn values(&self) -> &V {
        self.q_learning.values()
    }

    fn target_policy(&self) -> TargetPolicy<'_> {
        TargetPolicy::Greedy
    }

    fn internals(&self) -> Internals<'_> {
        Internals { model: Some(&self.model.counts), ..Internals::default() }
    }

    fn planning_effort(&self) -> u64 {
        self.planned
    }

    fn bytes(&self) -> usize {
        self.q_learning.bytes() + self.model.bytes()
    }
}

impl<V> Tunable for Dyna<V> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        [self.q_learning.settings(), self.planning_steps.settings()]
            .into_iter()
            .chain(self.kappa.as_mut().map(Tunable::settings))
            .flatten()
            .collect()
    }
}

const PSEUDOCODE: &[&str] = &[
    "at each step:",
    "  choose a; take it, and see r and s′",
    "  Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)]",
    "  remember that a in s gave r and s′",
    "  n times: pick a remembered s and a, and make the same update from memory",
];
static RULES: [Rule; 2] = [
    Rule { next_value: "max Q(s′,·)", ..Rule::sampled(PSEUDOCODE, 2) },
    Rule { next_value: "max Q(s′,·)", ..Rule::sampled(PSEUDOCODE, 4) },
];

impl Algorithm for DynaSettings {
    type Settings = Self;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Dyna-Q",
        Purpose::Control,
        MODEL_BASED,
        "Q-learning from real steps and from remembered ones",
    );
}

impl<P: TableParts> Build<P> for DynaSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        dyna(settings, None, parts)
    }
}

impl Algorithm for DynaPlusSettings {
    type Settings = Self;
    type Keeps = OnlyTable;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Dyna-Q+",
        Purpose::Control,
        MODEL_BASED,
        "Dyna-Q with a bonus for what it has not tried lately",
    );
}

impl<P: TableParts> Build<P> for DynaPlusSettings {
    fn build(settings: &Self, parts: &P) -> P::Run {
        let &Self { alpha, planning_steps, kappa, model, initial_value } = settings;
        dyna(&DynaSettings { alpha, planning_steps, model, initial_value }, Some(kappa), parts)
    }
}

fn dyna<P: TableParts>(settings: &DynaSettings, kappa: Option<Kappa>, parts: &P) -> P::Run {
    let (q, model) = (
        parts.action_values(settings.initial_value),
        SampleModel::new(parts.task().mdp.state_count(), settings.model),
    );
    match q.with_four_actions() {
        Some(q) => parts.acting(Dyna::new(q, model, settings.alpha, settings.planning_steps, kappa)),
        None => parts.acting(Dyna::new(q, model, settings.alpha, settings.planning_steps, kappa)),
    }
}
