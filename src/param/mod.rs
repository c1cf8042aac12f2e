//! Declares a parameter once. Presets, validation, `--set` and the sliders all read the declaration.

mod declare;
pub mod schedule;

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use declare::{left_out, read_number};
pub use schedule::{Clocked, Schedule, Scheduled};

use crate::error::{Invalid, require};
use crate::format::parse_share;

/// Everything that is known about one parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Param {
    /// Its name in presets and `--set`.
    pub name: &'static str,
    /// Its name in the window.
    pub label: &'static str,
    pub help: &'static str,
    pub default: f64,
    pub kind: Kind,
    /// Whether it can change while a run is under way.
    pub live: bool,
}

/// The values that a parameter may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A number in `range`. Its slider covers the part that is usually wanted, and is logarithmic
    /// if that spans a factor of a thousand.
    Real { range: [f64; 2], slider: [f64; 2] },
    /// A whole number in `range`. Its slider is logarithmic.
    Count { range: [f64; 2], slider: [f64; 2] },
    /// One of these `(name, label)` pairs, held as its position.
    Choice(&'static [(&'static str, &'static str)]),
}

impl Param {
    /// The number that `value` stands for, if this parameter may take it.
    pub fn check(&self, value: &Value) -> Result<f64, Invalid> {
        let name = self.name;
        match (&self.kind, value) {
            (Kind::Choice(choices), value) => {
                let found = value.to_string();
                let names = || choices.iter().map(|choice| choice.0);
                let position = names().position(|choice| choice.eq_ignore_ascii_case(&found));
                position.map(|p| p as f64).ok_or_else(|| Invalid::unknown("choice", &found, names()).at(name))
            }
            (Kind::Real { range: [min, max], .. }, value) => match value {
                Value::Number(x) if (min..=max).contains(&x) => Ok(*x),
                Value::Name(text) if let Some(x) = parse_share(text).filter(|_| text.contains('/')) => {
                    self.check(&Value::Number(x))
                }
                _ => Err(Invalid(format!("`{name}` must be a number from {min} to {max}, not `{value}`"))),
            },
            (Kind::Count { range: [min, max], .. }, value) => match value {
                Value::Number(x) if (min..=max).contains(&x) && x.fract() == 0.0 => Ok(*x),
                _ => Err(Invalid(format!(
                    "`{name}` must be a whole number from {min} to {max}, not `{value}`"
                ))),
            },
        }
    }

    /// The inverse of [`Param::check`].
    pub fn value(&self, number: f64) -> Value {
        match self.kind {
            Kind::Choice(choices) => Value::Name(choices[number as usize].0.to_owned()),
            _ => Value::Number(number),
        }
    }
}

/// A place that holds one parameter's value. `number!` and `choice!` make such types.
pub trait Setting {
    /// Its name, range and help.
    fn param(&self) -> &'static Param;
    /// Its value. A choice counts from 0.
    fn number(&self) -> f64;
    /// Stores a number that [`Param::check`] has passed.
    fn store(&mut self, number: f64);
}

/// Anything that has parameters.
pub trait Tunable {
    /// Every parameter that it holds.
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        Vec::new()
    }
}

/// Gives each value to the setting that has its name.
pub fn assign(values: &[(String, Value)], mut settings: Vec<&mut dyn Setting>) -> Result<(), Invalid> {
    let names: Vec<_> = settings.iter().map(|setting| setting.param().name).collect();
    for (name, value) in values {
        let setting = settings.iter_mut().find(|setting| setting.param().name == name);
        let setting = setting.ok_or_else(|| Invalid::unknown("parameter", name, &names))?;
        setting.store(setting.param().check(value)?);
    }
    Ok(())
}

/// A value as the user gave it, before it meets its parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Name(String),
}

impl Value {
    /// A number if the text is one, and otherwise a name.
    pub fn parse(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Name(text.to_owned()), Self::Number)
    }

    /// Splits `NAME=VALUE`.
    pub fn parse_assignment(text: &str) -> Result<(String, Self), Invalid> {
        let (name, value) = text.rsplit_once('=').unwrap_or((text, ""));
        let (name, value) = (name.trim(), value.trim());
        require!(!name.is_empty() && !value.is_empty(), "write NAME=VALUE, such as alpha=0.3");
        Ok((name.to_owned(), Self::parse(value)))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) if number.abs() >= 1e16 => write!(f, "{number:e}"),
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(x) if x.fract() == 0.0 && x.abs() < 1e16 => serializer.serialize_i64(*x as i64),
            Self::Number(x) => serializer.serialize_f64(*x),
            Self::Name(name) => serializer.serialize_str(name),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // ron's own dynamic value narrows floats only where no bit is lost.
        match ron::Value::deserialize(deserializer)? {
            ron::Value::Number(number) => Ok(Self::Number(number.into_f64())),
            ron::Value::String(name) => Ok(Self::Name(name)),
            _ => Err(de::Error::custom("expected a number, or a choice's name in double quotes")),
        }
    }
}
