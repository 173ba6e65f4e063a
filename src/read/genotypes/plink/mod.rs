//! PLINK's formats. A `.bed` and a `.pgen` differ only in their calls, and either goes with either
//! kind of variant and sample file.

mod bed;
mod ped;
mod pgen;
mod raw;
mod samples;
mod variants;

use std::{ops::Range, path::PathBuf, sync::Arc};

use rayon::prelude::*;

use self::{bed::Bed, pgen::Pgen, variants::VariantFile};
pub(super) use self::{ped::read as read_ped, raw::read as read_raw, samples::read as read_samples};
use super::{
    batch::{BATCH_BYTES, BATCH_VARIANTS, Batch},
    samples::read_text,
    session::Session,
};
use crate::{
    Result,
    data::{Coding, Mapped},
};

/// Reads the calls, the variants and the samples in `files`.
pub(super) fn read_binary(files: &[PathBuf], session: &mut Session) -> Result<()> {
    let calls = Arc::new(Mapped::open(&files[0])?);
    let samples = read_samples(&files[2])?;
    let selection = session.begin(&files[2], &samples)?;
    let text = read_text(&files[1])?;
    let variants = VariantFile::new(&files[1], &text)?;
    let width = Coding::Packed.row_bytes(selection.columns);
    if pgen::is_pgen(&calls) {
        let pgen = Pgen::new(&files[0], &calls, selection.columns, variants.len())?;
        let width = if selection.options.dosages { selection.columns } else { width };
        in_batches(variants.len(), width, calls.len(), session, |span| {
            pgen.batch(span, &variants, &selection)
        })
    } else {
        let bed = Bed::new(&files[0], &calls, samples.names, variants.len())?;
        in_batches(variants.len(), width, calls.len(), session, |span| bed.batch(span, &variants, &selection))
    }
}

/// Reads rows of `width` bytes on all threads, and hands them on in order. The file has `size` bytes.
fn in_batches(
    variants: usize,
    width: usize,
    size: usize,
    session: &mut Session,
    read: impl Fn(Range<usize>) -> Result<Batch> + Sync,
) -> Result<()> {
    let step = (BATCH_BYTES / width).clamp(1, BATCH_VARIANTS);
    let spans: Vec<_> = (0..variants).step_by(step).map(|start| start..variants.min(start + step)).collect();
    for wave in spans.chunks(2 * rayon::current_num_threads()) {
        for batch in wave.par_iter().cloned().map(&read).collect::<Vec<_>>() {
            session.take(batch?)?;
        }
        session.progress.advance((size * wave.len() / spans.len()) as u64);
    }
    Ok(())
}
