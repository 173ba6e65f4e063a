use std::{fs::File, ops::Deref, ops::Range, path::Path};

use memmap2::Mmap;

use crate::{Error, Result};

/// A file mapped read-only into memory.
#[derive(Debug)]
pub struct Mapped(Mmap);

#[allow(unsafe_code)]
impl Mapped {
    /// Maps the file at `path`.
    pub fn open(path: &Path) -> Result<Self> {
        File::open(path).and_then(|file| Self::of(&file)).map_err(Error::io(path))
    }

    /// Maps an open file.
    pub fn of(file: &File) -> std::io::Result<Self> {
        // SAFETY: popscape never changes a file in place; it replaces files by renaming.
        unsafe { Mmap::map(file) }.map(Self)
    }

    /// Takes `bytes` out of resident memory. They are read from the file again on their next use.
    pub fn release(&self, bytes: Range<usize>) {
        let bytes = bytes.start.min(self.len())..bytes.end.min(self.len());
        #[cfg(unix)]
        // SAFETY: the map is read-only and backed by a file, so its content does not change.
        let _ = unsafe {
            self.0.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, bytes.start, bytes.len())
        };
    }
}

impl Deref for Mapped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
