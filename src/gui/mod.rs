//! The window. It is the only layer that knows egui.
//!
//! Panels read snapshots and emit [`Command`]s, which the [`App`] carries out after the frame is drawn.

mod app;
mod autosave;
mod command;
mod context;
mod dialogs;
mod document;
mod exporting;
mod feeds;
mod figure;
mod gallery;
mod gammon;
mod import_form;
mod layout;
mod lesson_form;
mod panels;
mod playback;
mod preferences;
mod scene;
mod session;
mod sheet;
mod theme;
mod transport;
mod ui_state;
mod widgets;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use app::{App, Launch};
pub use command::{Action, Command};
pub use dialogs::{Absent, Dialogs, FileKind, Picked, Purpose};
pub use figure::draw_figure;

use crate::experiment::{Experiment, Preset};
use crate::files::Import;

const WITHOUT_A_WINDOW: &str = "`puzzlebox run` works without one";

/// Opens the window on a preset, and returns when it closes.
pub fn show(preset: Preset) -> Result<(), String> {
    open(Experiment::new(preset).map_err(|problem| problem.0)?, Path::new(""), None, false)
}

/// Opens the window, and returns when it closes. An error is one plain sentence.
pub fn open(
    experiment: Experiment,
    source: &Path,
    import: Option<Import>,
    is_modified: bool,
) -> Result<(), String> {
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")).unwrap_or_default();
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("puzzlebox")
        .with_icon(icon)
        .with_inner_size(preferences::Preferences::load(preferences::usual_file()).window_size())
        .with_min_inner_size(preferences::SMALLEST_WINDOW);
    let launch = Launch {
        experiment,
        source: source.to_owned(),
        import,
        is_modified,
        dialogs: Arc::new(dialogs::Native),
        preferences_file: preferences::usual_file(),
    };

    // The windowing library panics when a system library is missing. That is no bug to report, so
    // panics stay quiet until the window exists.
    let has_opened = Arc::new(AtomicBool::new(false));
    let (report_panic, is_ours) = (std::panic::take_hook(), has_opened.clone());
    std::panic::set_hook(Box::new(move |panic| {
        if is_ours.load(Ordering::Relaxed) {
            report_panic(panic);
        }
    }));
    let create: eframe::AppCreator = Box::new(|creation| {
        has_opened.store(true, Ordering::Relaxed);
        Ok(Box::new(App::new(&creation.egui_ctx, launch)))
    });
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    match catch_unwind(AssertUnwindSafe(|| eframe::run_native("Puzzlebox", options, create))) {
        Ok(outcome) => outcome.map_err(|error| what_is_missing(&error.to_string())),
        Err(panic) if has_opened.load(Ordering::Relaxed) => std::panic::resume_unwind(panic),
        Err(panic) => Err(what_is_missing(panic.downcast_ref::<String>().map_or("", String::as_str))),
    }
}

fn what_is_missing(complaint: &str) -> String {
    let mentions = |words: &[&str]| words.iter().any(|word| complaint.to_lowercase().contains(word));
    let missing = if mentions(&["xkbcommon"]) {
        "the display needs the library libxkbcommon-x11, which is not installed"
    } else if mentions(&["shared librar"]) {
        "the display needs the libraries libX11-xcb, libXcursor and libXi, and one is not installed"
    } else if mentions(&["glutin", "glx", "opengl", "egl"]) {
        "the display has no OpenGL driver (libgl1 on Debian and Ubuntu)"
    } else {
        "there is no display to connect to"
    };
    format!("cannot open a window because {missing}; {WITHOUT_A_WINDOW}")
}
