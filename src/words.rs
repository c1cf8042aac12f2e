//! Wording that every layer shares: complaints about input, and numbers as people read them.

use std::borrow::Cow;
use std::fmt::Display;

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
            return Err($crate::words::Invalid(format!($($message)+)).into());
        }
    };
}
pub(crate) use require;

/// At most `limit` characters, with an ellipsis if some were cut.
pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// A number with exactly this many decimals and a real minus sign.
pub fn fixed(value: f64, decimals: usize) -> String {
    let size = value.abs();
    let digits = match size {
        _ if size.is_nan() => return "–".to_owned(),
        f64::INFINITY => "∞".to_owned(),
        1e7.. => format!("{size:.2e}"),
        _ => format!("{size:.decimals$}"),
    };
    let rounds_to_zero = digits.chars().all(|c| c == '0' || c == '.');
    if value < 0.0 && !rounds_to_zero { format!("−{digits}") } else { digits }
}

/// A number to about this many significant digits, with no trailing zeros.
pub fn significant(value: f64, digits: i32) -> String {
    let size = value.abs();
    if size > 0.0 && size < 1e-5 {
        return format!("{value:.1e}").replace('-', "−");
    }
    let whole_digits = if size.is_normal() { size.log10().floor() as i32 + 1 } else { 1 };
    let text = fixed(value, (digits - whole_digits).max(0) as usize);
    if text.contains('.') && !text.contains('e') {
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        text
    }
}

/// A number that may be typed as a fraction, as a percentage or with a decimal comma.
pub fn parse_share(text: &str) -> Option<f64> {
    let number = |text: &str| text.trim().replace(',', ".").parse::<f64>().ok();
    let share = match (text.split_once('/'), text.strip_suffix('%')) {
        (Some((above, below)), _) => number(above)? / number(below)?,
        (_, Some(percent)) => number(percent)? / 100.0,
        _ => number(text)?,
    };
    share.is_finite().then_some(share)
}

/// A share as a whole percentage, which is 0% or 100% only if the share is exactly so.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        size if size.is_nan() => "–".to_owned(),
        size if size > 0.0 && size < 0.5 => "<1%".to_owned(),
        size if (99.5..100.0).contains(&size) => ">99%".to_owned(),
        size => format!("{size:.0}%"),
    }
}

/// Text with its control characters spelled out, so that it stays on one line and cannot steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// A count with its thousands separated.
pub fn count(value: impl TryInto<u64>) -> String {
    indicatif::HumanCount(value.try_into().unwrap_or(u64::MAX)).to_string()
}

/// A count and its noun: "1 step", "2,000 steps".
pub fn counted(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well() {
        assert_eq!(fixed(-0.001, 2), "0.00");
        assert_eq!(fixed(f64::NEG_INFINITY, 2), "−∞");
        assert_eq!(significant(-20.7077, 3), "−20.7");
        assert_eq!(significant(-100.0, 2), "−100");
        assert_eq!(significant(0.04, 4), "0.04");
        assert_eq!(counted(2000, "step"), "2,000 steps");
    }

    #[test]
    fn a_near_name_is_offered_and_a_far_one_gets_the_list() {
        let advice = |found| Invalid::unknown("field", found, ["alpha", "gamma"]).0;
        assert!(advice("alpah").ends_with("did you mean `alpha`?"));
        assert!(advice("speed").ends_with("`alpha`, `gamma`"));
    }
}
