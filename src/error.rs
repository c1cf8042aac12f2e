//! Complaints about input, which every layer shares.

use std::fmt::Display;

use crate::format::shorten;

/// Input that cannot be used. The text names the place, the cause and what would be right.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl Invalid {
    /// Adds the enclosing place, such as a file or a field.
    pub fn at(self, place: impl Display) -> Self {
        Self(format!("{place}: {}", self.0))
    }

    /// Quotes a name that does not exist, and offers the nearest one that does.
    pub fn unknown(what: &str, found: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        const LISTED: usize = 24;
        let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
        let found = shorten(found, 60);
        let likeness = |name: &String| {
            strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &found.to_lowercase())
        };
        let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let advice = match nearest {
            None => "there are none".to_owned(),
            Some(name) if likeness(name) >= 0.55 => format!("did you mean `{name}`?"),
            Some(_) => {
                let more = if known.len() > LISTED { ", …" } else { "" };
                format!("the choices are `{}`{more}", known[..known.len().min(LISTED)].join("`, `"))
            }
        };
        Self(format!("unknown {what} `{found}`; {advice}"))
    }
}

/// Returns an [`Invalid`] with this message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Invalid(format!($($message)+)).into());
        }
    };
}
pub(crate) use require;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_name_is_offered_and_a_far_one_gets_the_list() {
        let advice = |found| Invalid::unknown("field", found, ["alpha", "gamma"]).0;
        assert!(advice("alpah").ends_with("did you mean `alpha`?"));
        assert!(advice("speed").ends_with("`alpha`, `gamma`"));
    }
}
