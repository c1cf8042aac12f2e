//! Opens a map, a model or a log as a preset, and says how it was read.

use std::path::Path;
use std::sync::Arc;

use super::log_csv::{LogFile, read_log};
use super::log_on_world::rows_in;
use super::maze::Maze;
use super::model::Model;
use super::npy::parse_npz;
use super::number_grid::split_cells;
use super::table_json::parse_json;
use super::{MapRules, Role, has_extension, parse_map, read_bytes, read_log_header, read_text};
use crate::error::{Invalid, require};
use crate::experiment::{Experiment, Preset, impossible_rows};
use crate::world::WorldSpec;

/// A complaint that the user can settle goes on with these words, and then with advice for the command line.
pub const ASKS: &str = "; say which";
pub(super) const KINDS: &str = "Puzzlebox opens presets (.ron), maps of letters or numbers (.txt), Gymnasium tables (.json), \
    P and R arrays (.json or .npz), and rows of transitions (.csv), with or without a probability column";

/// What a file holds, if it is not a preset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Map,
    Model,
    /// Transitions, one to a row.
    Rows,
}

impl Kind {
    /// Going by its extension, and for a `.txt` file by its header.
    pub fn of(path: &Path) -> Option<Self> {
        let is_any = |extensions: &[&str]| extensions.iter().any(|extension| has_extension(path, extension));
        let has_a_logs_header = || {
            path.is_file()
                && read_log_header(path, &ImportOptions::default())
                    .is_ok_and(|header| header.is_clearly_a_logs())
        };
        if is_any(&["csv", "tsv"]) || is_any(&["txt", "dat", "log"]) && has_a_logs_header() {
            Some(Self::Rows)
        } else if is_any(&["json", "npz"]) {
            Some(Self::Model)
        } else {
            is_any(&["txt"]).then_some(Self::Map)
        }
    }
}

/// What the user has said about a file that the file does not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportOptions {
    /// Columns by name, or by number from 1.
    pub columns: Vec<(Role, String)>,
    /// The columns or fields to leave out.
    pub ignored: Vec<String>,
    pub decimal: Option<char>,
    /// Whether `Left` and `left` are one label.
    pub ignores_case: Option<bool>,
    /// Whether an episode's last row is an end, where nothing else says.
    pub last_rows_end: Option<bool>,
    /// The preset whose world a log came from.
    pub world: Option<Arc<Preset>>,
    /// Whether a log that does not fit that world is opened on its own, instead of being refused.
    pub is_world_a_guess: bool,
    pub rules: Option<MapRules>,
    /// In a map of numbers, the one that is a wall, and the one that is the floor, if any is.
    pub wall: Option<f64>,
    pub floor: Option<Option<f64>>,
    /// The state that a model starts in.
    pub start: Option<String>,
}

impl ImportOptions {
    /// Refuses any that would have no effect on this kind of file.
    pub(super) fn check_fit(&self, kind: Option<Kind>) -> Result<(), Invalid> {
        let is_for_rows = !self.columns.is_empty()
            || self.decimal.is_some()
            || self.ignores_case.is_some()
            || self.last_rows_end.is_some();
        require!(
            kind == Some(Kind::Rows) || !is_for_rows && (self.world.is_none() || self.is_world_a_guess),
            "`--column`, `--decimal`, `--case`, `--last-row` and `--world` are for CSV files"
        );
        require!(
            kind == Some(Kind::Map) || self.rules.is_none() && self.wall.is_none() && self.floor.is_none(),
            "`--rules`, `--wall` and `--floor` are for text maps"
        );
        require!(
            matches!(kind, Some(Kind::Rows | Kind::Model)) || self.ignored.is_empty() && self.start.is_none(),
            "`--ignore` and `--start` are for CSV, JSON and NumPy files"
        );
        Ok(())
    }
}

/// How a preset was made from a file of another kind.
#[derive(Clone, Debug)]
pub struct Import {
    pub kind: Kind,
    pub options: ImportOptions,
    /// The rules that a map was given.
    pub rules: Option<MapRules>,
    remarks: Vec<String>,
}

impl Import {
    /// How the file was read, and what game its world now is.
    pub fn describe(&self, experiment: &Experiment) -> String {
        self.remarks.iter().map(|remark| format!("{remark} ")).collect::<String>()
            + &experiment.rules().summary
    }
}

pub(super) fn import(
    path: &Path,
    kind: Kind,
    options: &ImportOptions,
) -> Result<(Preset, Option<Import>), Invalid> {
    let title = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut rules = None;
    let (preset, remarks) = match kind {
        Kind::Map => {
            let map = parse_map(&read_text(path)?, options)?;
            let ((rows, columns), time_limit) = (map.grid.size(), map.rules.time_limit(&map.grid));
            let mut preset = Preset::for_bare_world(title, WorldSpec::Grid(map.grid), rows * columns);
            preset.max_episode_steps.0 = time_limit.unwrap_or(preset.max_episode_steps.0);
            rules = Some(map.rules);
            (preset, [format!("Read as {}.", map.rules.label())].into_iter().chain(map.remark).collect())
        }
        Kind::Model if has_extension(path, "npz") => {
            from_model(title, parse_npz(&read_bytes(path)?, options)?, options)?
        }
        Kind::Model => from_model(title, parse_json(&read_text(path)?, options)?, options)?,
        Kind::Rows => {
            let file = read_log(path, options).map_err(|problem| with_maze_advice(problem, path))?;
            from_rows(title, file, options)?
        }
    };
    let mut options = options.clone();
    options.world.take_if(|_| preset.log.is_none());
    Ok((preset, Some(Import { kind, options, rules, remarks })))
}

/// Rows of 0s and 1s can be a log with no header, or a maze that a spreadsheet saved.
fn with_maze_advice(problem: Invalid, path: &Path) -> Invalid {
    let text = read_text(path).unwrap_or_default();
    let first_rows = text.lines().take(20).collect::<Vec<_>>().join("\n");
    match split_cells(&first_rows).and_then(|rows| Maze::recognise(&rows)) {
        Ok(Some(_)) => {
            Invalid(format!("{problem}. If these 0s and 1s are a maze, end the file's name in .txt"))
        }
        _ => problem,
    }
}

fn from_model(
    title: String,
    model: Model,
    options: &ImportOptions,
) -> Result<(Preset, Vec<String>), Invalid> {
    let Model { table, time_limit, gamma, remarks } = model.finish(options.start.as_deref())?;
    let states = table.transitions.len();
    let mut preset = Preset::for_bare_world(title, WorldSpec::Table(table), states);
    preset.max_episode_steps.0 = time_limit.unwrap_or(preset.max_episode_steps.0);
    preset.gamma.0 = gamma.unwrap_or(preset.gamma.0);
    Ok((preset, remarks))
}

fn from_rows(
    title: String,
    file: LogFile,
    options: &ImportOptions,
) -> Result<(Preset, Vec<String>), Invalid> {
    if file.weights.is_some() {
        require!(
            options.world.is_none() || options.is_world_a_guess,
            "--world: rows with probabilities or counts are a world of their own"
        );
        return from_model(title, Model::from_weighted_rows(file)?, options);
    }
    require!(options.start.is_none(), "--start: a log's episodes start where its rows say");
    let LogFile { log, mut remarks, .. } = file;
    if let Some(lesson) = &options.world {
        let placed = lesson.known_world().and_then(|mdp| {
            let rows = rows_in(&log, &mdp)?;
            require!(
                !options.is_world_a_guess || 50 * impossible_rows(&rows, &mdp).count() <= rows.len(),
                "its moves cannot happen there"
            );
            Ok(rows)
        });
        match placed {
            Ok(rows) => {
                remarks.push(format!("It is drawn on the world of “{}”.", lesson.title));
                return Ok((Preset::for_log_in(lesson, title, rows), remarks));
            }
            Err(_) if options.is_world_a_guess => {}
            Err(problem) => {
                return Err(problem.at(format!("it does not fit the world of “{}”", lesson.title)));
            }
        }
    }
    Ok((Preset::for_log(title, log), remarks))
}
