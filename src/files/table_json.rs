//! Transition tables as JSON: `{"states": N, "actions": M, "start": [...], "P": {"s": {"a": [entries]}}}`.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::words::{Invalid, require, shorten};
use crate::world::{Entry, FiniteMdp, Table};

/// Other fields, such as a name, are let through.
#[derive(Deserialize)]
struct File {
    #[serde(deserialize_with = "state_count")]
    states: usize,
    #[serde(deserialize_with = "whole")]
    actions: usize,
    start: Vec<f64>,
    #[serde(rename = "P", alias = "p")]
    transitions: Numbered<Numbered<Vec<RawEntry>>>,
}

type RawEntry = (f64, f64, f64, Flag);

/// Exporters write `terminated` as a boolean, or as 0 and 1.
#[derive(Deserialize)]
#[serde(untagged, expecting = "`terminated` must be true or false")]
enum Flag {
    Boolean(bool),
    Number(f64),
}

fn entry((probability, next, reward, ends): RawEntry) -> Result<Entry, Invalid> {
    require!(next == f64::from(next as u32), "the next state {next} is out of range; states count from 0");
    match ends {
        Flag::Boolean(ends) => Ok((probability, next as u32, reward, ends)),
        Flag::Number(ends @ (0.0 | 1.0)) => Ok((probability, next as u32, reward, ends == 1.0)),
        Flag::Number(other) => Err(Invalid(format!("`terminated` must be true or false, not {other}"))),
    }
}

fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let number = f64::deserialize(deserializer)?;
    let is_whole = number >= 0.0 && number.fract() == 0.0;
    is_whole.then_some(number as usize).ok_or_else(|| de::Error::custom(format!("{number} is not a count")))
}

/// Checked as soon as it is read, so that a huge table is refused before its body is.
fn state_count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let states = whole(deserializer)?;
    FiniteMdp::check_size(states, 1).map(|()| states).map_err(de::Error::custom)
}

/// Reads a transition table from JSON.
pub fn parse_table(text: &str) -> Result<Table, Invalid> {
    let File { states, actions, start, transitions } = serde_json::from_str(text).map_err(|error| {
        let cut_off = if error.is_eof() { "the file ends too early: " } else { "" };
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let near = shorten(&line[line.floor_char_boundary(error.column().saturating_sub(12))..], 32);
        Invalid(format!("{cut_off}{error}, near `{near}`"))
    })?;
    FiniteMdp::check_size(states, actions)?;
    let rows = transitions.in_order(states, "state").map_err(|error| error.at("P"))?.into_iter().enumerate();
    let rows = rows.map(|(state, row)| {
        let row = row.in_order(actions, "action").map_err(|error| error.at(format!("P: state {state}")))?;
        let entries = |(action, listed): (usize, Vec<_>)| {
            let entries: Result<Vec<Entry>, _> = listed.into_iter().map(entry).collect();
            entries.map_err(|error| error.at(format!("state {state}, action {action}")))
        };
        row.into_iter().enumerate().map(entries).collect()
    });
    Ok(Table { start: Arc::new(start), transitions: Arc::new(rows.collect::<Result<_, _>>()?) })
}

/// Items keyed by number, or a plain list. A map type would silently keep the last of two equal keys.
struct Numbered<T>(Vec<(usize, T)>);

impl<T> Numbered<T> {
    /// The items numbered from 0 to `count` − 1, each of which must occur once.
    fn in_order(mut self, count: usize, what: &str) -> Result<Vec<T>, Invalid> {
        self.0.sort_by_key(|item| item.0);
        if let Some(&(last, _)) = self.0.last() {
            require!(last < count, "{what} {last} is out of range; {what}s run from 0 to {}", count - 1);
        }
        for (expected, &(number, _)) in self.0.iter().enumerate() {
            require!(number >= expected, "{what} {number} is listed twice");
            require!(number == expected, "{what} {expected} is missing");
        }
        require!(self.0.len() == count, "{what} {} is missing", self.0.len());
        Ok(self.0.into_iter().map(|item| item.1).collect())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Numbered<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberedVisitor(PhantomData))
    }
}

struct NumberedVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for NumberedVisitor<T> {
    type Value = Numbered<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object keyed by state or action number")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Numbered)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose()).enumerate();
        items.map(|(number, item)| Ok((number, item?))).collect::<Result<_, _>>().map(Numbered)
    }
}
