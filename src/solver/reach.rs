//! Which states can end an episode, and by which action. No value is computed here.

use super::Rows;
use crate::world::{FiniteMdp, Outcome};

const FAR: u32 = u32::MAX;

/// A world's transitions, read backwards.
pub(super) struct Reach<'a> {
    mdp: &'a FiniteMdp,
    /// For each state, the state-action pairs that can lead to it. The last row is the end.
    sources: Rows<u32>,
}

/// The result of a search outward from the end of the episode.
pub(super) struct Approach {
    /// The states that were found, nearest first.
    pub order: Vec<usize>,
    distance: Vec<u32>,
}

impl<'a> Reach<'a> {
    pub fn new(mdp: &'a FiniteMdp) -> Self {
        let (end, actions) = (mdp.state_count(), mdp.action_count());
        let each_link = |visit: &mut dyn FnMut(usize, usize)| {
            for (state, action) in
                mdp.states().flat_map(|state| (0..actions).map(move |action| (state, action)))
            {
                for outcome in mdp.outcomes(state, action) {
                    visit(state * actions + action, outcome.onward().unwrap_or(end));
                }
            }
        };
        let mut first = vec![0; end + 2];
        each_link(&mut |_, next| first[next] += 1);
        (1..first.len()).for_each(|i| first[i] += first[i - 1]);
        let mut items = vec![0; first[end + 1] as usize];
        each_link(&mut |pair, next| {
            first[next] -= 1;
            items[first[next] as usize] = pair as u32;
        });
        Self { mdp, sources: Rows { first, items } }
    }

    fn sources(&self, state: usize) -> impl Iterator<Item = (usize, usize)> {
        let actions = self.mdp.action_count() as u32;
        self.sources.row(state).iter().map(move |pair| ((pair / actions) as usize, (pair % actions) as usize))
    }

    /// Searches backwards from the end and from the `havens`, along the `usable` actions.
    pub fn approach(&self, havens: &[usize], usable: impl Fn(usize, usize) -> bool) -> Approach {
        let end = self.mdp.state_count();
        let (mut order, mut distance) = ([&[end], havens].concat(), vec![FAR; end + 1]);
        order.iter().for_each(|&state| distance[state] = 0);
        let mut searched = 0;
        while let Some(&next) = order.get(searched) {
            searched += 1;
            for (state, action) in self.sources(next) {
                if distance[state] == FAR && usable(state, action) {
                    distance[state] = distance[next] + 1;
                    order.push(state);
                }
            }
        }
        order.remove(0);
        Approach { order, distance }
    }

    /// For each state, an action with which it can go on at no cost or gain for as long as it likes.
    pub fn free_actions(&self) -> Vec<Option<usize>> {
        let (mdp, actions) = (self.mdp, self.mdp.action_count());
        let mut free = vec![false; mdp.state_count() * actions];
        for state in mdp.states() {
            for action in mdp.actions(state) {
                let at_stake: f64 =
                    mdp.outcomes(state, action).iter().map(|o| o.probability * o.reward.abs()).sum();
                free[state * actions + action] = mdp.expected_reward(state, action).abs() <= 1e-15 * at_stake;
            }
        }
        self.strike_out(&mut free);
        free.chunks(actions).map(|row| row.iter().position(|&free| free)).collect()
    }

    /// The states that can make sure of reaching the end or a haven, and the actions that keep them sure.
    pub fn sure_approach(&self, havens: &[usize]) -> (Approach, Vec<bool>) {
        let (mdp, actions) = (self.mdp, self.mdp.action_count());
        let mut safe = vec![false; mdp.state_count() * actions];
        mdp.states()
            .for_each(|state| mdp.actions(state).for_each(|action| safe[state * actions + action] = true));
        loop {
            let approach = self.approach(havens, |state, action| safe[state * actions + action]);
            let mut settled = true;
            for (_, row) in safe.chunks_mut(actions).enumerate().filter(|(state, _)| !approach.found(*state))
            {
                settled &= !row.contains(&true);
                row.fill(false);
            }
            if settled {
                return (approach, safe);
            }
            self.strike_out(&mut safe);
        }
    }

    /// Clears every pair that can lead to a state with no pair left, until none can.
    fn strike_out(&self, kept: &mut [bool]) {
        let actions = self.mdp.action_count();
        let is_lost = |kept: &[bool], state: usize| !kept[state * actions..][..actions].contains(&true);
        let mut lost: Vec<usize> = self.mdp.states().filter(|&state| is_lost(kept, state)).collect();
        while let Some(next) = lost.pop() {
            for (state, action) in self.sources(next) {
                if std::mem::take(&mut kept[state * actions + action]) && is_lost(kept, state) {
                    lost.push(state);
                }
            }
        }
    }
}

impl Approach {
    /// The distance of the furthest state that was found.
    pub fn depth(&self) -> usize {
        self.order.last().map_or(0, |&state| self.distance[state] as usize)
    }

    pub fn found(&self, state: usize) -> bool {
        self.distance[state] != FAR
    }

    /// Of the candidates that can get nearer, the one that gets nearest on average.
    pub fn best_action(
        &self,
        mdp: &FiniteMdp,
        state: usize,
        candidates: impl Iterator<Item = usize>,
    ) -> Option<usize> {
        let distance = |outcome: &Outcome| outcome.onward().map_or(0, |next| self.distance[next]);
        let mean =
            |action| mdp.outcomes(state, action).iter().map(|o| o.probability * f64::from(distance(o))).sum();
        candidates
            .filter(|&action| mdp.outcomes(state, action).iter().any(|o| distance(o) < self.distance[state]))
            .map(|action| (action, mean(action)))
            .min_by(|a, b| f64::total_cmp(&a.1, &b.1))
            .map(|(action, _)| action)
    }
}
