//! The layout of census and part files: a line that names the kind and version, sections that each
//! have their length and hash in front, and then any rows of calls.

use std::{
    io::{self, Write},
    path::Path,
    sync::Arc,
};

use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Result, data::Mapped, read::format::SCATTER_MAGIC};

fn first_line(kind: &str) -> String {
    format!("{SCATTER_MAGIC}{kind} {}\n", env!("CARGO_PKG_VERSION"))
}

pub(super) fn write_start(out: &mut dyn Write, kind: &str) -> io::Result<()> {
    out.write_all(first_line(kind).as_bytes())
}

pub(super) fn write_section(out: &mut dyn Write, content: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(content).map_err(io::Error::other)?;
    out.write_all(&(bytes.len() as u64).to_le_bytes())?;
    out.write_all(blake3::hash(&bytes).as_bytes())?;
    out.write_all(&bytes)
}

/// A census or part file, read a section at a time.
#[derive(Clone)]
pub(super) struct Container {
    pub path: Arc<Path>,
    pub file: Arc<Mapped>,
    /// Where the next section begins.
    pub position: usize,
}

impl Container {
    pub fn open(path: &Path, kind: &str) -> Result<Self> {
        let (file, line) = (Arc::new(Mapped::open(path)?), first_line(kind));
        if !file.starts_with(line.as_bytes()) {
            return Err(Error::in_file(path, format!("this version of `popscape {kind}` did not write it")));
        }
        Ok(Self { path: path.into(), file, position: line.len() })
    }

    pub fn damaged(&self) -> Error {
        Error::in_file(&self.path, "it is cut short or damaged; make it again")
    }

    /// The hash and the bytes of the next section.
    fn section(&self) -> Option<([u8; 32], &[u8])> {
        let (&length, rest) = self.file[self.position..].split_first_chunk()?;
        let (&hash, rest) = rest.split_first_chunk()?;
        Some((hash, rest.get(..u64::from_le_bytes(length).try_into().ok()?)?))
    }

    /// Passes over a section, and returns its hash.
    pub fn skip(&mut self) -> Result<[u8; 32]> {
        let (hash, bytes) = self.section().ok_or_else(|| self.damaged())?;
        self.position += size_of::<u64>() + hash.len() + bytes.len();
        Ok(hash)
    }

    pub fn read<T: DeserializeOwned>(&mut self) -> Result<T> {
        let whole = self.section().filter(|(hash, bytes)| blake3::hash(bytes) == *hash);
        let content =
            whole.and_then(|(_, bytes)| postcard::from_bytes(bytes).ok()).ok_or_else(|| self.damaged())?;
        let start = self.position;
        self.skip()?;
        self.file.release(start..self.position);
        Ok(content)
    }
}
