//! View state that is not saved with a preset.

use std::collections::BTreeSet;

use super::gammon::GammonUiState;
use super::scene::Camera;
use crate::experiment::{AgentSpec, Opening, Panel, Preset, View};
use crate::run::Moment;

/// How many agents have a column, unless the user says otherwise.
const COLUMNS: usize = 3;

#[derive(Clone, Default)]
pub struct UiState {
    /// The state under the pointer in the last frame, and in this one so far.
    pub hovered: Option<usize>,
    pub hovering: Option<usize>,
    /// The agent and the state that were clicked.
    pub chosen: Option<(usize, usize)>,
    pub chosen_action: Option<usize>,
    pub camera: Camera,
    /// The two coordinates that a continuous world's maps show, and how far its surface has been turned.
    pub slice: Option<[usize; 2]>,
    pub turned: egui::Vec2,
    /// Which layer of a world with a lever is shown, if not the one that the agent is in.
    pub pinned_layer: Option<usize>,
    pub enlarged: Option<Panel>,
    /// Which of the small panels is in front.
    pub side_panel: Option<Panel>,
    /// The labels of the agents whose column is shown or hidden against the default.
    pub column_exceptions: BTreeSet<String>,
    pub hides_setup: bool,
    pub is_presenting: bool,
    pub is_editing_map: bool,
    /// Whether the editor paints the agents' fixed policy instead of the map.
    pub is_painting_policy: bool,
    pub is_driving: bool,
    pub from_here: bool,
    pub links_sliders: bool,
    pub shows_watched_curve: bool,
    /// A line on what was just done.
    pub notice: String,
    /// The same for an edit that has been asked for and not yet made.
    pub next_notice: String,
    pub is_editing_sweep: bool,
    pub has_stopped_sweep: bool,
    /// The two agents whose difference the results give.
    pub compared: Option<[usize; 2]>,
    pub gammon: GammonUiState,
}

impl UiState {
    pub fn for_preset(preset: &Preset) -> Self {
        let Opening { enlarged, side, columns, chosen, .. } = preset.view.opening.clone().unwrap_or_default();
        let is_exception = |&(index, agent): &(usize, &AgentSpec)| {
            columns.as_ref().is_some_and(|columns| columns.contains(&agent.label) != (index < COLUMNS))
        };
        Self {
            from_here: preset.is_slow_to_replay(),
            enlarged: enlarged.filter(|panel| panel.fits(&preset.world)),
            side_panel: side.filter(|panel| panel.fits(&preset.world)),
            column_exceptions: preset
                .agents
                .iter()
                .enumerate()
                .filter(is_exception)
                .map(|(_, agent)| agent.label.clone())
                .collect(),
            chosen: chosen.filter(|chosen| chosen.0 < preset.agents.len()),
            ..Self::default()
        }
    }

    /// What a preset must hold to open on this picture.
    pub fn opening(&self, preset: &Preset, cursor: Moment) -> Opening {
        let is_within = !matches!(cursor.step, 0 | Moment::END)
            || cursor.step == 0 && preset.steps.is_none() && cursor.tick > 0;
        let columns =
            preset.agents.iter().enumerate().filter(|(index, agent)| self.has_column(*index, &agent.label));
        Opening {
            after: if is_within { cursor.tick } else { cursor.ticks_begun() },
            step: is_within.then_some(cursor.step),
            enlarged: self.enlarged,
            side: self.side_panel,
            columns: (!self.column_exceptions.is_empty())
                .then(|| columns.map(|(_, agent)| agent.label.clone()).collect()),
            chosen: self.chosen,
        }
    }

    /// The small panel that is in view, if any. A sweep that is wanted at all is the point of its lesson.
    pub fn front_panel(&self, view: &View, preset: &Preset) -> Option<Panel> {
        let is_wanted = |panel: &Panel| view.panels.contains(panel) && panel.fits(&preset.world);
        let usual = [Panel::Sweep].into_iter().chain(Panel::AT_THE_SIDE).find(is_wanted);
        self.enlarged.or(self.side_panel).or(usual).filter(|panel| Panel::AT_THE_SIDE.contains(panel))
    }

    /// The moment after which an edit takes effect.
    pub fn edits_at(&self, cursor: Moment) -> Moment {
        if self.from_here { cursor } else { Moment::default() }
    }

    pub fn has_column(&self, index: usize, label: &str) -> bool {
        (index < COLUMNS) != self.column_exceptions.contains(label)
    }
}
