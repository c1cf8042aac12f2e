//! Finds a log's header and its separator.

use super::ImportOptions;
use super::log_columns::twins;
use super::log_roles::Role;
use crate::error::{Invalid, require};

/// A state, an action and a reward.
const NEEDED: usize = 3;
const MAX_COLUMNS: usize = 1000;
const SEPARATORS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
/// A header is looked for in this many lines.
const SEARCHED_LINES: usize = 200;

/// The line that names a log's columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    /// How many lines come before it.
    pub line: usize,
    pub separator: u8,
    pub names: Vec<String>,
    /// How many of its names are known.
    known: usize,
    /// Whether each row begins with a name of its own that the header has no cell for, as R writes them.
    pub(super) has_row_names: bool,
}

/// Spaces may pad a column, so several count as one.
fn cells(line: &str, separator: u8) -> Vec<String> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).delimiter(separator).from_reader(line.as_bytes());
    let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
    record
        .iter()
        .filter(|cell| separator != b' ' || !cell.is_empty())
        .map(|cell| cell.trim().to_owned())
        .collect()
}

/// How many different things these names are known to stand for.
fn known(names: &[String], options: &ImportOptions) -> usize {
    let given = |name: &String| {
        options.columns.iter().find(|given| given.1.eq_ignore_ascii_case(name)).map(|given| given.0)
    };
    let mut roles: Vec<Role> =
        names.iter().filter_map(|name| given(name).or_else(|| Role::of_header(name))).collect();
    if !roles.is_empty() && !twins(names, &Vec::from_iter(0..names.len())).is_empty() {
        roles.extend([Role::State, Role::NextState]);
    }
    Role::all().filter(|role| roles.contains(role)).count()
}

impl Header {
    /// The line that names the most roles, and of those the first with the most cells.
    pub(super) fn find(opening: &str, options: &ImportOptions) -> Result<Self, Invalid> {
        let mut best = ((0, 0, false, false), Self::default());
        for (line, text) in opening.lines().enumerate().take(SEARCHED_LINES) {
            // `np.savetxt` writes its header as a comment.
            let (text, is_comment) = text.strip_prefix("# ").map_or((text, false), |text| (text, true));
            for separator in SEPARATORS {
                let names = cells(text, separator);
                require!(
                    names.len() <= MAX_COLUMNS || best.0.0 >= NEEDED,
                    "line {}: the limit is {MAX_COLUMNS} columns",
                    line + 1
                );
                // A row of data may have labels such as `a` or `s2`, but it has a number too.
                let has_a_number = names.iter().any(|name| name.replace(',', ".").parse::<f64>().is_ok());
                let known = Some(known(&names[..names.len().min(MAX_COLUMNS)], options))
                    .filter(|&known| !has_a_number || known > NEEDED)
                    .unwrap_or(0);
                let filled = names.iter().filter(|name| !name.is_empty()).count();
                // A title can mention states and rewards, so words count as columns only if most are known.
                let looks_like_prose =
                    known < NEEDED || filled > 2 * known || separator == b' ' && text.contains([',', ';']);
                let is_bare_numbers =
                    has_a_number && !is_comment && names.iter().all(|name| name.parse::<f64>().is_ok());
                let rank = (known, filled.min(NEEDED + 1), !is_comment, separator != b' ');
                if !((separator == b' ' || is_comment) && looks_like_prose && !is_bare_numbers)
                    && rank > best.0
                {
                    best = (rank, Self { line, separator, names, known, has_row_names: false });
                }
            }
        }
        require!(!opening.trim().is_empty(), "the log is empty");
        require!(
            best.0.1 >= NEEDED || best.0.0 > 1,
            "no line has the columns of a log, such as `state,action,reward,next_state`"
        );
        Ok(best.1.fitted_to_its_rows(opening))
    }

    fn fitted_to_its_rows(mut self, opening: &str) -> Self {
        let mut lines = opening.lines().skip(self.line);
        let own = lines.next().unwrap_or_default();
        let Some(row) = lines.find(|line| !line.trim().is_empty() && !line.starts_with('#')) else {
            return self;
        };
        let width = self.names.len();
        // The header that `np.savetxt` is given need not have the separator of its rows.
        if own.starts_with("# ") && cells(row, self.separator).len() != width {
            self.separator = SEPARATORS
                .into_iter()
                .find(|&other| cells(row, other).len() == width)
                .unwrap_or(self.separator);
        }
        // Between bare commas, a cell too many is more likely a decimal comma.
        let may_be_rs =
            own.starts_with('"') && row.starts_with('"') || matches!(self.separator, b' ' | b'\t');
        let row = cells(row, self.separator);
        let is_row_name = |name: &String| name.parse::<u64>().is_ok();
        self.has_row_names =
            may_be_rs && row.len() == width + 1 && is_row_name(&row[0]) && !row[width].is_empty();
        self
    }

    /// Whether its names leave no doubt that the file is a log.
    pub(super) fn is_clearly_a_logs(&self) -> bool {
        self.known >= NEEDED && self.names.iter().any(|name| Role::of_header(name) == Some(Role::Action))
    }
}
