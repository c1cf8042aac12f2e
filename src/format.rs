//! Numbers and text as people read them.

use std::borrow::Cow;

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
}
