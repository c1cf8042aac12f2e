//! The named parts of a model's file. One that is not known, and that could change the answer, is asked about.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::log_roles::{is_among, plain};
use super::model::Model;
use super::{ASKS, ImportOptions};
use crate::error::{Invalid, require};
use crate::format::{parse_share, shorten};

/// They are applied in this order, so that names are known before they are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Field {
    Transitions,
    Rewards,
    States,
    Actions,
    StateNames,
    ActionNames,
    Map,
    Start,
    Terminal,
    TimeLimit,
    Gamma,
}

const NAMES: [(Field, &str); 11] = [
    (Field::Transitions, "p t transition arr0"),
    (Field::Rewards, "r reward arr1"),
    (Field::States, "states ns nstates numstates"),
    (Field::Actions, "actions na nactions numactions"),
    (Field::StateNames, "statenames"),
    (Field::ActionNames, "actionnames"),
    (Field::Map, "map desc"),
    (Field::Start, "start startstate initial initialstate initialstatedistrib isd"),
    (Field::Terminal, "terminal terminalstate"),
    (Field::TimeLimit, "timelimit maxepisodesteps"),
    (Field::Gamma, "gamma discount discountfactor"),
];

impl Field {
    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|entry| is_among(&plain(name), entry.1)).map(|entry| entry.0)
    }

    /// Stores a field that goes with the transitions, once those have been read.
    pub fn apply(self, value: &Value, model: &mut Model) -> Result<(), Invalid> {
        let (states, actions) = (model.rows().len(), model.rows()[0].len());
        match (self, value) {
            (Self::Transitions | Self::Rewards, _) | (_, Value::Null) => {}
            (Self::States | Self::StateNames, Value::Array(names)) => {
                model.table.state_names = Arc::new(names.iter().map(label).collect())
            }
            (Self::Actions | Self::ActionNames, Value::Array(names)) => {
                model.table.action_names = names.iter().map(label).collect()
            }
            (Self::States | Self::Actions, _) => {
                let found = if self == Self::States { states } else { actions };
                require!(
                    number(value) == Some(found as f64),
                    "it is {}, and the transitions have {found}",
                    quote(value)
                );
            }
            (Self::Map, Value::Array(rows)) => {
                let letters = |row: &Value| {
                    row.as_array().map_or_else(|| label(row), |cells| cells.iter().map(label).collect())
                };
                model.table.map = rows.iter().map(letters).collect();
            }
            (Self::StateNames | Self::ActionNames | Self::Map, _) => {
                return Err(Invalid(format!("it must be a list, not {}", quote(value))));
            }
            (Self::Start, Value::Array(chances)) => {
                let chance = |chance| {
                    number(chance).ok_or_else(|| Invalid(format!("{} is not a probability", quote(chance))))
                };
                model.table.start = Arc::new(chances.iter().map(chance).collect::<Result<_, _>>()?);
                require!(
                    chances.len() == states,
                    "it needs one state, or a probability for each of the {states}, not {}",
                    chances.len()
                );
            }
            (Self::Start, _) => model.start_in(model.find_state(&label(value))?),
            (Self::Terminal, _) => {
                end_in(value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice), model)?
            }
            (Self::TimeLimit, _) => {
                model.time_limit =
                    number(value).filter(|steps| (1.0..=1e9).contains(steps) && steps.fract() == 0.0);
                require!(
                    model.time_limit.is_some(),
                    "it must be a whole number of steps, from 1 to 1e9, not {}",
                    quote(value)
                );
            }
            (Self::Gamma, _) => {
                model.gamma = number(value).filter(|gamma| (0.0..=1.0).contains(gamma));
                require!(model.gamma.is_some(), "it must be a number from 0 to 1, not {}", quote(value));
            }
        }
        Ok(())
    }
}

/// Makes ends of the listed states, or of those that a list of flags marks.
fn end_in(listed: &[Value], model: &mut Model) -> Result<(), Invalid> {
    let as_flag = |value: &Value| super::spelling::flag(&label(value));
    let flags: Option<Vec<bool>> = listed.iter().map(as_flag).collect();
    let states: Vec<usize> = match flags.filter(|flags| flags.len() == model.rows().len()) {
        Some(flags) => (0..flags.len()).filter(|&state| flags[state]).collect(),
        None => listed.iter().map(|state| model.find_state(&label(state))).collect::<Result<_, _>>()?,
    };
    for state in states {
        let row = &mut model.rows()[state];
        require!(
            row.iter().flatten().all(|entry| entry.2 == 0.0 || entry.3),
            "state {state} is terminal, and yet it pays; put that reward on the moves that enter it"
        );
        if row.iter().flatten().all(|entry| entry.2 == 0.0) {
            row.fill(Vec::new());
        }
    }
    Ok(())
}

/// Sorts a file's parts, each with its name and whether it is mere text. Also gives a remark on those that are not used.
pub(super) fn sort_fields<'a, T>(
    parts: impl Iterator<Item = (&'a str, bool, T)>,
    options: &ImportOptions,
) -> Result<(BTreeMap<Field, T>, Option<String>), Invalid> {
    let (mut fields, mut unused) = (BTreeMap::new(), Vec::new());
    for (name, is_text, part) in parts {
        let is_ignored = options.ignored.iter().any(|ignored| ignored.eq_ignore_ascii_case(name));
        let short = shorten(name, 30);
        match Field::named(name).filter(|_| !is_ignored) {
            Some(field) => {
                require!(
                    fields.insert(field, part).is_none(),
                    "`{short}` is given twice, perhaps under another name"
                );
            }
            None => {
                require!(
                    is_ignored
                        || is_text
                        || is_among(&plain(name), "name id version seed option metadata meta comment"),
                    "the field `{short}` is not known, and could change the answer{ASKS} fields to leave out with `--ignore {short}`"
                );
                unused.push(short);
            }
        }
    }
    unused.truncate(20);
    Ok((fields, (!unused.is_empty()).then(|| format!("These fields are not used: {}.", unused.join(", ")))))
}

/// A number, which may be typed in quotes as a fraction.
pub(super) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| parse_share(value.as_str()?))
}

/// A value as the name of a state or an action. JSON writes a tuple as a list.
pub(super) fn label(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if !number.is_f64() => number.to_string(),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.to_owned(),
        Value::Array(parts) => {
            let part = |part: &Value| part.as_str().map_or_else(|| label(part), |text| format!("'{text}'"));
            format!("({})", parts.iter().map(part).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// A value as a message quotes it.
pub(super) fn quote(value: &Value) -> String {
    format!("`{}`", shorten(&value.to_string(), 40))
}
