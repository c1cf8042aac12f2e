//! The app's state, and one frame from start to finish.

mod export_form;
mod file_operations;
mod menu;
mod perform;
mod prompts;
pub(super) mod window;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{Key, Modifiers, ThemePreference, Ui, ViewportCommand};

use self::file_operations::FileOperations;
use self::prompts::Prompt;
use crate::experiment::{Experiment, Preset, View};
use crate::files::{Import, Recovery, Stamp};
use crate::gui::autosave::Autosave;
use crate::gui::command::{Action, Command};
use crate::gui::context::PanelContext;
use crate::gui::dialogs::Dialogs;
use crate::gui::document::Document;
use crate::gui::gallery::Thumbnails;
use crate::gui::preferences::Preferences;
use crate::gui::session::Session;
use crate::gui::theme;
use crate::gui::ui_state::UiState;
use crate::worker::Wake;
use crate::worker::curves::Curves;
use crate::worker::exact::Exact;
use crate::worker::player::Snapshot;
use crate::world::backgammon::HumanGame;
use crate::world::grid::Direction;

/// What the window starts with.
pub struct Launch {
    pub experiment: Experiment,
    /// The built-in name or the file that it came from.
    pub source: PathBuf,
    pub import: Option<Import>,
    pub is_modified: bool,
    pub dialogs: Arc<dyn Dialogs>,
    pub preferences_file: Option<PathBuf>,
}

pub struct App {
    pub(super) document: Document,
    pub(super) session: Session,
    pub(super) view: View,
    pub(super) ui_state: UiState,
    pub(super) preferences: Preferences,
    pub(super) file_operations: FileOperations,
    pub(super) prompt: Option<Prompt>,
    /// A question that waits for the form on screen to be finished.
    pub(super) next_prompt: Option<Prompt>,
    /// Moves of the cursor that wait for the one before to finish.
    pub(super) waiting: VecDeque<Command>,
    pub(super) ctx: egui::Context,
    pub(super) wake: Wake,
    pub(super) autosave: Autosave,
    pub(super) thumbnails: Thumbnails,
    /// The window's size when it was last no presentation, in the system's points.
    size: Option<egui::Vec2>,
    /// The set-up with whatever is typed in the lesson's form, for the recovery copy.
    draft: Option<Arc<Preset>>,
    title: String,
    held_events: Vec<egui::Event>,
}

impl App {
    pub fn new(ctx: &egui::Context, launch: Launch) -> Self {
        theme::install(ctx);
        let mut preferences = Preferences::load(launch.preferences_file);
        ctx.options_mut(|options| options.fallback_theme = egui::Theme::Light);
        if let Some(dark) = preferences.dark {
            ctx.set_theme(if dark { ThemePreference::Dark } else { ThemePreference::Light });
        }
        let repainter = ctx.clone();
        let wake: Wake = Arc::new(move || repainter.request_repaint());
        Self {
            document: file_operations::document(
                &launch.experiment,
                &launch.source,
                Stamp::of(&launch.source),
                launch.import,
                launch.is_modified,
                &mut preferences,
            ),
            ui_state: UiState::for_preset(launch.experiment.preset()),
            view: launch.experiment.preset().view.clone(),
            session: Session::new(launch.experiment, &wake),

            prompt: preferences
                .recovery_folder()
                .and_then(|folder| Recovery::adopt(&folder))
                .map(|found| Prompt::Recover(Some(Box::new(found)))),
            next_prompt: None,
            autosave: Autosave::new(preferences.recovery_folder()),
            thumbnails: Thumbnails::default(),
            size: None,
            preferences,
            file_operations: FileOperations::new(launch.dialogs, &wake),

            waiting: VecDeque::new(),
            ctx: ctx.clone(),
            wake,
            draft: None,
            title: String::new(),
            held_events: Vec::new(),
        }
    }

    pub fn preset(&self) -> &Preset {
        self.document.preset()
    }

    pub fn is_modified(&self) -> bool {
        self.document.is_modified()
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.session.snapshot.as_deref()
    }

    pub fn curves(&self) -> Option<&Curves> {
        self.session.curves.latest.as_ref()
    }

    pub fn exact(&self) -> Option<&Exact> {
        self.session.exact.as_ref()
    }

    /// The user's own game of backgammon.
    pub fn human_game(&self) -> Option<&HumanGame> {
        self.ui_state.gammon.human_game.as_ref()
    }

    /// Whether nothing is playing, loading or being computed.
    pub fn is_settled(&self) -> bool {
        !self.session.is_busy()
            && !self.session.is_moving()
            && !self.file_operations.is_busy()
            && self.waiting.is_empty()
    }

    fn read_input(&mut self) -> Vec<Command> {
        let ctx = self.ctx.clone();
        let mut commands = Vec::new();
        if self.prompt.is_none() {
            if self.ui_state.is_driving && !self.preset().world.is_game() && !ctx.text_edit_focused() {
                commands.extend(self.driven_actions().into_iter().map(Command::Drive));
            }
            // Otherwise the number keys choose actions, or are being typed.
            if !self.ui_state.is_driving && !ctx.egui_wants_keyboard_input() {
                let numbered = [Key::Num1, Key::Num2, Key::Num3, Key::Num4]
                    .into_iter()
                    .zip(0..self.preset().lesson.try_this.len());
                let pressed = numbered
                    .filter(|(key, _)| ctx.input_mut(|input| input.consume_key(Modifiers::NONE, *key)));
                commands.extend(pressed.map(|(_, button)| Command::Try(button)));
            }
            commands.extend(Action::pressed(&ctx).into_iter().map(Command::Act));
            let dropped =
                ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()));
            commands.extend(dropped.map(Command::Open));
        }

        commands
    }

    /// Arrow keys choose directions on a grid. The keys from 1 to 9 and then 0 choose the actions of any world, in order.
    fn driven_actions(&self) -> Vec<usize> {
        let Some(world) = self.session.world() else {
            return Vec::new();
        };
        let action_of = |key: Key| {
            let arrow = match key {
                Key::ArrowUp => '^',
                Key::ArrowRight => '>',
                Key::ArrowDown => 'v',
                Key::ArrowLeft => '<',
                _ => {
                    let digit: usize = key.name().parse().ok()?;
                    return Some((digit + 9) % 10).filter(|&action| action < world.action_count());
                }
            };
            world.board()?.directions.iter().position(|&way| Some(way) == Direction::from_arrow(arrow))
        };
        let mut actions = Vec::new();
        self.ctx.input_mut(|input| {
            input.events.retain(|event| match event {
                egui::Event::Key { key, pressed: true, modifiers: Modifiers::NONE, .. } => {
                    action_of(*key).map(|action| actions.push(action)).is_none()
                }
                _ => true,
            });
        });
        actions
    }

    /// A presentation is zoomed as far as the layout allows. Otherwise the size is noted, for the next launch.
    fn fit_the_window(&mut self) {
        const LEAST_ROOM: egui::Vec2 = egui::vec2(1020.0, 620.0);
        let size = self.ctx.content_rect().size() * self.ctx.zoom_factor();
        if self.ui_state.is_presenting {
            self.ctx.set_zoom_factor(((size / LEAST_ROOM).min_elem() * 20.0 + 0.1).floor().max(20.0) / 20.0);
        } else if self.ctx.input(|input| input.viewport().fullscreen != Some(true)) {
            self.size = Some(size);
        }
    }

    /// Keeps the recovery copy in step with whatever would be lost in a crash.
    fn keep_recovery_copy(&mut self) {
        let own = self.document.own();
        self.draft = match &self.prompt {
            Some(Prompt::Lesson(form)) if form.differs_from(own) => {
                let known = self.draft.take().filter(|draft| form.is_drafted_in(draft));
                known.or_else(|| Some(Arc::new(form.drafted_into(own))))
            }
            _ => None,
        };
        let unsaved = self.draft.as_ref().or(self.document.is_modified().then_some(own));
        self.autosave.follow(unsaved.filter(|_| !self.file_operations.is_quitting), &self.view);
    }

    fn update_title(&mut self) {
        let title =
            format!("{}{} – Puzzlebox", self.preset().title, if self.is_modified() { " •" } else { "" });
        if title != self.title {
            self.ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for App {
    /// Unlike `ui`, this also runs while the window is minimised.
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        if !ctx.input(|input| input.viewport().close_requested()) || self.file_operations.is_quitting {
            return;
        }
        if self.document.is_modified() || self.file_operations.is_writing() || self.has_typed_text() {
            for command in
                [ViewportCommand::CancelClose, ViewportCommand::Minimized(false), ViewportCommand::Focus]
            {
                ctx.send_viewport_cmd(command);
            }
            self.perform(Command::Act(Action::Quit));
            ctx.request_repaint();
        }
    }
    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        let size = self.size.map(|size| size.round().into());
        self.preferences.update(|preferences| preferences.size = size);
    }

    /// A slider misses a tap whose press and release fall in one frame, so the release waits for the next.
    fn raw_input_hook(&mut self, ctx: &egui::Context, input: &mut egui::RawInput) {
        input.events.splice(..0, self.held_events.drain(..));
        let is_button = |event: &egui::Event, down| matches!(event, egui::Event::PointerButton { pressed, .. } if *pressed == down);
        let press = input.events.iter().position(|event| is_button(event, true));
        if let Some(press) =
            press.filter(|&press| input.events[press..].iter().any(|event| is_button(event, false)))
        {
            self.held_events = input.events.split_off(press + 1);
            ctx.request_repaint();
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if let Err(panic) = self.session.receive() {
            self.session.playback.is_playing = false;
            self.complain(
                "Something went wrong",
                format!("A computation failed: {panic}\n\nYour set-up is safe, and can be saved."),
            );
        }
        self.receive_files();
        let commands = self.read_input();
        self.ui_state.hovered = self.ui_state.hovering.take();

        let Self { document, session, view, ui_state, .. } = self;
        let mut context = PanelContext {
            preset: document.preset(),
            pressed: document.pressed(),
            import: document.import.as_ref(),
            session,
            view,
            ui_state,
            commands,
        };
        window::window_ui(ui, &mut context, document, &self.preferences, &self.file_operations);
        let commands = context.commands;
        self.session.queries.forget_unwanted();
        self.prompt_ui();

        let needs_another_frame = !commands.is_empty() || self.ui_state.hovered != self.ui_state.hovering;
        commands.into_iter().for_each(|command| self.perform(command));
        while let Some(command) = self.waiting.pop_front_if(|_| !self.session.is_seeking()) {
            self.travel(command);
        }
        if !ui.input(|input| input.pointer.any_down()) {
            self.document.end_gesture();
        }
        self.session.play(ui.input(|input| input.unstable_dt).into());
        let has_news = self.session.request(&self.view, &mut self.ui_state);
        self.update_title();
        self.fit_the_window();
        self.keep_recovery_copy();
        if needs_another_frame || has_news || self.session.playback.is_playing {
            ui.request_repaint();
        } else if self.session.is_busy() {
            // Long work shows how far it has come.
            ui.request_repaint_after(Duration::from_millis(250));
        }
    }
}
