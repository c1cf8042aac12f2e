//! A function to fit (Sutton & Barto, Figure 9.8). An episode is one sample: a random x, and its height.

use super::{FiniteMdp, Layout, Outcome, Role};
use crate::error::Invalid;

const STATES: usize = 1000;

/// x runs from 0 to 2, and the height is 1 from 0.5 to 1.5.
pub(super) fn square_wave() -> Result<FiniteMdp, Invalid> {
    let x = |state| (2 * state + 1) as f64 / STATES as f64;
    let states = (0..STATES).map(|state| format!("{:.3}", x(state))).collect();
    let layout = Layout::Named { states, actions: vec!["sample".to_owned()] };
    let starts = (0..STATES).map(|state| (state, 1.0 / STATES as f64)).collect();
    FiniteMdp::build(vec![Role::Ordinary; STATES], 1, starts, layout, |state, _, outcomes| {
        outcomes.push(Outcome::new(1.0, state, f64::from((0.5..1.5).contains(&x(state))), true));
    })
}
