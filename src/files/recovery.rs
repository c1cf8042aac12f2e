//! Copies of unsaved set-ups, for after a crash.
//!
//! Each window has its own copy, and holds a lock beside it. The system lets go of a lock when a program
//! dies, so a copy whose lock is free has been orphaned.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::experiment::Preset;

/// One copy, and its lock. Dropping it leaves the copy for a later launch.
pub struct Recovery {
    path: PathBuf,
    _lock: File,
}

impl Recovery {
    /// A place for a new copy.
    pub fn create(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let (lock, path) =
            tempfile::Builder::new().prefix("unsaved-").suffix(".lock").tempfile_in(folder)?.keep()?;
        lock.lock()?;
        Ok(Self { path: path.with_extension("ron"), _lock: lock })
    }

    /// Takes over the newest orphan that can be read, if there is one.
    pub fn adopt(folder: &Path) -> Option<(Self, Preset)> {
        let mut copies: Vec<PathBuf> =
            fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
        copies.retain(|path| super::has_extension(path, "ron"));
        copies.sort_by_cached_key(|path| fs::metadata(path).and_then(|file| file.modified()).ok());
        copies.into_iter().rev().find_map(|path| {
            let lock = File::options().append(true).create(true).open(path.with_extension("lock")).ok()?;
            lock.try_lock().ok()?;
            let preset = super::read(&path).ok()?;
            Some((Self { path, _lock: lock }, preset))
        })
    }

    /// Replaces the copy, whole or not at all.
    pub fn write(&self, preset: &Preset) -> io::Result<()> {
        super::save(&self.path, preset)
    }

    /// Deletes the copy.
    pub fn discard(self) {
        let (Self { path, _lock: lock }, remove) = (self, |path: &Path| _ = fs::remove_file(path));
        remove(&path);
        drop(lock);
        remove(&path.with_extension("lock"));
    }
}
