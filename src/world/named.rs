//! A small world typed out with named states and actions, as in an exam question.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{FiniteMdp, Layout, Outcome, Role};
use crate::words::{Invalid, require};

/// States and actions are numbered in the order in which they first appear.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NamedMdp {
    /// Equally likely start states. If empty, the first state.
    pub start: Vec<String>,
    pub terminal: Vec<String>,
    /// R(s), paid on leaving a state. For a terminal state it is the utility.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub state_rewards: BTreeMap<String, f64>,
    pub transitions: Vec<NamedTransition>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedTransition {
    pub from: String,
    pub action: String,
    pub to: String,
    #[serde(default = "certain")]
    pub probability: f64,
    #[serde(default)]
    pub reward: f64,
}

fn certain() -> f64 {
    1.0
}

#[derive(Default)]
struct Numbering<'a> {
    names: Vec<String>,
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Numbering<'a> {
    fn of(names: impl Iterator<Item = &'a String>) -> Self {
        let mut numbering = Self::default();
        for name in names {
            numbering.numbers.entry(name).or_insert_with(|| {
                numbering.names.push(name.clone());
                numbering.names.len() - 1
            });
        }
        numbering
    }

    fn find(&self, name: &str, place: &str) -> Result<usize, Invalid> {
        self.numbers.get(name).copied().ok_or_else(|| Invalid::unknown("state", name, &self.names).at(place))
    }
}

impl NamedMdp {
    pub(super) fn compile(&self) -> Result<FiniteMdp, Invalid> {
        let states = Numbering::of(self.transitions.iter().map(|t| &t.from).chain(&self.terminal));
        let actions = Numbering::of(self.transitions.iter().map(|t| &t.action));
        FiniteMdp::check_size(states.names.len(), actions.names.len())?;

        let mut roles = vec![Role::Ordinary; states.names.len()];
        for name in &self.terminal {
            roles[states.find(name, "terminal")?] = Role::Exit;
        }
        let mut state_rewards = vec![0.0; roles.len()];
        for (name, &reward) in &self.state_rewards {
            state_rewards[states.find(name, "state_rewards")?] = reward;
        }
        let mut listed: HashMap<(usize, usize), Vec<Outcome>> = HashMap::new();
        for NamedTransition { from, action, to, probability, reward } in &self.transitions {
            let place = format!("state {from}, action {action}");
            let state = states.find(from, &place)?;
            require!(roles[state] != Role::Exit, "{place}: a terminal state has no actions");
            let next = states.find(to, &place).map_err(|error| {
                Invalid(format!("{error} (a state with no actions must be listed in `terminal`)"))
            })?;
            // An exit with a utility takes one more step to pay it.
            let ends = roles[next] == Role::Exit && state_rewards[next] == 0.0;
            let outcome = Outcome::new(*probability, next, reward + state_rewards[state], ends);
            listed.entry((state, actions.numbers[action.as_str()])).or_default().push(outcome);
        }
        let mut starts = Vec::new();
        for name in &self.start {
            starts.push((states.find(name, "start")?, 1.0 / self.start.len() as f64));
        }
        if starts.is_empty() {
            starts.push((0, 1.0));
        }

        let action_count = actions.names.len();
        let layout = Layout::Named { states: states.names, actions: actions.names };
        FiniteMdp::build(roles.clone(), action_count, starts, layout, |state, action, outcomes| {
            if roles[state] == Role::Exit {
                outcomes.push(Outcome::new(1.0, state, state_rewards[state], true));
            }
            outcomes.extend(listed.get(&(state, action)).into_iter().flatten());
        })
    }
}
