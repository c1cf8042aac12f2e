//! Declares a parameter once. Presets, validation, `--set` and the sliders all read the declaration.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::words::{Invalid, require};

/// Everything that is known about one parameter.
#[derive(Debug, PartialEq)]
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
#[derive(Debug, PartialEq)]
pub enum Kind {
    /// A number in `range`. Its slider covers the part that is usually wanted.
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

/// A place that holds one parameter's value. [`number!`] and [`choice!`] make such types.
pub trait Setting {
    fn param(&self) -> &'static Param;
    fn number(&self) -> f64;
    /// Stores a number that [`Param::check`] has passed.
    fn store(&mut self, number: f64);
}

/// Anything that has parameters.
pub trait Tunable {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        Vec::new()
    }
}

/// A value as the user gave it, before it meets its parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Name(String),
}

impl Value {
    /// Splits `NAME=VALUE`.
    pub fn parse_assignment(text: &str) -> Result<(String, Self), Invalid> {
        let (name, value) = text.rsplit_once('=').unwrap_or((text, ""));
        let (name, value) = (name.trim(), value.trim());
        require!(!name.is_empty() && !value.is_empty(), "write NAME=VALUE, such as alpha=0.3");
        Ok((name.to_owned(), value.parse().map_or_else(|_| Self::Name(value.to_owned()), Self::Number)))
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

/// Reads a number for `param`. Checking it here lets the parser name the line.
pub fn read_number<'de, D: Deserializer<'de>>(param: &Param, deserializer: D) -> Result<f64, D::Error> {
    let number = f64::deserialize(deserializer).map_err(|_| {
        de::Error::custom(format!("`{}` must be a plain number, such as {}", param.name, param.default))
    })?;
    param.check(&Value::Number(number)).map_err(de::Error::custom)
}

/// Declares a numeric parameter as a type of its own. The doc comment is its help text.
#[macro_export]
macro_rules! number {
    ($(#[doc = $help:literal])+ $type:ident($name:literal, $label:literal) = $default:literal,
     $kind:ident $range:expr, slider $slider:expr, live $live:literal) => {
        $(#[doc = $help])+
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $type(pub f64);

        impl $type {
            pub const PARAM: &'static $crate::param::Param = &$crate::param::Param {
                name: $name,
                label: $label,
                help: concat!($($help),+).trim_ascii(),
                default: $default,
                kind: $crate::param::Kind::$kind { range: $range, slider: $slider },
                live: $live,
            };
        }

        impl Default for $type {
            fn default() -> Self {
                Self($default)
            }
        }

        impl $crate::param::Setting for $type {
            fn param(&self) -> &'static $crate::param::Param {
                Self::PARAM
            }
            fn number(&self) -> f64 {
                self.0
            }
            fn store(&mut self, number: f64) {
                self.0 = number;
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $crate::param::Value::Number(self.0).serialize(serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::param::read_number(Self::PARAM, deserializer).map(Self)
            }
        }
    };
}

/// Declares a parameter that is one of a few named options. The first is the default.
#[macro_export]
macro_rules! choice {
    ($(#[doc = $help:literal])+ $type:ident($name:literal, $label:literal), live $live:literal
     { $($option:ident: $option_label:literal),+ $(,)? }) => {
        $(#[doc = $help])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $type {
            $(#[doc = $option_label] $option),+
        }

        impl $type {
            pub const ALL: &'static [Self] = &[$(Self::$option),+];

            pub fn label(self) -> &'static str {
                [$($option_label),+][self as usize]
            }
        }

        impl Default for $type {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl $crate::param::Setting for $type {
            fn param(&self) -> &'static $crate::param::Param {
                const PARAM: $crate::param::Param = $crate::param::Param {
                    name: $name,
                    label: $label,
                    help: concat!($($help),+).trim_ascii(),
                    default: 0.0,
                    kind: $crate::param::Kind::Choice(&[$((stringify!($option), $option_label)),+]),
                    live: $live,
                };
                &PARAM
            }
            fn number(&self) -> f64 {
                *self as usize as f64
            }
            fn store(&mut self, number: f64) {
                *self = Self::ALL[number as usize];
            }
        }
    };
}
