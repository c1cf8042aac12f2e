//! Reading and writing presets, maps, tables and results.

mod csv_rows;
mod map_text;
mod preset_text;
mod table_json;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

pub use csv_rows::{csv_header, csv_row};
pub use map_text::{is_lake, parse_map, parse_map_rows};
pub use preset_text::{parse_preset, preset_to_text};
pub use table_json::parse_table;

use crate::agent::td_gammon::Player;
use crate::experiment::{Experiment, Preset, built_in};
use crate::words::{Invalid, require};
use crate::world::WorldSpec;

pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// A built-in preset, by name.
pub fn built_in(name: &str) -> Option<Preset> {
    let (_, text) = built_in::PRESETS.iter().find(|preset| preset.0 == name)?;
    Some(parse_preset(text).expect("the tests read every built-in preset"))
}

/// Reads a built-in preset, or else a file. It is not compiled yet; see [`compile`].
pub fn read(name_or_path: &Path) -> Result<Preset, Invalid> {
    let name = name_or_path.to_string_lossy();
    if let Some(preset) = built_in(&name) {
        return Ok(preset);
    }
    if !name_or_path.exists() && name_or_path.extension().is_none() && name_or_path.components().count() == 1
    {
        return Err(Invalid::unknown("preset", &name, built_in::PRESETS.iter().map(|preset| preset.0)));
    }
    read_file(name_or_path).map_err(|error| error.at(name))
}

/// Compiles a preset, naming its source in any complaint.
pub fn compile(preset: Preset, source: &Path) -> Result<Experiment, Invalid> {
    Experiment::new(preset).map_err(|error| error.at(source.display()))
}

/// Whether this path holds a world alone, going by its extension.
pub fn is_bare_world(path: &Path) -> bool {
    has_extension(path, "txt") || has_extension(path, "json")
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn read_file(path: &Path) -> Result<Preset, Invalid> {
    require!(
        !has_extension(path, "weights"),
        "these are backgammon weights; open the td-gammon lesson, and load them there"
    );
    let text = read_text(path)?;
    let title = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    if has_extension(path, "txt") {
        let grid = parse_map(&text)?;
        let (rows, columns) = grid.size();
        Ok(Preset::for_bare_world(title, WorldSpec::Grid(grid), rows * columns))
    } else if has_extension(path, "json") {
        let table = parse_table(&text)?;
        let states = table.start.len();
        Ok(Preset::for_bare_world(title, WorldSpec::Table(table), states))
    } else {
        parse_preset(&text)
    }
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Invalid> {
    let unreadable = |error: io::Error| Invalid(format!("cannot be read: {error}"));
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    let declared = file.metadata().map_err(unreadable)?.len();
    if declared <= MAX_FILE_BYTES {
        bytes.reserve(declared as usize + 1);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    require!(
        declared.max(bytes.len() as u64) <= MAX_FILE_BYTES,
        "the file is larger than the limit of 256 MB"
    );
    Ok(bytes)
}

/// Reads a backgammon network.
pub fn read_weights(path: &Path) -> Result<Player, Invalid> {
    read_bytes(path).and_then(|bytes| Player::from_bytes(&bytes)).map_err(|error| error.at(path.display()))
}

/// A text file's contents, with Unix line endings.
pub fn read_text(path: &Path) -> Result<String, Invalid> {
    let bytes = read_bytes(path)?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if let Some(bad) = text.find(['\u{FFFD}', '\0']).filter(|&at| is_damaged || text[at..].starts_with('\0'))
    {
        let line = text[..bad].matches('\n').count() + 1;
        return Err(Invalid(format!("line {line}: this is not UTF-8 text; save the file as UTF-8")));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Writes a file whole or not at all: an error leaves what was there before.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = std::fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A pipe or a device cannot be replaced, only written to.
        return write(&mut File::options().write(true).open(path)?);
    }
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // Resolved first, so that a link keeps pointing at the file.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut file =
        tempfile::Builder::new().prefix(".puzzlebox-").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    write(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Fails as writing would, and writes nothing. It spares long work that could not be kept.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let outcome = write_atomically(path, |_| Err(io::ErrorKind::Interrupted.into()));
    outcome.or_else(|error| if error.kind() == io::ErrorKind::Interrupted { Ok(()) } else { Err(error) })
}

/// Saves a preset, atomically.
pub fn save(path: &Path, preset: &Preset) -> io::Result<()> {
    let text = preset_to_text(preset);
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("it would be larger than 256 MB, and could not be opened again"));
    }
    write_atomically(path, |file| file.write_all(text.as_bytes()))
}
