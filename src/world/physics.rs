//! Worlds whose states are real numbers. The equations and constants are Gymnasium's.

use rand::RngExt;

use super::Rng;

/// The laws of motion of a continuous world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Physics {
    /// Position and velocity. The engine is too weak to climb the hill without a run-up.
    MountainCar,
    /// The cart's position and velocity, and the pole's angle and spin.
    CartPole,
}

const TWELVE_DEGREES: f64 = 12.0_f64.to_radians();

/// The cosine's series, which is right to rounding over the car's hill, and quicker than the system's.
#[inline(always)]
fn cosine(angle: f64) -> f64 {
    const TERMS: [f64; 16] = {
        let (mut terms, mut index) = ([1.0; 16], 1);
        while index < terms.len() {
            terms[index] = -terms[index - 1] / (2 * index * (2 * index - 1)) as f64;
            index += 1;
        }
        terms
    };
    // Summed in pairs, so that the processor need not wait for each product in turn.
    let square = angle * angle;
    let (fourth, eighth) = (square * square, (square * square) * (square * square));
    let four =
        |at: usize| (TERMS[at] + TERMS[at + 1] * square) + (TERMS[at + 2] + TERMS[at + 3] * square) * fourth;
    (four(0) + four(4) * eighth) + (four(8) + four(12) * eighth) * (eighth * eighth)
}

impl Physics {
    /// The names of its actions.
    pub fn actions(self) -> &'static [&'static str] {
        match self {
            Self::MountainCar => &["left", "coast", "right"],
            Self::CartPole => &["left", "right"],
        }
    }

    /// Each coordinate's name and range. The cart-pole's velocities have no limit, but seldom leave these.
    pub fn axes(self) -> &'static [(&'static str, [f64; 2])] {
        match self {
            Self::MountainCar => &[("position", [-1.2, 0.5]), ("velocity", [-0.07, 0.07])],
            Self::CartPole => &[
                ("position", [-2.4, 2.4]),
                ("velocity", [-3.0, 3.0]),
                ("angle", [-TWELVE_DEGREES, TWELVE_DEGREES]),
                ("spin", [-3.0, 3.0]),
            ],
        }
    }

    /// The two coordinates that matter most.
    pub fn plane(self) -> [usize; 2] {
        if self == Self::MountainCar { [0, 1] } else { [2, 3] }
    }

    /// Draws an episode's first state.
    pub fn start(self, rng: &mut Rng) -> [f64; 4] {
        match self {
            Self::MountainCar => [rng.random_range(-0.6..-0.4), 0.0, 0.0, 0.0],
            Self::CartPole => std::array::from_fn(|_| rng.random_range(-0.05..0.05)),
        }
    }

    /// Evenly spread starts, to stand for all of them.
    pub fn typical_starts(self, count: usize) -> impl Iterator<Item = [f64; 4]> {
        (0..count).map(move |index| {
            let spread = |turn: f64| ((index as f64 + 0.5) * turn).fract() - 0.5;
            let even = spread(1.0 / count as f64);
            match self {
                Self::MountainCar => [-0.5 + 0.2 * even, 0.0, 0.0, 0.0],
                Self::CartPole => [spread(0.618), spread(0.414), even, spread(0.732)].map(|x| 0.1 * x),
            }
        })
    }

    /// What every step pays, the last one too.
    #[inline]
    pub fn reward(self) -> f64 {
        if self == Self::MountainCar { -1.0 } else { 1.0 }
    }

    /// The next state, and whether the episode ends there.
    #[inline(always)]
    pub fn step(self, [x, v, angle, spin]: [f64; 4], action: usize) -> ([f64; 4], bool) {
        match self {
            Self::MountainCar => {
                let v = (v + (0.001 * (action as f64 - 1.0) - 0.0025 * cosine(3.0 * x))).clamp(-0.07, 0.07);
                let x = (x + v).clamp(-1.2, 0.6);
                let v = if x == -1.2 { v.max(0.0) } else { v };
                ([x, v, 0.0, 0.0], x >= 0.5 && v >= 0.0)
            }
            Self::CartPole => {
                const SECONDS: f64 = 0.02;
                let (sin, cos) = libm::sincos(angle);
                let push = (20.0 * action as f64 - 10.0 + 0.05 * spin * spin * sin) / 1.1;
                let turning = (9.8 * sin - push * cos) / (0.5 * (4.0 / 3.0 - 0.1 * cos * cos / 1.1));
                let speeding = push - 0.05 * turning * cos / 1.1;
                let next = [
                    x + SECONDS * v,
                    v + SECONDS * speeding,
                    angle + SECONDS * spin,
                    spin + SECONDS * turning,
                ];
                (next, next[0].abs() > 2.4 || next[2].abs() > TWELVE_DEGREES)
            }
        }
    }
}
