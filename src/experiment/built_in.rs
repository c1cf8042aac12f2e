//! The files of `presets/`, in teaching order.

macro_rules! embed {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../presets/", $name, ".ron")))),+]
    };
}

/// Each built-in preset's name and text.
pub const PRESETS: &[(&str, &str)] = embed![
    "value-iteration",
    "policy-iteration",
    "reward-grid",
    "cliff-walking",
    "off-policy",
    "frozen-lake",
    "homework-grid",
];

/// The one that the window opens with.
pub const DEFAULT: &str = "cliff-walking";
