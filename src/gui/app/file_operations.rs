//! Opening and saving. Unsaved changes are never dropped without asking, and a bad file changes nothing.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use super::App;
use super::prompts::Prompt;
use crate::error::Invalid;
use crate::experiment::{Experiment, Preset, built_in};
use crate::files::{self, Import, ImportOptions, Kind, Recovery, Stamp};
use crate::gui::dialogs::{Dialogs, Picked, Purpose};
use crate::gui::document::Document;
use crate::gui::exporting::{Export, Writing};
use crate::gui::gammon::NetworkChoice;
use crate::gui::import_form::ImportForm;
use crate::gui::preferences::Preferences;
use crate::gui::session::Session;
use crate::gui::ui_state::UiState;
use crate::worker::{Service, Wake, Worker, WorkerLink};
use crate::world::{Grid, WorldSpec};

const STILL_WRITING: &str = "A file is still being written. Wait for it, or cancel it.";

/// Something that would replace the open preset.
#[derive(Clone)]
pub enum PendingAction {
    New,
    ChooseFile,
    Open(PathBuf),
    /// Opens a file in the way that the user has said.
    Import(PathBuf, ImportOptions),
    Quit,
}

/// Reads and compiles off the UI thread, since a file may be large.
#[derive(Default)]
struct Loader;

enum Loaded {
    Opened {
        experiment: Box<Experiment>,
        source: PathBuf,
        stamp: Option<Stamp>,
        import: Option<Import>,
    },
    /// The user could help to read it.
    InDoubt(Box<ImportForm>),
    Refused(Invalid),
}

impl Worker for Loader {
    type Request = (PathBuf, ImportOptions);
    type Answer = Loaded;

    fn handle(&mut self, (source, options): Self::Request, _: &WorkerLink<Loaded>) -> Option<Loaded> {
        let kind = Kind::of(&source);
        let stamp = if kind.is_none() { Stamp::of(&source) } else { None };
        let opened = files::open(&source, &options)
            .and_then(|(preset, import)| Ok((files::compile(preset, &source)?, import)));
        // A choice that did not work is asked about again.
        let was_asked = ImportOptions { world: None, is_world_a_guess: false, ..options.clone() }
            != ImportOptions::default();
        Some(match (opened, kind) {
            (Ok((experiment, import)), _) => {
                Loaded::Opened { experiment: Box::new(experiment), source, stamp, import }
            }
            (Err(Invalid(problem)), Some(kind)) if was_asked || problem.contains(files::ASKS) => {
                Loaded::InDoubt(Box::new(ImportForm::new(source, kind, options, Some(problem))))
            }
            (Err(problem), _) => Loaded::Refused(problem),
        })
    }
}

pub struct FileOperations {
    dialogs: Arc<dyn Dialogs>,
    /// The dialog that is open, and what is to follow a save.
    dialog: Option<(Receiver<Picked>, Purpose, Option<PendingAction>)>,
    /// The same for one that gave no path. A dialog that fails slowly looks cancelled, so typing one is offered.
    pub unanswered: Option<(Purpose, Option<PendingAction>)>,
    loader: Service<Loader>,
    /// The preset that the user has agreed to leave. An edit made since then is asked about again.
    given_up: Option<Arc<Preset>>,
    pub is_quitting: bool,
    /// The export that waits for a path, the one under way, and where the last one went.
    export: Option<Export>,
    writing: Option<Writing>,
    pub written: Option<PathBuf>,
}

impl FileOperations {
    pub fn new(dialogs: Arc<dyn Dialogs>, wake: &Wake) -> Self {
        Self {
            dialogs,
            dialog: None,
            unanswered: None,
            loader: Service::new(wake),
            given_up: None,
            is_quitting: false,
            export: None,
            writing: None,
            written: None,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.dialog.is_some() || self.loader.is_busy() || self.is_writing()
    }

    pub fn load(&mut self, source: PathBuf, options: ImportOptions) {
        self.loader.send((source, options));
    }

    pub fn is_writing(&self) -> bool {
        self.writing.is_some()
    }

    pub fn cancel_writing(&mut self) {
        self.writing = None;
    }
}

/// The document for something that has just been opened.
pub fn document(
    experiment: &Experiment,
    source: &Path,
    stamp: Option<Stamp>,
    import: Option<Import>,
    is_modified: bool,
    preferences: &mut Preferences,
) -> Document {
    let built_in = built_in::PRESETS.iter().map(|preset| preset.0).find(|name| Path::new(name) == source);
    let is_a_file = built_in.is_none() && !source.as_os_str().is_empty();
    if is_a_file {
        preferences.remember(source);
    }
    // Saving a preset over a map or a table would destroy it.
    let mut document = Document::new(experiment.preset().clone(), is_modified);
    document.file = (is_a_file && import.is_none()).then(|| (source.to_owned(), stamp));
    document.import = import;
    document.source = source.to_owned();
    document.built_in = built_in.map(String::from);
    document
}

impl App {
    pub(super) fn complain(&mut self, heading: &'static str, text: String) {
        self.ask(Prompt::Complaint { heading, text });
    }

    /// Runs an errand, once any unsaved changes have been dealt with.
    pub(super) fn leave_for(&mut self, pending_action: PendingAction) {
        self.keep_typed_lesson();
        if self.has_typed_text() {
            self.next_prompt = Some(Prompt::Leaving(pending_action));
        } else if self.document.is_modified() {
            self.prompt = Some(Prompt::Unsaved(pending_action));
        } else {
            self.run_pending_action(pending_action);
        }
    }

    pub(super) fn run_pending_action(&mut self, pending_action: PendingAction) {
        self.file_operations.given_up = Some(self.document.own().clone());
        match pending_action {
            PendingAction::New => self.begin_afresh(),
            PendingAction::ChooseFile => self.ask_for_path(Purpose::Open, None),
            PendingAction::Open(source) => self.load(source),
            PendingAction::Import(source, options) => self.file_operations.load(source, options),
            PendingAction::Quit if self.file_operations.is_writing() => {
                self.complain("Not closed", STILL_WRITING.to_owned())
            }
            PendingAction::Quit => {
                self.file_operations.is_quitting = true;
                self.ctx.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
    }

    /// A log is drawn on the open world, if it could have come from there.
    fn load(&mut self, source: PathBuf) {
        let world = Some(self.document.preset().clone());
        self.file_operations
            .load(source, ImportOptions { world, is_world_a_guess: true, ..ImportOptions::default() });
    }

    /// Opens the form for the file that is open.
    pub(super) fn ask_how_to_read(&mut self) {
        if let Some(Import { kind, options, .. }) = self.document.import.clone() {
            self.ask(Prompt::Import(Box::new(ImportForm::new(
                self.document.source.clone(),
                kind,
                options,
                None,
            ))));
        }
    }

    pub(super) fn export(&mut self, export: Export) {
        if self.file_operations.is_writing() {
            self.complain("Not written", STILL_WRITING.to_owned());
        } else if self.file_operations.dialog.is_none() {
            let purpose = Purpose::Export(export.kind);
            self.file_operations.export = Some(export);
            self.ask_for_path(purpose, None);
        }
    }

    pub(super) fn load_weights(&mut self, path: &Path) {
        match files::read_weights(path) {
            Ok(player) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                (self.ui_state.gammon.loaded, self.ui_state.gammon.network) =
                    (Some((name, Arc::new(player))), NetworkChoice::Loaded);
            }
            Err(problem) => self.complain("Not opened", problem.0),
        }
    }

    fn suggested_path(&self, purpose: Purpose) -> PathBuf {
        let preset = self.path_for_the_preset();
        let Some(export) =
            self.file_operations.export.as_ref().filter(|_| matches!(purpose, Purpose::Export(_)))
        else {
            return preset;
        };
        let stem = preset.file_stem().unwrap_or_default().to_string_lossy();
        let name = format!("{stem}-{}.{}", export.suffix, export.kind.extension());
        self.file_operations.written.as_ref().unwrap_or(&preset).with_file_name(name)
    }

    fn path_for_the_preset(&self) -> PathBuf {
        self.document.file.clone().map(|(path, _)| path).unwrap_or_else(|| {
            let title: String =
                self.preset().title.chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c)).collect();
            let keeps_its_title = |name: &&String| {
                files::read(Path::new(name)).is_ok_and(|lesson| lesson.title == self.preset().title)
            };
            let lesson = self.document.built_in.as_ref().filter(keeps_its_title);
            let name = format!("{}.ron", lesson.map_or(title, |name| format!("my-{name}")));
            let recent_folder = self.preferences.recent.first().and_then(|recent| recent.parent());
            recent_folder
                .map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned)
                .join(name)
        })
    }

    pub(super) fn ask_for_path(&mut self, purpose: Purpose, then: Option<PendingAction>) {
        if self.file_operations.dialog.is_none() {
            self.file_operations.unanswered = None;
            let (wait, wake) =
                (self.file_operations.dialogs.ask(purpose, &self.suggested_path(purpose)), self.wake.clone());
            let (answer, receiver) = channel();
            std::thread::spawn(move || answer.send(wait()).map(|()| wake()));
            self.file_operations.dialog = Some((receiver, purpose, then));
        }
    }

    pub(super) fn ask_for_typed_path(&mut self, purpose: Purpose, then: Option<PendingAction>) {
        let text = if purpose.writes().is_some() {
            self.suggested_path(purpose).display().to_string()
        } else {
            String::new()
        };
        self.ask(Prompt::TypePath { purpose, text, then });
    }

    /// Uses a path that was picked, or typed. A dialog has already asked before replacing the path it gave.
    pub(super) fn use_path(
        &mut self,
        purpose: Purpose,
        mut path: PathBuf,
        mut may_replace: bool,
        then: Option<PendingAction>,
    ) {
        let extension = match purpose.writes() {
            Some(extension) => extension,
            None if purpose == Purpose::Open => return self.load(path),
            None => return self.load_weights(&path),
        };
        if !files::has_extension(&path, extension) {
            path.add_extension(extension);
            may_replace = false;
        }
        if purpose != Purpose::Save && files::is_same_file(&path, &self.document.source) {
            self.complain(
                "Not written",
                format!("{} is the file that is open; choose another name.", path.display()),
            );
        } else if path.exists() && !may_replace {
            self.prompt = Some(Prompt::Replace { purpose, path, then });
        } else if purpose == Purpose::Save {
            self.write(path, then);
        } else {
            self.file_operations.writing =
                self.file_operations.export.take().map(|export| export.write_to(path, &self.wake));
        }
    }

    pub(super) fn save(&mut self, then: Option<PendingAction>) {
        match self.document.file.clone() {
            Some((path, known)) if Stamp::of(&path).is_some_and(|now| Some(now) != known) => {
                self.ask(Prompt::ChangedOnDisk { path, then })
            }
            Some((path, _)) => self.write(path, then),
            None => self.ask_for_path(Purpose::Save, then),
        }
    }

    pub(super) fn write(&mut self, path: PathBuf, then: Option<PendingAction>) {
        if let Err(problem) = self.session.check(self.document.own()) {
            return self
                .complain("Not saved", format!("As it stands, it could not be opened again: {problem}"));
        }
        let preset = Preset { view: self.view.clone(), ..Preset::clone(self.document.own()) };
        if let Err(error) = files::save(&path, &preset) {
            return self.complain("Not saved", format!("{}: cannot be written: {error}", path.display()));
        }
        self.preferences.remember(&path);
        self.document.mark_saved(path);
        if let Some(pending_action) = then {
            self.run_pending_action(pending_action);
        }
    }

    /// Takes in the answers of the dialog and the loader.
    pub(super) fn receive_files(&mut self) {
        if let Some((receiver, purpose, then)) = self.file_operations.dialog.take() {
            match receiver.try_recv() {
                Err(TryRecvError::Empty) => self.file_operations.dialog = Some((receiver, purpose, then)),
                Ok(Picked::Path(path)) => self.use_path(purpose, path, true, then),
                Ok(Picked::Cancelled) => self.file_operations.unanswered = Some((purpose, then)),
                Ok(Picked::Unavailable) | Err(TryRecvError::Disconnected) => {
                    self.ask_for_typed_path(purpose, then)
                }
            }
        }
        if let Some(writing) = self.file_operations.writing.take() {
            let failure = |why: String| format!("{}: cannot be written: {why}", writing.path.display());
            match writing.outcome.try_recv() {
                Err(TryRecvError::Empty) => self.file_operations.writing = Some(writing),
                Ok(Ok(())) => self.file_operations.written = Some(writing.path.clone()),
                Ok(Err(error)) => self.complain("Not written", failure(error.to_string())),
                Err(TryRecvError::Disconnected) => {
                    self.complain("Not written", failure("a computation failed".to_owned()))
                }
            }
        }
        match self.file_operations.loader.receive() {
            Ok(None) => {}
            Ok(Some(Loaded::Opened { experiment, source, stamp, import })) => {
                self.adopt(*experiment, source, stamp, import)
            }
            Ok(Some(Loaded::InDoubt(form))) => self.ask(Prompt::Import(form)),
            Ok(Some(Loaded::Refused(Invalid(text)))) | Err(text) => self.complain("Not opened", text),
        }
    }

    fn adopt(
        &mut self,
        experiment: Experiment,
        source: PathBuf,
        stamp: Option<Stamp>,
        import: Option<Import>,
    ) {
        let was_given_up = self
            .file_operations
            .given_up
            .take()
            .is_some_and(|given_up| Arc::ptr_eq(&given_up, self.document.own()));
        if self.has_typed_text() || self.document.is_modified() && !was_given_up {
            return self.leave_for(PendingAction::Import(
                source,
                import.map(|import| import.options).unwrap_or_default(),
            ));
        }
        self.document = document(&experiment, &source, stamp, import, false, &mut self.preferences);
        self.begin(experiment);
    }

    fn begin_afresh(&mut self) {
        let room = ["......G", ".......", ".......", ".......", "S......"].map(String::from);
        let world = WorldSpec::Grid(Grid::with_map(room.into()));
        let Ok(blank) = Experiment::new(Preset { world, ..Preset::default() }) else { return };
        self.document = Document::new(blank.preset().clone(), false);
        self.begin(blank);
        self.ui_state.is_editing_map = true;
    }

    fn begin(&mut self, experiment: Experiment) {
        let UiState { hides_setup, is_presenting, .. } = self.ui_state;
        self.view = experiment.preset().view.clone();
        self.ui_state = UiState { hides_setup, is_presenting, ..UiState::for_preset(experiment.preset()) };
        self.session = Session::new(experiment, &self.wake);
        self.waiting.clear();
        self.file_operations.written = None;
        self.file_operations.unanswered = None;
    }

    /// Opens a set-up that an earlier window never saved. It may be half made, so it arrives as an edit.
    pub(super) fn restore(&mut self, copy: Recovery, preset: Preset) {
        let Ok(blank) = Experiment::new(Preset { view: preset.view.clone(), ..Preset::default() }) else {
            return;
        };
        self.begin(blank);
        self.ui_state.from_here = preset.is_slow_to_replay();
        self.document = Document::new(Arc::new(preset), true);
        self.session.load(self.document.preset());
        self.autosave.reuse(copy);
    }
}
