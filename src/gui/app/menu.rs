//! The bar along the top: menus, and the lesson's title.

use egui::{Align, Button, Layout, RichText, ThemePreference, Ui, UiBuilder};

use super::file_operations::FileOperations;
use crate::experiment::Panel;
use crate::format::shorten;
use crate::gui::command::{Action, Command};
use crate::gui::context::PanelContext;
use crate::gui::document::Document;
use crate::gui::preferences::Preferences;
use crate::gui::{theme, widgets};

const RECORD_HELP: &str =
    "Save this agent's transitions as CSV: up to the cursor, or the whole run if that is at the start";

pub fn menu_ui(
    ui: &mut Ui,
    context: &mut PanelContext,
    document: &Document,
    preferences: &Preferences,
    file_operations: &FileOperations,
) {
    let whole = ui.max_rect();
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 8.0;
        ui.menu_button("File", |ui| {
            items_ui(ui, context, &[Action::New, Action::Open]);
            ui.add_enabled_ui(!preferences.recent.is_empty(), |ui| {
                ui.menu_button("Recent files", |ui| {
                    for path in &preferences.recent {
                        let name = path.file_name().unwrap_or_default().to_string_lossy();
                        if ui.button(name).on_hover_text(path.display().to_string()).clicked() {
                            context.commands.push(Command::Open(path.clone()));
                        }
                    }
                });
            });
            items_ui(ui, context, &[Action::Gallery]);
            ui.separator();
            items_ui(ui, context, &[Action::Save, Action::SaveAs, Action::Export]);
            let agents: Vec<usize> = (0..context.preset.agents.len())
                .filter(|&agent| context.preset.has_transitions(agent))
                .collect();
            ui.add_enabled_ui(!agents.is_empty(), |ui| {
                ui.menu_button("Record a log", |ui| {
                    for agent in agents {
                        let button = ui.button(format!("of {}…", context.preset.agents[agent].label));
                        if button.on_hover_text(RECORD_HELP).clicked() {
                            context.commands.push(Command::ExportLog(agent));
                        }
                    }
                });
            });
            ui.separator();
            items_ui(ui, context, &[Action::Quit]);
        });
        ui.menu_button("Edit", |ui| {
            ui.add_enabled_ui(document.can_undo(), |ui| items_ui(ui, context, &[Action::Undo]));
            ui.add_enabled_ui(document.can_redo(), |ui| items_ui(ui, context, &[Action::Redo]));
            ui.separator();
            ui.add_enabled_ui(context.preset.world.grid().is_some(), |ui| {
                items_ui(ui, context, &[Action::EditMap])
            });
            items_ui(ui, context, &[Action::FromHere, Action::EditLesson, Action::KeepPicture]);
        });
        ui.menu_button("Run", |ui| items_ui(ui, context, &Action::ALL[..=Action::Drive as usize]));
        ui.menu_button("View", |ui| view_ui(ui, context));
        ui.menu_button("Help", |ui| items_ui(ui, context, &[Action::Help, Action::About]));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let file = document
                .file
                .as_ref()
                .and_then(|(path, _)| path.file_name())
                .map(|name| shorten(&name.to_string_lossy(), 24));
            // They give way to a file's name, and are in the menus too.
            let has_room = whole.width() > 1250.0
                && file.is_none()
                && file_operations.written.is_none()
                && !file_operations.is_writing()
                && file_operations.unanswered.is_none();
            for (action, text) in [(Action::Present, "Present"), (Action::Gallery, "All lessons")] {
                if has_room && widgets::chip(ui, false, text, &action.tooltip(ui)).clicked() {
                    context.act(action);
                }
            }
            if document.is_modified() {
                if widgets::chip(ui, false, "● Unsaved changes", &Action::Save.tooltip(ui)).clicked() {
                    context.act(Action::Save);
                }
            } else if let Some(file) = file {
                ui.label(widgets::muted(file));
            }
            let help = "The file dialog gave no path. If it did not work, type one";
            if file_operations.unanswered.is_some()
                && widgets::chip(ui, false, "Type a path…", help).clicked()
            {
                context.commands.push(Command::TypePath);
            }
            if file_operations.is_writing()
                && widgets::chip(ui, true, "Writing… Cancel", "Stop, and leave no file").clicked()
            {
                context.commands.push(Command::CancelExport);
            } else if let Some(path) =
                file_operations.written.as_ref().filter(|_| !file_operations.is_writing())
            {
                let name = shorten(&path.file_name().unwrap_or_default().to_string_lossy(), 20);
                ui.label(widgets::muted(format!("Wrote {name}"))).on_hover_text(path.display().to_string());
            }
        });
    });
    title_ui(ui, context, whole);
}

fn items_ui(ui: &mut Ui, context: &mut PanelContext, actions: &[Action]) {
    for &action in actions {
        let item = Button::new(action.label()).shortcut_text(action.keys(ui));
        if ui.add(item).on_hover_text(action.help()).clicked() {
            context.act(action);
        }
    }
}

fn view_ui(ui: &mut Ui, context: &mut PanelContext) {
    let panels: Vec<Panel> =
        Panel::ALL.iter().copied().filter(|panel| panel.fits(&context.preset.world)).collect();
    egui::Grid::new("panels").spacing([12.0, 0.0]).show(ui, |ui| {
        for pair in panels.chunks(2) {
            for &panel in pair {
                let mut is_shown = context.view.panels.contains(&panel);
                if ui
                    .checkbox(&mut is_shown, panel.label())
                    .on_hover_text("Show or hide this panel")
                    .changed()
                {
                    context.view.panels.retain(|&other| other != panel);
                    context.view.panels.extend(is_shown.then_some(panel));
                    context.ui_state.side_panel =
                        (is_shown && Panel::AT_THE_SIDE.contains(&panel)).then_some(panel);
                }
            }
            ui.end_row();
        }
    });
    ui.separator();
    ui.checkbox(&mut context.view.shared_scale, "One colour scale for all agents")
        .on_hover_text("Otherwise each heatmap has its own");
    ui.checkbox(&mut context.view.against_optimum, "Compare with the optimum")
        .on_hover_text("Otherwise each agent is measured against the values that its own rule converges to");
    ui.separator();
    items_ui(
        ui,
        context,
        &[
            Action::NextLayer,
            Action::Inspect,
            Action::NextPanel,
            Action::Present,
            Action::ToggleSetup,
            Action::ToggleTheme,
        ],
    );
    if ui.button("Follow the system's theme").on_hover_text("Light or dark, as the desktop is").clicked() {
        context.commands.push(Command::SetTheme(ThemePreference::System));
    }
}

fn title_ui(ui: &mut Ui, context: &mut PanelContext, whole: egui::Rect) {
    let room = ((whole.width() - 640.0) / 9.5) as usize;
    let (text, font) = (format!("{}  ▾", shorten(&context.preset.title, room.max(12))), theme::bold(14.5));
    let width = ui.painter().layout_no_wrap(text.clone(), font.clone(), egui::Color32::WHITE).size().x + 84.0;
    let rect = egui::Rect::from_center_size(whole.center(), egui::vec2(width, whole.height()));
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center)));
    if widgets::icon(ui, "‹", Action::PreviousLesson.label()).clicked() {
        context.act(Action::PreviousLesson);
    }
    let title = ui.add(Button::new(RichText::new(text).font(font)).frame_when_inactive(false));
    if title.accessible_name("Lessons").on_hover_text(Action::Gallery.tooltip(ui)).clicked() {
        context.act(Action::Gallery);
    }
    if widgets::icon(ui, "›", Action::NextLesson.label()).clicked() {
        context.act(Action::NextLesson);
    }
}
