//! A pole that stands on a cart, and must be kept from falling.

use super::{Dynamics, PhysicsInfo, Place};

const TWELVE_DEGREES: f64 = 12.0_f64.to_radians();
const SECONDS: f64 = 0.02;

pub struct CartPole;

impl Dynamics for CartPole {
    const INFO: PhysicsInfo = PhysicsInfo {
        name: "Cart-pole",
        actions: &["left", "right"],
        axes: &[
            ("position", [-2.4, 2.4]),
            ("velocity", [-3.0, 3.0]),
            ("angle", [-TWELVE_DEGREES, TWELVE_DEGREES]),
            ("spin", [-3.0, 3.0]),
        ],
        observations: None,
        plane: [2, 3],
        start: [0.0; 4],
        start_spread: [0.05; 4],
        step_reward: 1.0,
    };

    #[inline]
    fn step([x, v, angle, spin]: Place, action: usize) -> (Place, f64, bool) {
        let (sin, cos) = libm::sincos(angle);
        let push = (20.0 * action as f64 - 10.0 + 0.05 * spin * spin * sin) / 1.1;
        let turning = (9.8 * sin - push * cos) / (0.5 * (4.0 / 3.0 - 0.1 * cos * cos / 1.1));
        let speeding = push - 0.05 * turning * cos / 1.1;
        let next =
            [x + SECONDS * v, v + SECONDS * speeding, angle + SECONDS * spin, spin + SECONDS * turning];
        (next, 1.0, next[0].abs() > 2.4 || next[2].abs() > TWELVE_DEGREES)
    }
}
