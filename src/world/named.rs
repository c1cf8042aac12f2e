//! A small world typed out with named states and actions, as in an exam question.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{FiniteMdp, Layout, Outcome, Role};
use crate::error::{Invalid, require};
use crate::format::parse_share;
use crate::param::Value;

const MAX_COPIES: usize = 100_000;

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
    /// Whether all the states look alike to an agent, so that its policy is one set of probabilities.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    pub transitions: Vec<NamedTransition>,
}

/// One line of a world that is typed out by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NamedTransition {
    pub from: String,
    pub action: String,
    pub to: String,
    #[serde(default = "certain", deserialize_with = "number_or_fraction")]
    pub probability: f64,
    #[serde(default)]
    pub reward: f64,
    /// The standard deviation of normal noise on this action's reward.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise: Option<f64>,
    /// Makes this many actions alike, with a number after each name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copies: Option<usize>,
}

impl NamedTransition {
    fn action_names(&self) -> Vec<String> {
        self.copies.map_or_else(
            || vec![self.action.clone()],
            |copies| (1..=copies).map(|copy| format!("{} {copy}", self.action)).collect(),
        )
    }
}

fn number_or_fraction<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Number(number) => Ok(number),
        Value::Name(text) => parse_share(&text)
            .ok_or_else(|| serde::de::Error::custom(format!("`{text}` is not a number or a fraction"))),
    }
}

fn certain() -> f64 {
    1.0
}

/// Gives names numbers, in the order in which they first appear.
#[derive(Default)]
pub(super) struct Numbering {
    pub names: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Numbering {
    pub fn of(names: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let mut numbering = Self::default();
        for name in names {
            if !numbering.numbers.contains_key(name.as_ref()) {
                numbering.numbers.insert(name.as_ref().to_owned(), numbering.names.len());
                numbering.names.push(name.as_ref().to_owned());
            }
        }
        numbering
    }

    /// The number of a name that is known to be among them.
    pub fn number(&self, name: &str) -> usize {
        self.numbers[name]
    }

    fn find(&self, name: &str, place: &str) -> Result<usize, Invalid> {
        self.numbers.get(name).copied().ok_or_else(|| Invalid::unknown("state", name, &self.names).at(place))
    }
}

impl NamedMdp {
    pub(super) fn actions(&self) -> Result<Numbering, Invalid> {
        let copies = self.transitions.iter().filter_map(|t| t.copies).fold(0, usize::saturating_add);
        require!(copies <= MAX_COPIES, "copies: the limit is {MAX_COPIES} in all");
        Ok(Numbering::of(self.transitions.iter().flat_map(NamedTransition::action_names)))
    }

    pub(super) fn compile(&self) -> Result<FiniteMdp, Invalid> {
        let states = Numbering::of(self.transitions.iter().map(|t| &t.from).chain(&self.terminal));
        let actions = self.actions()?;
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
        let mut noise = HashMap::new();
        for transition @ NamedTransition { from, action, to, probability, reward, .. } in &self.transitions {
            let place = format!("state {from}, action {action}");
            let state = states.find(from, &place)?;
            require!(roles[state] != Role::Exit, "{place}: a terminal state has no actions");
            let next = states.find(to, &place).map_err(|error| {
                Invalid(format!("{error} (a state with no actions must be listed in `terminal`)"))
            })?;
            // An exit with a utility takes one more step to pay it.
            let ends = roles[next] == Role::Exit && state_rewards[next] == 0.0;
            let outcome = Outcome::new(*probability, next, reward + state_rewards[state], ends);
            require!(
                transition.noise.is_none_or(|noise| (0.0..=1e9).contains(&noise)),
                "{place}: `noise` must lie from 0 to 1e9"
            );
            for pair in transition.action_names().iter().map(|name| (state, actions.number(name))) {
                listed.entry(pair).or_default().push(outcome);
                noise.extend(transition.noise.map(|noise| (pair, noise)));
            }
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
        let mdp =
            FiniteMdp::build(roles.clone(), action_count, starts, layout, |state, action, outcomes| {
                if roles[state] == Role::Exit {
                    outcomes.push(Outcome::new(1.0, state, state_rewards[state], true));
                }
                outcomes.extend(listed.get(&(state, action)).into_iter().flatten());
            })?;
        let mdp = mdp.with_reward_noise(|state, action| noise.get(&(state, action)).copied().unwrap_or(0.0));
        if !self.hidden {
            return Ok(mdp);
        }
        if let Some(state) = mdp.states().find(|&state| mdp.actions(state).count() < action_count) {
            return Err(Invalid(format!(
                "hidden: every state must allow every action, and {} does not",
                mdp.state_name(state)
            )));
        }
        Ok(mdp.with_observations(|state| Some(if roles[state] == Role::Exit { state } else { 0 })))
    }
}
