//! States as places, which is how features and networks see every world.

use super::{FiniteMdp, Layout, MoveDetails, Response, Rng, Role, State, World};

/// A state as coordinates, with the number of the nearest finite state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// The finite state that it is, or is nearest to.
    pub id: usize,
    /// Its coordinates, and then zeros.
    pub at: [f64; 4],
}

impl State for Point {
    #[inline(always)]
    fn id(self) -> usize {
        self.id
    }

    #[inline(always)]
    fn at(self) -> [f64; 4] {
        self.at
    }
}

impl FiniteMdp {
    /// Each coordinate's name and range. A grid has x and y; any other finite world is a row of states.
    pub fn axes(&self) -> Vec<(&'static str, [f64; 2])> {
        let is_exit = |state| usize::from(self.role(state) == Role::Exit);
        let counts = match self.layout() {
            Layout::Mesh(mesh) => return mesh.physics.axes().to_vec(),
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
            Layout::Mesh(mesh) => mesh.place(id),
            Layout::Grid(board) => {
                let (row, column) = board.row_and_column(id);
                [middle(column), middle(board.rows - 1 - row), board.layer(id) as f64 * 1.5, 0.0]
            }
            _ => [middle(id) - f64::from(self.role(0) == Role::Exit), 0.0, 0.0, 0.0],
        };
        Point { id, at }
    }
}

/// Any world, in places. A continuous one moves by its own physics, and not by its mesh.
pub struct WithCoordinates<'a>(pub &'a FiniteMdp);

impl World for WithCoordinates<'_> {
    type State = Point;

    fn action_count(&self) -> usize {
        self.0.action_count()
    }

    fn allows(&self, state: Point, action: usize) -> bool {
        self.0.allows(state.id, action)
    }

    fn start(&self, rng: &mut Rng) -> Point {
        match self.0.mesh() {
            Some(mesh) => mesh.point(mesh.physics.start(rng)),
            None => self.0.point(self.0.start(rng)),
        }
    }

    #[inline(always)]
    fn step(&self, state: Point, action: usize, rng: &mut Rng) -> Response<Point> {
        let Some(mesh) = self.0.mesh() else {
            let Response { reward, next_state, terminated, details } = self.0.step(state.id, action, rng);
            return Response { reward, next_state: self.0.point(next_state), terminated, details };
        };
        let ((at, terminated), reward) = (mesh.physics.step(state.at, action), mesh.physics.reward());
        Response { reward, next_state: mesh.point(at), terminated, details: MoveDetails::default() }
    }
}
