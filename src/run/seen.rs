//! The two ways in which an agent sees a world: a table by state numbers, and features by places.

use crate::agent::Beliefs;
use crate::world::{FiniteMdp, InPlaces, Point, State, World};

pub trait Seen: State {
    fn of(mdp: &FiniteMdp, state: usize) -> Self;
    fn world(mdp: &FiniteMdp) -> impl World<State = Self>;
    fn faster_world(mdp: &FiniteMdp) -> Option<impl World<State = Self>>;
    fn in_places(beliefs: &dyn Beliefs<Self>) -> Option<&dyn Beliefs<Point>>;
}

impl Seen for usize {
    fn of(_: &FiniteMdp, state: usize) -> Self {
        state
    }

    fn world(mdp: &FiniteMdp) -> impl World<State = Self> {
        mdp
    }

    fn faster_world(mdp: &FiniteMdp) -> Option<impl World<State = Self>> {
        mdp.sure_moves()
    }

    fn in_places(_: &dyn Beliefs) -> Option<&dyn Beliefs<Point>> {
        None
    }
}

impl Seen for Point {
    #[inline(always)]
    fn of(mdp: &FiniteMdp, state: usize) -> Self {
        mdp.point(state)
    }

    fn world(mdp: &FiniteMdp) -> impl World<State = Self> {
        InPlaces(mdp)
    }

    fn faster_world(_: &FiniteMdp) -> Option<impl World<State = Self>> {
        None::<InPlaces>
    }

    fn in_places(beliefs: &dyn Beliefs<Self>) -> Option<&dyn Beliefs<Point>> {
        Some(beliefs)
    }
}
