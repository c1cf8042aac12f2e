//! Numbers a file's labels, so that two spellings of one label are one state.

use std::borrow::Cow;

use super::spelling::usual_spelling;
use super::{ASKS, as_cell};
use crate::error::Invalid;
use crate::format::{printable, shorten};

/// Numbers labels in the order in which they first appear.
#[derive(Default)]
pub(super) struct Labels {
    numbers: foldhash::HashMap<smallvec::SmallVec<[u8; 16]>, u32>,
    pub names: Vec<String>,
    ignores_case: bool,
    /// Whether any number has been spelled with needless decimals.
    has_decimals: bool,
    /// Those that were marked as exact, and so are in no doubt.
    exact: foldhash::HashSet<u32>,
}

/// Follows an exact label that ends in a space or an apostrophe, which would otherwise be lost.
const GUARD: &str = "'.";

/// Cells for these names that read back as different labels, and that no spreadsheet runs.
pub(super) fn spell_apart(names: Vec<String>) -> Vec<String> {
    const LONGEST: usize = 1000;
    let (mut loosely, mut used) = (Labels::new(true), foldhash::HashSet::default());
    let names: Vec<String> = (names.iter().enumerate())
        .map(|(index, name)| {
            let name = shorten(&printable(name), LONGEST);
            if used.insert(name.clone()) { name } else { format!("{name} #{index}") }
        })
        .collect();
    let numbers: Vec<u32> = names.iter().map(|name| loosely.number(name.trim())).collect();
    let mut sharers = vec![0; loosely.names.len()];
    numbers.iter().for_each(|&number| sharers[number as usize] += 1);
    let has_doubtful_marks = loosely.check_thousands().is_err();
    let cell = |(name, number): (String, u32)| {
        let is_plain = sharers[number as usize] == 1
            && !has_doubtful_marks
            && !name.is_empty()
            && name.trim() == name
            && !name.starts_with('\'');
        match name.chars().last() {
            _ if is_plain && as_cell(&name) == name => name,
            Some(last) if last == '\'' || last.is_whitespace() || name.ends_with(GUARD) => {
                format!("'{name}{GUARD}")
            }
            _ => format!("'{name}"),
        }
    };
    names.into_iter().zip(numbers).map(cell).collect()
}

impl Labels {
    pub fn new(ignores_case: bool) -> Self {
        Self { ignores_case, ..Self::default() }
    }

    /// The label's number. An apostrophe before it means that it is to be taken exactly as it stands.
    pub fn number(&mut self, label: &str) -> u32 {
        if let Some(exact) = label.strip_prefix('\'').filter(|rest| !rest.ends_with('\'')) {
            let exact = exact.strip_suffix(GUARD).unwrap_or(exact);
            let number = self.number_of(exact.into(), exact);
            self.exact.insert(number);
            return number;
        }
        if let Some(&number) = self.numbers.get(label.as_bytes()) {
            // Where both 7 and 7.0 occur, the plain one is the file's own.
            if self.has_decimals
                && self.names[number as usize].len() > label.len()
                && !label.ends_with([')', ']'])
            {
                label.clone_into(&mut self.names[number as usize]);
            }
            return number;
        }
        let usual = usual_spelling(label);
        let has_decimals =
            usual.len() < label.len() && label.starts_with(&*usual) && !label.contains(['e', 'E']);
        self.has_decimals |= has_decimals;
        // NumPy's own wrappers and exponents are no part of a name.
        let is_numpys = label.contains("np.")
            || label.contains("array(")
            || !has_decimals && !label.ends_with([')', ']']);
        let name = if is_numpys { &usual } else { label };
        let key = if self.ignores_case { usual.to_lowercase().into() } else { usual.clone() };
        let is_alias = key != label;
        let number = self.number_of(key, name);
        if is_alias {
            self.numbers.insert(label.as_bytes().into(), number);
        }
        number
    }

    fn number_of(&mut self, key: Cow<str>, name: &str) -> u32 {
        *self.numbers.entry(key.as_bytes().into()).or_insert_with(|| {
            self.names.push(name.to_owned());
            self.names.len() as u32 - 1
        })
    }

    fn open_to_doubt(&self) -> impl Iterator<Item = &String> {
        (0..).zip(&self.names).filter(|(number, _)| !self.exact.contains(number)).map(|(_, name)| name)
    }

    /// Refuses `7` beside `7,000` or `7.000`, unless another label shows that the mark groups thousands.
    pub fn check_thousands(&self) -> Result<(), Invalid> {
        let grouped = self.open_to_doubt().filter_map(|name| Some((name, name.split_once(['.', ','])?)));
        let (round, others): (Vec<_>, Vec<_>) = grouped
            .filter(|(_, (whole, rest))| whole.parse::<i64>().is_ok() && rest.len() == 3)
            .partition(|(_, (_, rest))| *rest == "000");
        match round.iter().find(|(_, (whole, _))| self.numbers.contains_key(whole.as_bytes())) {
            Some((name, (whole, _))) if others.is_empty() => Err(Invalid(format!(
                "the labels `{whole}` and `{name}` may or may not be one; write them without a decimal or thousands mark"
            ))),
            _ => Ok(()),
        }
    }

    /// Refuses labels that differ only in letter case, since they may or may not be one.
    pub fn check_case(&self) -> Result<(), Invalid> {
        let mut seen = foldhash::HashMap::default();
        for name in self.open_to_doubt().filter(|name| name.chars().any(char::is_alphabetic)) {
            if let Some(other) = seen.insert(name.to_lowercase(), name) {
                let [other, name] = [other, name].map(|label| shorten(label, 30));
                return Err(Invalid(format!(
                    "the labels `{other}` and `{name}` differ only in letter case{ASKS} is meant with `--case same` or `--case different`"
                )));
            }
        }
        Ok(())
    }
}
