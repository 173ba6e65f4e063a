//! Turning the records of any format into a batch of genotypes.

use std::sync::Arc;

use super::{ReadOptions, Tally, regions::Regions, tally::Skip};
use crate::{
    data::{Coding, Genotypes, Variant, VariantsBuilder},
    kernel::{
        Width,
        genotypes::{SamplePicker, pack_bytes},
    },
};

/// What to read of one file.
pub(super) struct Selection<'a> {
    pub options: &'a ReadOptions,
    pub included: Option<Arc<Regions>>,
    pub excluded: Option<Arc<Regions>>,
    /// The samples to give.
    pub samples: Arc<[String]>,
    /// The number of samples in the file.
    pub columns: usize,
    /// `None` if the file has just the samples to give, in order.
    pub picker: Option<SamplePicker>,
}

/// What a record says before its calls.
pub(super) struct Site<'a> {
    pub contig: &'a str,
    pub position: u64,
    pub id: &'a str,
    pub reference: &'a str,
    pub alternate: &'a str,
    /// The number of ALT alleles.
    pub alternates: usize,
    pub passed: bool,
}

impl Site<'_> {
    pub fn push_to(&self, list: &mut VariantsBuilder) {
        let &Self { position, id, reference, alternate, .. } = self;
        let contig = list.contig(self.contig);
        list.variants.push(Variant { contig, position, id, reference, alternate });
    }
}

impl Selection<'_> {
    /// Whether a record is to be read. If not, it is counted.
    pub fn admits(&self, site: &Site, tally: &mut Tally) -> bool {
        let within = |regions: &Arc<Regions>| regions.contains(site.contig, site.position);
        if !self.included.as_ref().is_none_or(within) {
            return false;
        }
        tally.skip(match site.alternates {
            _ if self.excluded.as_ref().is_some_and(within) => Skip::Excluded,
            _ if !site.passed && !self.options.keep_filtered => Skip::Filtered,
            0 => Skip::NoAlternate,
            1 => return true,
            _ => Skip::Multiallelic,
        });
        false
    }
}

/// Some consecutive records of a file.
pub(super) struct Batch {
    pub genotypes: Genotypes,
    pub tally: Tally,
}

/// A batch in the making. It stays packed until a call does not fit in two bits.
pub(super) struct Rows<'a> {
    pub selection: &'a Selection<'a>,
    pub tally: Tally,
    variants: VariantsBuilder,
    coding: Coding,
    rows: Vec<u8>,
    picked: Vec<u8>,
}

impl<'a> Rows<'a> {
    /// `capacity` is the bytes of calls to expect.
    pub fn new(selection: &'a Selection, capacity: usize) -> Self {
        let (tally, variants, picked) = Default::default();
        Self {
            selection,
            tally,
            variants,
            coding: Coding::Packed,
            rows: Vec::with_capacity(capacity),
            picked,
        }
    }

    /// Adds a site with a packed call for each sample of the file.
    pub fn push_packed(&mut self, site: &Site, row: &[u8]) {
        site.push_to(&mut self.variants);
        let row = self.selection.picker.as_ref().map_or(row, |picker| {
            self.picked.clear();
            picker.pick_packed(row, &mut self.picked);
            &self.picked
        });
        match self.coding {
            Coding::Packed => self.rows.extend_from_slice(row),
            Coding::Bytes => Coding::widen(row, self.selection.samples.len(), &mut self.rows),
        }
    }

    /// Adds a site with a byte for each sample of the file.
    pub fn push_bytes(&mut self, site: &Site, row: &[u8]) {
        site.push_to(&mut self.variants);
        let row = self.selection.picker.as_ref().map_or(row, |picker| {
            self.picked.clear();
            picker.pick_bytes(row, &mut self.picked);
            &self.picked
        });
        if self.coding == Coding::Packed {
            let (start, width) = (self.rows.len(), Coding::Packed.row_bytes(row.len()));
            self.rows.resize(start + width, 0);
            if pack_bytes(Width::widest(), row, &mut self.rows[start..]) {
                return;
            }
            let packed = std::mem::take(&mut self.rows);
            packed[..start].chunks(width).for_each(|packed| Coding::widen(packed, row.len(), &mut self.rows));
            self.coding = Coding::Bytes;
        }
        self.rows.extend_from_slice(row);
    }

    pub fn finish(mut self) -> Batch {
        self.rows.shrink_to_fit();
        let variants = self.variants.variants;
        self.tally.variants = variants.len();
        let genotypes = Genotypes::new(Arc::clone(&self.selection.samples), variants, self.coding, self.rows);
        Batch { genotypes, tally: self.tally }
    }
}

/// The byte of a call with `alternates` ALT alleles among `ploidy`.
pub(super) fn byte_of_alleles(alternates: usize, ploidy: usize) -> u8 {
    ((alternates * usize::from(Coding::BYTE_SCALE) + ploidy / 2) / ploidy) as u8
}

/// The byte of a diploid dosage, which rounding may have put a little out of range.
pub(super) fn byte_of_dosage(dosage: f32) -> Result<u8, String> {
    if !(-0.01..=2.01).contains(&dosage) {
        return Err(format!("the dosage {dosage} is not between 0 and 2"));
    }
    Ok((dosage.min(2.0) * f32::from(Coding::BYTE_SCALE / 2) + 0.5) as u8)
}

/// Applies the limits on depth and quality to a call. `imputed` records need no reads for a call.
pub(super) fn screened(
    call: u8,
    [depth, quality]: [Option<f32>; 2],
    imputed: bool,
    options: &ReadOptions,
    tally: &mut Tally,
) -> u8 {
    if call == Coding::BYTE_MISSING {
        return call;
    }
    if options.masks(depth, quality) {
        tally.masked_calls += 1;
    } else if call == 0 && depth == Some(0.0) && !imputed && options.min_depth.is_none() {
        tally.zero_depth_calls += 1;
    } else {
        return call;
    }
    Coding::BYTE_MISSING
}
