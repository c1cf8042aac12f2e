//! The system's file dialogs, behind a trait so that tests never open one.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::experiment::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Open,
    Save,
    Import(FileKind),
    Export(FileKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Weights,
    Figure(Format),
}

impl FileKind {
    pub fn extension(self) -> &'static str {
        if let Self::Figure(format) = self { format.extension() } else { "weights" }
    }

    pub fn matches(self, path: &Path) -> bool {
        crate::files::has_extension(path, self.extension())
    }
}

impl Purpose {
    /// The extension of the file that is to be written, if one is.
    pub fn writes(self) -> Option<&'static str> {
        match self {
            Self::Open | Self::Import(_) => None,
            Self::Save => Some("ron"),
            Self::Export(kind) => Some(kind.extension()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Picked {
    Path(PathBuf),
    Cancelled,
    /// This system has no dialog that works, so the path must be typed.
    Unavailable,
}

pub trait Dialogs {
    /// Opens a dialog on the UI thread. The function that it returns waits for the answer on another.
    fn ask(&self, purpose: Purpose, suggestion: &Path) -> Box<dyn FnOnce() -> Picked + Send>;
}

/// For an app with no window.
pub struct Absent;

impl Dialogs for Absent {
    fn ask(&self, _: Purpose, _: &Path) -> Box<dyn FnOnce() -> Picked + Send> {
        Box::new(|| Picked::Unavailable)
    }
}

pub struct Native;

/// rfd answers the same for a missing or failing dialog as for Cancel. Nobody cancels one this quickly, though.
const QUICKEST_CANCEL: Duration = Duration::from_millis(700);

impl Dialogs for Native {
    fn ask(&self, purpose: Purpose, suggestion: &Path) -> Box<dyn FnOnce() -> Picked + Send> {
        fn wait(dialog: impl Future<Output = Option<rfd::FileHandle>>) -> Picked {
            let began = Instant::now();
            match pollster::block_on(dialog) {
                Some(file) => Picked::Path(file.path().to_owned()),
                None if began.elapsed() < QUICKEST_CANCEL => Picked::Unavailable,
                None => Picked::Cancelled,
            }
        }
        // zenity does not start in a folder that is not there.
        let folder = std::path::absolute(suggestion).unwrap_or_default();
        let dialog = rfd::AsyncFileDialog::new()
            .set_directory(folder.ancestors().find(|path| path.is_dir()).unwrap_or(&folder));
        if let Some(extension) = purpose.writes() {
            let name = suggestion.file_name().unwrap_or_default().to_string_lossy();
            let dialog =
                dialog.add_filter(format!("*.{extension}"), &[extension]).set_file_name(name).save_file();
            return Box::new(move || wait(dialog));
        }
        let dialog = match purpose {
            Purpose::Import(kind) => {
                dialog.add_filter(format!("*.{}", kind.extension()), &[kind.extension()])
            }
            _ => dialog
                .add_filter("Presets, maps, tables and logs", &["ron", "txt", "json", "npz", "csv", "tsv"]),
        };
        let dialog = dialog.add_filter("All files", &["*"]).pick_file();
        Box::new(move || wait(dialog))
    }
}
