//! What a log's column can be, and the names that each goes by.

use crate::error::Invalid;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    State,
    Action,
    Reward,
    NextState,
    Done,
    Terminated,
    Truncated,
    Continues,
    Cost,
    Probability,
    Count,
    Episode,
    Step,
}

/// Each role's name, its meaning, and the headers that stand for it, as [`plain`] leaves them.
const ROLES: [(Role, &str, &str, &str); 13] = [
    (
        Role::State,
        "state",
        "The state, or one part of it",
        "s st state currentstate curstate obs observation from fromstate oldstate",
    ),
    (Role::Action, "action", "The action that was taken", "a at action act"),
    (Role::Reward, "reward", "The reward", "r rt rt1 reward rew"),
    (
        Role::NextState,
        "next_state",
        "The state that followed, or one part of it",
        "sp s2 st1 snext nexts statep sprime stateprime nextstate statenext newstate nextobs obsnext newobs nextobservation \
         observationnext newobservation obs2 state2 tostate",
    ),
    (
        Role::Done,
        "done",
        "The episode stopped here, by an end or by a cut-off",
        "done ended finished end over last final complete completed endofepisode eoe",
    ),
    (
        Role::Terminated,
        "terminated",
        "The episode really ended here",
        "terminated terminal termination terminate term absorbing",
    ),
    (
        Role::Truncated,
        "truncated",
        "The episode was cut off here",
        "truncated truncation truncate trunc timeout timedout timelimit timelimittruncated cutoff",
    ),
    (
        Role::Continues,
        "continues",
        "0 or false where the episode ended",
        "notdone nonterminal notterminal notterminated continue",
    ),
    (Role::Cost, "cost", "A reward with the opposite sign", "cost"),
    (
        Role::Probability,
        "probability",
        "The chance of this outcome",
        "p prob proba probability probabilities transitionprob transitionprobability",
    ),
    (Role::Count, "count", "How often this row happened", "count freq frequency occurrence"),
    (
        Role::Episode,
        "episode",
        "Which episode or run the row belongs to",
        "episode ep episodeid episodeindex episodenumber trajectory traj trajectoryid trial run seed envid",
    ),
    (Role::Step, "step", "The row's number within its episode", "t step timestep stepid stepindex"),
];

impl Role {
    /// How many there are.
    pub const COUNT: usize = ROLES.len();

    /// All of them.
    pub fn all() -> impl Iterator<Item = Self> {
        ROLES.iter().map(|entry| entry.0)
    }

    /// Its name in `--column`.
    pub fn name(self) -> &'static str {
        ROLES[self as usize].1
    }

    /// What such a column holds.
    pub fn help(self) -> &'static str {
        ROLES[self as usize].2
    }

    /// The role that `--column` names.
    pub fn named(name: &str) -> Result<Self, Invalid> {
        let found = Self::all().find(|role| role.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Invalid::unknown("role", name, Self::all().map(Self::name)))
    }

    /// The role that a header stands for.
    pub(super) fn of_header(header: &str) -> Option<Self> {
        let name = plain(header);
        let find = |name: &str| ROLES.iter().find(|entry| is_among(name, entry.3)).map(|entry| entry.0);
        let mut bare = name.strip_suffix("flag").unwrap_or(&name);
        for prefix in ["is", "was", "has", "info", "episode", "game", "env", "is"] {
            bare = bare.strip_prefix(prefix).unwrap_or(bare);
        }
        find(&name).or_else(|| find(bare).filter(|role| role.is_flag()))
    }

    pub(super) fn is_flag(self) -> bool {
        matches!(self, Self::Done | Self::Terminated | Self::Truncated | Self::Continues)
    }
}

/// Whether a plain name, or the word that it is the plural of, is one of these.
pub(super) fn is_among(name: &str, words: &str) -> bool {
    let singular = name.strip_suffix('s').filter(|word| word.len() > 2);
    words.split_whitespace().any(|word| word == name || Some(word) == singular)
}

/// In lower case, with a prime as `p`, and without punctuation or a unit in brackets.
pub(super) fn plain(name: &str) -> String {
    let name = name.trim().to_lowercase();
    let name = name.split_once(" (").or(name.split_once(" [")).map_or(&name[..], |(name, _unit)| name);
    let primed = name.ends_with(['\'', '′', '’']) || ["s_", "state_", "obs_", "observation_"].contains(&name);
    name.chars().filter(|c| c.is_alphanumeric()).chain(primed.then_some('p')).collect()
}
