//! Tells whether a file has been changed by somebody else.

use std::path::Path;

/// The length and the checksum of a file's contents. A modification time can miss a quick edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(usize, u32);

impl Stamp {
    /// None if there is no such file, or it cannot be read.
    pub fn of(path: &Path) -> Option<Self> {
        let bytes = super::read_bytes(Some(path).filter(|path| path.is_file())?).ok()?;
        Some(Self(bytes.len(), crc32fast::hash(&bytes)))
    }
}
