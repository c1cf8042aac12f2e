//! Reading and writing presets, maps, tables and results.

mod arrays;
mod atomic;
mod csv_rows;
mod fields;
mod import;
mod labels;
mod log_columns;
mod log_csv;
mod log_episodes;
mod log_header;
mod log_lines;
mod log_numbers;
mod log_on_world;
mod log_roles;
mod log_spare;
mod map_rules;
mod map_text;
mod maze;
mod model;
mod npy;
mod number_grid;
mod preset_text;
mod record;
mod recovery;
mod spelling;
mod stamp;
mod table_json;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use atomic::{abandon_writes_and, check_writable, is_same_file, write_atomically};
pub use csv_rows::{as_cell, as_text, csv_row};
use import::KINDS;
pub use import::{ASKS, Import, ImportOptions, Kind};
pub use log_columns::Columns;
pub use log_csv::{LogFile, read_log};
pub use log_header::Header;
pub use log_lines::read_log_header;
pub use log_on_world::{match_labels, rows_in};
pub use log_roles::Role;
pub use map_rules::MapRules;
pub use map_text::{BareMap, parse_map, parse_map_rows};
pub use preset_text::{parse_preset, preset_to_text};
pub use record::record_log;
pub use recovery::Recovery;
pub use spelling::numerical_order;
pub use stamp::Stamp;

use crate::agent::deep::td_gammon::Player;
use crate::error::{Invalid, require};
use crate::experiment::{Experiment, Preset, built_in};

/// The largest preset, map or table.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// A built-in preset, by name.
pub fn built_in(name: &str) -> Option<Preset> {
    let (_, text) = built_in::PRESETS.iter().find(|preset| preset.0 == name)?;
    Some(parse_preset(text).expect("the tests read every built-in preset"))
}

/// Reads a built-in preset, or else a file. It is not compiled yet; see [`compile`].
pub fn read(name_or_path: &Path) -> Result<Preset, Invalid> {
    Ok(open(name_or_path, &ImportOptions::default())?.0)
}

/// The same, with the user's word on whatever a file leaves in doubt.
pub fn open(name_or_path: &Path, options: &ImportOptions) -> Result<(Preset, Option<Import>), Invalid> {
    let (name, kind) = (name_or_path.to_string_lossy(), Kind::of(name_or_path));

    options.check_fit(kind).map_err(|error| error.at(&name))?;
    if let Some(preset) = built_in(&name) {
        return Ok((preset, None));
    }
    if !name_or_path.exists() && name_or_path.extension().is_none() && name_or_path.components().count() == 1
    {
        return Err(Invalid::unknown("preset", &name, built_in::PRESETS.iter().map(|preset| preset.0)));
    }
    let opened = match kind {
        Some(kind) => import::import(name_or_path, kind, options),
        None => read_preset(name_or_path).map(|preset| (preset, None)),
    };
    opened.map_err(|error| error.at(name))
}

/// Compiles a preset, naming its source in any complaint.
pub fn compile(preset: Preset, source: &Path) -> Result<Experiment, Invalid> {
    Experiment::new(preset).map_err(|error| error.at(source.display()))
}

/// Whether this file is a preset that Puzzlebox wrote, and not one that somebody typed.
pub fn was_saved_by_puzzlebox(path: &Path) -> bool {
    path.is_file() && read_text(path).is_ok_and(|text| preset_text::is_written_in_full(&text))
}

/// Compares in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn read_preset(path: &Path) -> Result<Preset, Invalid> {
    require!(
        !has_extension(path, "weights"),
        "these are backgammon weights; open the td-gammon lesson, and load them there"
    );
    let text = read_text(path)?;
    let is_meant_as_one = has_extension(path, "ron") || text.contains("Preset(");
    parse_preset(&text).map_err(|error| {
        if is_meant_as_one { error } else { Invalid(format!("this kind of file is not known. {KINDS}")) }
    })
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
    require!(!text.contains(|c: char| c < '\u{8}'), "this is not a text file. {KINDS}");
    if let Some(bad) = text.find('\u{FFFD}').filter(|_| is_damaged) {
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
