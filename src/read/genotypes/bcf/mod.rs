//! BCF 2 (VCF specification, section 6).

mod calls;
mod header;
mod record;
mod values;

use rayon::prelude::*;

use self::header::Header;
use super::{
    batch::Batch,
    index,
    samples::Samples,
    session::Session,
    source::{CUT_SHORT, Piece, Source},
};
use crate::{Error, Result};

pub(super) const MAGIC: &[u8] = b"BCF\x02";
/// The bytes of records that one task inflates or decodes.
const TASK_BYTES: usize = 1 << 19;

/// Reads the file of which `head` is the beginning.
pub(super) fn read(mut source: Source, head: Vec<u8>, session: &mut Session) -> Result<()> {
    let path = source.path;
    let fault = |cause: String| Error::in_file(path, cause);
    let header = Header::read(&mut source, head)?;
    let selection = session.begin(path, &Samples::named(header.samples.clone()))?;
    selection.declare(&header.contigs);
    index::seek_regions(&mut source, &selection, &header.contigs)?;
    // The buffer begins with `open` bytes of a record that the last wave did not finish.
    let (mut buffer, mut open) = (Vec::new(), 0);
    loop {
        let (wave, failure) = source.wave(TASK_BYTES, 8 * rayon::current_num_threads(), usize::MAX);
        let end = inflate(&wave, &mut buffer, open).map_err(fault)?;
        let (runs, rest) = whole_records(&buffer[..end]);
        let decode = |run: &&[u8]| record::decode_all(run, &header, &selection);
        let batches: Vec<std::result::Result<Batch, String>> = runs.par_iter().map(decode).collect();
        batches.into_iter().try_for_each(|batch| session.take(batch.map_err(fault)?))?;
        open = rest.len();
        buffer.copy_within(end - open..end, 0);
        match failure {
            Some(cause) => return Err(fault(cause)),
            None if wave.is_empty() && open > 0 => return Err(fault(CUT_SHORT.into())),
            None if wave.is_empty() => return Ok(()),
            None => {}
        }
    }
}

/// Writes the content of `wave` from `start` on, and returns where it ends.
fn inflate(wave: &[Piece], buffer: &mut Vec<u8>, start: usize) -> std::result::Result<usize, String> {
    let end = start + wave.iter().map(Piece::size).sum::<usize>();
    buffer.resize(buffer.len().max(end), 0);
    let mut free = &mut buffer[start..end];
    let places: Vec<&mut [u8]> = wave.iter().filter_map(|piece| free.split_off_mut(..piece.size())).collect();
    wave.par_iter().zip(places).try_for_each(|(piece, place)| piece.copy_to(place))?;
    Ok(end)
}

/// The whole records of `bytes` in runs for one task each, and what follows them.
fn whole_records(mut bytes: &[u8]) -> (Vec<&[u8]>, &[u8]) {
    let mut runs = Vec::new();
    loop {
        let mut rest = bytes;
        while bytes.len() - rest.len() < TASK_BYTES && record::split(&mut rest).is_some() {}
        if rest.len() == bytes.len() {
            return (runs, rest);
        }
        runs.push(&bytes[..bytes.len() - rest.len()]);
        bytes = rest;
    }
}
