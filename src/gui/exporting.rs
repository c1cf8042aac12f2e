//! Writes files other than the preset, off the UI thread.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use super::dialogs::FileKind;
use crate::files;
use crate::solver::Interrupt;
use crate::worker::Wake;

type Contents = Box<dyn FnOnce(&mut dyn Write, Interrupt) -> io::Result<()> + Send>;

/// A file that is ready to be written, once the user has said where.
pub struct Export {
    pub kind: FileKind,
    /// What to add to the lesson's name, for the name that is suggested.
    pub suffix: String,
    contents: Contents,
}

impl Export {
    /// Long work should fail once it is interrupted.
    pub fn new(
        kind: FileKind,
        suffix: &str,
        contents: impl FnOnce(&mut dyn Write, Interrupt) -> io::Result<()> + Send + 'static,
    ) -> Self {
        Self { kind, suffix: suffix.to_owned(), contents: Box::new(contents) }
    }

    pub fn write_to(self, path: PathBuf, wake: &Wake) -> Writing {
        let (is_cancelled, (done, outcome)) = (Arc::new(AtomicBool::new(false)), std::sync::mpsc::channel());
        let (flag, target, wake) = (is_cancelled.clone(), path.clone(), wake.clone());
        let thread = std::thread::spawn(move || {
            done.send(files::write_atomically(&target, |file| {
                (self.contents)(file, &|| flag.load(Ordering::Relaxed))
            }))
            .ok();
            wake();
        });
        Writing { path, outcome, is_cancelled, thread: Some(thread) }
    }
}

pub struct Writing {
    pub path: PathBuf,
    pub outcome: std::sync::mpsc::Receiver<io::Result<()>>,
    is_cancelled: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

/// Dropping it cancels long work, and waits, so that no partial file outlives the window.
impl Drop for Writing {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}
