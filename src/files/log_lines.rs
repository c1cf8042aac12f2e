//! Splits a log into rows of cells, without holding the whole file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::log_header::Header;
use super::{ImportOptions, KINDS};
use crate::error::{Invalid, require};

pub(super) const MAX_BYTES: u64 = 2 << 30;
/// The header must lie within this much of the start, and no line may be longer.
const OPENING_BYTES: u64 = 1 << 20;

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

/// A log that is open, at one of its rows.
pub(super) struct Rows {
    pub header: Header,
    reader: csv::Reader<Box<dyn Read>>,
    record: csv::ByteRecord,
    /// The positions in the record of the row's cells.
    cells: Vec<usize>,
}

impl Rows {
    /// The first row is the header's own line.
    pub fn open(path: &Path, options: &ImportOptions) -> Result<Self, Invalid> {
        let file = File::open(path).map_err(unreadable)?;
        require!(
            file.metadata().map_err(unreadable)?.len() <= MAX_BYTES,
            "the log is larger than the limit of 2 GB"
        );
        let source =
            encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        let (mut text, mut opening) = (Lines { source, after_return: false, line_length: 0 }, Vec::new());
        (&mut text).take(OPENING_BYTES).read_to_end(&mut opening).map_err(unreadable)?;
        require!(!opening.contains(&0), "this is not a text file. {KINDS}");
        let header = Header::find(&String::from_utf8_lossy(&opening), options)?;
        let mut text = BufReader::new(io::Cursor::new(opening).chain(text).chain(&b"\n"[..]));
        (0..header.line).try_for_each(|_| text.skip_until(b'\n').map(drop)).map_err(unreadable)?;
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder
            .has_headers(false)
            .flexible(true)
            .delimiter(header.separator)
            .from_reader(Box::new(text) as _);
        Ok(Self { header, reader, record: csv::ByteRecord::new(), cells: Vec::new() })
    }

    /// Moves to the next row that is not empty, a comment or, if `skips_headers`, the header again. False at the end.
    pub fn advance(&mut self, skips_headers: bool) -> Result<bool, Invalid> {
        while self.reader.read_byte_record(&mut self.record).map_err(unreadable)? {
            let (record, header) = (&self.record, &self.header);
            self.cells.clear();
            self.cells
                .extend((0..record.len()).filter(|&at| header.separator != b' ' || !record[at].is_empty()));
            let is_filled = |at: &usize| !record[*at].trim_ascii().is_empty();
            let is_name = |(&at, name): (&usize, &String)| {
                record[at].trim_ascii() == name.as_bytes()
                    || !record[at].is_ascii() && name.contains('\u{FFFD}')
            };
            let is_header = skips_headers && self.cells.iter().zip(&header.names).all(is_name);
            let is_comment = record[0].starts_with(b"# ")
                || record[0].starts_with(b"#")
                    && (header.separator == b' ' || !self.cells.iter().skip(2).any(is_filled));
            if is_header || is_comment || !self.cells.iter().any(is_filled) {
                continue;
            }
            self.cells.drain(..usize::from(header.has_row_names));
            require!(
                !self.cells.iter().skip(header.names.len()).any(is_filled),
                "line {}, column {}: the row has more cells than the header; a comma inside a number or a label needs quotes",
                self.line(),
                header.names.len() + 1
            );
            return Ok(true);
        }
        Ok(false)
    }

    /// The row's line in the file, from 1.
    pub fn line(&self) -> u64 {
        // The reader says where a record ends, and its start is off by any empty lines before it.
        let inner_lines = self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        let by_its_end = (self.reader.position().line() - 1).saturating_sub(inner_lines);
        self.header.line as u64 + by_its_end.max(self.record.position().map_or(1, csv::Position::line))
    }

    /// A cell's text, or what is wrong with it.
    pub fn cell(&self, column: usize) -> Result<&str, &'static str> {
        let &at = self.cells.get(column).ok_or("the row is cut short, and has no cell here")?;
        match str::from_utf8(&self.record[at]).map(str::trim) {
            Ok(text) if text.contains('\n') => Err("the cell runs over several lines; is a quote left open?"),
            text => text.map_err(|_| "this is not UTF-8 text; save the file as CSV in UTF-8"),
        }
    }
}

/// Finds a log's header, without reading its rows.
pub fn read_log_header(path: &Path, options: &ImportOptions) -> Result<Header, Invalid> {
    Rows::open(path, options).map(|rows| rows.header)
}
