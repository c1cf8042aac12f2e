//! Ways to explore besides a constant ε (Sutton & Barto, chapter 2; Russell & Norvig, section 21.3).
//! Each works with any learner of action values.

pub mod by_observation;
pub mod follow;
pub mod gittins;
pub mod thompson;

use smallvec::{SmallVec, smallvec};

use crate::agent::behaviour::{Epsilon, EpsilonGreedy};
use crate::agent::{ActionDraw, Behaviour, Experience};
use crate::param::{Clocked, Schedule, Setting, Tunable};
use crate::solver::{Aim, share_among_best, softmax};
use crate::value::Row;
use crate::world::State;
use crate::{number, scheduled, settings};

number! {
    /// How random Boltzmann's choice is. At 0 it is greedy, and when it is large, uniform.
    Temperature("temperature", "Temperature τ") = 1.0, Real [0.0, 1e12], slider [0.001, 10.0], live true
}
scheduled!(Temperature, "temperature");
number! {
    /// How much an action gains for being uncertain: its bound is Q + c √(ln t / N).
    Confidence("c", "Confidence c") = 2.0, Real [0.0, 1e9], slider [0.0, 4.0], live true
}
number! {
    /// β: an action is chosen as if it were worth β / √(N + 1) more, where N counts its tries in that state.
    Bonus("bonus", "Bonus β") = 1.0, Real [0.0, 1e9], slider [0.0, 10.0], live true
}

settings! {
    pub struct EpsilonSettings {
        epsilon: Epsilon,
        #[serde(skip_serializing_if = "Schedule::is_constant")]
        epsilon_schedule: Schedule<Epsilon>,
    }
}
settings! {
    pub struct BoltzmannSettings {
        temperature: Temperature,
        #[serde(skip_serializing_if = "Schedule::is_constant")]
        temperature_schedule: Schedule<Temperature>,
    }
}
settings! {
    pub struct UcbSettings { c: Confidence }
}
settings! {
    pub struct BonusSettings { bonus: Bonus }
}

/// Room for one number for each action, on the stack for all but the widest worlds.
pub(in crate::agent) type Scratch = SmallVec<[f64; 16]>;

/// ε-greedy with an ε that follows a schedule. One that fades like 1/n is GLIE: greedy in the limit,
/// with infinite exploration.
#[derive(Clone)]
pub struct FadingEpsilon(pub Clocked<Epsilon>);

impl FadingEpsilon {
    fn at(&self, state: impl State) -> EpsilonGreedy {
        EpsilonGreedy { epsilon: Epsilon(self.0.now(state.id())) }
    }
}

impl<S: State> Behaviour<S> for FadingEpsilon {
    fn choose(&self, state: S, row: Row, draw: ActionDraw) -> usize {
        self.at(state).choose(state, row, draw)
    }

    fn probabilities(&self, state: S, row: Row, probabilities: &mut [f64]) {
        self.at(state).probabilities(state, row, probabilities);
    }

    fn eventual_policy(&self, learner_is_on_policy: bool) -> Aim {
        Behaviour::<S>::eventual_policy(
            &EpsilonGreedy { epsilon: Epsilon(self.0.limit()) },
            learner_is_on_policy,
        )
    }

    fn observe(&mut self, step: Experience<S>, _: f64, _: ActionDraw) {
        self.0.visit(step.state.id());
        self.0.end_step(step.ends_episode());
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

/// Chooses each action with a chance in proportion to exp(Q / τ).
#[derive(Clone)]
pub struct Boltzmann(pub Clocked<Temperature>);

impl<S: State> Behaviour<S> for Boltzmann {
    fn probabilities(&self, state: S, row: Row, probabilities: &mut [f64]) {
        probabilities.copy_from_slice(row.values);
        softmax(probabilities, self.0.now(state.id()));
    }

    fn eventual_policy(&self, learner_is_on_policy: bool) -> Aim {
        Aim::Boltzmann { temperature: self.0.limit(), of_own_values: learner_is_on_policy }
    }

    fn observe(&mut self, step: Experience<S>, _: f64, _: ActionDraw) {
        self.0.visit(step.state.id());
        self.0.end_step(step.ends_episode());
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

/// Takes the action whose value is highest once a bonus for being little tried is added.
#[derive(Clone)]
pub struct CountBased {
    bonus_kind: BonusKind,
    action_count: usize,
    tries: Vec<u32>,
}

/// How a rarely tried action is made to look better.
#[derive(Clone, Copy)]
pub enum BonusKind {
    /// Upper confidence bounds. Every action is tried once first, and the bonus of a neglected one
    /// keeps growing, so none is given up for good.
    Bound(Confidence),
    /// A bonus that only fades, so that the agent ends up greedy.
    Bonus(Bonus),
}

impl CountBased {
    /// Starts with no action tried.
    pub fn new(bonus_kind: BonusKind, state_count: usize, action_count: usize) -> Self {
        Self { bonus_kind, action_count, tries: vec![0; state_count * action_count] }
    }

    fn scores(&self, state: impl State, row: Row) -> Scratch {
        let tries = &self.tries[state.id() * self.action_count..][..self.action_count];
        let log_time = libm::log(tries.iter().map(|&n| f64::from(n)).sum::<f64>() + 1.0);
        let mut scores = smallvec![f64::NEG_INFINITY; self.action_count];
        for (action, value) in row.allowed() {
            scores[action] = match (tries[action], self.bonus_kind) {
                (0, BonusKind::Bound(_)) => f64::INFINITY,
                (n, BonusKind::Bound(Confidence(c))) => value + c * (log_time / f64::from(n)).sqrt(),
                (n, BonusKind::Bonus(Bonus(bonus))) => value + bonus / (f64::from(n) + 1.0).sqrt(),
            };
        }
        scores
    }
}

impl<S: State> Behaviour<S> for CountBased {
    fn choose(&self, state: S, row: Row, draw: ActionDraw) -> usize {
        Row::new(&self.scores(state, row)).best_action(draw.pick())
    }

    fn probabilities(&self, state: S, row: Row, probabilities: &mut [f64]) {
        probabilities.copy_from_slice(&self.scores(state, row));
        share_among_best(probabilities, 0.0);
    }

    fn indices(&self, state: S, row: Row) -> Option<(&'static str, Vec<f64>)> {
        let name = if matches!(self.bonus_kind, BonusKind::Bound(_)) { "upper bound" } else { "with bonus" };
        Some((name, self.scores(state, row).to_vec()))
    }

    fn observe(&mut self, step: Experience<S>, _: f64, _: ActionDraw) {
        let tries = &mut self.tries[step.state.id() * self.action_count + step.action];
        *tries = tries.saturating_add(1);
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.tries[..])
    }
}

impl Tunable for FadingEpsilon {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.0.settings()
    }
}

impl Tunable for Boltzmann {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        self.0.settings()
    }
}

impl Tunable for CountBased {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        match &mut self.bonus_kind {
            BonusKind::Bound(confidence) => confidence.settings(),
            BonusKind::Bonus(bonus) => bonus.settings(),
        }
    }
}
