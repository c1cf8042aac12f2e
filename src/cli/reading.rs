//! The flags that say how a file is to be read.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use crate::error::Invalid;
use crate::files::{self, ImportOptions, MapRules, Role};
use crate::param::Value;

const HEADING: &str = "Reading a file";

#[derive(Args, Clone, Default)]
pub struct LogFlags {
    /// Say what a CSV's column holds, by its name or its number: state, action, reward, next_state, done, terminated,
    /// truncated, continues, cost, probability, count, episode or step. Repeat a role to join columns
    #[arg(long, value_name = "ROLE=COLUMN", value_delimiter = ',', value_parser = column, help_heading = HEADING)]
    column: Vec<(Role, String)>,
    /// Leave out this column or field. Repeats
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = HEADING)]
    ignore: Vec<String>,
    /// The preset, map or table that a log came from, to draw it there and measure it against the truth
    #[arg(long, value_name = "PRESET", help_heading = HEADING)]
    world: Option<PathBuf>,
    /// The decimal mark, where the rewards leave it in doubt
    #[arg(long, value_name = ".|,", value_parser = [".", ","], help_heading = HEADING)]
    decimal: Option<String>,
    /// Whether labels that differ only in letter case are one, where the log has such
    #[arg(long, value_parser = ["same", "different"], help_heading = HEADING)]
    case: Option<String>,
    /// Whether an episode's last row is an end or a cut-off, in a log that has no next states
    #[arg(long, value_parser = ["end", "cut"], help_heading = HEADING)]
    last_row: Option<String>,
}

#[derive(Args, Clone, Default)]
pub struct WorldFlags {
    /// The game that a text map is: Lake, Steps, Exits or Cs188 [default: what its cells suggest]
    #[arg(long, value_name = "NAME", value_parser = rules, help_heading = HEADING)]
    rules: Option<MapRules>,
    /// The number that is a wall, in a maze or a map of numbers
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true, help_heading = HEADING)]
    wall: Option<f64>,
    /// The number that is the floor and the reward for a move, or `none`, in a map of numbers
    #[arg(long, value_name = "NUMBER", allow_hyphen_values = true, value_parser = floor, help_heading = HEADING)]
    floor: Option<Floor>,
    /// The state that a model's episodes start in
    #[arg(long, value_name = "STATE", allow_hyphen_values = true, help_heading = HEADING)]
    start: Option<String>,
}

#[derive(Clone)]
struct Floor(Option<f64>);

fn column(text: &str) -> Result<(Role, String), Invalid> {
    let (role, name) = text
        .split_once('=')
        .ok_or_else(|| Invalid("write ROLE=COLUMN, such as state=position".to_owned()))?;
    Ok((Role::named(role.trim())?, name.trim().to_owned()))
}

fn rules(text: &str) -> Result<MapRules, Invalid> {
    Ok(MapRules::ALL[MapRules::PARAM.check(&Value::parse(text))? as usize])
}

fn floor(text: &str) -> Result<Floor, &'static str> {
    if text == "none" {
        Ok(Floor(None))
    } else {
        text.parse().map(|number| Floor(Some(number))).map_err(|_| "write a number, or `none`")
    }
}

impl LogFlags {
    pub(super) fn options(&self, world: &WorldFlags) -> Result<ImportOptions, Invalid> {
        let lesson =
            self.world.as_deref().map(files::read).transpose().map_err(|error| error.at("--world"))?;
        Ok(ImportOptions {
            columns: self.column.clone(),
            ignored: self.ignore.clone(),
            decimal: self.decimal.as_ref().and_then(|mark| mark.chars().next()),
            ignores_case: self.case.as_ref().map(|case| case == "same"),
            last_rows_end: self.last_row.as_ref().map(|row| row == "end"),
            world: lesson.map(Arc::new),
            is_world_a_guess: false,
            rules: world.rules,
            wall: world.wall,
            floor: world.floor.as_ref().map(|floor| floor.0),
            start: world.start.clone(),
        })
    }
}
