//! Transition tables as JSON: `{"states": N, "actions": M, "start": [...], "P": {"s": {"a": [entries]}}}`.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::words::{Invalid, require};
use crate::world::{Entry, FiniteMdp, Table};

/// Other fields, such as a name, are let through.
#[derive(Deserialize)]
struct File {
    #[serde(deserialize_with = "state_count")]
    states: usize,
    actions: usize,
    start: Vec<f64>,
    #[serde(rename = "P", alias = "p")]
    transitions: Numbered<Numbered<Vec<Entry>>>,
}

/// Checked as soon as it is read, so that a huge table is refused before its body is.
fn state_count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let states = usize::deserialize(deserializer)?;
    FiniteMdp::check_size(states, 1).map(|()| states).map_err(de::Error::custom)
}

pub fn parse_table(text: &str) -> Result<Table, Invalid> {
    let File { states, actions, start, transitions } = serde_json::from_str(text).map_err(|error| {
        let cut_off = if error.is_eof() { "the file ends too early: " } else { "" };
        Invalid(format!("{cut_off}{error}"))
    })?;
    FiniteMdp::check_size(states, actions)?;
    let rows = transitions.in_order(states, "state").map_err(|error| error.at("P"))?.into_iter().enumerate();
    let rows = rows
        .map(|(state, row)| row.in_order(actions, "action").map_err(|e| e.at(format!("P: state {state}"))));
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
