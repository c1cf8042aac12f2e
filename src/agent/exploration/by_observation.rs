//! Acting in a world that hides its states. Whatever a behaviour counts, it must count by what the agent sees.

use crate::agent::{ActionDraw, Behaviour, Experience};
use crate::param::{Setting, Tunable};
use crate::solver::Aim;
use crate::value::Row;
use crate::world::Observations;

/// A behaviour that is shown observations in place of states.
pub struct ByObservation {
    pub behaviour: Box<dyn Behaviour<usize>>,
    pub observations: Observations,
}

impl ByObservation {
    fn seen(&self, state: usize) -> usize {
        self.observations[state].unwrap_or(state)
    }
}

impl Behaviour<usize> for ByObservation {
    fn probabilities(&self, state: usize, row: Row, probabilities: &mut [f64]) {
        self.behaviour.probabilities(self.seen(state), row, probabilities);
    }

    fn eventual_policy(&self, learner_is_on_policy: bool) -> Aim {
        self.behaviour.eventual_policy(learner_is_on_policy)
    }

    fn choose(&self, state: usize, row: Row, draw: ActionDraw) -> usize {
        self.behaviour.choose(self.seen(state), row, draw)
    }

    fn indices(&self, state: usize, row: Row) -> Option<(&'static str, Vec<f64>)> {
        self.behaviour.indices(self.seen(state), row)
    }

    fn observe(&mut self, step: Experience<usize>, gamma: f64, next_draw: ActionDraw) {
        let seen =
            Experience { state: self.seen(step.state), next_state: self.seen(step.next_state), ..step };
        self.behaviour.observe(seen, gamma, next_draw);
    }

    fn bytes(&self) -> usize {
        self.behaviour.bytes()
    }
}

impl Clone for ByObservation {
    fn clone(&self) -> Self {
        Self { behaviour: dyn_clone::clone_box(&*self.behaviour), observations: self.observations.clone() }
    }
}

impl Tunable for ByObservation {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.behaviour.settings()
    }
}
