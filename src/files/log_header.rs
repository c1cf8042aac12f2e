//! Finds a log's header, its separator, and which column is which.

use crate::words::{Invalid, require, shorten};

/// The columns of a log. The last may be left out.
pub const ROLES: [&str; 5] = ["state", "action", "reward", "next_state", "done"];
pub(super) const REWARD: usize = 2;
const NEEDED: usize = 4;

/// The names that each goes by, as [`plain`] leaves them.
const NAMES: [&[&str]; 5] = [
    &["s", "st", "state", "states", "currentstate", "obs", "observation"],
    &["a", "at", "action", "actions", "act"],
    &["r", "rt", "rt1", "reward", "rewards", "rew"],
    &[
        "sp",
        "s2",
        "st1",
        "snext",
        "nexts",
        "statep",
        "sprime",
        "stateprime",
        "nextstate",
        "nextstates",
        "statenext",
        "newstate",
        "nextobs",
        "obsnext",
        "nextobservation",
    ],
    &[
        "done",
        "dones",
        "isdone",
        "terminated",
        "terminal",
        "terminals",
        "terminations",
        "isterminal",
        "ended",
        "finished",
    ],
];
/// A complaint that the user can settle goes on with these words, and then with advice for the command line.
pub const ASKS: &str = "; say which";
const SEPARATORS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
/// A header is looked for in this many lines.
const SEARCHED_LINES: usize = 200;

/// By role, the name or the position from 1 that the user gave for its column.
pub type Columns = [Option<String>; 5];

/// The line that names a log's columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    /// How many lines come before it.
    pub line: usize,
    pub separator: u8,
    pub names: Vec<String>,
}

/// In lower case, with a prime as `p`, and without punctuation or a unit in brackets.
fn plain(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let name = name.split_once(" (").or(name.split_once(" [")).map_or(&name[..], |(name, _unit)| name);
    let primed = name.ends_with(['\'', '′', '’']) || name == "s_";
    name.chars().filter(|c| c.is_alphanumeric()).chain(primed.then_some('p')).collect()
}

impl Header {
    /// The line that names the most roles, and of those the first with the most cells.
    pub(super) fn find(opening: &str, columns: &Columns) -> Result<Self, Invalid> {
        let mut best = ((0, 0, false), Self::default());
        for (line, text) in opening.lines().enumerate().take(SEARCHED_LINES) {
            for separator in SEPARATORS {
                let mut reader = csv::ReaderBuilder::new()
                    .has_headers(false)
                    .delimiter(separator)
                    .from_reader(text.as_bytes());
                let Some(Ok(cells)) = reader.records().next() else { continue };
                let names: Vec<String> = cells.iter().map(|cell| cell.trim().to_owned()).collect();
                let header = Self { line, separator, names };
                let named =
                    (0..ROLES.len()).filter(|&role| !header.candidates(role, columns).is_empty()).count();
                // A row of data may have labels such as `a` or `s2`, but it has a number too.
                let has_a_number =
                    header.names.iter().any(|name| name.replace(',', ".").parse::<f64>().is_ok());
                let named = if has_a_number && named < NEEDED { 0 } else { named };
                let filled = header.names.iter().filter(|name| !name.is_empty()).count();
                // A title can mention states and rewards, so words count as columns only if most are known.
                let is_prose =
                    separator == b' ' && (named < NEEDED || filled > 2 * named || text.contains([',', ';']));
                let rank = (named, filled.min(NEEDED), separator != b' ');
                if !is_prose && !text.starts_with("# ") && rank > best.0 {
                    best = (rank, header);
                }
            }
        }
        require!(!opening.trim().is_empty(), "the log is empty");
        require!(
            best.0.1 >= NEEDED || best.0.0 > 1,
            "no line has the four columns of a log, such as `state,action,reward,next_state`"
        );
        Ok(best.1)
    }

    fn candidates(&self, role: usize, columns: &Columns) -> Vec<usize> {
        let having = |is_it: &dyn Fn(&str) -> bool| {
            (0..self.names.len()).filter(|&column| is_it(&self.names[column])).collect::<Vec<_>>()
        };
        let Some(given) = &columns[role] else {
            let is_given =
                |name: &str| columns.iter().flatten().any(|given| given.eq_ignore_ascii_case(name));
            return having(&|name| NAMES[role].contains(&&*plain(name)) && !is_given(name));
        };
        let position =
            given.parse::<usize>().ok().filter(|position| (1..=self.names.len()).contains(position));
        let exact = position.map_or_else(|| having(&|name| name == given), |position| vec![position - 1]);
        if exact.is_empty() { having(&|name| name.eq_ignore_ascii_case(given)) } else { exact }
    }

    /// The column that would be taken for a role, if that is clear.
    pub fn guess(&self, role: usize, columns: &Columns) -> Option<usize> {
        if let [only] = self.candidates(role, columns)[..] { Some(only) } else { None }
    }

    /// By role, its column.
    pub(super) fn roles(&self, columns: &Columns) -> Result<[Option<usize>; 5], Invalid> {
        let list = |columns: &mut dyn Iterator<Item = usize>| {
            columns
                .take(24)
                .map(|column| format!("`{}` ({})", shorten(&self.names[column], 30), column + 1))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let mut found = [None; 5];
        for (role, name) in ROLES.into_iter().enumerate() {
            let advice = format!("{ASKS} with `--column {name}=NAME`, or give its number");
            let all = || list(&mut (0..self.names.len()));
            found[role] = match (&self.candidates(role, columns)[..], &columns[role]) {
                (&[only], _) => Some(only),
                ([], None) if role == NEEDED => None,
                ([], None) => {
                    return Err(Invalid(format!(
                        "no column is known to be `{name}`. The columns are {}{advice}",
                        all()
                    )));
                }
                ([], Some(given)) => {
                    return Err(Invalid(format!("there is no column `{given}`. The columns are {}", all())));
                }
                (several, _) => {
                    return Err(Invalid(format!(
                        "the header is ambiguous: `{name}` could be {}{advice}",
                        list(&mut several.iter().copied())
                    )));
                }
            };
            if let Some(other) =
                found[..role].iter().position(|column| column.is_some() && *column == found[role])
            {
                return Err(Invalid(format!("one column cannot be both `{}` and `{name}`", ROLES[other])));
            }
        }
        Ok(found)
    }
}
