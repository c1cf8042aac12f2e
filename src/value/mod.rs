//! Ways to hold estimates. A learning rule is written against [`Values`] and does not know which it has.

mod table;

pub use table::{ANY_WIDTH, Table};

use crate::world::State;

/// An estimate for every state and action.
pub trait Values: Clone + Send + Sync + 'static {
    type State: State;

    /// The estimates of all the actions in a state.
    fn row(&self, state: Self::State) -> Row<'_>;

    /// Moves one estimate by `amount` along its gradient. In a table, that is adding `amount` to it.
    fn add(&mut self, state: Self::State, action: usize, amount: f64);

    /// Roughly how much memory a clone takes.
    fn bytes(&self) -> usize;

    #[inline(always)]
    fn get(&self, state: Self::State, action: usize) -> f64 {
        self.row(state).values[action]
    }
}

/// The action values of one state. An action that is not allowed has the value −∞.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub values: &'a [f64],
    best: Best,
}

/// The top of a row.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Best {
    value: f64,
    ties: u32,
    /// The best action, if `ties` is 1.
    action: u32,
}

impl Best {
    #[inline(always)]
    fn of(values: &[f64]) -> Self {
        let value =
            values[1..].iter().fold(values[0], |best, &value| if value > best { value } else { best });
        let (mut ties, mut action) = (0, 0);
        for (index, &other) in values.iter().enumerate() {
            ties += u32::from(other == value);
            action += u32::from(other == value) * index as u32;
        }
        Self { value, ties, action }
    }
}

impl<'a> Row<'a> {
    pub fn new(values: &'a [f64]) -> Self {
        Self { values, best: Best::of(values) }
    }

    #[inline(always)]
    pub fn max(&self) -> f64 {
        self.best.value
    }

    /// How many actions share the highest value.
    #[inline(always)]
    pub fn ties(&self) -> usize {
        self.best.ties as usize
    }

    /// The actions that are allowed, with their values.
    #[inline(always)]
    pub fn allowed(&self) -> impl Iterator<Item = (usize, f64)> + Clone + use<'a> {
        self.values.iter().copied().enumerate().filter(|&(_, value)| value != f64::NEG_INFINITY)
    }

    /// The mean value of the allowed actions.
    #[inline(always)]
    pub fn mean(&self) -> f64 {
        let (sum, count) =
            self.allowed().fold((0.0, 0.0), |(sum, count), (_, value)| (sum + value, count + 1.0));
        sum / count
    }

    /// An action with the highest value. `luck` breaks ties evenly.
    #[inline(always)]
    pub fn best_action(&self, luck: u32) -> usize {
        if self.best.ties == 1 { self.best.action as usize } else { break_tie(self.values, self.best, luck) }
    }

    /// Any allowed action, each as likely as the others.
    #[inline(always)]
    pub fn any_action(&self, luck: u32) -> usize {
        let count = self.allowed().count();
        let pick = scaled(luck, count);
        if count == self.values.len() {
            pick
        } else {
            self.allowed().nth(pick).map_or(0, |(action, _)| action)
        }
    }
}

#[inline(always)]
fn break_tie(values: &[f64], best: Best, luck: u32) -> usize {
    // The answer is the number of actions before which fewer than `pick + 1` ties have been passed.
    let (pick, mut passed, mut action) = (scaled(luck, best.ties as usize), 0, 0);
    for &value in &values[..values.len() - 1] {
        passed += usize::from(value == best.value);
        action += usize::from(passed <= pick);
    }
    action
}

/// Maps 32 random bits evenly onto `0..count`.
#[inline(always)]
fn scaled(luck: u32, count: usize) -> usize {
    ((u64::from(luck) * count as u64) >> 32) as usize
}
