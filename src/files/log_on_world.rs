//! Matches a log's labels to the states and actions of a world that it came from.

use std::collections::HashMap;

use super::spelling::usual_spelling;
use crate::error::Invalid;
use crate::format::shorten;
use crate::world::grid::Direction;
use crate::world::{FiniteMdp, Log, Transition};

/// For each label, the number of the thing that has this name. If not all are names, they may all be numbers.
fn find(labels: &[String], names: impl Iterator<Item = String>, count: usize) -> Vec<Option<usize>> {
    let key = |name: &str| usual_spelling(name).to_lowercase();
    let (mut exact, mut loose) = (HashMap::new(), HashMap::new());
    for (number, name) in names.enumerate() {
        loose.insert(key(&name), number);
        exact.insert(name, number);
    }
    let by_name: Vec<_> =
        labels.iter().map(|label| exact.get(label).or_else(|| loose.get(&key(label))).copied()).collect();
    let by_number: Vec<_> =
        labels.iter().map(|label| key(label).parse().ok().filter(|&number| number < count)).collect();
    if by_name.iter().flatten().count() >= by_number.iter().flatten().count() { by_name } else { by_number }
}

/// By label, the world's number for each of the log's states, and for each of its actions.
pub fn match_labels(log: &Log, mdp: &FiniteMdp) -> Result<[Vec<usize>; 2], Invalid> {
    let (state_count, action_count) = (mdp.state_count(), mdp.action_count());
    let states = find(&log.states, (0..state_count).map(|state| mdp.state_name(state)), state_count);
    let states = states.into_iter().zip(&log.states).map(|(state, label)| {
        state.ok_or_else(|| {
            Invalid(format!("{}, or numbers from 0 to {}", mdp.unknown_state(label), state_count - 1))
        })
    });
    let states = states.collect::<Result<_, _>>()?;

    let names = || (0..action_count).map(|action| mdp.action_name(action));
    let by_direction =
        |label: &str| mdp.board()?.directions.iter().position(|&way| Some(way) == Direction::named(label));
    let actions =
        find(&log.actions, names(), action_count).into_iter().zip(&log.actions).map(|(action, label)| {
            let unknown = || {
                Invalid(format!(
                    "{}, or numbers from 0 to {}",
                    Invalid::unknown("action", label, names()),
                    action_count - 1
                ))
            };
            action.or_else(|| by_direction(label)).ok_or_else(unknown)
        });
    Ok([states, actions.collect::<Result<_, _>>()?])
}

/// The log's rows, in the world's numbers.
pub fn rows_in(log: &Log, mdp: &FiniteMdp) -> Result<Vec<Transition>, Invalid> {
    let [states, actions] = match_labels(log, mdp)?;
    let renumber = |row: &Transition| {
        let (state, action) = (states[row.state as usize], actions[row.action as usize]);
        if mdp.outcomes(state, action).is_empty() {
            let [state, action] = [&log.states[row.state as usize], &log.actions[row.action as usize]]
                .map(|label| shorten(label, 30));
            return Err(Invalid(format!("the world does not allow action {action} in state {state}")));
        }
        Ok(Transition {
            state: state as u32,
            action: action as u32,
            next: states[row.next as usize] as u32,
            ..*row
        })
    };
    log.rows.iter().map(renumber).collect()
}
