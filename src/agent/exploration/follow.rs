//! Learning from another agent's moves. That agent is run here again, from the same seed.

use crate::agent::{ActionDraw, Agent, Behaviour, Estimates, Experience, Learner, NoProbe};
use crate::param::{Setting, Tunable};
use crate::solver::Aim;
use crate::value::Row;
use crate::world::State;

/// Does whatever its leader does.
pub struct Follow<S>(pub Box<dyn Leader<S>>);

/// An agent of any kind, as its follower needs it.
pub trait Leader<S>: Estimates<S> + Tunable + dyn_clone::DynClone + Send + Sync {
    /// The action that the leader takes.
    fn lead(&self, state: S, draw: ActionDraw) -> usize;
    /// Lets the leader learn from the step too.
    fn observe(&mut self, step: Experience<S>, gamma: f64, next_draw: ActionDraw);
    /// Its size, for the timeline's budget.
    fn bytes(&self) -> usize;
}

impl<L: Learner, B: Behaviour<L::State> + ?Sized> Leader<L::State> for Agent<L, B> {
    fn lead(&self, state: L::State, draw: ActionDraw) -> usize {
        self.act(state, draw, &mut NoProbe)
    }

    fn observe(&mut self, step: Experience<L::State>, gamma: f64, next_draw: ActionDraw) {
        self.learn(&step, gamma, next_draw, &mut NoProbe);
    }

    fn bytes(&self) -> usize {
        Agent::bytes(self)
    }
}

impl<S: State> Behaviour<S> for Follow<S> {
    fn choose(&self, state: S, _: Row, draw: ActionDraw) -> usize {
        self.0.lead(state, draw)
    }

    fn probabilities(&self, state: S, _: Row, probabilities: &mut [f64]) {
        self.0.behaviour_policy(state, probabilities);
    }

    fn eventual_policy(&self, _: bool) -> Aim {
        self.0.eventual_behaviour()
    }

    fn heeds_values(&self) -> bool {
        false
    }

    fn observe(&mut self, step: Experience<S>, gamma: f64, next_draw: ActionDraw) {
        self.0.observe(step, gamma, next_draw);
    }

    fn indices(&self, state: S, _: Row) -> Option<(&'static str, Vec<f64>)> {
        self.0.indices(state)
    }

    fn leader_settings(&mut self) -> Vec<&mut dyn Setting> {
        self.0.settings()
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

impl<S> Clone for Follow<S> {
    fn clone(&self) -> Self {
        Self(dyn_clone::clone_box(&*self.0))
    }
}

impl<S> Tunable for Follow<S> {}
