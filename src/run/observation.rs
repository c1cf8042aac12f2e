//! The two ways in which an agent sees a world: a table by state numbers, and features by places.

use crate::agent::Estimates;
use crate::world::{FiniteMdp, Point, State, WithCoordinates, World};

pub trait Observation: State {
    fn of(mdp: &FiniteMdp, state: usize) -> Self;
    fn world(mdp: &FiniteMdp) -> impl World<State = Self>;
    fn faster_world(mdp: &FiniteMdp) -> Option<impl World<State = Self>>;
    fn at_points(estimates: &dyn Estimates<Self>) -> Option<&dyn Estimates<Point>>;
}

impl Observation for usize {
    fn of(_: &FiniteMdp, state: usize) -> Self {
        state
    }

    fn world(mdp: &FiniteMdp) -> impl World<State = Self> {
        mdp
    }

    fn faster_world(mdp: &FiniteMdp) -> Option<impl World<State = Self>> {
        mdp.deterministic_world()
    }

    fn at_points(_: &dyn Estimates) -> Option<&dyn Estimates<Point>> {
        None
    }
}

impl Observation for Point {
    #[inline(always)]
    fn of(mdp: &FiniteMdp, state: usize) -> Self {
        mdp.point(state)
    }

    fn world(mdp: &FiniteMdp) -> impl World<State = Self> {
        WithCoordinates(mdp)
    }

    fn faster_world(_: &FiniteMdp) -> Option<impl World<State = Self>> {
        None::<WithCoordinates>
    }

    fn at_points(estimates: &dyn Estimates<Self>) -> Option<&dyn Estimates<Point>> {
        Some(estimates)
    }
}
