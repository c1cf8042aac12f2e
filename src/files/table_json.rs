//! Models as JSON: Gymnasium's `P[state][action]`, bare or among other fields, or the arrays `P` and `R`.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::arrays::{Array, from_arrays};
use super::fields::{Field, label, number, quote, sort_fields};
use super::labels::Labels;
use super::model::Model;
use super::spelling::flag;
use super::{ImportOptions, KINDS};
use crate::error::{Invalid, require};
use crate::format::shorten;
use crate::world::{Entry, FiniteMdp, MAX_ACTIONS, MAX_STATES};

/// An object's members, or a list's with their positions. They are left unread, so that a large file is never held
/// as a tree, and a key that occurs twice is not lost.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Members<'a> {
    fn within_the_limit<E: serde::de::Error>(members: Vec<(String, &'a RawValue)>) -> Result<Self, E> {
        FiniteMdp::check_size(members.len().max(1), 1).map(|()| Self(members)).map_err(E::custom)
    }
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose())
            .take(MAX_STATES + 1)
            .collect::<Result<_, _>>()
            .and_then(Self::within_the_limit)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose()).take(MAX_STATES + 1).enumerate();
        items
            .map(|(position, item)| Ok((position.to_string(), item?)))
            .collect::<Result<_, _>>()
            .and_then(Self::within_the_limit)
    }
}

fn members<'a>(part: &'a RawValue, what: &str) -> Result<Vec<(String, &'a RawValue)>, Invalid> {
    let found = serde_json::from_str(part.get()).map(|Members(members)| members);
    found.map_err(|_| {
        Invalid(format!("it must list {what}, up to a million of them, and is `{}`", shorten(part.get(), 30)))
    })
}

fn value(part: &RawValue) -> Result<Value, Invalid> {
    require!(part.get().len() <= 64 << 20, "it is larger than the limit of 64 MB");
    serde_json::from_str(part.get())
        .map_err(|_| Invalid("it holds a number that is too large, or lists that are too deep".to_owned()))
}

/// Reads a model from JSON.
pub(super) fn parse_json(text: &str, options: &ImportOptions) -> Result<Model, Invalid> {
    let Members(parts) = serde_json::from_str(text).map_err(|error| {
        let cut_off = if error.is_eof() { "the file ends too early: " } else { "" };
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let near = shorten(&line[line.floor_char_boundary(error.column().saturating_sub(12))..], 32);
        let advice =
            if near.contains(['\'', '(']) { "; write it with `json.dump`, and not with `print`" } else { "" };
        Invalid(format!("{cut_off}{error}, near `{near}`{advice}"))
    })?;

    // In a bare table, a state may be called `P` or `T`, but then it holds actions, and those hold lists.
    let holds_a_table = |(name, part): &(String, &RawValue)| {
        let depth =
            part.get().chars().take(400).take_while(|&c| c != ']').filter(|&c| c == '{' || c == '[').count();
        Field::named(name) == Some(Field::Transitions)
            && (depth > 3 || part.get().starts_with('[') || name == "P")
    };
    if !parts.iter().any(holds_a_table) {
        let is_table = !parts.is_empty() && parts.iter().all(|(_, part)| part.get().starts_with(['{', '[']));
        require!(is_table, "it has no transitions under `P`. {KINDS}");
        return from_entries(parts, &BTreeMap::new());
    }
    let (mut fields, remark) = sort_fields(
        parts.iter().map(|(name, part)| (name.as_str(), part.get().starts_with('"'), (name, *part))),
        options,
    )?;
    let (name, transitions) =
        fields.remove(&Field::Transitions).ok_or_else(|| Invalid("`P` cannot be left out".to_owned()))?;
    let rewards = fields.remove(&Field::Rewards);
    let values: BTreeMap<Field, Value> = fields
        .iter()
        .map(|(&field, (name, part))| Ok((field, value(part).map_err(|error| error.at(name))?)))
        .collect::<Result<_, Invalid>>()?;
    let mut model = match rewards {
        Some((r_name, rewards)) => from_arrays(
            &array(transitions).map_err(|error| error.at(name))?,
            &array(rewards).map_err(|error| error.at(r_name))?,
        )?,
        None => members(transitions, "the states")
            .and_then(|rows| from_entries(rows, &values))
            .map_err(|error| error.at(name))?,
    };
    for (field, value) in &values {
        field.apply(value, &mut model).map_err(|error| error.at(fields[field].0))?;
    }
    if rewards.is_some() {
        model.end_where_absorbed();
    }
    model.remarks.extend(remark);
    Ok(model)
}

/// Nested lists of numbers.
fn array(part: &RawValue) -> Result<Array, Invalid> {
    fn fill(part: &RawValue, depth: usize, array: &mut Array) -> Result<(), Invalid> {
        require!(depth < 3 && part.get().starts_with('['), "it must be lists of numbers, at most three deep");
        let items: Vec<&RawValue> = serde_json::from_str(part.get()).unwrap_or_default();
        if array.numbers.is_empty() && array.shape.len() == depth {
            array.shape.push(items.len());
        }
        require!(
            array.shape.get(depth) == Some(&items.len()),
            "this list's length, {}, is not that of the others",
            items.len()
        );
        for (index, item) in items.into_iter().enumerate() {
            if item.get().starts_with('[') || depth + 1 < array.shape.len() {
                fill(item, depth + 1, array).map_err(|error| error.at(format!("[{index}]")))?;
            } else {
                let found = item.get().parse().ok().or_else(|| number(&value(item).ok()?));
                array.numbers.push(found.ok_or_else(|| {
                    Invalid(format!("[{index}]: `{}` is not a number", shorten(item.get(), 30)))
                })?);
            }
        }
        Array::check_size(array.numbers.len())
    }
    let mut array = Array::default();
    fill(part, 0, &mut array)?;
    array.strides = (1..=array.shape.len()).map(|axis| array.shape[axis..].iter().product()).collect();
    Ok(array)
}

/// Gives states or actions their numbers. Whole numbers stand for themselves.
struct Numbering {
    what: &'static str,
    /// None if they are whole numbers.
    labels: Option<Labels>,
    declared: Option<usize>,
    count: usize,
}

impl Numbering {
    fn new<'a>(
        what: &'static str,
        declared: Option<&Value>,
        mut keys: impl Iterator<Item = &'a String>,
    ) -> Result<Self, Invalid> {
        let names: Vec<String> =
            declared.and_then(Value::as_array).into_iter().flatten().map(label).collect();
        let count = declared
            .and_then(number)
            .map(|count| count as usize)
            .or((!names.is_empty()).then_some(names.len()));
        FiniteMdp::check_size(count.unwrap_or(1).max(1), 1)?;
        let is_whole = |key: &String| {
            key.parse::<u32>().is_ok_and(|number| (number as usize) < MAX_STATES || count.is_some())
        };
        let are_numbered = keys.all(is_whole) && (names.is_empty() || !names.iter().all(is_whole));
        let mut labels = Labels::default();
        names.iter().for_each(|name| _ = labels.number(name));
        Ok(Self {
            what,
            labels: (!are_numbered).then_some(labels),
            declared: count,
            count: count.unwrap_or(0),
        })
    }

    fn number(&mut self, name: &str) -> Result<usize, Invalid> {
        let (what, limit) = (self.what, self.declared.unwrap_or(MAX_STATES));
        let number = match &mut self.labels {
            Some(labels) => labels.number(name) as usize,
            None => name.parse().unwrap_or(usize::MAX),
        };
        if let Some(labels) = self.labels.as_ref().filter(|_| number >= limit) {
            return Err(Invalid::unknown(what, name, &labels.names[..limit]));
        }
        require!(
            number < limit,
            "{what} {} is out of range; {what}s run from 0 to {}",
            shorten(name, 30),
            limit.saturating_sub(1)
        );
        self.count = self.count.max(number + 1);
        Ok(number)
    }
}

/// Reads `P[state][action]`, which is a list of entries.
fn from_entries(rows: Vec<(String, &RawValue)>, fields: &BTreeMap<Field, Value>) -> Result<Model, Invalid> {
    let declared = |names, count| fields.get(&names).or(fields.get(&count)).filter(|value| !value.is_null());

    let mut states =
        Numbering::new("state", declared(Field::StateNames, Field::States), rows.iter().map(|row| &row.0))?;
    let (mut listed, mut is_listed) = (Vec::new(), foldhash::HashSet::default());
    for (name, row) in &rows {
        let state = states.number(name)?;
        require!(is_listed.insert(state), "state {name} is listed twice");
        let row = members(row, "the actions").map_err(|error| error.at(format!("state {name}")))?;
        require!(
            row.len() <= MAX_ACTIONS,
            "state {name} has more than {MAX_ACTIONS} actions, which is the limit"
        );
        FiniteMdp::check_size(rows.len(), row.len().max(1))?;
        listed.push((name, state, row));
    }
    let keys = listed.iter().flat_map(|(_, _, row)| row).map(|pair| &pair.0);
    let mut actions = Numbering::new("action", declared(Field::ActionNames, Field::Actions), keys)?;
    let (mut pairs, mut has_flags) = (Vec::new(), false);
    for (state_name, state, row) in listed {
        for (name, entries) in row {
            let read = actions.number(&name).and_then(|action| {
                Ok((action, read_entries(&value(entries)?, &mut states, &mut has_flags)?))
            });
            let (action, entries) = read.map_err(|error| {
                error.at(format!("state {}, action {}", shorten(state_name, 30), shorten(&name, 30)))
            })?;
            pairs.push((state, action, entries));
        }
    }
    let mut model = Model::empty(states.count, actions.count)?;
    for (state, action, entries) in pairs {
        let earlier = std::mem::replace(&mut model.rows()[state][action], entries);
        require!(earlier.is_empty(), "state {state}: action {action} is listed twice");
    }
    model.table.state_names = Arc::new(states.labels.map_or_else(Vec::new, |labels| labels.names));
    model.table.action_names = actions.labels.map_or_else(Vec::new, |labels| labels.names);
    if !has_flags {
        model.end_where_absorbed();
    }
    Ok(model)
}

fn read_entries(listed: &Value, states: &mut Numbering, has_flags: &mut bool) -> Result<Vec<Entry>, Invalid> {
    let misshapen = |found| {
        Invalid(format!(
            "it must list entries of [probability, next state, reward, terminated], and has {}",
            quote(found)
        ))
    };
    let mut entries = Vec::new();
    for entry in listed.as_array().ok_or_else(|| misshapen(listed))? {
        let Some([probability, next, reward, rest @ ..]) =
            entry.as_array().map(Vec::as_slice).filter(|parts| parts.len() <= 4)
        else {
            return Err(misshapen(entry));
        };
        let needed = |what, value| {
            number(value).ok_or_else(|| Invalid(format!("the {what} {} is not a number", quote(value))))
        };
        let ends = match rest.first() {
            None => false,
            Some(Value::Bool(ends)) => *ends,
            Some(other) => flag(&label(other)).ok_or_else(|| {
                Invalid(format!("`terminated` must be true or false, not {}", quote(other)))
            })?,
        };
        *has_flags |= !rest.is_empty();
        let next = states
            .number(&label(next))
            .map_err(|error| Invalid(error.0.replacen("state", "next state", 1)))?;
        entries.push((needed("probability", probability)?, next as u32, needed("reward", reward)?, ends));
    }
    Ok(entries)
}
