//! Policy evaluation by sweeps over features (Sutton & Barto, section 11.2). It can diverge with no sampling at all.
//!
//! ```text
//! w ← w + α / |S| Σ over s of E[δ | s] ∇V(s),   all from the old weights
//! ```

use std::sync::Arc;

use crate::agent::algorithm::*;
use crate::agent::model_free::off_policy::OffPolicySettings;
use crate::agent::probe::{Lookahead, Rule, Source, Update};
use crate::agent::step_size::{Alpha, InitialValue};
use crate::agent::{Estimates, Internals, Probe, Sweeper};
use crate::param::{Setting, Tunable};
use crate::solver::{Aim, Policy, Task};
use crate::value::{Approximator, Values};
use crate::world::{Point, Role};

/// Policy evaluation by sweeps, with features in place of a table.
#[derive(Clone)]
pub struct SemiGradientSweeps {
    task: Arc<Task>,
    policy: Arc<Policy>,
    alpha: Alpha,
    values: Approximator<false>,
    /// The weights as the sweep began, and how many states it has.
    old: Approximator<false>,
    states: usize,
}

impl SemiGradientSweeps {
    /// Evaluates `policy`, starting from these values.
    pub fn new(task: Arc<Task>, policy: Arc<Policy>, values: Approximator<false>, alpha: Alpha) -> Self {
        Self { task, policy, alpha, old: values.clone(), values, states: 1 }
    }
}

impl Sweeper for SemiGradientSweeps {
    fn begin_sweep(&mut self, task: &Arc<Task>, states: &mut Vec<usize>) {
        states.extend(
            task.mdp
                .states()
                .filter(|&s| task.mdp.role(s) == Role::Ordinary || task.mdp.exit_value(s) != Some(0.0)),
        );
        self.task = task.clone();
        self.old = self.values.clone();
        self.states = states.len();
    }

    fn back_up(&mut self, state: usize, probe: &mut impl Probe) {
        let (mdp, mut target) =
            (&self.task.mdp, Lookahead { reward: 0.0, gamma: self.task.gamma, next_value: 0.0 });
        for action in mdp.actions(state) {
            for outcome in mdp.outcomes(state, action) {
                let weight = self.policy.row(state)[action] * outcome.probability;
                target.reward += weight * outcome.reward;
                if let Some(next) = outcome.onward().filter(|_| weight > 0.0) {
                    let source = Source { state: next, weight, ..Source::of(&self.old, mdp.point(next), 0) };
                    target.next_value += weight * source.value;
                    probe.record(|explanation| explanation.add_source(source));
                }
            }
        }
        let point: Point = mdp.point(state);
        let old = self.old.get(point, 0);
        probe.record(|explanation| {
            explanation.updates.push(Update::new(&SWEPT, (state, None), old, target, None, target.value()))
        });
        let alpha = self.alpha.0 * self.values.step_scale(point) / self.states as f64;
        self.values.note_estimate(old);
        self.values.add(point, 0, alpha * (target.value() - old));
    }

    fn activity(&self) -> String {
        "evaluating".to_owned()
    }

    fn has_diverged(&self, limit: f64) -> bool {
        self.values.has_diverged(limit)
    }

    fn bytes(&self) -> usize {
        2 * self.values.bytes()
    }
}

impl Estimates for SemiGradientSweeps {
    fn action_values(&self, _: usize, row: &mut [f64]) {
        row.fill(f64::NAN);
    }

    fn state_value(&self, state: usize) -> f64 {
        self.values.get(self.task.mdp.point(state), 0)
    }

    fn behaviour_policy(&self, state: usize, row: &mut [f64]) {
        row.copy_from_slice(self.policy.row(state));
    }

    fn greedy_policy(&self, state: usize, row: &mut [f64]) {
        self.behaviour_policy(state, row);
    }

    fn aim(&self) -> Aim {
        Aim::Fixed(self.policy.clone())
    }

    fn eventual_behaviour(&self) -> Aim {
        self.aim()
    }

    fn internals(&self) -> Internals<'_> {
        Internals { function: self.values.function(), ..Internals::default() }
    }
}

impl Tunable for SemiGradientSweeps {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.alpha.settings()
    }
}

static SWEPT: Rule = Rule {
    estimate: Rule::TARGET,
    ..Rule::expected(
        &[
            "for each sweep:",
            "  for each state s, by the weights as the sweep began:",
            "    y ← Σ π(a|s) [R(s,a) + γ Σ P(s′|s,a) V(s′)]",
            "    w ← w + α / |S| [y − V(s)] ∇V(s)",
        ],
        2,
    )
};

/// Policy evaluation with features.
pub struct SemiGradient;

impl Algorithm for SemiGradient {
    type Settings = OffPolicySettings;
    type Keeps = OnlyFeatures;
    const INFO: AlgorithmInfo = AlgorithmInfo::new(
        "Semi-gradient sweeps",
        Purpose::PlanningWithAPolicy,
        GIVEN_THE_MODEL,
        "Evaluates a policy with features, giving every state the same weight",
    );
}

impl<P: FeatureParts> Build<P> for SemiGradient {
    fn build(settings: &OffPolicySettings, parts: &P) -> P::Run {
        let values = parts.state_values(InitialValue(0.0));
        parts.sweeping(SemiGradientSweeps::new(parts.task(), parts.policy(), values, settings.alpha))
    }
}
