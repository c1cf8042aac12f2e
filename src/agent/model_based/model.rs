//! A model of the world, learned by counting. It takes memory in proportion to what has been seen.
//!
//! ```text
//! P(s′|s,a) = N(s,a,s′) / N(s,a)        R(s,a) = ρ(s,a) / N(s,a), where ρ sums the rewards
//! ```
//!
//! An untried pair has no entry, so 0/0 never arises; each learner states what such a pair is worth.

use rand::RngExt;
use smallvec::SmallVec;

use crate::agent::Experience;
use crate::agent::probe::{Lookahead, Source};
use crate::world::Rng;

/// What is known of one state and action.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub state: usize,
    pub action: usize,
    /// How often it has been taken, and at which step last.
    pub tries: u64,
    pub last_tried: u64,
    /// N(s,a) and ρ(s,a), over the tries that the model remembers.
    pub count: f64,
    pub reward_sum: f64,
    pub outcomes: SmallVec<[TransitionCount; 3]>,
}

/// N(s,a,s′).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TransitionCount {
    pub next: u32,
    pub terminated: bool,
    pub count: f64,
    pub reward_sum: f64,
}

/// Positions in [`Model::pairs`].
type PairList = SmallVec<[u32; 4]>;

#[derive(Clone, Debug, Default)]
struct Node {
    /// The pairs that start in this state, and those that have led to it.
    leaving: PairList,
    entering: PairList,
}

/// What an agent has counted about the world.
#[derive(Clone, Debug)]
pub struct Model {
    pairs: Vec<Pair>,
    /// By state, its position in `nodes`. Position 0 is the empty node of every unseen state.
    node_of: Vec<u32>,
    nodes: Vec<Node>,
    /// The states that have been acted in, in the order first seen.
    sources: Vec<usize>,
    steps: u64,
}

impl Pair {
    /// R(s,a) and Σ P(s′|s,a) V(s′), by this model.
    #[inline]
    pub fn look_ahead(&self, gamma: f64, value: impl Fn(usize) -> f64) -> Lookahead {
        let onward = self.outcomes.iter().filter(|outcome| !outcome.terminated);
        let total: f64 = onward.map(|outcome| outcome.count * value(outcome.next as usize)).sum();
        Lookahead { reward: self.reward_sum / self.count, gamma, next_value: total / self.count }
    }

    /// The terms of that sum, each weighted by `share` as well.
    pub fn terms(&self, share: f64, value: impl Fn(usize) -> f64) -> impl Iterator<Item = Source> {
        self.outcomes.iter().filter(|outcome| !outcome.terminated).map(
            move |&TransitionCount { next, count, .. }| Source {
                state: next as usize,
                action: None,
                weight: share * count / self.count,
                value: value(next as usize),
            },
        )
    }

    /// One of its outcomes, as often as it was seen, and as if it were lived again.
    #[inline]
    pub fn sample(&self, rng: &mut Rng) -> Experience<usize> {
        let mut outcome = &self.outcomes[0];
        if self.outcomes.len() > 1 {
            let mut draw = rng.random::<f64>() * self.count;
            for candidate in &self.outcomes {
                outcome = candidate;
                draw -= candidate.count;
                if draw < 0.0 {
                    break;
                }
            }
        }
        Experience {
            state: self.state,
            action: self.action,
            reward: outcome.reward_sum / outcome.count,
            next_state: outcome.next as usize,
            terminated: outcome.terminated,
            truncated: false,
        }
    }
}

impl Model {
    /// A model that has seen nothing.
    pub fn new(state_count: usize) -> Self {
        Self {
            pairs: Vec::new(),
            node_of: vec![0; state_count],
            nodes: vec![Node::default()],
            sources: Vec::new(),
            steps: 0,
        }
    }

    /// Counts a real step. With `only_latest`, it replaces what that pair did before.
    pub fn record(&mut self, step: &Experience<usize>, only_latest: bool) -> &Pair {
        self.steps += 1;
        let index = self.suppose(step, only_latest);
        let pair = &mut self.pairs[index];
        (pair.tries, pair.last_tried) = (pair.tries + 1, self.steps);
        pair
    }

    /// Enters a step that need not have happened, and returns its pair's position.
    pub fn suppose(&mut self, step: &Experience<usize>, only_latest: bool) -> usize {
        let &Experience { state, action, reward, next_state, terminated, .. } = step;
        let known = self.position(state, action);
        let index = known.unwrap_or(self.pairs.len());
        if known.is_none() {
            self.sources.extend(self.node(state).leaving.is_empty().then_some(state));
            self.node_mut(state).leaving.push(index as u32);
            self.pairs.push(Pair {
                state,
                action,
                tries: 0,
                last_tried: 0,
                count: 0.0,
                reward_sum: 0.0,
                outcomes: SmallVec::new(),
            });
        }
        let pair = &mut self.pairs[index];
        if only_latest {
            (pair.count, pair.reward_sum) = (0.0, 0.0);
            pair.outcomes.clear();
        }
        (pair.count, pair.reward_sum) = (pair.count + 1.0, pair.reward_sum + reward);
        match pair
            .outcomes
            .iter_mut()
            .find(|known| (known.next as usize, known.terminated) == (next_state, terminated))
        {
            Some(known) => {
                known.count += 1.0;
                known.reward_sum += reward;
            }
            None => {
                pair.outcomes.push(TransitionCount {
                    next: next_state as u32,
                    terminated,
                    count: 1.0,
                    reward_sum: reward,
                });
                if !terminated && !only_latest {
                    self.node_mut(next_state).entering.push(index as u32);
                }
            }
        }
        index
    }

    /// A pair's number. Pairs are numbered in the order in which they were entered.
    pub fn position(&self, state: usize, action: usize) -> Option<usize> {
        self.node(state)
            .leaving
            .iter()
            .map(|&index| index as usize)
            .find(|&index| self.pairs[index].action == action)
    }

    #[inline]
    fn node(&self, state: usize) -> &Node {
        &self.nodes[self.node_of[state] as usize]
    }

    fn node_mut(&mut self, state: usize) -> &mut Node {
        if self.node_of[state] == 0 {
            self.node_of[state] = self.nodes.len() as u32;
            self.nodes.push(Node::default());
        }
        &mut self.nodes[self.node_of[state] as usize]
    }

    /// What is known of an action in a state, if it has been tried.
    pub fn pair(&self, state: usize, action: usize) -> Option<&Pair> {
        self.leaving(state).find(|pair| pair.action == action)
    }

    /// The pairs that start in a state.
    #[inline]
    pub fn leaving(&self, state: usize) -> impl ExactSizeIterator<Item = &Pair> + Clone {
        self.node(state).leaving.iter().map(|&index| &self.pairs[index as usize])
    }

    /// The pairs that have led to a state.
    #[inline]
    pub fn entering(&self, state: usize) -> impl Iterator<Item = &Pair> {
        self.node(state).entering.iter().map(|&index| &self.pairs[index as usize])
    }

    /// The states that have been acted in.
    #[inline]
    pub fn sources(&self) -> &[usize] {
        &self.sources
    }

    /// Real steps so far.
    #[inline]
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Its size, for the timeline's budget.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.pairs[..])
            + size_of_val(&self.node_of[..])
            + size_of_val(&self.nodes[..])
            + size_of_val(&self.sources[..])
    }
}
