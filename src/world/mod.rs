//! Environments, as immutable models. A world holds no state and no generator; the runner does.

pub mod backgammon;
pub mod bandit;
mod dataset;
mod environment;
mod finite;
pub mod grid;
mod log;
pub mod mesh;
mod named;
mod physics;
mod point;
mod random;
mod recording;
mod size;
mod table;
pub mod trial;
mod walk;
mod wave;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use dataset::Dataset;
pub use environment::Environment;
pub use finite::{FiniteMdp, Layout, MAX_REWARD, Observations, Outcome, Role};
pub use grid::Grid;
pub use log::{Log, Transition};
pub use named::{NamedMdp, NamedTransition};
pub use physics::Physics;
pub use point::{Axis, Observed, Place, Point, Space, WithCoordinates};
pub use random::{Rng, portable, standard_normal};
pub use recording::FixedEpisodes;
pub use size::{MAX_ACTIONS, MAX_STATES, Size};
pub use table::{Entry, TransitionTable};
pub use walk::RandomWalk;

use crate::error::Invalid;
use crate::param::{Setting, Tunable};

/// Where an agent can be.
pub trait State: Copy + Send + Sync + 'static {
    /// The number under which this state is counted, drawn and explained.
    fn id(self) -> usize;

    /// Its coordinates, where it has any.
    #[inline(always)]
    fn at(self) -> Option<Place> {
        None
    }
}

impl State for usize {
    #[inline(always)]
    fn id(self) -> usize {
        self
    }
}

/// What a world answers to an action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Response<S> {
    pub reward: f64,
    pub next_state: S,
    pub terminated: bool,
    pub details: MoveDetails,
}

/// How a move came about. Agents never see this; it is for counting and drawing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MoveDetails {
    /// The action that was carried out instead of the chosen one, plus one.
    slipped_to: u8,
    /// How much stronger than usual the wind was.
    pub gust: i8,
    /// Whether the move went over a cliff or into a hole.
    pub fell: bool,
}

impl MoveDetails {
    /// The action that was carried out instead of the chosen one.
    pub fn slip(self) -> Option<usize> {
        usize::from(self.slipped_to).checked_sub(1)
    }
}

/// An environment that can be sampled.
pub trait World {
    /// What the agent is shown.
    type State: State;
    /// How many actions there are.
    fn action_count(&self) -> usize;
    /// Whether an action can be taken in a state.
    fn allows(&self, _state: Self::State, action: usize) -> bool {
        action < self.action_count()
    }
    /// Draws an episode's first state.
    fn start(&self, rng: &mut Rng) -> Self::State;
    /// Draws what an action leads to.
    fn step(&self, state: Self::State, action: usize, rng: &mut Rng) -> Response<Self::State>;
}

impl<W: World> World for &W {
    type State = W::State;

    #[inline(always)]
    fn action_count(&self) -> usize {
        W::action_count(self)
    }

    #[inline(always)]
    fn allows(&self, state: W::State, action: usize) -> bool {
        W::allows(self, state, action)
    }

    #[inline(always)]
    fn start(&self, rng: &mut Rng) -> W::State {
        W::start(self, rng)
    }

    #[inline(always)]
    fn step(&self, state: W::State, action: usize, rng: &mut Rng) -> Response<W::State> {
        W::step(self, state, action, rng)
    }
}

/// A world as a preset describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WorldSpec {
    Grid(Grid),
    Table(TransitionTable),
    Mdp(NamedMdp),
    Walk(RandomWalk),
    Bandit(bandit::Bandit),
    Trial(trial::Trial),
    /// A fixed set of episodes, one to a line.
    Episodes(Vec<String>),
    SquareWave,
    MountainCar(mesh::MountainCar),
    CartPole,
    Acrobot,
    Backgammon,
    Log(Arc<Log>),
}

impl WorldSpec {
    /// Its laws of motion, if it is continuous.
    pub fn physics(&self) -> Option<Physics> {
        match self {
            Self::MountainCar(_) => Some(Physics::MountainCar),
            Self::CartPole => Some(Physics::CartPole),
            Self::Acrobot => Some(Physics::Acrobot),
            _ => None,
        }
    }

    /// Whether it has an exact model, which [`WorldSpec::compile`] gives.
    pub fn has_a_model(&self) -> bool {
        matches!(self, Self::MountainCar(_)) || self.physics().is_none() && !self.is_game()
    }

    /// Checks the description, and turns it into its exact model. A continuous world's is laid on a mesh.
    pub fn compile(&self) -> Result<FiniteMdp, Invalid> {
        match self {
            Self::Grid(grid) => grid.compile(),
            Self::Table(table) => table.compile(),
            Self::Mdp(named) => named.compile(),
            Self::Walk(walk) => walk.compile(),
            Self::Bandit(bandit) => bandit.compile(),
            Self::Trial(trial) => trial.compile(),
            Self::Episodes(lines) => FixedEpisodes::parse(lines)?.compile(),

            Self::Log(log) => log.compile().map(FiniteMdp::marked_as_fitted),
            Self::SquareWave => wave::square_wave(),
            Self::MountainCar(car) => {
                mesh::Mesh::uniform(Physics::MountainCar, car.resolution.0 as u32, 1).compile()
            }
            _ => Err(Invalid("this world has no exact model".to_owned())),
        }
    }

    /// For a world that can be far larger than its description: checks it, and gives its size without building it.
    pub fn expected_size(&self) -> Result<Option<Size>, Invalid> {
        match self {
            Self::Grid(grid) => grid.expected_size()?.check().map(Some),
            Self::Walk(walk) => walk.expected_size().check().map(Some),
            _ => Ok(None),
        }
    }

    /// The world that one seed meets, if each seed draws its own. Only that can be compiled.
    pub fn drawn_for(&self, seed: u64) -> Option<Self> {
        match self {
            Self::Bandit(bandit) if bandit.means.is_empty() => Some(Self::Bandit(bandit.drawn_for(seed))),
            _ => None,
        }
    }

    /// How many actions it has.
    pub fn action_count(&self) -> usize {
        match self {
            Self::Grid(grid) => grid.moves.directions().len(),
            Self::Table(table) => table.transitions.first().map_or(1, Vec::len),
            Self::Mdp(named) => named.actions().map_or(1, |actions| actions.names.len()),
            Self::Bandit(bandit) => bandit.arms.0 as usize,
            Self::Log(log) => log.actions.len(),
            _ => self.physics().map_or(1, |physics| physics.action_count()),
        }
    }

    /// The size of its largest reward, and of the reward that a plain step always brings.
    pub fn reward_sizes(&self) -> [f64; 2] {
        let largest = |rewards: &mut dyn Iterator<Item = f64>| rewards.map(f64::abs).fold(0.0, f64::max);
        match self {
            Self::Grid(grid) => {
                let tiles =
                    grid::Board::new(grid).map_or_else(|_| Vec::new(), |board| board.tiles().to_vec());
                [largest(&mut tiles.iter().filter_map(|tile| tile.reward)), grid.step_reward.0.abs()]
            }
            Self::Table(table) => {
                [largest(&mut table.transitions.iter().flatten().flatten().map(|entry| entry.2)), 0.0]
            }
            Self::Mdp(named) => {
                let rewards = named.transitions.iter().map(|transition| transition.reward);
                [largest(&mut rewards.chain(named.state_rewards.values().copied())), 0.0]
            }
            Self::Log(log) => [largest(&mut log.rows.iter().map(|row| row.reward)), 0.0],
            Self::Walk(walk) => [walk.left_reward.0.abs().max(walk.right_reward.0.abs()), 0.0],
            _ => self.physics().map_or([1.0, 0.0], |physics| [physics.info().step_reward.abs(); 2]),
        }
    }

    /// How many coordinates its states have.
    pub fn axis_count(&self) -> usize {
        match self {
            Self::Grid(grid) => 1 + grid::Board::new(grid).map_or(1, |board| board.layers),
            _ => self.physics().map_or(1, |physics| Space::of_physics(physics).axes.len()),
        }
    }

    /// Whether some of its states look alike to an agent.
    pub fn hides_states(&self) -> bool {
        matches!(self, Self::Trial(_) | Self::Mdp(NamedMdp { hidden: true, .. }))
    }

    /// Whether its states can be told apart by where they are.
    pub fn has_places(&self) -> bool {
        !self.hides_states() && !matches!(self, Self::Bandit(_) | Self::Backgammon)
    }

    /// Whether it is played against an opponent.
    pub fn is_game(&self) -> bool {
        *self == Self::Backgammon
    }

    /// Whether its states are points.
    pub fn is_continuous(&self) -> bool {
        self.physics().is_some()
    }

    /// Its description, if it is a grid.
    pub fn grid(&self) -> Option<&Grid> {
        if let Self::Grid(grid) = self { Some(grid) } else { None }
    }

    /// Its description, to be changed, if it is a grid.
    pub fn grid_mut(&mut self) -> Option<&mut Grid> {
        if let Self::Grid(grid) = self { Some(grid) } else { None }
    }
}

impl Default for WorldSpec {
    fn default() -> Self {
        Self::Grid(Grid::default())
    }
}

impl Tunable for WorldSpec {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        match self {
            Self::Grid(grid) => grid.settings(),
            Self::Walk(walk) => walk.settings(),
            Self::Bandit(bandit) => bandit.settings(),
            Self::Trial(trial) => trial.settings(),
            Self::MountainCar(car) => car.settings(),
            _ => Vec::new(),
        }
    }
}
