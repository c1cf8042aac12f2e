//! A preset: the whole of a lesson, as plain data. Whatever a file leaves out has a default.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{AgentSpec, Assignments, LearnerSpec, Lesson, Panel, Sweep, View, is_default};
use crate::agent::model_free::td::TdSettings;
use crate::number;
use crate::param::{Setting, Tunable};
use crate::run::{Clock, ManualActions, Moment};
use crate::world::grid::Cell;
use crate::world::{Transition, WorldSpec};

/// The newest preset format that this program reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = 1;
/// The most agents in a preset.
pub const MAX_AGENTS: usize = 32;

number! {
    /// How much a reward is worth if it comes one step later.
    Gamma("gamma", "Discount γ") = 1.0, Real [0.0, 1.0], slider [0.0, 1.0], live true
}
number! {
    /// How many episodes each run lasts.
    Episodes("episodes", "Episodes") = 500.0, Count [1.0, 1e10], slider [1.0, 1e5], live false
}
number! {
    /// How many steps each run lasts.
    Steps("steps", "Steps") = 10000.0, Count [1.0, 1e12], slider [10.0, 1e7], live false
}
number! {
    /// How many sweeps over the states each run lasts.
    Sweeps("sweeps", "Sweeps") = 50.0, Count [1.0, 1e10], slider [1.0, 1e4], live false
}
number! {
    /// An episode is cut off after this many steps. Its last state keeps its value.
    MaxEpisodeSteps("max_episode_steps", "Step limit") = 10000.0, Count [1.0, 1e9], slider [1.0, 1e5], live false
}
number! {
    /// How many independent runs the curves average.
    Seeds("seeds", "Seeds") = 100.0, Count [1.0, 1e6], slider [1.0, 1e4], live false
}
number! {
    /// The first of those runs' seeds.
    FirstSeed("first_seed", "First seed") = 0.0, Count [0.0, 1e15], slider [0.0, 1e4], live false
}
number! {
    /// The seed of the run that is shown moving.
    WatchSeed("watch_seed", "Watch seed") = 0.0, Count [0.0, 1e15], slider [0.0, 99.0], live false
}

/// A world, its agents and a lesson: all that a `.ron` file holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Preset {
    pub version: u32,
    pub title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub topic: String,
    pub world: WorldSpec,
    pub gamma: Gamma,
    /// One of these three gives the run's length, and so names its clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub episodes: Option<Episodes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps: Option<Steps>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweeps: Option<Sweeps>,
    pub max_episode_steps: MaxEpisodeSteps,
    pub seeds: Seeds,
    #[serde(skip_serializing_if = "is_default")]
    pub first_seed: FirstSeed,
    pub watch_seed: WatchSeed,
    pub agents: Vec<AgentSpec>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<ManualMoves>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sweep: Option<Sweep>,
    pub lesson: Lesson,
    pub view: View,
    /// Rows that were played in this world, for the agents that explore by `GivenLog`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<Arc<Vec<Transition>>>,
}

/// Something that changes in mid-run, for every seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    /// How many ticks of the preset's clock come first, and then how many steps of the next episode.
    /// In a seed whose episode is shorter, it takes effect as that episode ends.
    pub after: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: u64,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub set: Assignments,
    /// A new map of the same size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub map: Option<Vec<String>>,
    /// New meanings for letters.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub cells: BTreeMap<char, Cell>,
}

impl Change {
    /// One that does nothing yet, and takes effect with the step after this moment.
    pub fn at(moment: Moment) -> Self {
        match moment.step {
            Moment::END => Self { after: moment.tick + 1, ..Self::default() },
            step => Self { after: moment.tick, step, ..Self::default() },
        }
    }

    /// The last moment before it takes effect.
    pub fn moment(&self, clock: Clock) -> Moment {
        if self.step == 0 { clock.after(self.after) } else { Moment { tick: self.after, step: self.step } }
    }

    /// Whether any of the run comes before it.
    pub fn is_in_mid_run(&self) -> bool {
        (self.after, self.step) != (0, 0)
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        self.set.is_empty() && self.map.is_none() && self.cells.is_empty()
    }
}

/// Actions that the user chose one after another, in the watched seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ManualMoves {
    /// How many ticks of the preset's clock come first, and then how many steps of the episode.
    pub after: u64,
    pub step: u64,
    pub actions: Vec<usize>,
}

impl Default for Preset {
    fn default() -> Self {
        let td = TdSettings::default();
        Self {
            version: FORMAT_VERSION,
            title: "Untitled".to_owned(),
            topic: String::new(),
            world: WorldSpec::default(),
            gamma: Gamma::default(),
            episodes: Some(Episodes::default()),
            steps: None,
            sweeps: None,
            max_episode_steps: MaxEpisodeSteps::default(),
            seeds: Seeds::default(),
            watch_seed: WatchSeed::default(),
            agents: [LearnerSpec::Sarsa(td), LearnerSpec::QLearning(td)].map(AgentSpec::new).into(),
            changes: Vec::new(),
            moves: Vec::new(),
            first_seed: FirstSeed::default(),
            sweep: None,
            lesson: Lesson::default(),
            view: View::default(),
            log: None,
        }
    }
}

impl Preset {
    /// The seeds that the curves average.
    pub fn seed_range(&self) -> Range<u64> {
        self.first_seed.0 as u64..(self.first_seed.0 + self.seeds.0) as u64
    }

    /// Whether an agent's run has transitions that a log could hold.
    pub fn has_transitions(&self, agent: usize) -> bool {
        let learner = &self.agents[agent].learner;
        learner.acts() && !self.world.is_game() || learner.learns_from_a_log()
    }

    /// Writes out the defaults that depend on other fields.
    pub fn fill_in(&mut self) {
        if self.steps.is_none() && self.sweeps.is_none() {
            self.episodes.get_or_insert_default();
        }
        let suggested = self.lesson.try_this.iter_mut().flat_map(|try_this| &mut try_this.add);
        self.agents.iter_mut().chain(suggested).for_each(|agent| agent.settle_in(&self.world));
        if self.world.is_game() && self.view == View::default() {
            self.view.panels = vec![Panel::World, Panel::Update, Panel::Strength, Panel::Openings];
        }
        self.changes.sort_by_key(|change| (change.after, change.step));
    }

    /// What its length is counted in.
    pub fn clock(&self) -> Clock {
        match (self.steps, self.sweeps) {
            (Some(_), _) => Clock::Steps,
            (_, Some(_)) => Clock::Sweeps,
            _ => Clock::Episodes,
        }
    }

    /// What its runs call an episode, and a step of one.
    pub fn units(&self) -> (&'static str, &'static str) {
        match self.clock() {
            _ if self.world.is_game() => ("game", "turn"),
            Clock::Sweeps => ("sweep", "backup"),
            _ => ("episode", "step"),
        }
    }

    /// Whether replaying it takes long enough that edits had better apply from the cursor.
    pub fn is_slow_to_replay(&self) -> bool {
        self.agents.iter().any(|agent| agent.learner.is_deep())
    }

    /// The run's length, in ticks of its clock.
    pub fn length(&self) -> u64 {
        self.steps.map(|n| n.0).or(self.sweeps.map(|n| n.0)).unwrap_or(self.episodes.unwrap_or_default().0)
            as u64
    }

    /// Switches to another clock at its default length. What was timed by the old one is dropped.
    pub fn set_clock(&mut self, clock: Clock) {
        if clock != self.clock() {
            self.episodes = (clock == Clock::Episodes).then(Episodes::default);
            self.steps = (clock == Clock::Steps).then(Steps::default);
            self.sweeps = (clock == Clock::Sweeps).then(Sweeps::default);
            self.changes.clear();
            self.moves.clear();
        }
    }

    /// The setting that holds the run's length.
    pub fn length_setting(&mut self) -> &mut dyn Setting {
        length_setting(&mut self.episodes, &mut self.steps, &mut self.sweeps)
    }

    /// The moment at which the run is over.
    pub fn end(&self) -> Moment {
        self.clock().after(self.length())
    }

    /// The user's moves, by the moment at which each is taken.
    pub fn manual_actions(&self) -> ManualActions {
        let mut keys = ManualActions::new();
        for moves in &self.moves {
            keys.extend(
                (0..).map(|offset| moves.moment(self.clock(), offset)).zip(moves.actions.iter().copied()),
            );
        }
        keys
    }

    /// Records a move by the user, and drops the later ones, which answered another history.
    pub fn record_move(&mut self, moment: Moment, action: usize) {
        let (clock, mut keys) = (self.clock(), self.manual_actions());
        keys.split_off(&moment);
        keys.insert(moment, action);
        self.moves.clear();
        for (moment, action) in keys {
            match self.moves.last_mut() {
                Some(last) if last.moment(clock, last.actions.len() as u64) == moment => {
                    last.actions.push(action)
                }
                _ => self.moves.push(ManualMoves {
                    after: moment.tick,
                    step: moment.step,
                    actions: vec![action],
                }),
            }
        }
    }

    /// Whether the runs of the two are the same, leaving aside changes and moves.
    pub fn starts_like(&self, other: &Self) -> bool {
        (&self.world, self.gamma, self.clock(), self.max_episode_steps, &self.agents, &self.log)
            == (&other.world, other.gamma, other.clock(), other.max_episode_steps, &other.agents, &other.log)
    }

    /// Whether the two have the same runs, in all their seeds.
    pub fn has_same_curves(&self, other: &Self) -> bool {
        self.starts_like(other)
            && (self.length(), self.seed_range(), &self.changes)
                == (other.length(), other.seed_range(), &other.changes)
    }

    /// The moment until which the watched runs of the two are the same, if they begin the same.
    pub fn agrees_until(&self, other: &Self) -> Option<Moment> {
        fn first_difference<T: PartialEq>(a: &[T], b: &[T], when: impl Fn(&T) -> Moment) -> Option<Moment> {
            let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
            a.get(same).into_iter().chain(b.get(same)).map(when).min()
        }
        let [keys, other_keys] = [self, other].map(|preset| Vec::from_iter(preset.manual_actions()));
        let change = first_difference(&self.changes, &other.changes, |change| change.moment(self.clock()));
        let key = first_difference(&keys, &other_keys, |key| key.0);
        let until =
            change.into_iter().chain(key).min().unwrap_or(Moment { tick: u64::MAX, step: Moment::END });
        (self.starts_like(other) && self.watch_seed == other.watch_seed && until > Moment::default())
            .then_some(until)
    }
}

impl ManualMoves {
    /// When the move that is `offset` after the first was made.
    pub fn moment(&self, clock: Clock, offset: u64) -> Moment {
        match clock {
            Clock::Steps => Moment { tick: self.after.saturating_add(offset), step: 0 },
            _ => Moment { tick: self.after, step: self.step.saturating_add(offset) },
        }
    }
}

fn length_setting<'a>(
    episodes: &'a mut Option<Episodes>,
    steps: &'a mut Option<Steps>,
    sweeps: &'a mut Option<Sweeps>,
) -> &'a mut dyn Setting {
    match (steps, sweeps) {
        (Some(steps), _) => steps,
        (_, Some(sweeps)) => sweeps,
        _ => episodes.get_or_insert_default(),
    }
}

/// The preset's own parameters, without those of its world and agents.
impl Tunable for Preset {
    fn settings(&mut self) -> Vec<&mut dyn Setting> {
        let length = length_setting(&mut self.episodes, &mut self.steps, &mut self.sweeps);
        vec![
            &mut self.gamma,
            length,
            &mut self.seeds,
            &mut self.first_seed,
            &mut self.watch_seed,
            &mut self.max_episode_steps,
        ]
    }
}
