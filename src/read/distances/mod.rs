//! Distance matrices: PHYLIP, or a labelled square table.

mod decimals;
mod labelled;
mod lines;
mod matrix;
mod phylip;

use std::{io::Read, path::Path};

use super::{open, table::Grid};
use crate::{Error, Memory, Progress, Result, data::Distances};

/// Reads a matrix, which must be symmetric and hold no negative or missing distance.
pub fn read(path: &Path, memory: Memory, progress: &dyn Progress) -> Result<Distances> {
    let (head, mut stream) = open::peek(open::text(path)?, 1 << 12).map_err(Error::io(path))?;
    let first_line = head.trim_ascii_start().split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    if first_line.trim_ascii().iter().all(u8::is_ascii_digit) {
        return phylip::read(path, stream, memory, progress);
    }
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map_err(Error::io(path))?;
    labelled::read(&Grid::parse(path, bytes)?, memory)
}
