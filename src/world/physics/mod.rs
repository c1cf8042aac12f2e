//! Worlds whose states are real numbers. Each is a type in a file of its own. Their equations and constants are Gymnasium's.

mod acrobot;
mod cart_pole;
mod mountain_car;

use rand::RngExt;

use super::{Axis, MoveDetails, Observed, Place, Point, Response, Rng, World};
use crate::format::significant;

/// What a continuous world is.
pub struct PhysicsInfo {
    pub name: &'static str,
    pub actions: &'static [&'static str],
    /// The coordinates of its state. One that has no limit gets the range that it seldom leaves.
    pub axes: &'static [Axis],
    /// What an agent is shown, if not those coordinates.
    pub observations: Option<&'static [Axis]>,
    /// The two coordinates that matter most.
    pub plane: [usize; 2],
    /// Episodes start this far to either side of `start`, evenly.
    pub start: Place,
    pub start_spread: Place,
    /// What a step usually pays. Where that is a cost, the aim is to end the episode.
    pub step_reward: f64,
}

/// A continuous world's laws of motion.
trait Dynamics {
    const INFO: PhysicsInfo;

    /// The next state, the reward, and whether the episode ends there.
    fn step(at: Place, action: usize) -> (Place, f64, bool);

    /// What an agent is shown in a state.
    fn observe(at: &Place) -> Observed {
        at[..Self::INFO.axes.len()].into()
    }
}

macro_rules! physics {
    ($($world:ident: $module:ident,)+) => {
        /// One of the continuous worlds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Physics {
            $($world,)+
        }

        impl Physics {
            /// What it is.
            #[inline(always)]
            pub fn info(self) -> &'static PhysicsInfo {
                match self { $(Self::$world => &$module::$world::INFO,)+ }
            }

            /// The next state, the reward, and whether the episode ends there.
            #[inline(always)]
            pub fn advance(self, at: Place, action: usize) -> (Place, f64, bool) {
                match self { $(Self::$world => $module::$world::step(at, action),)+ }
            }

            /// What an agent is shown in a state.
            pub fn observe(self, at: &Place) -> Observed {
                match self { $(Self::$world => $module::$world::observe(at),)+ }
            }

            /// A place, with the number of its bin.
            #[inline(always)]
            pub fn point(self, at: Place) -> Point {
                Point { id: match self { $(Self::$world => bin::<$module::$world>(&at),)+ }, at }
            }
        }
    };
}

physics! {
    MountainCar: mountain_car,
    CartPole: cart_pole,
    Acrobot: acrobot,
}

/// Visits to a continuous world are counted in bins, of which there are this many along each coordinate.
const fn bins_along(axes: usize) -> usize {
    if axes <= 2 { 101 } else { 13 }
}

#[inline(always)]
fn bin<D: Dynamics>(at: &Place) -> usize {
    let along = bins_along(D::INFO.axes.len());
    let index = |(&(_, [low, high]), x): (&Axis, &f64)| {
        (((x - low) * ((along - 1) as f64 / (high - low)) + 0.5) as u32).min(along as u32 - 1)
    };
    D::INFO.axes.iter().zip(at).rev().fold(0, |bin, coordinate| bin * along + index(coordinate) as usize)
}

impl Physics {
    /// How many bins its states are counted in.
    pub fn bin_count(self) -> usize {
        let axes = self.info().axes.len();
        bins_along(axes).pow(axes as u32)
    }

    /// The middle of a bin.
    pub fn middle_of(self, bin: usize) -> Point {
        let (axes, mut at) = (self.info().axes, Place::default());
        let along = bins_along(axes.len());
        for (axis, &(_, [low, high])) in axes.iter().enumerate() {
            at[axis] =
                low + (bin / along.pow(axis as u32) % along) as f64 * (high - low) / (along - 1) as f64;
        }
        Point { id: bin, at }
    }

    /// A place's coordinates, for users.
    pub fn place_name(self, at: Place) -> String {
        let coordinates =
            at[..self.info().axes.len()].iter().map(|x| significant((x * 1e6).round() / 1e6, 3));
        format!("({})", coordinates.collect::<Vec<_>>().join(", "))
    }

    /// Evenly spread starts, to stand for all of them.
    pub fn typical_starts(self, count: usize) -> impl Iterator<Item = Place> {
        let info = self.info();
        (0..count).map(move |index| {
            // The main coordinate goes up in even steps, and the others by irrational shares of their ranges.
            let mut strides = [0.618, 0.414, 0.732].into_iter();
            std::array::from_fn(|axis| {
                let stride = if axis == info.plane[0] {
                    1.0 / count as f64
                } else {
                    strides.next().unwrap_or_default()
                };
                info.start[axis]
                    + 2.0 * info.start_spread[axis] * (((index as f64 + 0.5) * stride).fract() - 0.5)
            })
        })
    }
}

impl World for Physics {
    type State = Point;

    fn action_count(&self) -> usize {
        self.info().actions.len()
    }

    fn start(&self, rng: &mut Rng) -> Point {
        let PhysicsInfo { start, start_spread, .. } = self.info();
        self.point(std::array::from_fn(|axis| match start_spread[axis] {
            0.0 => start[axis],
            spread => rng.random_range(start[axis] - spread..start[axis] + spread),
        }))
    }

    #[inline(always)]
    fn step(&self, state: Point, action: usize, _: &mut Rng) -> Response<Point> {
        let (at, reward, terminated) = self.advance(state.at, action);
        Response { reward, next_state: self.point(at), terminated, details: MoveDetails::default() }
    }
}
