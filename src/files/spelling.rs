//! One spelling for the many ways in which Python and NumPy print a number or a tuple.

use std::borrow::Cow;
use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

const MAX_DEPTH: usize = 8;

/// The label as Python would print it, if it is a tuple, an array or a number in another spelling.
pub(super) fn usual_spelling(label: &str) -> Cow<'_, str> {
    if label.ends_with([')', ']']) || label.starts_with("np.") {
        let mut rest = label;
        if let Some(value) = value(&mut rest, 0).filter(|_| rest.is_empty()) {
            return value.into();
        }
    }
    // `np.savetxt` writes 7 as 7.000000000000000000e+00.
    if label.contains('.')
        && label.contains(['e', 'E'])
        && let Ok(number) = label.parse::<f64>()
    {
        return (number + 0.0).to_string().into();
    }
    // A column with a gap turns 7 into 7.0. Three zeros may be thousands.
    let is_whole = |(whole, decimals): &(&str, &str)| {
        whole.parse::<i64>().is_ok()
            && !matches!(decimals.len(), 0 | 3)
            && decimals.bytes().all(|digit| digit == b'0')
    };
    let plain = label.split_once(['.', ',']).filter(is_whole).map_or(label, |(whole, _)| whole);
    if plain.is_ascii() { plain.into() } else { plain.nfc().collect() }
}

/// Reads one value from the front of `rest`.
fn value(rest: &mut &str, depth: usize) -> Option<String> {
    let callee = rest.split_once('(').map(|(name, _)| name).filter(|name| {
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "._".contains(c));
        is_name && (name.starts_with("np.") || ["array", "tensor"].contains(name))
    });
    if depth > MAX_DEPTH {
        return None;
    } else if let Some(callee) = callee {
        // Only the first argument is data. The others are such as `dtype=int32`.
        *rest = &rest[callee.len()..];
        return items(rest, depth)?.into_iter().next();
    }
    match rest.chars().next()? {
        '(' | '[' => {
            let mut items = items(rest, depth)?;
            // Gymnasium's `reset` gives a state and a dictionary.
            items.pop_if(|last| depth == 0 && last.starts_with('{'));
            if depth == 0 && items.len() == 1 { items.pop() } else { Some(format!("({})", items.join(", "))) }
        }
        open @ ('\'' | '"' | '{') => {
            let (inside, after) = rest[1..].split_once(if open == '{' { '}' } else { open })?;
            *rest = after;
            Some(if open == '{' { format!("{{{inside}}}") } else { format!("'{inside}'") })
        }
        _ => {
            let (word, after) =
                rest.split_at(rest.find([',', ' ', ')', ']', '(', '[']).unwrap_or(rest.len()));
            *rest = after;
            Some(match (word, word.parse::<f64>()) {
                ("", _) => return None,
                ("np.True_", _) => "True".to_owned(),
                ("np.False_", _) => "False".to_owned(),
                (_, Ok(number)) if word.contains('.') => (number + 0.0).to_string(),
                _ => word.to_owned(),
            })
        }
    }
}

/// Reads values between brackets. Commas separate them, or else spaces do, but never both.
fn items(rest: &mut &str, depth: usize) -> Option<Vec<String>> {
    let close = if rest.starts_with('(') { ')' } else { ']' };
    let (mut items, mut commas) = (Vec::new(), 0);
    *rest = rest[1..].trim_start();
    while !rest.starts_with(close) {
        items.push(value(rest, depth + 1)?);
        commas += usize::from(rest.trim_start().starts_with(','));
        *rest = rest.trim_start().strip_prefix(',').unwrap_or(rest).trim_start();
    }
    *rest = &rest[1..];
    (commas == 0 || commas + 1 >= items.len()).then_some(items)
}

/// The positions of these labels in numerical order, if all are numbers or tuples of numbers, and otherwise as they are.
pub fn numerical_order(labels: &[String]) -> Vec<usize> {
    let numbers = |label: &String| -> Option<smallvec::SmallVec<[f64; 2]>> {
        let parts = usual_spelling(label).replace(['(', ')'], "");
        parts.split(", ").map(|part| part.parse().ok().filter(|number: &f64| number.is_finite())).collect()
    };
    let mut order: Vec<usize> = (0..labels.len()).collect();
    if let Some(keys) = labels.iter().map(numbers).collect::<Option<Vec<_>>>() {
        order.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).unwrap_or(Ordering::Equal));
    }
    order
}

/// A cell that says yes or no. An empty one says no.
pub(super) fn flag(cell: &str) -> Option<bool> {
    const WORDS: [(&str, &str); 9] = [
        ("1", "0"),
        ("true", "false"),
        ("yes", "no"),
        ("t", "f"),
        ("y", "n"),
        ("np.True_", "np.False_"),
        ("wahr", "falsch"),
        ("vrai", "faux"),
        ("verdadero", "falso"),
    ];
    let known =
        WORDS.iter().find_map(|(yes, no)| [no, yes].iter().position(|word| cell.eq_ignore_ascii_case(word)));
    let number = || [0.0, 1.0].iter().position(|flag| cell.replace(',', ".").parse() == Ok(*flag));
    known.or(cell.is_empty().then_some(0)).or_else(number).map(|flag| flag == 1)
}
