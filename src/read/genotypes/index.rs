//! Finding regions through a tabix or CSI index.

use std::{
    io,
    path::{Path, PathBuf},
};

use noodles::{
    core::Position,
    csi::{self, BinningIndex, binning_index::merge_chunks},
    tabix,
};

use super::{batch::Selection, source::Source};
use crate::{Error, Result};

/// Restricts a source to the chosen regions, if there are some and it has an index. Returns whether
/// it did. `contigs` are those of a BCF header; the index of a VCF names its own.
pub(super) fn seek_regions(source: &mut Source, selection: &Selection, contigs: &[String]) -> Result<bool> {
    let (Some(regions), true) = (&selection.included, source.is_bgzf()) else { return Ok(false) };
    let Some(path) = index_of(source.path) else { return Ok(false) };
    let find = || -> io::Result<_> {
        let index: Box<dyn BinningIndex> = match path.extension().is_some_and(|extension| extension == "tbi")
        {
            true => Box::new(tabix::fs::read(&path)?),
            false => Box::new(csi::fs::read(&path)?),
        };
        let names: Vec<String> = match index.header() {
            Some(header) => header.reference_sequence_names().iter().map(ToString::to_string).collect(),
            None => contigs.to_vec(),
        };
        selection.declare(&names);
        let bits = u32::from(index.min_shift()) + 3 * u32::from(index.depth());
        let last = 1_u64.checked_shl(bits).map_or(u64::MAX, |limit| limit - 1).max(1);
        let position = |at: u64| Position::new(at.clamp(1, last) as usize).unwrap_or(Position::MIN);
        let mut chunks = Vec::new();
        for (contig, name) in names.iter().enumerate().take(index.reference_sequences().count()) {
            for range in regions.on(name) {
                chunks
                    .extend(index.query(contig, (position(*range.start())..=position(*range.end())).into())?);
            }
        }
        Ok(merge_chunks(&chunks))
    };
    source.restrict_to(find().map_err(Error::io(&path))?)?;
    Ok(true)
}

/// An index older than its file may describe other content, and is not used.
fn index_of(path: &Path) -> Option<PathBuf> {
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let indexes = ["csi", "tbi"].map(|extension| path.with_added_extension(extension));
    indexes
        .into_iter()
        .find(|index| modified(index).zip(modified(path)).is_some_and(|(index, file)| index >= file))
}
