//! A car in a valley, whose engine is too weak to climb the hill without a run-up.

use super::{Dynamics, PhysicsInfo, Place};

pub struct MountainCar;

impl Dynamics for MountainCar {
    const INFO: PhysicsInfo = PhysicsInfo {
        name: "Mountain car",
        actions: &["left", "coast", "right"],
        axes: &[("position", [-1.2, 0.5]), ("velocity", [-0.07, 0.07])],
        observations: None,
        plane: [0, 1],
        start: [-0.5, 0.0, 0.0, 0.0],
        start_spread: [0.1, 0.0, 0.0, 0.0],
        step_reward: -1.0,
    };

    #[inline(always)]
    fn step([x, v, ..]: Place, action: usize) -> (Place, f64, bool) {
        let v = (v + (0.001 * (action as f64 - 1.0) - 0.0025 * cosine(3.0 * x))).clamp(-0.07, 0.07);
        let x = (x + v).clamp(-1.2, 0.6);
        let v = if x == -1.2 { v.max(0.0) } else { v };
        ([x, v, 0.0, 0.0], -1.0, x >= 0.5 && v >= 0.0)
    }
}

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
