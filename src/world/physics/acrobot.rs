//! Two links that hang from a bar, with a weak motor at the joint between them. The tip must be swung a link's length above the bar.

use std::f64::consts::{PI, TAU};

use libm::{cos, sin, sincos};
use smallvec::smallvec;

use super::{Dynamics, Observed, PhysicsInfo, Place};

const SECONDS: f64 = 0.2;
const TOP_SPINS: [f64; 2] = [4.0 * PI, 9.0 * PI];
const UPPER_SPIN: super::Axis = ("upper spin", [-TOP_SPINS[0], TOP_SPINS[0]]);
const LOWER_SPIN: super::Axis = ("lower spin", [-TOP_SPINS[1], TOP_SPINS[1]]);

pub struct Acrobot;

impl Dynamics for Acrobot {
    const INFO: PhysicsInfo = PhysicsInfo {
        name: "Acrobot",
        actions: &["left", "coast", "right"],
        // The upper angle is from hanging straight down, and the lower one from the upper link.
        axes: &[("upper angle", [-PI, PI]), ("lower angle", [-PI, PI]), UPPER_SPIN, LOWER_SPIN],
        observations: Some(&[
            ("cos upper", [-1.0, 1.0]),
            ("sin upper", [-1.0, 1.0]),
            ("cos lower", [-1.0, 1.0]),
            ("sin lower", [-1.0, 1.0]),
            UPPER_SPIN,
            LOWER_SPIN,
        ]),
        plane: [0, 2],
        start: [0.0; 4],
        start_spread: [0.1; 4],
        step_reward: -1.0,
    };

    /// One classical Runge-Kutta step.
    #[inline(never)]
    fn step(at: Place, action: usize) -> (Place, f64, bool) {
        let torque = action as f64 - 1.0;
        let ahead =
            |slope: Place, seconds: f64| rates(std::array::from_fn(|i| at[i] + seconds * slope[i]), torque);
        let first = rates(at, torque);
        let second = ahead(first, SECONDS / 2.0);
        let third = ahead(second, SECONDS / 2.0);
        let fourth = ahead(third, SECONDS);
        let next: Place = std::array::from_fn(|i| {
            at[i] + SECONDS / 6.0 * (first[i] + 2.0 * second[i] + 2.0 * third[i] + fourth[i])
        });

        let [upper, lower] = [next[0], next[1]].map(|angle| angle - TAU * (angle / TAU).round());
        let spins = [0, 1].map(|link| next[2 + link].clamp(-TOP_SPINS[link], TOP_SPINS[link]));
        let is_high = -cos(upper) - cos(upper + lower) > 1.0;
        ([upper, lower, spins[0], spins[1]], if is_high { 0.0 } else { -1.0 }, is_high)
    }

    fn observe(&[upper, lower, upper_spin, lower_spin]: &Place) -> Observed {
        let (upper, lower) = (sincos(upper), sincos(lower));
        smallvec![upper.1, upper.0, lower.1, lower.0, upper_spin, lower_spin]
    }
}

/// How fast each coordinate changes. Masses, lengths and inertias are 1, and each link's weight is at its middle.
fn rates([upper, lower, upper_spin, lower_spin]: Place, torque: f64) -> Place {
    let (sin_lower, cos_lower) = sincos(lower);
    let (inertia, coupling) = (3.5 + cos_lower, 1.25 + 0.5 * cos_lower);
    let on_lower = 4.9 * sin(upper + lower);
    let on_upper =
        14.7 * sin(upper) + on_lower - (0.5 * lower_spin * lower_spin + upper_spin * lower_spin) * sin_lower;
    let lower_turning =
        (torque + on_upper * coupling / inertia - 0.5 * upper_spin * upper_spin * sin_lower - on_lower)
            / (1.25 - coupling * coupling / inertia);
    [upper_spin, lower_spin, -(coupling * lower_turning + on_upper) / inertia, lower_turning]
}
