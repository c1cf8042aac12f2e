//! Presets as RON.

use ron::error::{Error, SpannedError};
use ron::extensions::Extensions;
use serde::Deserialize;

use crate::agent::model_based::sample_model::Remembers;
use crate::error::{Invalid, require};
use crate::experiment::{FORMAT_VERSION, LearnerSpec, Preset};
use crate::format::{parse_share, shorten};
use crate::world::WorldSpec;

fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

/// Reads a preset from RON.
pub fn parse_preset(text: &str) -> Result<Preset, Invalid> {
    /// A newer format may have fields that this one lacks, so its version is read on its own.
    #[derive(Deserialize)]
    #[serde(rename = "Preset")]
    struct Header {
        version: u32,
    }
    let parsed = options().from_str::<Preset>(text).or_else(|error| {
        // Quotes shift the columns, so any complaint is about the text as it was typed, or about a later line.
        options()
            .from_str(&with_quoted_fractions(text))
            .map_err(|later| if later.span.end.line > error.span.end.line { later } else { error })
    });
    let version = match &parsed {
        Ok(preset) => preset.version,
        Err(_) => options().from_str::<Header>(text).map_or(FORMAT_VERSION, |header| header.version),
    };
    require!(
        version <= FORMAT_VERSION,
        "version: this preset has format version {version}, but this Puzzlebox reads up to {FORMAT_VERSION}; \
         open it with a newer Puzzlebox"
    );
    require!(version > 0, "version: format versions start at 1");
    let mut preset = parsed.map_err(|error| reword(&error, text))?;
    preset.fill_in();
    if is_written_in_full(text)
        && Remembers::ALL.iter().all(|model| !text.contains(&format!("model: {model:?}")))
    {
        keep_the_books_dyna(&mut preset);
    }
    Ok(preset)
}

/// RON has no fractions, so each such as `1/3` that stands outside a string is put in quotes.
fn with_quoted_fractions(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let mut is_in_string = false;
        for piece in line.split_inclusive([':', ',', ')', '}', ']']) {
            let value = piece.trim_end_matches([':', ',', ')', '}', ']', '\n']);
            if !is_in_string && value.contains('/') && parse_share(value).is_some() {
                quoted += &format!("\"{value}\"{}", &piece[value.len()..]);
            } else {
                quoted += piece;
            }
            is_in_string ^= (piece.matches('"').count() - piece.matches("\\\"").count()) % 2 == 1;
        }
    }
    quoted
}

/// Version 0.2.0 had only the model that keeps the latest outcome, and what it saved must replay the same steps.
fn keep_the_books_dyna(preset: &mut Preset) {
    let added = preset.lesson.try_this.iter_mut().flat_map(|button| &mut button.add);
    for agent in preset.agents.iter_mut().chain(added) {
        match &mut agent.learner {
            LearnerSpec::DynaQ(settings) => settings.model = Remembers::Latest,
            LearnerSpec::DynaQPlus(settings) => settings.model = Remembers::Latest,
            _ => {}
        }
    }
}

/// Whether it spells out the fields that a person leaves to their defaults.
pub(super) fn is_written_in_full(text: &str) -> bool {
    ["watch_seed:", "second_curve:", "running_total:", "shared_scale:", "against_optimum:", "notation:"]
        .iter()
        .all(|field| text.contains(field))
}

fn reword(error: &SpannedError, text: &str) -> Invalid {
    let ron::error::Position { line, col } = error.span.end;
    let source = text.lines().nth(line - 1).unwrap_or("");
    let is_at_end = line >= text.trim_end().lines().count() && col > source.trim_end().chars().count();
    let before: String = source.chars().take(col - 1).collect();
    let excerpt = shorten(source.chars().skip(col.saturating_sub(60)).collect::<String>().trim(), 90);
    let problem = match &error.code {
        _ if text.trim().is_empty() => {
            return Invalid("the file is empty; a preset begins with `Preset(`".to_owned());
        }
        Error::NoSuchStructField { expected, found, .. } => Invalid::unknown("field", found, *expected),
        Error::NoSuchEnumVariant { expected, found, .. } => Invalid::unknown("name", found, *expected),
        Error::MissingStructField { field: "shape", .. } => {
            Invalid("a schedule needs a `shape`, such as `shape: Linear`, or it has no effect".to_owned())
        }
        Error::Message(message) if !is_at_end || text.trim_end().ends_with(')') => Invalid(message.clone()),
        Error::Eof | Error::ExpectedStringEnd | Error::UnclosedBlockComment => {
            Invalid("the file ends too early; it is cut off, or a quote is not closed".to_owned())
        }
        _ if is_at_end && !text.trim_end().ends_with(')') => {
            Invalid("the file ends too early; it is cut off, or a bracket is not closed".to_owned())
        }
        Error::ExpectedStructLike if before.trim_end().ends_with(char::is_alphabetic) => {
            Invalid(format!("this name needs brackets after it, even empty ones: `{excerpt}`"))
        }
        code => Invalid(format!("{code}, in `{excerpt}`")),
    };
    problem.at(format!("line {line}, column {col}"))
}

/// Writes a preset as RON.
pub fn preset_to_text(preset: &Preset) -> String {
    // Deep enough for one map row or one agent to a line, and for one state of a table.
    let depth = if matches!(preset.world, WorldSpec::Table(_)) { 3 } else { 4 };
    let depth = if preset.log.is_some() { depth.min(3) } else { depth };
    let layout = ron::ser::PrettyConfig::new().depth_limit(depth).new_line("\n");
    let fields = options().to_string_pretty(preset, layout).expect("every preset can be written");
    format!("Preset{fields}\n")
}
