//! The macros that declare parameters.

use serde::{Deserialize, Deserializer, de};

use super::{Param, Setting, Value};

/// Marks a parameter that a preset leaves out, where its default depends on the rest of the preset.
pub fn left_out<S: Setting + Default>() -> S {
    let mut setting = S::default();
    setting.store(f64::NAN);
    setting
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
            /// Its name, range and help.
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

        impl $crate::param::Tunable for $type {
            fn settings(&mut self) -> Vec<&mut dyn $crate::param::Setting> {
                vec![self]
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
            /// Every choice, the default first.
            pub const ALL: &'static [Self] = &[$(Self::$option),+];
            /// Its name, choices and help.
            pub const PARAM: &'static $crate::param::Param = &$crate::param::Param {
                name: $name,
                label: $label,
                help: concat!($($help),+).trim_ascii(),
                default: 0.0,
                kind: $crate::param::Kind::Choice(&[$((stringify!($option), $option_label)),+]),
                live: $live,
            };

            /// Its name in the window.
            pub fn label(self) -> &'static str {
                [$($option_label),+][self as usize]
            }
        }

        impl Default for $type {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl $crate::param::Tunable for $type {
            fn settings(&mut self) -> Vec<&mut dyn $crate::param::Setting> {
                vec![self]
            }
        }

        impl $crate::param::Setting for $type {
            fn param(&self) -> &'static $crate::param::Param {
                Self::PARAM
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

/// Declares a group of parameters, which a preset writes as `(name: value, ...)`.
#[macro_export]
macro_rules! settings {
    ($(#[$doc:meta])* pub struct $type:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty),+ $(,)? }) => {
        /// Parameters that a preset gives together.
        ///
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $type {
            $(#[doc = concat!("Written `", stringify!($field), "` in a preset.")] $(#[$attribute])* pub $field: $kind),+
        }

        impl $crate::param::Tunable for $type {
            fn settings(&mut self) -> Vec<&mut dyn $crate::param::Setting> {
                [$($crate::param::Tunable::settings(&mut self.$field)),+].into_iter().flatten().collect()
            }
        }
    };
}
