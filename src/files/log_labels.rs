//! Numbers a log's labels, so that two spellings of one label are one state.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::ASKS;
use crate::words::{Invalid, shorten};

/// Numbers labels in the order in which they first appear.
#[derive(Default)]
pub(super) struct Labels {
    numbers: foldhash::HashMap<smallvec::SmallVec<[u8; 16]>, u32>,
    pub names: Vec<String>,
    ignores_case: bool,
    /// Whether any label has been spelled with needless decimals.
    has_decimals: bool,
}

impl Labels {
    pub fn new(ignores_case: bool) -> Self {
        Self { ignores_case, ..Self::default() }
    }

    pub fn number(&mut self, label: &str) -> u32 {
        // An apostrophe only guards a label from a spreadsheet, and a column with a gap turns 7 into 7.0.
        let label =
            label.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(label);
        let is_whole = |(whole, decimals): &(&str, &str)| {
            whole.parse::<i64>().is_ok()
                // Three zeros may be thousands.
                && !matches!(decimals.len(), 0 | 3)
                && decimals.bytes().all(|digit| digit == b'0')
        };
        let plain = label.split_once(['.', ',']).filter(is_whole).map_or(label, |(whole, _)| whole);
        let key: Cow<str> = if plain.is_ascii() { plain.into() } else { plain.nfc().collect() };
        let key = if self.ignores_case { key.to_lowercase().into() } else { key };
        if let Some(&number) = self.numbers.get(key.as_bytes()) {
            // Where both spellings occur, the plain one is the log's own.
            if self.has_decimals && self.names[number as usize].len() > label.len() {
                label.clone_into(&mut self.names[number as usize]);
            }
            return number;
        }
        self.has_decimals |= plain.len() < label.len();
        self.numbers.insert(key.as_bytes().into(), self.names.len() as u32);
        self.names.push(label.to_owned());
        self.names.len() as u32 - 1
    }

    /// Refuses `7` beside `7,000` or `7.000`, unless another label shows that the mark groups thousands.
    pub fn check_thousands(&self) -> Result<(), Invalid> {
        let grouped = self.names.iter().filter_map(|name| Some((name, name.split_once(['.', ','])?)));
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
        for name in self.names.iter().filter(|name| name.chars().any(char::is_alphabetic)) {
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
