//! The way that an agent would go if it stopped exploring.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::agent::Estimates;
use crate::world::{FiniteMdp, Outcome, Role};

/// A state, an action, and what follows.
pub type Move = (usize, usize, Outcome);

/// No more tied moves than this are looked for.
const MOST_TIED_MOVES: usize = 2000;

/// A greedy path from the start.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    pub start: usize,
    pub moves: Vec<Move>,
    pub end: RouteEnd,
}

/// How a greedy path stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RouteEnd {
    /// It ends the episode.
    Arrives,
    /// Its moves from this one on repeat for ever.
    Loops(usize),
    /// It comes to where all actions still look the same, or to where only a slip leads on.
    Undecided,
}

impl Route {
    /// The greedy policy's moves from `start`, each with its likeliest outcome. Where several are
    /// equally likely, it takes the shortest way to an end, and to a fall only if there is no other.
    pub fn greedy(mdp: &FiniteMdp, estimates: &dyn Estimates, start: usize) -> Self {
        let mut row = vec![0.0; mdp.action_count()];
        let mut moves_from = |state: usize, with_slips: bool| {
            estimates.greedy_policy(state, &mut row);
            let is_tied =
                mdp.actions(state).count() > 1 && mdp.actions(state).all(|action| row[action] > 0.0);
            let is_undecided = is_tied && mdp.role(state) != Role::Exit;
            let mut moves = Vec::new();
            for action in mdp.actions(state).filter(|&action| row[action] > 0.0 && !is_undecided) {
                let outcomes = mdp.outcomes(state, action);
                let bar = if with_slips {
                    0.0
                } else {
                    outcomes.iter().map(|o| o.probability - 1e-9).fold(0.0, f64::max)
                };
                moves.extend(
                    outcomes.iter().filter(|o| o.probability >= bar).map(|&outcome| (state, action, outcome)),
                );
            }
            moves
        };
        if let (Some(moves), _) = shortest_way(start, |state| moves_from(state, false)) {
            return Self { start, moves, end: RouteEnd::Arrives };
        }
        let (mut moves, mut state, mut left_at) = (Vec::new(), start, HashMap::new());
        let end = loop {
            if let Some(index) = left_at.insert(state, moves.len()) {
                let can_escape =
                    !matches!(shortest_way(state, |state| moves_from(state, true)), (None, false));
                break if can_escape { RouteEnd::Undecided } else { RouteEnd::Loops(index) };
            }
            let Some(&step) = moves_from(state, false).first() else { break RouteEnd::Undecided };
            moves.push(step);
            state = step.2.next as usize;
        };
        Self { start, moves, end }
    }

    /// A run's greedy route from where its episode began. Only a finite world has one.
    pub fn of(run: &dyn super::Run) -> Self {
        match run.problem().world.finite().zip(run.estimates()) {
            Some((mdp, estimates)) => {
                Self::greedy(mdp, estimates, run.progress().start.unwrap_or(mdp.starts()[0].0))
            }
            None => Self { start: 0, moves: Vec::new(), end: RouteEnd::Undecided },
        }
    }

    /// The greedy moves that it does not take, though they look just as good, and those that follow from them.
    pub fn tied_moves(&self, mdp: &FiniteMdp, estimates: &dyn Estimates) -> Vec<Move> {
        let taken: HashSet<_> = self.moves.iter().map(|&(state, action, _)| (state, action)).collect();
        let mut frontier: VecDeque<usize> = self.moves.iter().map(|step| step.0).collect();
        let mut observation: HashSet<usize> = frontier.iter().copied().collect();
        let (mut tied, mut row) = (Vec::new(), vec![0.0; mdp.action_count()]);
        while let Some(state) = frontier.pop_front().filter(|_| tied.len() < MOST_TIED_MOVES) {
            estimates.greedy_policy(state, &mut row);
            if mdp.actions(state).count() > 1 && mdp.actions(state).all(|action| row[action] > 0.0) {
                continue;
            }
            for action in
                mdp.actions(state).filter(|&action| row[action] > 0.0 && !taken.contains(&(state, action)))
            {
                let outcomes = mdp.outcomes(state, action).iter().rev();
                let Some(&likeliest) = outcomes.max_by(|a, b| a.probability.total_cmp(&b.probability)) else {
                    continue;
                };
                tied.push((state, action, likeliest));
                frontier.extend(likeliest.onward().filter(|&next| observation.insert(next)));
            }
        }
        tied
    }
}

/// A breadth-first search for an end. It also tells whether it met a state with no moves.
fn shortest_way(start: usize, mut moves_from: impl FnMut(usize) -> Vec<Move>) -> (Option<Vec<Move>>, bool) {
    let mut came_by: HashMap<usize, Option<Move>> = [(start, None)].into();
    let (mut frontier, mut last, mut met_a_dead_end) = (VecDeque::from([start]), None::<Move>, false);
    while let Some(state) = frontier.pop_front().filter(|_| last.is_none_or(|last| last.2.details.fell)) {
        let moves = moves_from(state);
        met_a_dead_end |= moves.is_empty();
        for step @ (_, _, outcome) in moves {
            match outcome.onward() {
                None if last.is_none_or(|last| last.2.details.fell && !outcome.details.fell) => {
                    last = Some(step)
                }
                Some(next) if !came_by.contains_key(&next) => {
                    came_by.insert(next, Some(step));
                    frontier.push_back(next);
                }
                _ => {}
            }
        }
    }
    let mut moves: Vec<Move> = std::iter::successors(last, |step| came_by[&step.0]).collect();
    moves.reverse();
    (last.map(|_| moves), met_a_dead_end)
}
