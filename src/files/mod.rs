//! Reading and writing presets, maps, tables and results.

mod atomic;
mod csv_rows;
mod log_csv;
mod log_header;
mod log_labels;
mod log_numbers;
mod map_text;
mod preset_text;
mod record;
mod recovery;
mod stamp;
mod table_json;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use atomic::{abandon_writes_and, check_writable, is_same_file, write_atomically};
pub use csv_rows::{as_text, csv_row};
pub use log_csv::{LogFormat, read_log, read_log_header};
pub use log_header::{ASKS, Header, ROLES};
pub use map_text::{is_lake, parse_map, parse_map_rows};
pub use preset_text::{parse_preset, preset_to_text};
pub use record::record_log;
pub use recovery::Recovery;
pub use stamp::Stamp;
pub use table_json::parse_table;

use crate::agent::td_gammon::Player;
use crate::experiment::{Experiment, Preset, built_in};
use crate::words::{Invalid, require};
use crate::world::WorldSpec;

/// The largest preset, map or table.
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

/// Whether this file is a preset that Puzzlebox wrote, and not one that somebody typed.
pub fn was_saved_by_puzzlebox(path: &Path) -> bool {
    path.is_file() && read_text(path).is_ok_and(|text| preset_text::is_written_in_full(&text))
}

/// Whether this path holds a world alone, going by its extension.
pub fn is_bare_world(path: &Path) -> bool {
    has_extension(path, "txt") || has_extension(path, "json") || is_log(path)
}

/// Whether this path holds a log, going by its extension.
pub fn is_log(path: &Path) -> bool {
    has_extension(path, "csv") || has_extension(path, "tsv")
}

fn title_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A log, with the agents that learn from one, and a remark on any columns that were left out.
pub fn read_log_preset(path: &Path, format: &LogFormat) -> Result<(Preset, Option<String>), Invalid> {
    let (log, remark) = read_log(path, format)?;
    let mut preset = Preset::for_log(title_of(path), log);
    preset
        .lesson
        .text
        .insert_str(0, &remark.as_ref().map_or_else(String::new, |remark| format!("{remark} ")));
    Ok((preset, remark))
}

/// Compares in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn read_file(path: &Path) -> Result<Preset, Invalid> {
    require!(
        !has_extension(path, "weights"),
        "these are backgammon weights; open the td-gammon lesson, and load them there"
    );
    if is_log(path) {
        return Ok(read_log_preset(path, &LogFormat::default())?.0);
    }
    let (text, title) = (read_text(path)?, title_of(path));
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

/// Saves a preset, atomically.
pub fn save(path: &Path, preset: &Preset) -> io::Result<()> {
    let text = preset_to_text(preset);
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("it would be larger than 256 MB, and could not be opened again"));
    }
    write_atomically(path, |file| file.write_all(text.as_bytes()))
}
