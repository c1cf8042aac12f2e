//! Keeps users' text from steering the terminal.

use std::io::{self, Write};

/// Writes control characters, other than the line feed, as JSON's escapes. Each write must be whole characters.
pub(super) struct Escaping<W>(pub W);

impl<W: Write> Write for Escaping<W> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        // In UTF-8, the controls beyond ASCII begin with 0xC2.
        if !bytes.iter().any(|&byte| matches!(byte, 0..=9 | 11..=31 | 127 | 0xC2)) {
            return self.0.write_all(bytes);
        }
        for c in String::from_utf8_lossy(bytes).chars() {
            if c.is_control() && c != '\n' {
                write!(self.0, "\\u{:04x}", u32::from(c))?;
            } else {
                write!(self.0, "{c}")?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
