//! The calls of a `.pgen` (PLINK 2 File Format Specification, section 2).

mod bytes;
mod header;
mod record;

use std::{ops::Range, path::Path};

use self::{
    header::Index,
    record::{Decoder, Kind},
};
use super::variants::VariantFile;
use crate::{
    Error, Result,
    data::{BED_MAGIC, Coding, Mapped},
    read::genotypes::batch::{Batch, Rows, Selection, Site},
};

const DAMAGED: &str = "it is damaged or cut short; fetch or make it again";

/// Whether it begins like a `.bed`, but with a later storage mode.
pub(super) fn is_pgen(bytes: &[u8]) -> bool {
    bytes.starts_with(&BED_MAGIC[..2]) && bytes.get(2) > Some(&BED_MAGIC[2])
}

pub(super) struct Pgen<'a> {
    path: &'a Path,
    bytes: &'a Mapped,
    index: Index,
}

impl<'a> Pgen<'a> {
    pub fn new(path: &'a Path, bytes: &'a Mapped, samples: usize, variants: usize) -> Result<Self> {
        let index = Index::read(bytes, samples, variants).map_err(|cause| Error::in_file(path, cause))?;
        Ok(Self { path, bytes, index })
    }

    pub fn batch(&self, span: Range<usize>, file: &VariantFile, selection: &Selection) -> Result<Batch> {
        let mut rows = Rows::new(selection, span.len() * Coding::Packed.row_bytes(selection.samples.len()));
        let mut decoder = Decoder::new(selection.columns);
        for (variant, site) in span.clone().zip(file.sites(span.clone(), selection.options)) {
            let site = site?;
            if rows.admits(&site) {
                self.push(variant, &site, &mut decoder, &mut rows).ok_or_else(|| {
                    Error::in_file(self.path, format!("at {}:{}, {DAMAGED}", site.contig, site.position))
                })?;
            }
        }
        self.bytes.release(self.index.records[span.start].start..self.index.records[span.end - 1].end);
        Ok(rows.finish())
    }

    /// `None` if the record is damaged.
    fn push(&self, variant: usize, site: &Site, decoder: &mut Decoder, rows: &mut Rows) -> Option<()> {
        let record =
            |variant: usize| (self.index.kinds[variant], &self.bytes[self.index.records[variant].clone()]);
        let (kind, bytes): (Kind, _) = record(variant);
        if kind.is_relative() {
            let base = self.index.kinds[..variant].iter().rposition(|kind| !kind.is_relative())?;
            if decoder.base_variant != Some(base) {
                let (kind, bytes) = record(base);
                decoder.main_track(base, kind, bytes)?;
            }
        }
        let rest = decoder.main_track(variant, kind, bytes)?;
        if site.alternate.contains(',') {
            let names = site.alleles();
            rows.push_alleles(site, &names, &decoder.alleles(kind, rest, names.len() - 1)?);
        } else if kind.has_more_alleles() {
            return None;
        } else if kind.has_dosages() && rows.selection.options.dosages {
            rows.tally.dosage_variants += 1;
            rows.push_bytes(site, decoder.dosages(kind, rest)?);
        } else {
            rows.push_packed(site, decoder.packed());
        }
        Some(())
    }
}
