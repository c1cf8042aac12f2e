//! Decides which of a log's columns is which, or asks.

use std::collections::HashMap;
use std::ops::Index;

use super::log_roles::{Role, plain};
use super::{ASKS, ImportOptions};
use crate::error::{Invalid, require};
use crate::format::shorten;

/// By role, the columns that hold it. Several labels are joined into a tuple, rewards are added, and one true flag is enough.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    by_role: [Vec<usize>; Role::COUNT],
    /// Those that the user said to leave out.
    pub ignored: Vec<usize>,
}

impl Index<Role> for Columns {
    type Output = [usize];

    fn index(&self, role: Role) -> &[usize] {
        &self.by_role[role as usize]
    }
}

/// Columns as a message lists them, with their numbers.
pub(super) fn listed(names: &[String], columns: impl IntoIterator<Item = usize>) -> String {
    let describe = |column: usize| format!("`{}` ({})", shorten(&names[column], 30), column + 1);
    columns.into_iter().take(24).map(describe).collect::<Vec<_>>().join(", ")
}

/// The column with this number, from 1, or this name.
fn find(names: &[String], given: &str) -> Result<usize, Invalid> {
    let having =
        |is_it: &dyn Fn(&str) -> bool| (0..names.len()).filter(|&at| is_it(&names[at])).collect::<Vec<_>>();
    let position = given.parse::<usize>().ok().filter(|position| (1..=names.len()).contains(position));
    let exact = position.map_or_else(|| having(&|name| name == given), |position| vec![position - 1]);
    match &(if exact.is_empty() { having(&|name| name.eq_ignore_ascii_case(given)) } else { exact })[..] {
        &[only] => Ok(only),
        [] => Err(Invalid(format!(
            "there is no column `{given}`. The columns are {}",
            listed(names, 0..names.len())
        ))),
        several => {
            Err(Invalid(format!("`{given}` could be {}; give its number", listed(names, several.to_vec()))))
        }
    }
}

/// Pairs of columns such as `x` and `next_x`, each of which holds one part of a state before and after a step.
pub(super) fn twins(names: &[String], among: &[usize]) -> Vec<(usize, usize)> {
    const MARKS: [(&str, &str); 8] = [
        ("next", ""),
        ("new", ""),
        ("prime", ""),
        ("next", "prev"),
        ("new", "old"),
        ("to", "from"),
        ("sp", "s"),
        ("p", ""),
    ];
    let plain: HashMap<String, usize> = among.iter().map(|&column| (plain(&names[column]), column)).collect();
    let paired_by = |marks: &[(&str, &str)]| {
        let mut pairs = Vec::new();
        for (name, &after) in &plain {
            let stems = marks.iter().filter_map(|&(mark, other)| {
                let at = if mark.len() == 1 { name.strip_suffix(mark)?.len() } else { name.find(mark)? };
                plain.get(&format!("{}{other}{}", &name[..at], &name[at + mark.len()..]))
            });
            let is_state =
                |column: &&usize| matches!(Role::of_header(&names[**column]), None | Some(Role::State));
            pairs.extend(stems.filter(is_state).take(1).map(|&before| (before, after)));
        }
        pairs.sort_unstable();
        pairs
    };
    let pairs = paired_by(&MARKS);
    if pairs.is_empty() && parts_of_a_state(names, among).is_empty() {
        paired_by(&[("2", ""), ("2", "1")])
    } else {
        pairs
    }
}

/// Columns such as `obs_0` and `obs_1`, or `state_x` and `state_y`.
fn parts_of_a_state(names: &[String], among: &[usize]) -> Vec<usize> {
    let suffix = |column: usize| {
        let name = plain(&names[column]);
        let rest = ["observation", "state", "obs", "s"].iter().find_map(|stem| name.strip_prefix(stem))?;
        (rest.parse::<u32>().is_ok() || ["x", "y", "z", "row", "col", "column"].contains(&rest))
            .then(|| rest.to_owned())
    };
    let parts: Vec<usize> = among.iter().copied().filter(|&column| suffix(column).is_some()).collect();
    // `s1` and `s2` alone are a state and the next one.
    let is_a_step = parts.iter().all(|&column| matches!(suffix(column).as_deref(), Some("1" | "2")));
    if parts.len() < 2 || is_a_step { Vec::new() } else { parts }
}

impl Columns {
    /// What the user said, and for the rest what the names suggest. A role may be left with no column, or with too many.
    pub fn guess(names: &[String], options: &ImportOptions) -> Result<Self, Invalid> {
        let mut columns = Self::default();
        for given in &options.ignored {
            columns.ignored.push(find(names, given)?);
        }
        for (role, given) in &options.columns {
            let column = find(names, given)?;
            if let Some(other) = columns.role_of(column) {
                return Err(Invalid(format!(
                    "one column cannot be both `{}` and `{}`",
                    other.name(),
                    role.name()
                )));
            }
            require!(
                !columns.ignored.contains(&column),
                "the column `{given}` cannot be both used and ignored"
            );
            let is_strict = *role == Role::Done && Role::of_header(&names[column]) == Some(Role::Terminated);
            columns.by_role[if is_strict { Role::Terminated } else { *role } as usize].push(column);
        }
        columns.guess_joined_states(names);
        let mut is_open = columns.by_role.each_ref().map(Vec::is_empty);
        // A cost beside a reward may or may not be meant to count.
        is_open[Role::Cost as usize] &= is_open[Role::Reward as usize]
            && names.iter().all(|name| Role::of_header(name) != Some(Role::Reward));
        for column in columns.spare(names) {
            if let Some(role) = Role::of_header(&names[column]).filter(|&role| is_open[role as usize]) {
                columns.by_role[role as usize].push(column);
            }
        }
        // Rows that were played one after another are samples already, whatever their chances were.
        let was_played = !columns[Role::Episode].is_empty() || !columns[Role::Step].is_empty();
        if was_played && is_open[Role::Probability as usize] {
            let chances = std::mem::take(&mut columns.by_role[Role::Probability as usize]);
            columns.ignored.extend(chances);
        }
        Ok(columns)
    }

    fn guess_joined_states(&mut self, names: &[String]) {
        let (spare, given) = (self.spare(names), self[Role::State].to_vec());
        let pairs = twins(names, &[&spare[..], &given, &self[Role::NextState]].concat());
        if given.is_empty()
            && spare.iter().all(|&column| Role::of_header(&names[column]) != Some(Role::State))
        {
            self.by_role[Role::State as usize] = if pairs.is_empty() {
                parts_of_a_state(names, &spare)
            } else {
                pairs.iter().map(|pair| pair.0).collect()
            };
        }
        let twin_of = |before: &usize| {
            pairs.iter().find(|pair| pair.0 == *before && spare.contains(&pair.1)).map(|pair| pair.1)
        };
        if self[Role::NextState].is_empty() {
            self.by_role[Role::NextState as usize] =
                self[Role::State].iter().map(twin_of).collect::<Option<_>>().unwrap_or_default();
        }
    }

    /// What a column is used for.
    pub fn role_of(&self, column: usize) -> Option<Role> {
        Role::all().find(|&role| self[role].contains(&column))
    }

    /// The columns that have no role, and that the user has not spoken of.
    pub(super) fn spare(&self, names: &[String]) -> Vec<usize> {
        (0..names.len())
            .filter(|column| self.role_of(*column).is_none() && !self.ignored.contains(column))
            .collect()
    }

    /// Whether a column says where episodes really end.
    pub(super) fn has_ends(&self) -> bool {
        [Role::Done, Role::Terminated, Role::Continues].iter().any(|&role| !self[role].is_empty())
    }

    /// Asks about a role that has no column, or that two could have.
    pub(super) fn check(&self, names: &[String], options: &ImportOptions) -> Result<(), Invalid> {
        for role in [Role::State, Role::Action, Role::Reward, Role::NextState, Role::Probability, Role::Count]
        {
            let (name, columns) = (role.name(), &self[role]);
            let advice = format!("{ASKS} with `--column {name}=NAME`, or give its number");
            let is_needed = matches!(role, Role::State | Role::Action)
                || role == Role::Reward && self[Role::Cost].is_empty();
            require!(
                !is_needed || !columns.is_empty(),
                "no column is known to be `{name}`. The columns are {}{advice}",
                listed(names, 0..names.len())
            );
            let is_given = options.columns.iter().any(|given| given.0 == role);
            let are_rivals = columns.iter().all(|&column| Role::of_header(&names[column]) == Some(role));
            require!(
                columns.len() < 2 || is_given || !are_rivals,
                "the header is ambiguous: `{name}` could be {}{advice}",
                listed(names, columns.to_vec())
            );
        }
        let (before, after) = (self[Role::State].len(), self[Role::NextState].len());
        require!(
            after == 0 || after == before,
            "the state has {before} columns, and the next state has {after}{ASKS} they are, with `--column` for each"
        );
        let weights = [&self[Role::Probability], &self[Role::Count]].concat();
        require!(
            weights.len() < 2,
            "{} cannot all weigh the rows{ASKS} to leave out, with `--ignore NAME`",
            listed(names, weights.clone())
        );
        require!(
            weights.is_empty() || after > 0,
            "rows with a probability or a count need a next state{ASKS} column it is with `--column next_state=NAME`"
        );
        Ok(())
    }

    /// Which columns were taken for what, in a sentence.
    pub(super) fn describe(&self, names: &[String]) -> String {
        let describe = |role: Role| {
            let headers: Vec<_> =
                self[role].iter().take(8).map(|&column| shorten(&names[column], 30)).collect();
            match &headers[..] {
                [] => None,
                [only] if plain(only) == plain(role.name()) => Some(only.clone()),
                _ => Some(format!("{} as {}", headers.join(" and "), role.name())),
            }
        };
        format!("Columns used: {}.", Role::all().filter_map(describe).collect::<Vec<_>>().join(", "))
    }
}
