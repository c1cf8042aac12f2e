//! Eligibility traces over a representation's weights. A step costs as much as there are live traces.

use super::Weights;

/// A trace that has faded below this is dropped.
const FAINTEST: f64 = 1e-9;

#[derive(Clone, Debug, Default)]
pub struct Traces {
    /// The weights that have a trace, with it.
    live: Vec<(usize, f64)>,
    /// By weight: one more than its position in `live`, or 0.
    slots: Vec<u32>,
}

impl Traces {
    pub fn live(&self) -> &[(usize, f64)] {
        &self.live
    }

    /// A weight's trace, which is 0 if it had none.
    #[inline]
    pub fn of(&mut self, weight: usize) -> &mut f64 {
        if weight >= self.slots.len() {
            self.slots.resize(weight + 1, 0);
        }
        if self.slots[weight] == 0 {
            self.live.push((weight, 0.0));
            self.slots[weight] = self.live.len() as u32;
        }
        &mut self.live[self.slots[weight] as usize - 1].1
    }

    /// Multiplies every trace by `factor`. A factor of 0 clears them.
    #[inline]
    pub fn fade(&mut self, factor: f64) {
        for position in (0..self.live.len()).rev() {
            self.live[position].1 *= factor;
            if self.live[position].1.abs() < FAINTEST {
                self.slots[self.live[self.live.len() - 1].0] = position as u32 + 1;
                self.slots[self.live.swap_remove(position).0] = 0;
            }
        }
    }

    /// Moves every weight by `amount` times its trace.
    #[inline]
    pub fn apply(&self, values: &mut impl Weights, amount: f64) {
        values.add_to_weights(amount, &self.live);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.live[..]) + size_of_val(&self.slots[..])
    }
}
