//! Writing that never leaves half a file.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The temporary files that are being written.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the files that are not finished, and lets no other begin while `exit` ends the program.
pub fn abandon_writes_and(exit: impl FnOnce()) {
    let mut unfinished = unfinished();
    unfinished.drain(..).for_each(|path| _ = std::fs::remove_file(path));
    exit();
}

/// The file that a path leads to through any links, whether or not it exists yet.
fn target_of(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = std::fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links go round in a circle"))
}

/// Whether two paths lead to one file that exists.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Writes a file whole or not at all: an error leaves what was there before.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = std::fs::metadata(path).ok();
    if existing
        .as_ref()
        .is_some_and(|existing| !existing.is_file() || path.starts_with("/dev") && path.is_symlink())
    {
        // A pipe or a device cannot be replaced, only written to. Nor may the file behind /dev/stdout.
        return write(&mut File::options().append(true).open(path)?);
    }
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // Resolved first, so that a link keeps pointing at the file.
    let path = target_of(path)?;
    let folder = path.parent().unwrap_or(&path);
    let mut listed = unfinished();
    let mut file =
        tempfile::Builder::new().prefix(".puzzlebox-").make_in(folder, |path| File::create_new(path))?;
    let temporary = file.path().to_owned();
    listed.push(temporary.clone());
    drop(listed);

    let written = existing
        .map_or(Ok(()), |existing| file.as_file().set_permissions(existing.permissions()))
        .and_then(|()| write(file.as_file_mut()))
        .and_then(|()| file.as_file().sync_all())
        .and_then(move |()| Ok(file.persist(path).map(drop)?));
    unfinished().retain(|other| *other != temporary);
    written
}

/// Fails as writing would, and writes nothing. It spares long work that could not be kept.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let outcome = write_atomically(path, |_| Err(io::ErrorKind::Interrupted.into()));
    outcome.or_else(|error| if error.kind() == io::ErrorKind::Interrupted { Ok(()) } else { Err(error) })
}
