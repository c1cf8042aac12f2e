//! The step size α, and the one move that every sample-based rule makes with it.

use super::Probe;
use super::probe::{Lookahead, Rule, Update};
use crate::param::{Clocked, Schedule, Tunable};
use crate::value::Values;
use crate::world::State;
use crate::{number, scheduled};

number! {
    /// How far each update moves an estimate toward its target.
    Alpha("alpha", "Step size α") = 0.5, Real [0.0, 1.0], slider [0.0, 1.0], live true
}
scheduled!(Alpha, "alpha");
number! {
    /// What every estimate starts at. A high value makes untried actions look good.
    InitialValue("initial_value", "Start value") = 0.0, Real [-1e9, 1e9], slider [-20.0, 20.0], live false
}

/// A constant step size, or one that follows a schedule.
pub trait StepSize: Tunable + Clone + Send + Sync + 'static {
    /// The step size for an update of this entry, which counts as a visit to it.
    fn take(&mut self, entry: usize) -> f64;

    /// Moves its schedule on by a step.
    #[inline(always)]
    fn end_step(&mut self, _ends_episode: bool) {}

    /// Its size, for the timeline's budget.
    fn bytes(&self) -> usize {
        0
    }
}

impl StepSize for Alpha {
    #[inline(always)]
    fn take(&mut self, _: usize) -> f64 {
        self.0
    }
}

impl StepSize for Clocked<Alpha> {
    #[inline]
    fn take(&mut self, entry: usize) -> f64 {
        let alpha = self.now(entry);
        self.visit(entry);
        alpha
    }

    #[inline]
    fn end_step(&mut self, ends_episode: bool) {
        Clocked::end_step(self, ends_episode);
    }

    fn bytes(&self) -> usize {
        Clocked::bytes(self)
    }
}

/// A step size of 1/n, which makes each estimate the mean of its targets.
pub fn averaging() -> Clocked<Alpha> {
    Clocked::new(Alpha(1.0), Schedule::one_over_visits())
}

/// estimate ← estimate + α (target − estimate). It tells the probe, and returns the error.
#[inline(always)]
pub fn move_toward<V: Values>(
    values: &mut V,
    (state, action): (V::State, usize),
    target: Lookahead,
    alpha: f64,
    rule: &'static Rule,
    probe: &mut impl Probe,
) -> f64 {
    let (old, alpha) = (values.get(state, action), alpha * values.step_scale(state));
    let error = target.value() - old;
    values.note_estimate(old);
    probe.record(|explanation| explanation.note_weights(values, state, action));
    values.add(state, action, alpha * error);
    probe.record(|explanation| {
        let entry = (state.id(), V::BY_ACTION.then_some(action));
        let update = Update::new(rule, entry, old, target, Some(alpha), values.get(state, action));
        let eligibility = if V::IS_TABLE { 1.0 } else { explanation.gradient_length };
        explanation.push_step(values, Update { eligibility, ..update });
    });
    error
}
