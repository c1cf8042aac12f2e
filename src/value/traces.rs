//! Eligibility traces over a representation's weights. A step costs as much as there are live traces.

use super::Weights;

/// A trace that has faded below this is dropped.
const FAINTEST: f64 = 1e-9;
/// Fading is put off until it has come to this.
const SMALLEST_SCALE: f64 = 0.1;

#[derive(Clone, Debug)]
pub struct Traces {
    /// The weights that have a trace. It is this number times `scale`, so that all fade at once.
    live: Vec<(usize, f64)>,
    scale: f64,
    /// By weight: one more than its position in `live`, or 0.
    slots: Vec<u32>,
}

impl Default for Traces {
    fn default() -> Self {
        Self { live: Vec::new(), scale: 1.0, slots: Vec::new() }
    }
}

impl Traces {
    pub fn live(&self) -> impl Iterator<Item = (usize, f64)> {
        self.live.iter().map(|&(weight, trace)| (weight, trace * self.scale))
    }

    /// A weight's trace, which is 0 if it has none.
    #[inline]
    pub fn of(&self, weight: usize) -> f64 {
        let slot = self.slots.get(weight).and_then(|slot| slot.checked_sub(1));
        slot.map_or(0.0, |position| self.live[position as usize].1 * self.scale)
    }

    #[inline(always)]
    pub fn change(&mut self, weight: usize, change: impl FnOnce(f64) -> f64) {
        if weight >= self.slots.len() {
            self.slots.resize(weight + 1, 0);
        }
        if self.slots[weight] == 0 {
            self.live.push((weight, 0.0));
            self.slots[weight] = self.live.len() as u32;
        }
        let trace = &mut self.live[self.slots[weight] as usize - 1].1;
        *trace = change(*trace * self.scale) / self.scale;
    }

    /// Multiplies every trace by `factor`. A factor of 0 clears them.
    #[inline]
    pub fn fade(&mut self, factor: f64) {
        self.scale *= factor;
        if self.scale >= SMALLEST_SCALE {
            return;
        }
        for position in (0..self.live.len()).rev() {
            self.live[position].1 *= self.scale;
            if self.live[position].1.abs() < FAINTEST {
                self.slots[self.live[self.live.len() - 1].0] = position as u32 + 1;
                self.slots[self.live.swap_remove(position).0] = 0;
            }
        }
        self.scale = 1.0;
    }

    /// Moves every weight by `amount` times its trace.
    #[inline]
    pub fn apply(&self, values: &mut impl Weights, amount: f64) {
        values.add_to_weights(amount * self.scale, &self.live);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.live[..]) + size_of_val(&self.slots[..])
    }
}
