//! The few questions that stop everything until they are answered.

use std::path::PathBuf;

use egui::{Key, RichText, TextEdit, Ui};

use super::App;
use super::file_operations::PendingAction;
use crate::error::Invalid;
use crate::experiment::{Figure, Preset};
use crate::files::{self, BareMap, MapRules, Recovery};
use crate::gui::command::{Action, Command};
use crate::gui::dialogs::Purpose;
use crate::gui::gallery::{Choice, Gallery};
use crate::gui::gammon::fresh_seed;
use crate::gui::import_form::ImportForm;
use crate::gui::lesson_form::LessonForm;
use crate::gui::theme::Palette;
use crate::gui::widgets;
use crate::world::WorldSpec;
use crate::world::backgammon::{Game, Position};

pub enum Prompt {
    Complaint {
        heading: &'static str,
        text: String,
    },
    Unsaved(PendingAction),
    /// No question: an errand that waited for a form, and is now taken up again.
    Leaving(PendingAction),
    /// For a system that has no file dialogs.
    TypePath {
        purpose: Purpose,
        text: String,
        then: Option<PendingAction>,
    },
    Replace {
        purpose: Purpose,
        path: PathBuf,
        then: Option<PendingAction>,
    },
    /// Somebody else has changed the file that Save would write.
    ChangedOnDisk {
        path: PathBuf,
        then: Option<PendingAction>,
    },
    PasteMap(String),
    Export(Figure),
    Import(Box<ImportForm>),
    PastePosition(String),
    Keys,
    About,
    Gallery(Gallery),
    Lesson(LessonForm),
    /// An earlier window's unsaved set-up, until it is taken.
    Recover(Option<Box<(Recovery, Preset)>>),
}

impl Prompt {
    /// Whether it holds text that the user has typed, and that is nowhere else.
    fn has_typed_text(&self, preset: &Preset) -> bool {
        match self {
            Self::Lesson(form) => form.differs_from(preset),
            Self::PasteMap(text) => !text.trim().is_empty(),
            _ => false,
        }
    }
}

impl App {
    pub(super) fn has_typed_text(&self) -> bool {
        self.prompt.as_ref().is_some_and(|prompt| prompt.has_typed_text(self.preset()))
    }

    /// Asks a question, without losing what was typed for another. A lesson's text goes into the set-up.
    /// A map cannot, so its form stays, and the question waits.
    pub(super) fn ask(&mut self, question: Prompt) {
        self.keep_typed_lesson();
        if self.has_typed_text() {
            self.next_prompt = Some(question);
        } else {
            self.prompt = Some(question);
        }
    }

    pub(super) fn keep_typed_lesson(&mut self) {
        if let Some(Prompt::Lesson(form)) = self.prompt.take_if(|prompt| matches!(prompt, Prompt::Lesson(_)))
        {
            let draft = form.drafted_into(self.preset());
            self.perform(Command::edit(|preset| *preset = draft));
        }
    }
    pub(super) fn prompt_ui(&mut self) {
        let Some(mut prompt) = self.prompt.take().or_else(|| self.next_prompt.take()) else { return };
        let frame = egui::Frame::popup(&self.ctx.global_style()).inner_margin(18);
        let shown = egui::Modal::new(egui::Id::unique("prompt")).frame(frame).show(&self.ctx.clone(), |ui| {
            ui.set_width(match prompt {
                Prompt::Gallery(_) => (ui.content_rect().width() - 90.0).min(1400.0),
                Prompt::Keys | Prompt::About | Prompt::Lesson(_) => 700.0,
                _ => 460.0,
            });
            ui.spacing_mut().item_spacing.y = 10.0;
            if self.next_prompt.is_some() {
                ui.colored_label(
                    Palette::of(ui).warning,
                    "Use this or cancel it first, so that what you typed is not lost.",
                );
            }
            self.contents_ui(ui, &mut prompt)
        });
        // Neither a stray click beside the box nor a stray Esc may throw away what was typed.
        let is_written_in = prompt.has_typed_text(self.preset());
        let is_dismissed = shown.should_close() && !shown.backdrop_response.clicked() && !is_written_in;
        if shown.inner || is_dismissed {
            self.ctx.request_repaint();
        } else {
            self.prompt = Some(prompt);
        }
    }

    /// True once it is answered.
    fn contents_ui(&mut self, ui: &mut Ui, prompt: &mut Prompt) -> bool {
        match prompt {
            Prompt::Complaint { heading, text } => {
                ui.heading(*heading);
                ui.add(egui::Label::new(&*text).selectable(true));
                choice_ui(ui, &["OK"]).is_some()
            }
            Prompt::Leaving(pending_action) => {
                self.leave_for(pending_action.clone());
                true
            }
            Prompt::Unsaved(pending_action) => {
                ui.heading("Save your changes?");
                ui.label(format!("“{}” has changes that are not saved.", self.preset().title));
                let choice = choice_ui(ui, &["Save", "Discard", "Cancel"]);
                match choice {
                    Some(0) => self.save(Some(pending_action.clone())),
                    Some(1) => self.run_pending_action(pending_action.clone()),
                    _ => {}
                }
                choice.is_some()
            }
            Prompt::TypePath { purpose, text, then } => {
                let verb = if purpose.writes().is_none() { "Open" } else { "Save" };
                ui.heading(format!("{verb} a file"));
                ui.label(
                    "No file dialog gave a path, so type one. On Linux, dialogs need a desktop portal or zenity.",
                );
                let choice = text_ui(ui, TextEdit::singleline(text), "Path", &[verb, "Cancel"]);
                if choice == Some(0) && !text.trim().is_empty() {
                    let in_home = text.trim().strip_prefix("~/").zip(std::env::home_dir());
                    let path = in_home.map_or_else(|| text.trim().into(), |(rest, home)| home.join(rest));
                    self.use_path(*purpose, path, false, then.take());
                }
                choice.is_some()
            }
            Prompt::Replace { purpose, path, then } => {
                ui.heading("Replace the file?");
                ui.label(format!("{} already exists.", path.display()));
                let choice = choice_ui(ui, &["Cancel", "Replace"]);
                if choice == Some(1) {
                    self.use_path(*purpose, path.clone(), true, then.take());
                }
                choice.is_some()
            }
            Prompt::ChangedOnDisk { path, then } => {
                ui.heading("The file has changed");
                ui.label(format!(
                    "Another window or program has changed {} since it was opened here.",
                    path.display()
                ));
                let choice = choice_ui(ui, &["Cancel", "Save under another name…", "Overwrite it"]);
                match choice {
                    Some(1) => self.ask_for_path(Purpose::Save, then.take()),
                    Some(2) => self.write(path.clone(), then.take()),
                    _ => {}
                }
                choice.is_some()
            }
            Prompt::Export(figure) => self.export_ui(ui, figure),
            Prompt::Import(form) => {
                form.ui(ui);
                let choice = choice_ui(ui, &["Open", "Cancel"]);
                if choice == Some(0) {
                    self.file_operations.load(form.path.clone(), form.options());
                }
                choice.is_some()
            }
            Prompt::Gallery(gallery) => {
                self.thumbnails.receive(ui);
                let choice = gallery.ui(ui, &self.thumbnails, self.document.built_in.as_deref());
                if let Some(Choice::Open(name)) = choice {
                    self.perform(Command::Open(name.into()));
                }
                choice.is_some()
            }
            Prompt::Lesson(form) => {
                form.ui(ui, self.preset());
                let edited = form.applied_to(self.preset()).ok();
                let [keep, save] = ["Apply", "Apply and save as…"].map(egui::Button::new);
                let row = ui.horizontal(|ui| {
                    [
                        ui.add_enabled(edited.is_some(), keep).clicked(),
                        ui.add_enabled(edited.is_some(), save).clicked(),
                        ui.button("Cancel").clicked(),
                    ]
                });
                if let Some(edited) = edited.filter(|_| row.inner[0] || row.inner[1]) {
                    self.perform(Command::edit(|preset| *preset = edited));
                }
                if row.inner[1] {
                    self.perform(Command::Act(Action::SaveAs));
                }
                row.inner.contains(&true)
            }
            Prompt::Recover(found) => {
                ui.heading("Restore unsaved work?");
                let title = found.as_ref().map_or("", |found| &found.1.title);
                ui.label(format!("Puzzlebox stopped while “{title}” had changes that were not saved."));
                let choice = choice_ui(ui, &["Restore", "Not now", "Delete them"]);
                match (choice, found.take_if(|_| choice.is_some())) {
                    (Some(0), Some(found)) => self.restore(found.0, found.1),
                    (Some(2), Some(found)) => found.0.discard(),
                    _ => {}
                }
                choice.is_some()
            }
            Prompt::About => {
                ui.heading(concat!("Puzzlebox ", env!("CARGO_PKG_VERSION")));
                ui.label("A debugger for reinforcement learning, under the MIT or the Apache 2.0 licence.");
                egui::ScrollArea::vertical()
                    .max_height(300.0)
                    .show(ui, |ui| ui.label(widgets::muted(crate::FONT_LICENCES)));
                choice_ui(ui, &["OK"]).is_some()
            }
            Prompt::PasteMap(text) => self.paste_map_ui(ui, text),
            Prompt::PastePosition(text) => {
                ui.heading("Paste a Position ID");
                ui.label("Fourteen characters, as GNU Backgammon gives them. You play on from there, as the side on roll.");
                // GNU Backgammon copies a match's ID after a colon.
                let position = Position::unfinished(
                    text.trim()
                        .trim_start_matches("Position ID:")
                        .split(':')
                        .next()
                        .unwrap_or_default()
                        .trim(),
                );
                if let Some(problem) = position.as_ref().err().filter(|_| !text.trim().is_empty()) {
                    ui.colored_label(Palette::of(ui).warning, &problem.0);
                }
                match (
                    text_ui(ui, TextEdit::singleline(text), "Position ID", &["Play from here", "Cancel"]),
                    position,
                ) {
                    (Some(0), Ok(position)) => {
                        self.ui_state.gammon.begin(Game::from_position(position, fresh_seed()));
                        self.ui_state.is_driving = true;
                        true
                    }
                    (choice, _) => choice == Some(1),
                }
            }
            Prompt::Keys => {
                keys_ui(ui);
                choice_ui(ui, &["OK"]).is_some()
            }
        }
    }

    fn paste_map_ui(&mut self, ui: &mut Ui, text: &mut String) -> bool {
        ui.heading("Paste a map");
        ui.label("Rows of letters or numbers, bare or as a Python list. A lake, a maze of 0s and 1s, or a grid of numbers brings its own rules.");
        let editor = TextEdit::multiline(text)
            .code_editor()
            .lock_focus(false)
            .desired_rows(8)
            .desired_width(f32::INFINITY);
        let field = egui::ScrollArea::vertical().max_height(280.0).show(ui, |ui| ui.add(editor)).inner;
        focus_if_free(&field.accessible_name("Map text"));
        let mut grid = self.preset().world.grid().cloned().unwrap_or_default();
        let letters: Vec<String> = grid
            .palette()
            .iter()
            .map(|tile| format!("{}\u{a0}{}", tile.letter, tile.name.to_lowercase()))
            .collect();
        ui.label(widgets::muted(letters.join(",  ")));
        let has_own_rules = |map: &BareMap| {
            map.remark.is_some()
                || map.rules == MapRules::Cs188
                || map.rules == MapRules::Lake && MapRules::of(&grid.map) != MapRules::Lake
        };
        let (bare, rows) = (files::parse_map(text, &Default::default()), files::parse_map_rows(text, &grid));
        let rows = match &bare {
            Ok(map) if rows.is_err() => Ok(map.grid.map.clone()),
            Err(Invalid(doubt)) if doubt.contains(files::ASKS) => Err(Invalid(format!(
                "{}; type its walls as # and its floor as dots",
                doubt.split(files::ASKS).next().unwrap_or_default()
            ))),
            _ => rows,
        };
        let bare = bare.ok().filter(has_own_rules);
        if let Some(problem) = rows.as_ref().err().filter(|_| !text.trim().is_empty()) {
            ui.colored_label(Palette::of(ui).warning, &problem.0);
        }
        let (used, cancelled) = ui
            .horizontal(|ui| {
                (
                    ui.add_enabled(rows.is_ok(), egui::Button::new("Use this map")).clicked(),
                    ui.button("Cancel").clicked(),
                )
            })
            .inner;
        if let Some(rows) = rows.ok().filter(|_| used) {
            if let Some(BareMap { grid, rules, .. }) = bare {
                self.perform(Command::edit(move |preset| {
                    preset.max_episode_steps.0 =
                        rules.time_limit(&grid).unwrap_or(preset.max_episode_steps.0);
                    preset.world = WorldSpec::Grid(grid);
                    preset.gamma.0 = preset.gamma.0.min(0.99);
                    preset.fit_to_new_map();
                }));
            } else {
                grid.replace_map(rows);
                self.perform(Command::EditGrid(Box::new(grid)));
            }
        }
        used || cancelled
    }
}

fn focus_if_free(field: &egui::Response) {
    if field.ctx.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
}

fn text_ui(ui: &mut Ui, editor: TextEdit, name: &str, choices: &[&str]) -> Option<usize> {
    let field = ui.add(editor.desired_width(f32::INFINITY)).accessible_name(name);
    let choice = choice_ui(ui, choices);
    focus_if_free(&field);
    choice
}

/// A row of buttons. Enter presses the first.
fn choice_ui(ui: &mut Ui, choices: &[&str]) -> Option<usize> {
    let pressed = ui.horizontal(|ui| {
        let buttons =
            choices.iter().enumerate().map(|(index, choice)| widgets::chip(ui, index == 0, choice, choice));
        buttons.collect::<Vec<_>>().iter().position(egui::Response::clicked)
    });
    pressed.inner.or(ui.input(|input| input.key_pressed(Key::Enter)).then_some(0))
}

fn keys_ui(ui: &mut Ui) {
    ui.heading("Keys");
    egui::Grid::new("keys").spacing([22.0, 2.0]).show(ui, |ui| {
        let (left, right) = Action::ALL.split_at(Action::ALL.len().div_ceil(2));
        for (row, action) in left.iter().enumerate() {
            for action in std::iter::once(action).chain(right.get(row)) {
                ui.label(widgets::title(action.keys(ui)));
                ui.label(action.label()).on_hover_text(action.help());
            }
            ui.end_row();
        }
    });
    let pointer = "1 to 4 press the lesson's buttons, and Tab reaches every control. Click a cell to follow it over time, and a curve to go to that moment. Scroll over a map to zoom, drag to pan, and double-click to see it all again.";
    ui.label(RichText::new(pointer).weak());
}
