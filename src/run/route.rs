//! The way that an agent would go if it stopped exploring.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use crate::agent::Beliefs;
use crate::world::{FiniteMdp, Outcome, Role, World};

#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub start: usize,
    /// Each move, as the state it leaves, the action, and what follows.
    pub moves: Vec<(usize, usize, Outcome)>,
    pub end: RouteEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RouteEnd {
    /// It ends the episode.
    Arrives,
    /// Its moves from this one on repeat for ever.
    Loops(usize),
    /// It comes to a state in which all actions still look the same.
    Undecided,
}

impl Route {
    /// The likeliest way from `start` to the best end that the greedy policy can reach. If it can
    /// reach none, its likeliest moves until they repeat.
    pub fn greedy(mdp: &FiniteMdp, beliefs: &dyn Beliefs, start: usize) -> Self {
        let mut row = vec![0.0; mdp.action_count()];
        let mut moves_from = |state: usize| {
            beliefs.greedy_policy(state, &mut row);
            let is_tied =
                mdp.actions(state).count() > 1 && mdp.actions(state).all(|action| row[action] > 0.0);
            let is_undecided = is_tied && mdp.role(state) != Role::Exit;
            let chosen = mdp.actions(state).filter(|&action| row[action] > 0.0 && !is_undecided);
            chosen
                .flat_map(|a| mdp.outcomes(state, a).iter().map(move |&outcome| (state, a, outcome)))
                .collect::<Vec<_>>()
        };

        // Dijkstra's search, where a move costs more the less likely it is.
        let cost_of = |outcome: &Outcome| 1 + (-1e3 * outcome.probability.ln()) as u64;
        let mut found: HashMap<usize, (u64, Option<(usize, usize, Outcome)>)> = [(start, (0, None))].into();
        let mut frontier = BinaryHeap::from([Reverse((0, start))]);
        let mut best_end: Option<(usize, usize, Outcome)> = None;
        let worth = |outcome: &Outcome| (!outcome.incident.fell, outcome.reward);
        while let Some(Reverse((cost, state))) = frontier.pop() {
            if cost > found[&state].0 {
                continue;
            }
            for step @ (_, _, outcome) in moves_from(state) {
                let cost = cost + cost_of(&outcome);
                match outcome.onward() {
                    None if best_end.is_none_or(|best| worth(&outcome) > worth(&best.2)) => {
                        best_end = Some(step)
                    }
                    Some(next) if found.get(&next).is_none_or(|known| cost < known.0) => {
                        found.insert(next, (cost, Some(step)));
                        frontier.push(Reverse((cost, next)));
                    }
                    _ => {}
                }
            }
        }
        if best_end.is_some() {
            let mut moves: Vec<_> = std::iter::successors(best_end, |step| found[&step.0].1).collect();
            moves.reverse();
            return Self { start, moves, end: RouteEnd::Arrives };
        }

        let (mut moves, mut state, mut left_at) = (Vec::new(), start, HashMap::new());
        let end = loop {
            if let Some(index) = left_at.insert(state, moves.len()) {
                break RouteEnd::Loops(index);
            }
            let Some(step) = moves_from(state).into_iter().min_by_key(|step| cost_of(&step.2)) else {
                break RouteEnd::Undecided;
            };
            moves.push(step);
            state = step.2.next as usize;
        };
        // A slip could still carry it on to where it has not decided.
        let may_escape = found.keys().any(|&state| moves_from(state).is_empty());
        Self { start, moves, end: if may_escape { RouteEnd::Undecided } else { end } }
    }
}
