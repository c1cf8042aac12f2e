//! A compiled world, which says what kind it is.

use std::sync::Arc;

use super::grid::Board;
use super::{FiniteMdp, Physics, Point, Role, Size, Space, World};

/// What an agent acts in.
#[derive(Clone, Debug)]
pub enum Environment {
    Finite(Arc<FiniteMdp>),
    /// Its states have no numbers, so visits are counted in bins.
    Continuous(Physics),
    /// It has neither numbered states nor a fixed list of actions.
    Backgammon,
}

impl Environment {
    /// Its table, if its states can be listed.
    pub fn finite(&self) -> Option<&Arc<FiniteMdp>> {
        if let Self::Finite(mdp) = self { Some(mdp) } else { None }
    }

    /// Its map, if it is a grid.
    pub fn board(&self) -> Option<&Board> {
        self.finite()?.board()
    }

    /// How many states or bins, actions and listed outcomes it has.
    pub fn size(&self) -> Size {
        match self {
            Self::Finite(mdp) => mdp.size(),
            Self::Continuous(physics) => {
                Size { states: physics.bin_count(), actions: physics.action_count(), outcomes: 0 }
            }
            Self::Backgammon => Size { states: 0, actions: 0, outcomes: 0 },
        }
    }

    /// How many numbers its states, or their bins, go by.
    pub fn state_count(&self) -> usize {
        self.size().states
    }

    /// How many actions it has, though a state may not allow them all.
    pub fn action_count(&self) -> usize {
        self.size().actions
    }

    /// The actions that are allowed in a state.
    pub fn actions(&self, state: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.action_count())
            .filter(move |&action| self.finite().is_none_or(|mdp| mdp.allows(state, action)))
    }

    /// Whether nothing is decided in a state, because every action ends the episode.
    pub fn is_exit(&self, state: usize) -> bool {
        self.finite().is_some_and(|mdp| mdp.role(state) == Role::Exit)
    }

    /// Whether any move is a fall.
    pub fn has_falls(&self) -> bool {
        self.finite().is_some_and(|mdp| mdp.has_falls())
    }

    /// What features and networks are shown.
    pub fn space(&self) -> Space {
        match self {
            Self::Finite(mdp) => Space::of_places(mdp.axes()),
            Self::Continuous(physics) => Space::of_physics(*physics),
            Self::Backgammon => Space::of_places(Vec::new()),
        }
    }

    /// Where a state, or the middle of a bin, is.
    pub fn point(&self, state: usize) -> Point {
        match self {
            Self::Finite(mdp) => mdp.point(state),
            Self::Continuous(physics) => physics.middle_of(state),
            Self::Backgammon => Point::default(),
        }
    }

    /// A state's name, for users. A bin is named after its middle.
    pub fn state_name(&self, state: usize) -> String {
        match self {
            Self::Finite(mdp) => mdp.state_name(state),
            Self::Continuous(physics) => physics.place_name(physics.middle_of(state).at),
            Self::Backgammon => state.to_string(),
        }
    }

    /// What joins `s` to a state's name. A continuous state is named only roughly, after its bin.
    pub fn equals_sign(&self) -> char {
        if self.finite().is_some() { '=' } else { '≈' }
    }

    /// An action's name, for users.
    pub fn action_name(&self, action: usize) -> String {
        match self {
            Self::Finite(mdp) => mdp.action_name(action),
            Self::Continuous(physics) => physics.info().actions[action].to_owned(),
            Self::Backgammon => action.to_string(),
        }
    }

    /// The largest size of a reward after which the episode goes on, and of one that ends it.
    pub fn largest_rewards(&self) -> [f64; 2] {
        match self {
            Self::Finite(mdp) => mdp.largest_rewards(),
            Self::Continuous(physics) => [physics.info().step_reward.abs(); 2],
            Self::Backgammon => [0.0, 3.0],
        }
    }
}
