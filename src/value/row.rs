//! The action values of one state, and choosing among them.

use wide::f64x2;

/// The action values of one state. An action that is not allowed has the value −∞.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub values: &'a [f64],
    pub(super) top: Top,
}

const TIED: u32 = u32::MAX;

/// The head of a row. A table keeps it, so that choosing an action never waits for a search.
#[derive(Clone, Copy, Debug)]
pub(super) struct Top {
    max: f64,
    /// The one best action, or `TIED`.
    action: u32,
    all_allowed: bool,
}

impl Top {
    pub fn of(values: &[f64]) -> Self {
        let mut top = Self { max: 0.0, action: TIED, all_allowed: !values.contains(&f64::NEG_INFINITY) };
        top.refresh(values);
        top
    }

    #[inline(always)]
    pub fn refresh(&mut self, values: &[f64]) {
        let (mut max, mut runner_up, mut action) = (f64::NEG_INFINITY, f64::NEG_INFINITY, 0);
        for (index, &value) in values.iter().enumerate() {
            // `f64::max` would spend instructions on NaN, which cannot occur here.
            action = std::hint::select_unpredictable(value > max, index as u32, action);
            let beaten = if value < max { value } else { max };
            runner_up = if beaten > runner_up { beaten } else { runner_up };
            max = if value > max { value } else { max };
        }
        (self.max, self.action) = (max, if max > runner_up { action } else { TIED });
    }

    /// The same for four values that are already in vector registers.
    #[inline(always)]
    pub fn refresh_four(&mut self, [low, high]: [f64x2; 2]) {
        const T: u32 = TIED;
        const SOLE_BIT: [u32; 16] = [T, 0, 1, T, 2, T, T, T, 3, T, T, T, T, T, T, T];
        let pairs = low.fast_max(high);
        let [a, b] = pairs.to_array();
        let max = pairs.fast_max(f64x2::from_array([b, a]));
        let best = low.simd_eq(max).to_bitmask() + 4 * high.simd_eq(max).to_bitmask();
        (self.max, self.action) = (max.to_array()[0], SOLE_BIT[best as usize % 16]);
    }
}

impl<'a> Row<'a> {
    /// Finds the best of these action values.
    pub fn new(values: &'a [f64]) -> Self {
        Self { values, top: Top::of(values) }
    }

    /// The highest value.
    #[inline(always)]
    pub fn max(self) -> f64 {
        self.top.max
    }

    /// How many actions share the highest value.
    pub fn ties(self) -> usize {
        self.values.iter().filter(|&&value| value == self.max()).count()
    }

    /// The actions that are allowed, with their values.
    #[inline(always)]
    pub fn allowed(self) -> impl Iterator<Item = (usize, f64)> + Clone + use<'a> {
        self.values.iter().copied().enumerate().filter(|&(_, value)| value != f64::NEG_INFINITY)
    }

    /// The mean value of the allowed actions.
    #[inline(always)]
    pub fn mean(self) -> f64 {
        if self.top.all_allowed {
            self.values.iter().sum::<f64>() / self.values.len() as f64
        } else {
            self.allowed().map(|(_, value)| value).sum::<f64>() / self.allowed().count() as f64
        }
    }

    /// An action with the highest value. `random_bits` breaks ties evenly.
    #[inline(always)]
    pub fn best_action(self, random_bits: u32) -> usize {
        if self.top.action == TIED {
            std::hint::cold_path();
            return self.pick_from(self.max(), random_bits);
        }
        self.top.action as usize
    }

    /// Any allowed action, each as likely as the others.
    #[inline(always)]
    pub fn any_action(self, random_bits: u32) -> usize {
        if self.top.all_allowed {
            scaled(random_bits, self.values.len())
        } else {
            self.pick_from(f64::MIN, random_bits)
        }
    }

    /// One of the actions whose value reaches `bar`.
    #[inline(always)]
    fn pick_from(self, bar: f64, random_bits: u32) -> usize {
        let pick = scaled(random_bits, self.values.iter().filter(|&&value| value >= bar).count());
        // The answer is the number of actions by which no more than `pick` candidates have come.
        let count = |(passed, action), &value| {
            let passed = passed + usize::from(value >= bar);
            (passed, action + usize::from(passed <= pick))
        };
        self.values[..self.values.len() - 1].iter().fold((0, 0), count).1
    }
}

/// Maps 32 random bits evenly onto `0..count`.
#[inline(always)]
fn scaled(random_bits: u32, count: usize) -> usize {
    ((u64::from(random_bits) * count as u64) >> 32) as usize
}
