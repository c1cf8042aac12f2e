//! The parts of a preset that say what to read and what to look at. They never affect a run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{AgentSpec, Assignments, Axis, is_default};
use crate::run::{Clock, Metric, Moment, Notation};
use crate::world::WorldSpec;
use crate::{choice, number};

/// What a preset tells its reader, and the buttons that it offers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lesson {
    pub text: String,
    pub try_this: Vec<TryThis>,
}

/// A button under the lesson's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TryThis {
    pub text: String,
    /// What to look for once it is pressed.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub expect: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub set: Assignments,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub add: Vec<AgentSpec>,
    /// A new map of the same size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<Vec<String>>,
    /// Makes `set` a change at the cursor instead of applying it from the start.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_here: bool,
}

choice! {
    /// A part of the window.
    Panel("panel", "Panel"), live true {
        World: "World", Values: "Values", Policy: "Action probabilities", Truth: "True values",
        Profile: "Values in a row", Update: "Last update", Curves: "Learning curve",
        SecondCurve: "Second curve", Policies: "On-policy and off-policy", Model: "Learned model",
        Features: "Features", Surface: "Surface", Seeds: "Seeds", History: "One state over time",
        Strength: "Strength", Openings: "Opening moves", Units: "Hidden units",
        Sweep: "Sweep", Results: "Results", Coverage: "Coverage", Loop: "Agent and environment",
    }
}

impl Panel {
    /// Those that each agent has its own of, in the order of its column.
    pub const IN_COLUMNS: [Self; 9] = [
        Self::World,
        Self::Loop,
        Self::Values,
        Self::Surface,
        Self::Policy,
        Self::Truth,
        Self::Profile,
        Self::Features,
        Self::Update,
    ];
    /// The small ones that share the lower right corner, in the order of their tabs.
    pub const AT_THE_SIDE: [Self; 10] = [
        Self::SecondCurve,
        Self::Coverage,
        Self::Policies,
        Self::Model,
        Self::Seeds,
        Self::History,
        Self::Openings,
        Self::Units,
        Self::Results,
        Self::Sweep,
    ];

    /// Its name on the command line.
    pub fn name(self) -> String {
        if self == Self::SecondCurve { "second_curve".to_owned() } else { format!("{self:?}").to_lowercase() }
    }

    /// Whether each agent has its own.
    pub fn is_in_columns(self) -> bool {
        Self::IN_COLUMNS.contains(&self)
    }

    /// Whether it has anything to show in this world.
    pub fn fits(self, world: &WorldSpec) -> bool {
        match self {
            Self::World | Self::Update | Self::Sweep => true,
            Self::Strength | Self::Openings | Self::Units => world.is_game(),
            _ => !world.is_game(),
        }
    }
}

choice! {
    /// What the values panel shows.
    Layer("layer", "Layer"), live true {
        Q: "Q", V: "V", Policy: "Policy", Truth: "Truth", Error: "Error", Visits: "Visits",
    }
}
number! {
    /// Each point of a curve of returns or steps averages this many of the latest episodes.
    Smoothing("smoothing", "Smoothing") = 10.0, Count [1.0, 1e9], slider [1.0, 1000.0], live true
}

/// A moment, and what is in front at it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Opening {
    /// How many ticks of the preset's clock are complete, and then how many steps of the next episode.
    pub after: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enlarged: Option<Panel>,
    /// Which of the small panels is in front.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<Panel>,
    /// The agents that have a column, if not the first three.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<Vec<String>>,
    /// The agent and the state that are followed over time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen: Option<(usize, usize)>,
}

impl Opening {
    /// Where the cursor starts.
    pub fn moment(&self, clock: Clock) -> Moment {
        self.step.map_or(clock.after(self.after), |step| Moment { tick: self.after, step })
    }
}

/// How the window opens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct View {
    pub panels: Vec<Panel>,
    pub layer: Layer,
    pub curve: Metric,
    pub second_curve: Metric,
    /// Whether a curve of returns or steps adds them up.
    pub running_total: bool,
    /// Whether every curve shows the median of the seeds instead of their mean.
    pub median: bool,
    pub axis: Axis,
    pub smoothing: Smoothing,
    /// Whether all the agents' heatmaps have one colour scale.
    pub shared_scale: bool,
    /// Whether errors are taken against the optimal values instead of each agent's own truth.
    pub against_optimum: bool,
    pub notation: Notation,
    /// Whether a sweep of two parameters is drawn as a family of curves instead of a heatmap.
    #[serde(skip_serializing_if = "is_default")]
    pub sweep_as_curves: bool,
    /// The picture to open on, if not the start of the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening: Option<Opening>,
}

impl View {
    /// Whether a metric's curve shows the median of the seeds.
    pub fn plots_median(&self, metric: Metric) -> bool {
        self.median || metric.is_about_greedy_policy()
    }
}

impl Default for View {
    fn default() -> Self {
        Self {
            panels: vec![Panel::World, Panel::Values, Panel::Update, Panel::Curves, Panel::Policies],
            layer: Layer::default(),
            curve: Metric::default(),
            second_curve: Metric::PolicyLoss,
            running_total: false,
            median: false,
            axis: Axis::default(),
            smoothing: Smoothing::default(),
            shared_scale: true,
            against_optimum: false,
            notation: Notation::default(),
            sweep_as_curves: false,
            opening: None,
        }
    }
}
