//! Carries out commands.

use egui::{Theme, ThemePreference};

use super::App;
use super::file_operations::PendingAction;
use super::prompts::Prompt;
use crate::error::Invalid;
use crate::experiment::{Change, Layer, Panel, Preset, built_in};
use crate::gui::command::{Action, Command};
use crate::gui::dialogs::{FileKind, Purpose};
use crate::gui::gallery::Gallery;
use crate::gui::lesson_form::LessonForm;
use crate::gui::playback::Speed;
use crate::run::Moment;
use crate::worker::player::CursorMove;
use crate::world::backgammon::HumanGame;
use crate::world::grid::Board;
use crate::world::{Grid, WorldSpec};

/// A held key repeats faster than a large world can follow. Presses beyond this many are dropped.
const MAX_WAITING: usize = 64;

impl App {
    pub fn perform(&mut self, command: Command) {
        match command {
            Command::Act(action) => self.act(action),
            Command::Open(source) if self.preset().world.is_game() && FileKind::Weights.matches(&source) => {
                self.load_weights(&source)
            }
            Command::Open(source) => self.leave_for(PendingAction::Open(source)),
            Command::AskHowToRead => self.ask_how_to_read(),
            Command::Set(set) => {
                let mut trial = self.preset().clone();
                let is_live =
                    set.iter().all(|(name, value)| trial.set(name, value).is_ok_and(|param| param.live));
                self.change(is_live, Change { set, ..Change::default() });
            }
            Command::EditGrid(grid) => self.edit_grid(*grid),
            Command::Edit(edit) => self.edit(|preset| {
                edit(preset);
                Ok(())
            }),
            Command::Try(button) => self.press_or_release(button),
            Command::TypePath => {
                if let Some((purpose, then)) = self.file_operations.unanswered.take() {
                    self.ask_for_typed_path(purpose, then);
                }
            }
            Command::Seek(moment) => {
                self.waiting.clear();
                self.session.playback.is_playing = false;
                self.session.go(moment, CursorMove::Stay);
            }
            Command::CursorMove(_) | Command::Drive(_) => {
                self.session.pause();
                if self.waiting.len() < MAX_WAITING {
                    self.waiting.push_back(command);
                }
            }
            Command::SetSpeed(speed) => {
                let was_playing = self.session.playback.is_playing;
                self.session.pause();
                (self.session.playback.speed, self.session.playback.is_playing) = (speed, was_playing);
            }
            Command::SetTheme(theme) => {
                self.ctx.set_theme(theme);
                let dark = (theme != ThemePreference::System).then_some(theme == ThemePreference::Dark);
                self.preferences.update(|preferences| preferences.dark = dark);
            }
            Command::ForgetOldFuture => self.session.forget_old_future(),
            Command::PastePosition => self.prompt = Some(Prompt::PastePosition(String::new())),
            Command::Import(kind) => self.ask_for_path(Purpose::Import(kind), None),
            Command::Export(export) => self.export(export),
            Command::ExportLog(agent) => self.export_log(agent),
            Command::CancelExport => self.file_operations.cancel_writing(),
            Command::PasteMap => self.prompt = Some(Prompt::PasteMap(String::new())),
        }
    }

    fn press_or_release(&mut self, button: usize) {
        self.ui_state.notice.clear();
        if self.document.pressed().is_some_and(|pressed| pressed.button == button) {
            return self.release();
        }
        if let Err(problem) = self.document.press(button, self.session.cursor) {
            return self.complain("That button cannot work", problem.0);
        }
        self.session.keep_as_old_future(self.document.written());
        self.session.load(self.document.preset());
    }

    fn release(&mut self) {
        if self.document.release() {
            self.session.forget_old_future();
            self.session.load(self.document.preset());
        }
    }

    /// Makes a move that is relative to the cursor, now that the cursor stands still.
    pub(super) fn travel(&mut self, command: Command) {
        let mut cursor = self.session.cursor;
        match command {
            Command::CursorMove(travel) => self.session.go(cursor, travel),
            // After an episode, a key only brings on the next, so that its start is seen first.
            Command::Drive(action) if !self.session.is_at_end() => {
                if cursor.step != Moment::END {
                    self.document.end_gesture();
                    self.perform(Command::edit(move |preset| preset.record_move(cursor, action)));
                    cursor = self.session.cursor;
                }
                self.session.go(cursor, CursorMove::Steps(1));
            }
            _ => {}
        }
    }

    fn act(&mut self, action: Action) {
        let mut travel = |travel| self.perform(Command::CursorMove(travel));
        match action {
            Action::Step => travel(CursorMove::Steps(1)),
            Action::StepBack => travel(CursorMove::StepBack),
            Action::NextEpisode => travel(CursorMove::NextEpisode),
            Action::PreviousEpisode => travel(CursorMove::PreviousEpisode),
            Action::RunToEnd => travel(CursorMove::ToTheEnd),
            Action::Restart => self.perform(Command::Seek(Moment::default())),
            Action::Play if self.session.is_moving() => self.session.pause(),
            Action::Play => {
                if self.session.is_at_end() {
                    self.act(Action::Restart);
                }
                self.session.playback.is_playing = self.session.problem.is_none();
            }
            Action::Faster | Action::Slower => {
                let (speeds, now) = (Speed::all(), self.session.playback.speed.position());
                let next = if action == Action::Faster { now + 1 } else { now.saturating_sub(1) };
                self.perform(Command::SetSpeed(speeds[next.min(speeds.len() - 1)]));
            }
            Action::Drive => {
                self.session.pause();
                self.ui_state.is_driving =
                    !self.ui_state.is_driving && self.preset().agents.iter().any(|a| a.learner.acts());
            }
            Action::New => self.leave_for(PendingAction::New),
            Action::Open => self.leave_for(PendingAction::ChooseFile),
            Action::Save => self.save(None),
            Action::SaveAs => self.ask_for_path(Purpose::Save, None),
            Action::Export => {
                self.session.pause();
                self.prompt = Some(Prompt::Export(self.first_figure()));
            }
            Action::Quit => self.leave_for(PendingAction::Quit),
            Action::Undo if self.ui_state.is_driving && self.human_game().is_some() => {
                self.ui_state.gammon.human_game.iter_mut().for_each(HumanGame::undo)
            }
            Action::Undo | Action::Redo => {
                if action == Action::Undo {
                    self.document.undo()
                } else {
                    self.document.redo()
                }
                self.ui_state.notice.clear();
                self.view.opening = self.preset().view.opening.clone();
                self.session.forget_old_future();
                self.session.load(self.document.preset());
            }
            Action::EditMap => {
                self.ui_state.is_editing_map =
                    !self.ui_state.is_editing_map && self.preset().world.grid().is_some();
                self.ui_state.enlarged = None;
            }
            Action::FromHere => self.ui_state.from_here ^= true,
            Action::NextLesson | Action::PreviousLesson => {
                let count = built_in::PRESETS.len();
                let now = built_in::PRESETS
                    .iter()
                    .position(|lesson| Some(lesson.0) == self.document.built_in.as_deref());
                let next =
                    now.map_or(0, |now| if action == Action::NextLesson { now + 1 } else { now + count - 1 });
                self.leave_for(PendingAction::Open(built_in::PRESETS[next % count].0.into()));
            }
            Action::NextLayer => {
                self.view.layer = Layer::ALL[(self.view.layer as usize + 1) % Layer::ALL.len()]
            }
            Action::Inspect => {
                self.ui_state.enlarged = self.ui_state.enlarged.is_none().then_some(Panel::Update)
            }
            Action::ToggleSetup => self.ui_state.hides_setup ^= true,
            Action::ToggleTheme => {
                let other = if self.ctx.theme() == Theme::Dark { Theme::Light } else { Theme::Dark };
                self.perform(Command::SetTheme(other.into()));
            }
            Action::Leave
                if self.ui_state.is_presenting
                    && self.ui_state.enlarged.is_none()
                    && !self.ui_state.is_editing_map
                    && !self.ui_state.is_driving =>
            {
                self.act(Action::Present)
            }
            Action::Leave => {
                self.ui_state.enlarged = None;
                self.ui_state.is_editing_map = false;
                self.ui_state.is_driving = false;
            }
            Action::About => self.prompt = Some(Prompt::About),
            Action::Gallery => self.prompt = Some(Prompt::Gallery(Gallery::default())),
            Action::EditLesson => {
                self.release();
                self.prompt = Some(Prompt::Lesson(LessonForm::of(self.preset())));
            }
            Action::KeepPicture => {
                self.view.opening = Some(self.ui_state.opening(self.preset(), self.session.cursor));
                let view = self.view.clone();
                self.perform(Command::edit(|preset| preset.view = view));
                "Once it is saved, the preset opens on this picture.".clone_into(&mut self.ui_state.notice);
            }
            Action::NextPanel => {
                let mut panels =
                    self.view.panels.iter().copied().filter(|panel| panel.fits(&self.preset().world));
                let passed =
                    self.ui_state.enlarged.is_none_or(|enlarged| panels.any(|panel| panel == enlarged));
                self.ui_state.enlarged = panels.next().filter(|_| passed);
            }
            Action::Present => {
                self.ui_state.is_presenting ^= true;
                self.ctx.send_viewport_cmd(egui::ViewportCommand::Fullscreen(self.ui_state.is_presenting));
                self.ctx.set_zoom_factor(1.0);
            }
            Action::Help => self.prompt = Some(Prompt::Keys),
        }
    }

    /// Every edit comes through here, so that each can be undone and the workers hear of it.
    fn edit(&mut self, edit: impl FnOnce(&mut Preset) -> Result<(), Invalid>) {
        let mut preset = self.preset().clone();
        if let Err(problem) = edit(&mut preset) {
            return self.complain("That cannot be applied", problem.0);
        }
        preset.drop_loose_ends();
        if self.document.commit(preset) {
            self.ui_state.notice = std::mem::take(&mut self.ui_state.next_notice);
            self.session.load(self.document.preset());
        }
    }

    /// Applies a change from the cursor if the user wants that and it can be, and else from the start.
    fn change(&mut self, can_wait: bool, change: Change) {
        let cursor = self.session.cursor;
        if !(self.ui_state.from_here && can_wait && cursor > Moment::default()) {
            return self.edit(|preset| {
                preset.apply(&change)?;
                change.set.iter().try_for_each(|(name, value)| preset.set_until(cursor, name, value))
            });
        }
        // The cursor holds still, so that one drag makes one change.
        self.session.pause();
        if !self.document.is_mid_gesture() {
            self.session.keep_as_old_future(self.document.preset());
        }
        self.session.cursor = self.preset().next_moment_for_a_change(cursor);
        self.edit(|preset| {
            let recorded = preset.change_at(cursor);
            recorded.set.extend(change.set);
            recorded.cells.extend(change.cells);
            recorded.map = change.map.or(recorded.map.take());
            Ok(())
        });
    }

    fn edit_grid(&mut self, mut grid: Grid) {
        let shown = self.preset().as_of(self.ui_state.edits_at(self.session.cursor));
        let Some(old) = shown.world.grid() else { return };
        let layers = |grid| Board::new(grid).map(|board| board.layers).ok();
        let keeps_states = grid.size() == old.size()
            && (self.preset().changes.is_empty() && !self.ui_state.from_here || layers(&grid) == layers(old));
        if keeps_states && grid.wind == old.wind {
            grid.cells.retain(|letter, cell| old.cells.get(letter) != Some(cell));
            let map = (grid.map != old.map).then_some(grid.map);
            return self.change(true, Change { map, cells: grid.cells, ..Change::default() });
        }
        // Other states make another world, to which later maps and painted policies no longer fit.
        self.edit(|preset| {
            if let WorldSpec::Grid(base) = &mut preset.world {
                base.wind = grid.wind;
                if !keeps_states {
                    (base.map, base.cells) = (grid.map, grid.cells);
                    preset.fit_to_new_map();
                }
            }
            Ok(())
        });
    }
}
