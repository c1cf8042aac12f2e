//! The one type that every exact model compiles to.

use std::sync::Arc;

use rand::RngExt;

use super::bandit::Bandit;
use super::grid::Board;
use super::mesh::Mesh;
use super::trial::Trial;
use super::{MoveDetails, Response, Rng, Size, World, standard_normal};
use crate::error::{Invalid, require};
use crate::format::shorten;
/// The largest reward, of either sign.
pub const MAX_REWARD: f64 = 1e12;
/// Among more outcomes than this, a draw is found by halving.
const MANY_OUTCOMES: usize = 24;
/// Wide enough for thirds typed as 0.333333.
const PROBABILITY_SLACK: f64 = 2e-6;

/// One thing that can follow an action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    pub probability: f64,
    pub reward: f64,
    pub next: u32,
    /// The reward counts, and the value of `next` does not.
    pub terminated: bool,
    pub details: MoveDetails,
}

impl Outcome {
    /// One thing that an action can lead to.
    pub fn new(probability: f64, next: usize, reward: f64, terminated: bool) -> Self {
        let next = u32::try_from(next).unwrap_or(u32::MAX);
        Self { probability, reward, next, terminated, details: MoveDetails::default() }
    }

    #[inline(always)]
    fn response(&self) -> Response<usize> {
        Response {
            reward: self.reward,
            next_state: self.next as usize,
            terminated: self.terminated,
            details: self.details,
        }
    }

    /// The state from which the episode goes on, if it does.
    #[inline]
    pub fn onward(&self) -> Option<usize> {
        (!self.terminated).then_some(self.next as usize)
    }
}

/// What a state number stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Ordinary,
    /// Nothing is decided here: every action ends the episode with the same reward. That is 0, unless
    /// rewards are on states, when it is the exit's utility.
    Exit,
    /// It has no value. It keeps its moves, so an agent that a new wall lands on can walk out.
    Wall,
}

/// What the state and action numbers mean to a person.
#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    Grid(Board),
    Named {
        states: Vec<String>,
        actions: Vec<String>,
    },
    Numbered,
    Bandit(Bandit),
    Trial(Trial),
    /// The corners of a mesh over a continuous world.
    Mesh(Arc<Mesh>),
}

/// For each state, the state that it looks like. None for one that gives nothing to see or to learn in.
pub type Observations = Arc<[Option<usize>]>;

/// A finite Markov decision process, in flat arrays.
#[derive(Clone, Debug, PartialEq)]
pub struct FiniteMdp {
    action_count: usize,
    roles: Vec<Role>,
    /// Where each state-action pair's outcomes begin. An action with none is not allowed.
    first_outcome: Vec<u32>,
    outcomes: Vec<Outcome>,
    starts: Vec<(usize, f64)>,
    cumulative_start: Vec<f64>,
    /// By outcome, its pair's probabilities up to it. Empty unless some pair has many outcomes.
    cumulative: Vec<f64>,
    /// Every pair has exactly one outcome and no noise, so a step needs no draw.
    deterministic: bool,
    /// By pair, the standard deviation of normal noise on its reward. Empty if there is none.
    reward_noise: Vec<f64>,
    /// The largest size of a reward after which the episode goes on, and of one that ends it.
    largest_rewards: [f64; 2],
    observations: Option<Observations>,
    is_fitted: bool,
    layout: Layout,
}

impl FiniteMdp {
    /// Refuses a size beyond the limits, before anything of that size is allocated.
    pub fn check_size(states: usize, actions: usize) -> Result<(), Invalid> {
        Size { states, actions, outcomes: 0 }.check().map(drop)
    }

    /// Builds and checks a world. `describe` appends the outcomes of one state and action.
    pub fn build(
        roles: Vec<Role>,
        action_count: usize,
        starts: Vec<(usize, f64)>,
        layout: Layout,
        describe: impl FnMut(usize, usize, &mut Vec<Outcome>),
    ) -> Result<Self, Invalid> {
        Self::check_size(roles.len(), action_count)?;
        Self::build_of_any_size(roles, action_count, starts, layout, describe)
    }

    /// The same, for a caller that has limits of its own.
    pub(crate) fn build_of_any_size(
        roles: Vec<Role>,
        action_count: usize,
        starts: Vec<(usize, f64)>,
        layout: Layout,
        mut describe: impl FnMut(usize, usize, &mut Vec<Outcome>),
    ) -> Result<Self, Invalid> {
        let pairs = roles.len() * action_count;
        let mut mdp = Self {
            action_count,
            roles,
            first_outcome: Vec::with_capacity(pairs + 1),
            outcomes: Vec::with_capacity(pairs),
            starts,
            cumulative_start: Vec::new(),
            cumulative: Vec::new(),
            deterministic: true,
            reward_noise: Vec::new(),
            largest_rewards: [0.0; 2],
            observations: None,
            is_fitted: false,
            layout,
        };
        mdp.check_starts().map_err(|error| error.at("start"))?;
        mdp.first_outcome.push(0);
        let mut listed = Vec::new();
        for state in 0..mdp.state_count() {
            for action in 0..action_count {
                listed.clear();
                describe(state, action, &mut listed);
                mdp.append(&listed).map_err(|error| {
                    error.at(format!("state {}, action {}", mdp.state_name(state), mdp.action_name(action)))
                })?;
                if Size::has_too_many_outcomes(mdp.outcomes.len()) {
                    mdp.size().check()?;
                }
            }
            require!(mdp.actions(state).next().is_some(), "state {} has no action", mdp.state_name(state));
        }
        mdp.outcomes.shrink_to_fit();
        if mdp.first_outcome.windows(2).any(|pair| (pair[1] - pair[0]) as usize > MANY_OUTCOMES) {
            mdp.cumulative.reserve_exact(mdp.outcomes.len());
            for pair in mdp.first_outcome.windows(2) {
                let mut so_far = 0.0;
                for outcome in &mdp.outcomes[pair[0] as usize..pair[1] as usize] {
                    so_far += outcome.probability;
                    mdp.cumulative.push(so_far);
                }
            }
        }
        Ok(mdp)
    }

    fn check_starts(&mut self) -> Result<(), Invalid> {
        let total = total_probability(self.starts.iter().map(|start| start.1))?;
        self.starts.retain(|start| start.1 > 0.0);
        let mut so_far = 0.0;
        for (_, probability) in &mut self.starts {
            *probability /= total;
            so_far += *probability;
            self.cumulative_start.push(so_far);
        }
        Ok(())
    }

    fn append(&mut self, listed: &[Outcome]) -> Result<(), Invalid> {
        let before = self.outcomes.len();
        if !listed.is_empty() {
            let total = total_probability(listed.iter().map(|outcome| outcome.probability))?;
            let last = self.state_count() - 1;
            for &outcome @ Outcome { probability, next, reward, .. } in listed {
                require!(
                    next as usize <= last,
                    "the next state {next} is out of range; states run from 0 to {last}"
                );
                require!(reward.abs() <= MAX_REWARD, "the reward {reward:e} must lie within ±{MAX_REWARD:e}");
                if probability > 0.0 {
                    let largest = &mut self.largest_rewards[usize::from(outcome.terminated)];
                    if reward.abs() > *largest {
                        *largest = reward.abs();
                    }
                    self.outcomes.push(Outcome { probability: probability / total, ..outcome });
                }
            }
        }
        self.deterministic &= self.outcomes.len() == before + 1;
        self.first_outcome.push(self.outcomes.len() as u32);
        Ok(())
    }

    /// Adds normal noise to sampled rewards, with this standard deviation for each state and action.
    pub fn with_reward_noise(self, noise: impl Fn(usize, usize) -> f64) -> Self {
        let all = (0..self.state_count())
            .flat_map(|state| (0..self.action_count).map(move |action| (state, action)));
        let all = all.map(|(state, action)| noise(state, action));
        if all.clone().all(|noise| noise == 0.0) {
            self
        } else {
            let reach = 5.0 * all.clone().fold(0.0, f64::max);
            let largest_rewards = self.largest_rewards.map(|largest| largest + reach);
            Self { reward_noise: all.collect(), deterministic: false, largest_rewards, ..self }
        }
    }

    /// Whether sampled rewards differ from the listed ones.
    pub fn has_reward_noise(&self) -> bool {
        !self.reward_noise.is_empty()
    }

    /// Makes some states look like others to an agent.
    pub fn with_observations(self, looks_like: impl Fn(usize) -> Option<usize>) -> Self {
        Self { observations: Some((0..self.state_count()).map(looks_like).collect()), ..self }
    }

    /// The same world with these state-action pairs not allowed.
    pub fn without(&self, forbidden: &[(usize, usize)]) -> Result<Self, Invalid> {
        let forbidden: std::collections::HashSet<_> = forbidden.iter().copied().collect();
        let (roles, starts, layout) = (self.roles.clone(), self.starts.clone(), self.layout.clone());
        let kept = Self::build(roles, self.action_count, starts, layout, |state, action, outcomes| {
            outcomes.extend(
                self.outcomes(state, action).iter().filter(|_| !forbidden.contains(&(state, action))),
            );
        })?;
        Ok(Self { observations: self.observations.clone(), ..kept })
    }

    pub(super) fn marked_as_fitted(self) -> Self {
        Self { is_fitted: true, ..self }
    }

    /// Whether it was counted from a log, so that what it lacks is unknown and not impossible.
    pub fn is_fitted(&self) -> bool {
        self.is_fitted
    }

    /// What agents see, if that is not the state itself.
    pub fn observations(&self) -> Option<&Observations> {
        self.observations.as_ref()
    }

    /// Whether an agent can learn anything about a state.
    pub fn is_seen(&self, state: usize) -> bool {
        self.observations.as_ref().is_none_or(|observations| observations[state].is_some())
    }

    /// Whether there are choices to make, and no way to tell the states apart.
    pub fn is_aliased(&self) -> bool {
        self.observations.is_some() && self.action_count > 1
    }

    /// What a learner's estimate for a state starts at, where others start at `initial`.
    pub fn starting_value(&self, state: usize, initial: f64) -> f64 {
        self.exit_value(state).unwrap_or(if self.is_seen(state) { initial } else { 0.0 })
    }

    /// How large it is.
    pub fn size(&self) -> Size {
        Size { states: self.state_count(), actions: self.action_count, outcomes: self.outcomes.len() }
    }

    /// The largest size of a reward after which the episode goes on, and of one that ends it.
    pub fn largest_rewards(&self) -> [f64; 2] {
        self.largest_rewards
    }

    /// How many states there are, walls included.
    pub fn state_count(&self) -> usize {
        self.roles.len()
    }

    /// How many actions there are, though a state may not allow them all.
    #[inline(always)]
    pub fn action_count(&self) -> usize {
        self.action_count
    }

    /// Every state that is not a wall.
    pub fn states(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.state_count()).filter(|&state| self.role(state) != Role::Wall)
    }

    /// The actions that are allowed in a state.
    pub fn actions(&self, state: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.action_count).filter(move |&action| self.allows(state, action))
    }

    /// All that an action can lead to.
    #[inline]
    pub fn outcomes(&self, state: usize, action: usize) -> &[Outcome] {
        let pair = state * self.action_count + action;
        &self.outcomes[self.first_outcome[pair] as usize..self.first_outcome[pair + 1] as usize]
    }

    /// Whether a state is ordinary, an exit or a wall.
    #[inline]
    pub fn role(&self, state: usize) -> Role {
        self.roles[state]
    }

    /// An exit's value. Learners are told it, as they are in the textbooks.
    pub fn exit_value(&self, state: usize) -> Option<f64> {
        (self.role(state) == Role::Exit).then(|| self.expected_reward(state, 0))
    }

    /// The states in which an episode can begin, with their probabilities.
    pub fn starts(&self) -> &[(usize, f64)] {
        &self.starts
    }

    /// The mean of `value` over the start states.
    pub fn at_start(&self, mut value: impl FnMut(usize) -> f64) -> f64 {
        self.starts.iter().map(|&(state, probability)| probability * value(state)).sum()
    }

    /// The mean reward of an action.
    pub fn expected_reward(&self, state: usize, action: usize) -> f64 {
        self.outcomes(state, action).iter().map(|outcome| outcome.probability * outcome.reward).sum()
    }

    /// The one-step lookahead: R(s,a) + γ Σ P(s′|s,a) V(s′), or −∞ for an action that is not allowed.
    pub fn action_value(&self, state: usize, action: usize, gamma: f64, values: &[f64]) -> f64 {
        let worth =
            |outcome: &Outcome| outcome.reward + outcome.onward().map_or(0.0, |next| gamma * values[next]);
        match self.outcomes(state, action) {
            [] => f64::NEG_INFINITY,
            outcomes => outcomes.iter().map(|outcome| outcome.probability * worth(outcome)).sum(),
        }
    }

    /// Whether any move is a fall.
    pub fn has_falls(&self) -> bool {
        self.board().is_some_and(Board::has_falls)
    }

    /// How its states are named and drawn.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Its map, if it is a grid.
    pub fn board(&self) -> Option<&Board> {
        if let Layout::Grid(board) = &self.layout { Some(board) } else { None }
    }

    /// Its mesh, if it is a model of a continuous world.
    #[inline]
    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        if let Layout::Mesh(mesh) = &self.layout { Some(mesh) } else { None }
    }

    /// A state's name, for users.
    pub fn state_name(&self, state: usize) -> String {
        match &self.layout {
            Layout::Grid(board) => board.state_name(state),
            Layout::Named { states, .. } => states[state].clone(),
            Layout::Numbered => state.to_string(),
            Layout::Bandit(_) => "bandit".to_owned(),

            Layout::Trial(trial) => trial.state_name(state),
            Layout::Mesh(mesh) => mesh.physics.place_name(mesh.place(state)),
        }
    }

    /// The complaint about a name that no state has.
    pub fn unknown_state(&self, name: &str) -> Invalid {
        match self.board() {
            Some(board) => {
                Invalid(format!("unknown cell `{}`; {}", shorten(name, 30), board.describe_coordinates()))
            }
            None => Invalid::unknown("state", name, self.states().map(|state| self.state_name(state))),
        }
    }

    /// An action's name, for users.
    pub fn action_name(&self, action: usize) -> String {
        match &self.layout {
            Layout::Grid(board) => board.directions[action].name().to_owned(),
            Layout::Named { actions, .. } => actions[action].clone(),
            Layout::Numbered => action.to_string(),
            Layout::Bandit(_) => format!("arm {}", action + 1),
            Layout::Trial(_) => "wait".to_owned(),

            Layout::Mesh(mesh) => mesh.physics.info().actions[action].to_owned(),
        }
    }

    /// The same world with a faster step, if no step needs a draw.
    pub fn deterministic_world(&self) -> Option<impl World<State = usize>> {
        self.deterministic.then(|| DeterministicWorld {
            mdp: self,
            outcomes: &self.outcomes,
            action_count: self.action_count,
        })
    }
}

fn total_probability(probabilities: impl Iterator<Item = f64>) -> Result<f64, Invalid> {
    let mut total = 0.0;
    for probability in probabilities {
        require!(probability >= 0.0, "the probability {probability} must lie from 0 to 1");
        total += probability;
    }
    require!(
        (total - 1.0).abs() <= PROBABILITY_SLACK,
        "the probabilities sum to {}, not 1{}",
        total as f32,
        if (total - 1.0).abs() < 0.02 { "; give six decimals, or a fraction such as \"1/3\"" } else { "" }
    );
    // Rounding error alone is left as it is, so that 0.8 stays 0.8.
    Ok(if (total - 1.0).abs() < 1e-14 { 1.0 } else { total })
}

impl World for FiniteMdp {
    type State = usize;

    #[inline(always)]
    fn action_count(&self) -> usize {
        self.action_count
    }

    #[inline]
    fn allows(&self, state: usize, action: usize) -> bool {
        action < self.action_count && !self.outcomes(state, action).is_empty()
    }

    #[inline]
    fn start(&self, rng: &mut Rng) -> usize {
        if let [(only, _)] = self.starts[..] {
            return only;
        }
        let draw = rng.random::<f64>();
        let index = self.cumulative_start.partition_point(|&so_far| so_far <= draw);
        self.starts[index.min(self.starts.len() - 1)].0
    }

    #[inline(always)]
    fn step(&self, state: usize, action: usize, rng: &mut Rng) -> Response<usize> {
        let outcomes = self.outcomes(state, action);
        let mut index = 0;
        if outcomes.len() > MANY_OUTCOMES {
            let (draw, first) =
                (rng.random::<f64>(), self.first_outcome[state * self.action_count + action] as usize);
            index = self.cumulative[first..][..outcomes.len() - 1].partition_point(|&so_far| so_far <= draw);
        } else if outcomes.len() > 1 {
            // Counting the thresholds passed needs no branch for the processor to guess.
            let (draw, mut threshold) = (rng.random::<f64>(), 0.0);
            for outcome in &outcomes[..outcomes.len() - 1] {
                threshold += outcome.probability;
                index += usize::from(draw >= threshold);
            }
        }
        let mut response = outcomes[index].response();
        if let Some(noise) =
            self.reward_noise.get(state * self.action_count + action).filter(|&&noise| noise > 0.0)
        {
            response.reward += noise * standard_normal(rng);
        }
        response
    }
}

struct DeterministicWorld<'a> {
    mdp: &'a FiniteMdp,
    outcomes: &'a [Outcome],
    action_count: usize,
}

impl World for DeterministicWorld<'_> {
    type State = usize;

    fn action_count(&self) -> usize {
        self.action_count
    }

    #[inline(always)]
    fn start(&self, rng: &mut Rng) -> usize {
        self.mdp.start(rng)
    }

    #[inline(always)]
    fn step(&self, state: usize, action: usize, _: &mut Rng) -> Response<usize> {
        self.outcomes[state * self.action_count + action].response()
    }
}
