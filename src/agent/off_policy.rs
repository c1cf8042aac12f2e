//! Evaluating one policy with features, from states that another policy visits (Sutton & Barto,
//! section 11.2). Off-policy learning, bootstrapping and shared weights together can diverge.
//!
//! ```text
//! sampled:  w ← w + α ρ δ ∇V(s),   where ρ = π(a|s) / b(a|s) corrects for the choice of action
//! swept:    w ← w + α / |S| Σ over s of E[δ | s] ∇V(s),   all from the old weights
//! ```

use std::sync::Arc;

use smallvec::smallvec;

use super::exploration::Scratch;
use super::probe::{Lookahead, Rule, Source, Update};
use super::step_size::{Alpha, move_toward};
use super::{Behaviour, Context, Estimates, Experience, Learner, Probe, Sweeper};
use crate::param::{Setting, Tunable};
use crate::settings;
use crate::solver::{Aim, Policy, Task};
use crate::value::{Approximator, Function, Values};
use crate::world::{Point, Role, State};

settings! {
    pub struct OffPolicySettings {
        #[serde(default = "crate::param::left_out")]
        alpha: Alpha,
    }
}

/// TD prediction of a target policy, from another policy's moves.
#[derive(Clone)]
pub struct OffPolicyTd<V> {
    pub values: V,
    pub alpha: Alpha,
    pub target: Arc<Policy>,
}

impl<V: Values> Learner for OffPolicyTd<V> {
    type State = V::State;
    type Values = V;

    fn learn(
        &mut self,
        step: &Experience<V::State>,
        context: &Context<impl Behaviour<V::State> + ?Sized>,
        probe: &mut impl Probe,
    ) {
        let &Experience { state, action, reward, next_state, terminated, .. } = step;
        let wanted = self.target.row(state.id());
        let mut taken: Scratch = smallvec![0.0; wanted.len()];
        self.values.with_row(state, |row| context.behaviour.probabilities(state, row, &mut taken));
        // A move that the user drove may be one that the behaviour never makes.
        let ratio = if taken[action] > 0.0 { wanted[action] / taken[action] } else { 0.0 };
        let next_value = if terminated { 0.0 } else { self.values.get(next_state, 0) };
        probe.record(|explanation| {
            explanation.sources.extend((!terminated).then(|| Source::of(&self.values, next_state, 0)))
        });
        let target = Lookahead { reward, gamma: context.gamma, next_value };
        move_toward(&mut self.values, (state, action), target, self.alpha.0 * ratio, &SAMPLED, probe);
    }

    fn values(&self) -> &V {
        &self.values
    }

    fn target_policy(&self) -> Option<&Arc<Policy>> {
        Some(&self.target)
    }
}

impl<V> Tunable for OffPolicyTd<V> {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.alpha.settings()
    }
}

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
        (self.task, self.old, self.states) = (task.clone(), self.values.clone(), states.len());
    }

    fn back_up(&mut self, state: usize, probe: &mut impl Probe) {
        let (mdp, mut target) =
            (&self.task.mdp, Lookahead { reward: 0.0, gamma: self.task.gamma, next_value: 0.0 });
        for action in mdp.actions(state) {
            for outcome in mdp.outcomes(state, action) {
                let weight = self.policy.row(state)[action] * outcome.probability;
                target.reward += weight * outcome.reward;
                if let Some(next) = outcome.onward().filter(|_| weight > 0.0) {
                    let source = Source { weight, ..Source::of(&self.old, mdp.point(next), 0) };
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

    fn function(&self) -> Option<&Function> {
        self.values.function()
    }
}

impl Tunable for SemiGradientSweeps {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.alpha.settings()
    }
}

static SAMPLED: Rule = Rule {
    step_size: "αρ",
    ..Rule::sampled(
        &[
            "at each step:",
            "  take the behaviour's action a, and see r and s′",
            "  ρ ← π(a|s) / b(a|s)",
            "  V(s) ← V(s) + αρ [r + γ V(s′) − V(s)]",
        ],
        3,
    )
};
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
