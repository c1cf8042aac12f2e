//! What a panel is handed: things to read, the view's own state, and a place to put commands.

use super::command::{Action, Command};
use super::document::Pressed;
use super::session::Session;
use super::ui_state::UiState;
use super::widgets;
use crate::experiment::{Panel, Preset, View};
use crate::files::Import;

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

impl PanelContext<'_> {
    pub fn act(&mut self, action: Action) {
        self.commands.push(Command::Act(action));
    }

    pub fn edit(&mut self, edit: impl FnOnce(&mut Preset) + 'static) {
        self.commands.push(Command::edit(edit));
    }

    /// The small panel that is in view, if any.
    pub fn front_panel(&self) -> Option<Panel> {
        self.ui_state.front_panel(self.view, self.preset)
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
