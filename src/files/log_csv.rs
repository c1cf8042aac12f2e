//! Reads a CSV log of transitions, a row at a time.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use super::log_header::{Columns, Header, REWARD};
use super::log_labels::Labels;
use super::log_numbers::NumberColumn;
use crate::words::{Invalid, count, require, shorten};
use crate::world::{Log, MAX_REWARD, Transition};

pub(super) const MAX_BYTES: u64 = 2 << 30;
pub(super) const MAX_ROWS: usize = 30_000_000;
const MAX_LABELS: usize = 10_000_000;
/// The header must lie within this much of the start, and no line may be longer.
const OPENING_BYTES: u64 = 1 << 20;

/// What the user has said about a log that its header does not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LogFormat {
    pub columns: Columns,
    pub decimal: Option<char>,
    /// Whether `Left` and `left` are one label.
    pub ignores_case: Option<bool>,
}

/// Text with Unix line endings, whose lines are not endless.
struct Lines<R> {
    source: R,
    after_return: bool,
    line_length: u64,
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.source.read(buffer)?, 0);
            for index in 0..read {
                let byte = buffer[index];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                self.line_length = if buffer[kept] == b'\n' { 0 } else { self.line_length + 1 };
                kept +=
                    usize::from(!(std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n'));
            }
            if self.line_length > OPENING_BYTES {
                return Err(io::Error::other("a line is longer than the limit of 1 MB"));
            } else if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

fn unreadable(error: impl std::fmt::Display) -> Invalid {
    Invalid(format!("cannot be read: {error}"))
}

/// The header, and the text from that line on.
fn open(path: &Path, format: &LogFormat) -> Result<(Header, impl Read + use<>), Invalid> {
    let file = File::open(path).map_err(unreadable)?;
    require!(
        file.metadata().map_err(unreadable)?.len() <= MAX_BYTES,
        "the log is larger than the limit of 2 GB"
    );
    let source =
        encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let (mut text, mut opening) = (Lines { source, after_return: false, line_length: 0 }, Vec::new());
    (&mut text).take(OPENING_BYTES).read_to_end(&mut opening).map_err(unreadable)?;
    require!(!opening.contains(&0), "this is not text; save the log as CSV in UTF-8");
    let header = Header::find(&String::from_utf8_lossy(&opening), &format.columns)?;
    let mut text = BufReader::new(io::Cursor::new(opening).chain(text).chain(&b"\n"[..]));
    (0..header.line).try_for_each(|_| text.skip_until(b'\n').map(drop)).map_err(unreadable)?;
    Ok((header, text))
}

/// Finds a log's header, without reading its rows.
pub fn read_log_header(path: &Path) -> Result<Header, Invalid> {
    open(path, &LogFormat::default()).map(|(header, _)| header)
}

fn is_done(cell: &str) -> Option<bool> {
    const WORDS: [(&str, &str); 8] = [
        ("1", "0"),
        ("true", "false"),
        ("yes", "no"),
        ("t", "f"),
        ("y", "n"),
        ("wahr", "falsch"),
        ("vrai", "faux"),
        ("verdadero", "falso"),
    ];
    let known =
        WORDS.iter().find_map(|(yes, no)| [no, yes].iter().position(|word| cell.eq_ignore_ascii_case(word)));
    let number = || [0.0, 1.0].iter().position(|flag| cell.replace(',', ".").parse() == Ok(*flag));
    known.or(cell.is_empty().then_some(0)).or_else(number).map(|flag| flag == 1)
}

/// The log, and a sentence that names any columns that were not used.
pub fn read_log(path: &Path, format: &LogFormat) -> Result<(Log, Option<String>), Invalid> {
    let (header, text) = open(path, format)?;
    let roles =
        header.roles(&format.columns).map_err(|error| error.at(format!("line {}", header.line + 1)))?;
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(header.separator)
        .from_reader(text);
    let [mut states, mut actions] = [(); 2].map(|()| Labels::new(format.ignores_case == Some(true)));
    let mut rewards = NumberColumn::default();
    let (mut rows, mut record) = (Vec::new(), csv::ByteRecord::new());
    // With every column given by its number, the file need have no header.
    let is_numbered = format.columns[..4]
        .iter()
        .all(|given| given.as_ref().is_some_and(|given| given.parse::<usize>().is_ok()));
    let has_header = !is_numbered
        || NumberColumn::default().read(&header.names[roles[REWARD].unwrap_or(0)], 0, 0).is_none();

    while reader.read_byte_record(&mut record).map_err(unreadable)? {
        let filled = |cell: &[u8]| !cell.trim_ascii().is_empty();
        let is_header = has_header
            && record.iter().zip(&header.names).all(|(cell, name)| {
                cell.trim_ascii() == name.as_bytes() || !cell.is_ascii() && name.contains('\u{FFFD}')
            });
        let is_comment = record[0].starts_with(b"#") && !record.iter().skip(3).any(filled);
        if is_header || is_comment || !record.iter().any(filled) {
            continue;
        }
        // The reader says where a record ends, and its start is off by any empty lines before it.
        let inner_lines = || record.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        let line = header.line as u64
            + (reader.position().line() - 1 - inner_lines().min(reader.position().line() - 1))
                .max(record.position().map_or(1, csv::Position::line));
        let fault = |role: usize, problem: String| {
            let column = roles[role].unwrap_or(0);
            let name = if has_header {
                Cow::from(format!(" (`{}`)", shorten(&header.names[column], 30)))
            } else {
                "".into()
            };
            Invalid(format!("line {line}, column {}{name}: {problem}", column + 1))
        };
        require!(
            !record.iter().skip(header.names.len()).any(filled),
            "line {line}, column {}: the row has more cells than the header; a comma inside a number or a label needs quotes",
            header.names.len() + 1
        );
        let cell = |role: usize| {
            let bytes = roles[role].and_then(|column| record.get(column)).unwrap_or_default();
            match str::from_utf8(bytes).map(str::trim) {
                Ok(text) if text.contains('\n') => {
                    Err(fault(role, "the cell runs over several lines; is a quote left open?".to_owned()))
                }
                text => text.map_err(|_| {
                    fault(role, "this is not UTF-8 text; save the file as CSV in UTF-8".to_owned())
                }),
            }
        };
        let needed = |role| {
            cell(role).and_then(|text| {
                if text.is_empty() { Err(fault(role, "the cell is empty".to_owned())) } else { Ok(text) }
            })
        };
        let (state, action, reward, done) = (needed(0)?, needed(1)?, needed(REWARD)?, cell(4)?);
        let done = is_done(done)
            .ok_or_else(|| fault(4, format!("`{}` is not true, false, 1 or 0", shorten(done, 30))))?;
        let next = if done && cell(3)?.is_empty() { state } else { needed(3)? };
        let reward =
            rewards.read(reward, rows.len(), line).filter(|reward| reward.abs() <= MAX_REWARD).ok_or_else(
                || fault(REWARD, format!("`{}` is not a number within ±{MAX_REWARD:e}", shorten(reward, 30))),
            )?;
        rows.push(Transition {
            state: states.number(state),
            action: actions.number(action),
            reward,
            next: states.number(next),
            done,
        });
        require!(
            rows.len() <= MAX_ROWS,
            "the log has more than {} rows, which is the limit",
            count(MAX_ROWS)
        );
        require!(
            states.names.len().max(actions.names.len()) <= MAX_LABELS,
            "the log has more than {} states or actions, which is the limit",
            count(MAX_LABELS)
        );
    }
    require!(!rows.is_empty(), "the log is empty: it has a header, and no rows");
    states.check_thousands().and_then(|()| actions.check_thousands())?;
    if format.ignores_case.is_none() {
        states.check_case().and_then(|()| actions.check_case())?;
    }
    for row in rewards.thousands(format.decimal, header.separator)? {
        rows[row].reward = (rows[row].reward * 1000.0).round();
    }
    let is_unused =
        |(column, name): &(usize, String)| has_header && !name.is_empty() && !roles.contains(&Some(*column));
    let unused: Vec<String> = header
        .names
        .into_iter()
        .enumerate()
        .filter(is_unused)
        .take(20)
        .map(|(_, name)| crate::words::shorten(&name, 30).to_string())
        .collect();
    let unused = (!unused.is_empty()).then(|| format!("These columns are not used: {}.", unused.join(", ")));
    Ok((Log { states: states.names, actions: actions.names, rows: Arc::new(rows) }, unused))
}
