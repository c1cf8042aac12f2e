//! What a panel is handed: things to read, the view's own state, and a place to put commands.

use std::collections::BTreeSet;

use super::command::{Action, Command};
use super::document::Pressed;
use super::gammon::GammonUiState;
use super::scene::Camera;
use super::session::Session;
use super::widgets;
use crate::experiment::{AgentSpec, Opening, Panel, Preset, View};
use crate::files::Import;
use crate::run::Moment;

/// How many agents have a column, unless the user says otherwise.
const COLUMNS: usize = 3;

pub struct PanelContext<'a> {
    /// The preset as it is now. A snapshot may be of a slightly older one.
    pub preset: &'a Preset,
    pub pressed: Option<Pressed>,
    pub import: Option<&'a Import>,
    pub session: &'a Session,
    pub view: &'a mut View,
    pub ui_state: &'a mut UiState,
    pub commands: Vec<Command>,
}

/// View state that is not saved with a preset.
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

    /// The moment after which an edit takes effect.
    pub fn edits_at(&self, cursor: Moment) -> Moment {
        if self.from_here { cursor } else { Moment::default() }
    }

    pub fn has_column(&self, index: usize, label: &str) -> bool {
        (index < COLUMNS) != self.column_exceptions.contains(label)
    }
}

impl PanelContext<'_> {
    pub fn act(&mut self, action: Action) {
        self.commands.push(Command::Act(action));
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Preset) + 'static) {
        self.commands.push(Command::edit(edit));
    }

    /// A button for an action.
    pub fn button(&mut self, ui: &mut egui::Ui, text: &str, action: Action) {
        if ui.button(text).on_hover_text(action.tooltip(ui)).accessible_name(action.label()).clicked() {
            self.act(action);
        }
    }

    /// The button that makes a panel fill the window, or puts it back.
    pub fn enlarge_button(&mut self, ui: &mut egui::Ui, panel: Panel) {
        let is_enlarged = self.ui_state.enlarged == Some(panel);
        let (symbol, verb) = if is_enlarged { ("✕", "Put back") } else { ("⇱", "Enlarge") };
        if widgets::icon(ui, symbol, &format!("{verb}: {}", panel.label())).clicked() {
            self.ui_state.enlarged = (!is_enlarged).then_some(panel);
        }
    }

    /// The preset with the values that are in force at the cursor.
    pub fn shown_preset(&self) -> Preset {
        self.preset.as_of(self.session.cursor)
    }

    /// The preset as it stands where edits take effect.
    pub fn edited_preset(&self) -> Preset {
        self.preset.as_of(self.ui_state.edits_at(self.session.cursor))
    }
}
