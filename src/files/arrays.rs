//! A model as two dense arrays, as pymdptoolbox keeps it: `P[a][s][s′]`, and `R[s][a]`, `R[s]` or `R[a][s][s′]`.

use super::model::Model;
use crate::error::{Invalid, require};
use crate::format::count;

/// The most numbers in an array.
pub(super) const MAX_NUMBERS: usize = 64_000_000;

/// Numbers with a shape.
#[derive(Default)]
pub(super) struct Array {
    pub shape: Vec<usize>,
    /// How far apart neighbours along each axis lie.
    pub strides: Vec<usize>,
    pub numbers: Vec<f64>,
}

impl Array {
    pub fn check_size(numbers: usize) -> Result<(), Invalid> {
        require!(
            numbers <= MAX_NUMBERS,
            "it has more than {} numbers, which is the limit",
            count(MAX_NUMBERS)
        );
        Ok(())
    }

    fn at(&self, index: &[usize]) -> f64 {
        self.numbers[index.iter().zip(&self.strides).map(|(index, stride)| index * stride).sum::<usize>()]
    }
}

/// Where the shapes leave a choice, pymdptoolbox's order is taken.
pub(super) fn from_arrays(p: &Array, r: &Array) -> Result<Model, Invalid> {
    let (states, actions, is_by_action) = match p.shape[..] {
        [actions, states, next] if states == next => (states, actions, true),
        [states, actions, next] if states == next => (states, actions, false),
        _ => {
            return Err(Invalid(format!(
                "P: its shape is {:?}, and must be [actions, states, states]",
                p.shape
            )));
        }
    };
    let mut model = Model::empty(states, actions).map_err(|error| error.at("P"))?;
    let index =
        |state, action, next| if is_by_action { [action, state, next] } else { [state, action, next] };
    let p_order = if is_by_action { "[a][s][s′]" } else { "[s][a][s′]" };
    let (r_order, reward): (_, &dyn Fn(usize, usize, usize) -> f64) = match &r.shape[..] {
        shape if shape == [states, actions] => ("[s][a]", &|state, action, _| r.at(&[state, action])),
        shape if shape == [actions, states] => ("[a][s]", &|state, action, _| r.at(&[action, state])),
        shape if shape == [states] || shape == [states, 1] => ("[s]", &|state, _, _| r.at(&[state])),
        shape if shape == p.shape => (p_order, &|state, action, next| r.at(&index(state, action, next))),
        shape => {
            return Err(Invalid(format!(
                "R: its shape is {shape:?}; with {states} states and {actions} actions it must be [{states}, {actions}], [{states}] or that of P"
            )));
        }
    };
    for (state, row) in model.rows().iter_mut().enumerate() {
        for (action, entries) in row.iter_mut().enumerate() {
            for next in 0..states {
                let probability = p.at(&index(state, action, next));
                if probability != 0.0 {
                    entries.push((probability, next as u32, reward(state, action, next), false));
                }
            }
        }
        if row.iter().all(Vec::is_empty) {
            // Its reward would be lost, and may have been meant as its utility.
            let pays = (0..actions).any(|action| r.shape.len() < 3 && reward(state, action, 0) != 0.0);
            row.iter_mut().enumerate().filter(|_| pays).for_each(|(action, entries)| {
                entries.push((1.0, state as u32, reward(state, action, 0), true))
            });
        }
    }
    model.remarks.push(format!("Read as P{p_order} and R{r_order}."));
    Ok(model)
}
