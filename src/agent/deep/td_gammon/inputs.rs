//! How the network sees a position: Tesauro's 198 inputs, as Sutton & Barto give them.
//!
//! The board is always seen from the side on roll, so the two inputs for whose turn it is never change.

use super::expert_inputs;
use crate::choice;
use crate::world::backgammon::{BAR, CHEQUERS, OFF, Position, Side, points_with};

choice! {
    /// What the network sees: the chequers alone, or also hand-made measures of the race, the shots at
    /// blots and the blockades.
    Inputs("inputs", "Inputs"), live false { Raw: "198 raw", Expert: "raw and hand-made" }
}

const PER_POINT: usize = 4;
/// Each side has its points, then its bar, its chequers borne off, and whether it is on roll.
const PER_SIDE: usize = 24 * PER_POINT + 3;
const RAW: usize = 2 * PER_SIDE;

/// The input that says there are more than `height` chequers on a point. Side 0 is on roll.
pub fn on_point(side: usize, point: usize, height: usize) -> usize {
    side * PER_SIDE + (point - 1) * PER_POINT + height.min(PER_POINT - 1)
}

/// Appends what changes in the inputs as one place goes from `old` chequers to `new`.
#[inline]
fn change(side: usize, place: usize, [old, new]: [u8; 2], inputs: &mut Vec<(usize, f32)>) {
    let (last, gained) = ((side + 1) * PER_SIDE, f32::from(new) - f32::from(old));
    match place {
        BAR => inputs.push((last - 3, gained / 2.0)),
        OFF => inputs.push((last - 2, gained / f32::from(CHEQUERS))),
        // One input each for the first three chequers, and a fourth that counts the rest by halves.
        point => {
            let (low, high) = (old.min(new), old.max(new));
            for height in low..high.min(3) {
                inputs.push((on_point(side, point, height.into()), gained.signum()));
            }
            if high > 3 {
                inputs.push((on_point(side, point, 3), gained.signum() * f32::from(high - low.max(3)) / 2.0));
            }
        }
    }
}

#[inline]
fn side_changes(side: usize, old: &Side, new: &Side, inputs: &mut Vec<(usize, f32)>) {
    let differs: Side = std::array::from_fn(|place| old[place] ^ new[place]);
    let mut places = points_with(&differs, 1) | u32::from(differs[OFF] != 0) << OFF;
    while places != 0 {
        let place = places.trailing_zeros() as usize;
        change(side, place, [old[place], new[place]], inputs);
        places &= places - 1;
    }
}

impl Inputs {
    /// How many inputs the network has.
    pub fn count(self) -> usize {
        RAW + if self == Self::Expert { expert_inputs::COUNT } else { 0 }
    }

    /// Lists the raw inputs of a position that are not zero.
    pub fn raw(position: &Position, inputs: &mut Vec<(usize, f32)>) {
        Self::Raw.beyond(&Position { on_roll: [0; 32], waiting: [0; 32] }, position, inputs);
        inputs.push((PER_SIDE - 1, 1.0));
    }

    /// Lists all the inputs of a position that are not zero.
    pub(super) fn all(self, position: &Position, inputs: &mut Vec<(usize, f32)>) {
        Self::raw(position, inputs);
        self.append_hand_made(position, inputs);
    }

    /// Lists what must be added to the raw inputs of `base` to give all the inputs of `position`.
    #[inline]
    pub(super) fn beyond(self, base: &Position, position: &Position, inputs: &mut Vec<(usize, f32)>) {
        inputs.clear();
        side_changes(0, &base.on_roll, &position.on_roll, inputs);
        side_changes(1, &base.waiting, &position.waiting, inputs);
        self.append_hand_made(position, inputs);
    }

    #[inline]
    fn append_hand_made(self, position: &Position, inputs: &mut Vec<(usize, f32)>) {
        if self == Self::Expert {
            inputs.extend((RAW..).zip(expert_inputs::of(position)).filter(|input| input.1 != 0.0));
        }
    }
}
