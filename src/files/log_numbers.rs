//! A column of numbers as spreadsheets write them, with a point or a comma for the decimals.

use super::ASKS;
use crate::error::Invalid;
use crate::format::shorten;

#[derive(Default)]
pub(super) struct NumberColumn {
    /// Whether a cell has shown beyond doubt that its decimal mark is a point, or a comma.
    has_points: bool,
    has_commas: bool,
    /// The rows that hold such as `1,234`, which were read as decimals, each with its mark.
    in_doubt: Vec<(u32, char)>,
    /// For each mark, the first such line and its text.
    examples: Vec<(char, u64, String)>,
}

/// Whether this could be a whole number with `mark` between its thousands.
fn is_grouped(text: &str, mark: char) -> bool {
    let mut groups = text.trim_start_matches(['+', '-']).split(mark);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    groups
        .next()
        .is_some_and(|first| (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

impl NumberColumn {
    pub fn read(&mut self, cell: &str, row: usize, line: impl FnOnce() -> u64) -> Option<f64> {
        let tidied;
        let text = if cell.is_ascii() && !cell.contains([' ', '\'']) {
            cell
        } else {
            let spaced =
                cell.replace(['−', '–'], "-").replace(['\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'], " ");
            let whole = spaced.split(['.', ',']).next()?;
            tidied = (!whole.contains(' ') || is_grouped(whole, ' '))
                .then(|| whole.replace(' ', "") + &spaced[whole.len()..])?;
            &tidied
        };
        let Some(at) = text.rfind(['.', ',']) else { return text.parse().ok() };
        let (mark, other) = if text[at..].starts_with('.') { ('.', ',') } else { (',', '.') };
        let (whole, decimals) = (&text[..at], &text[at + 1..]);
        if whole.contains(mark) {
            self.saw(other);
            return is_grouped(text, mark).then(|| text.replace(mark, "").parse().ok())?;
        } else if is_grouped(text, mark) {
            self.in_doubt.push((row as u32, mark));
            if self.examples.iter().all(|example| example.0 != mark) {
                self.examples.push((mark, line(), shorten(cell, 30)));
            }
        } else {
            self.saw(mark);
        }
        match (mark, whole.contains(other)) {
            ('.', false) => text.parse().ok(),
            (_, true) if !is_grouped(whole, other) => None,
            _ => format!("{}.{decimals}", whole.replace(other, "")).parse().ok(),
        }
    }

    fn saw(&mut self, decimal_mark: char) {
        *if decimal_mark == '.' { &mut self.has_points } else { &mut self.has_commas } = true;
    }

    /// The rows whose mark separates thousands after all. Without a word from the user, the rest of the
    /// column decides, and failing that the file's separator, where that leaves no doubt.
    pub fn thousands(
        self,
        given: Option<char>,
        separator: u8,
    ) -> Result<impl Iterator<Item = usize>, Invalid> {
        let shown = (self.has_points != self.has_commas).then_some(if self.has_points { '.' } else { ',' });
        let decimal = given.or(shown);
        let usual = if separator == b';' { ',' } else { '.' };
        if let Some((_, line, text)) =
            self.examples.iter().find(|example| decimal.is_none() && (example.0 != usual || self.has_points))
        {
            return Err(Invalid(format!(
                "line {line}: the reward `{text}` could have decimals or thousands{ASKS} mark is decimal with `--decimal .` or `--decimal ,`"
            )));
        }
        Ok(self
            .in_doubt
            .into_iter()
            .filter(move |(_, mark)| *mark != decimal.unwrap_or(usual))
            .map(|(row, _)| row as usize))
    }
}
