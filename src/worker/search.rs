//! Looks through a watched run for a step of interest. Results are None if the search was interrupted.

use crate::agent::Explanation;
use crate::run::{Clock, Moment, Route, Stop, Timeline};
use crate::solver::Interrupt;

/// Something to run until.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Fall,
    /// A reward larger than this, of either sign.
    Reward(f64),
    Visit(usize),
    RouteChange,
    /// A TD error larger than this, of either sign.
    TdError(f64),
    /// An update in which an agent changes a state's estimates.
    Change {
        agent: usize,
        state: usize,
    },
}

impl Condition {
    pub(super) fn concerns(self, candidate: usize) -> bool {
        !matches!(self, Self::Change { agent, .. } if agent != candidate)
    }

    /// What has happened when it is met.
    pub(super) fn event(self) -> &'static str {
        match self {
            Self::Fall => "a fall",
            Self::Reward(_) => "a large reward",
            Self::Visit(_) => "a visit to the chosen state",
            Self::RouteChange => "its greedy route changed",
            Self::TdError(_) => "a large TD error",
            Self::Change { .. } => "an update of the chosen state",
        }
    }
}

fn changes(explanation: &Explanation, state: usize) -> bool {
    explanation.updates.iter().any(|update| update.state == state && update.new != update.old)
}

/// Steps toward `stop` until the condition is met. False if it never is.
pub(super) fn first(
    timeline: &mut Timeline,
    stop: Stop,
    condition: Condition,
    interrupt: Interrupt,
) -> Option<bool> {
    let mut route = (condition == Condition::RouteChange).then(|| RouteWatch::new(timeline)).flatten();
    while timeline.step(stop) {
        let Some(explanation) = timeline.explanation() else { continue };
        let experience = explanation.experience;
        let is_met = match condition {
            Condition::Fall => explanation.details.fell,
            Condition::Reward(size) => experience.is_some_and(|step| step.reward.abs() > size),
            Condition::Visit(state) => {
                experience.map_or_else(|| changes(explanation, state), |step| step.next_state == state)
            }
            Condition::RouteChange => {
                route.as_mut().is_some_and(|route| route.has_changed(timeline, explanation))
            }
            Condition::TdError(size) => {
                explanation.updates.first().is_some_and(|update| update.td_error.abs() > size)
            }
            Condition::Change { state, .. } => changes(explanation, state),
        };
        if is_met {
            return Some(true);
        } else if timeline.run().progress().total_steps.is_multiple_of(256) && interrupt() {
            return None;
        }
    }
    Some(false)
}

/// The moment of the last step before the present one that changed a state's estimates. It replays
/// from one checkpoint after another, going backwards, and leaves the timeline wherever it finishes.
pub(super) fn last_change(
    timeline: &mut Timeline,
    clock: Clock,
    state: usize,
    interrupt: Interrupt,
) -> Option<Option<Moment>> {
    let mut end = timeline.run().progress().total_steps.saturating_sub(1);
    while let Some(begin) = timeline.checkpoint_before(end) {
        if !timeline.seek(Stop::after_steps(begin), interrupt) {
            return None;
        }
        let mut found = None;
        while first(timeline, Stop::after_steps(end), Condition::Change { agent: 0, state }, interrupt)? {
            found = Some(clock.moment(timeline.run().progress()));
        }
        if found.is_some() {
            return Some(found);
        }
        end = begin;
    }
    Some(None)
}

/// Finding a route is slow, so it is found again only when an update touches a state on it.
struct RouteWatch {
    route: Route,
    is_on_route: Vec<bool>,
    row: Vec<f64>,
}

impl RouteWatch {
    /// None in a world that has no routes.
    fn new(timeline: &Timeline) -> Option<Self> {
        let (estimates, mdp) = (timeline.run().estimates()?, timeline.run().problem().world.finite()?);
        let route = Route::greedy(mdp, estimates, mdp.starts()[0].0);
        let mut is_on_route = vec![false; mdp.state_count()];
        is_on_route[route.start] = true;
        route.moves.iter().for_each(|(_, _, outcome)| is_on_route[outcome.next as usize] = true);
        Some(Self { route, is_on_route, row: vec![0.0; mdp.action_count()] })
    }

    fn has_changed(&mut self, timeline: &Timeline, explanation: &Explanation) -> bool {
        let Some((estimates, mdp)) = timeline.run().estimates().zip(timeline.run().problem().world.finite())
        else {
            return false;
        };
        let mut may_have_turned = |state: usize| {
            estimates.greedy_policy(state, &mut self.row);
            !self.route.moves.iter().any(|&(from, action, _)| from == state && self.row[action] == 1.0)
        };
        // A planner's backup changes the best action of its neighbours, not its own.
        let is_touched = explanation.experience.is_none()
            || explanation
                .updates
                .iter()
                .any(|update| self.is_on_route[update.state] && may_have_turned(update.state));
        is_touched && Route::greedy(mdp, estimates, self.route.start).moves != self.route.moves
    }
}
