//! States as places, which is how features and networks see every world.

use super::{FiniteMdp, Layout, Physics, Response, Rng, Role, State, World};

/// Where a world is, in its own coordinates, and then zeros.
pub type Place = [f64; 4];
/// A coordinate's name and range.
pub type Axis = (&'static str, [f64; 2]);
/// What an agent is shown of a place. It may have any number of coordinates.
pub type Observed = smallvec::SmallVec<[f64; 8]>;

/// A state as a place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Its number in a finite world, and its bin in a continuous one.
    pub id: usize,
    pub at: Place,
}

impl State for Point {
    #[inline(always)]
    fn id(self) -> usize {
        self.id
    }

    #[inline(always)]
    fn at(self) -> Option<Place> {
        Some(self.at)
    }
}

/// What features and networks are shown of a world's points.
#[derive(Clone, Debug)]
pub struct Space {
    pub axes: Vec<Axis>,
    /// The world, if it shows something other than its own coordinates.
    observed_through: Option<Physics>,
}

impl Space {
    /// One that shows the places themselves.
    pub fn of_places(axes: Vec<Axis>) -> Self {
        Self { axes, observed_through: None }
    }

    pub(super) fn of_physics(physics: Physics) -> Self {
        let info = physics.info();
        Self {
            axes: info.observations.unwrap_or(info.axes).to_vec(),
            observed_through: info.observations.map(|_| physics),
        }
    }

    /// Whether its axes are the world's own coordinates.
    pub fn shows_places(&self) -> bool {
        self.observed_through.is_none()
    }

    /// Lends a point's coordinates, one for each axis and perhaps some zeros.
    #[inline(always)]
    pub fn with_coordinates<T>(&self, point: &Point, read: impl FnOnce(&[f64]) -> T) -> T {
        let observed;
        read(match self.observed_through {
            None => &point.at,
            Some(physics) => {
                observed = physics.observe(&point.at);
                &observed
            }
        })
    }
}

impl FiniteMdp {
    /// Each coordinate's name and range. A grid has x and y; any other finite world is a row of states.
    pub fn axes(&self) -> Vec<Axis> {
        let is_exit = |state| usize::from(self.role(state) == Role::Exit);
        let counts = match self.layout() {
            Layout::Mesh(mesh) => return mesh.physics.info().axes.to_vec(),
            Layout::Grid(board) => {
                let door = (board.layers > 1).then_some(("door", board.layers));
                [("x", board.columns), ("y", board.rows)].into_iter().chain(door).collect()
            }
            _ => vec![("x", self.state_count().saturating_sub(is_exit(0) + is_exit(self.state_count() - 1)))],
        };
        counts.into_iter().map(|(name, count)| (name, [0.0, count.max(1) as f64])).collect()
    }

    /// Where a state is. A cell is at its middle, counting from the bottom left.
    #[inline(always)]
    pub fn point(&self, id: usize) -> Point {
        let middle = |index: usize| index as f64 + 0.5;
        let at = match self.layout() {
            Layout::Mesh(mesh) => return mesh.physics.point(mesh.place(id)),
            Layout::Grid(board) => {
                let (row, column) = board.row_and_column(id);
                [middle(column), middle(board.rows - 1 - row), board.layer(id) as f64 * 1.5, 0.0]
            }
            _ => [middle(id) - f64::from(self.role(0) == Role::Exit), 0.0, 0.0, 0.0],
        };
        Point { id, at }
    }
}

/// A finite or a continuous world, as one whose states are points.
pub enum WithCoordinates<'a> {
    Finite(&'a FiniteMdp),
    Continuous(Physics),
}

impl World for WithCoordinates<'_> {
    type State = Point;

    fn action_count(&self) -> usize {
        match self {
            Self::Finite(mdp) => mdp.action_count(),
            Self::Continuous(physics) => physics.action_count(),
        }
    }

    fn allows(&self, state: Point, action: usize) -> bool {
        match self {
            Self::Finite(mdp) => mdp.allows(state.id, action),
            Self::Continuous(physics) => physics.allows(state, action),
        }
    }

    fn start(&self, rng: &mut Rng) -> Point {
        match self {
            Self::Finite(mdp) => mdp.point(mdp.start(rng)),
            Self::Continuous(physics) => physics.start(rng),
        }
    }

    #[inline(always)]
    fn step(&self, state: Point, action: usize, rng: &mut Rng) -> Response<Point> {
        match self {
            Self::Finite(mdp) => {
                let Response { reward, next_state, terminated, details } = mdp.step(state.id, action, rng);
                Response { reward, next_state: mdp.point(next_state), terminated, details }
            }
            Self::Continuous(physics) => physics.step(state, action, rng),
        }
    }
}
