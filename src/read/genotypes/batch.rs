//! Turning the records of any format into a batch of genotypes.

use std::sync::Arc;

use super::{
    ReadOptions, Tally,
    alleles::{self, AlleleCalls, Pair, is_allele},
    regions::Regions,
    session::{Purpose, Session},
    tally::Skip,
};
use crate::{
    Result,
    data::{Coding, Genotypes, Variant, VariantsBuilder},
    kernel::{
        Width,
        genotypes::{SamplePicker, pack_bytes},
    },
};

/// The bytes of calls, and the variants, at which a batch is full.
pub(super) const BATCH_BYTES: usize = 1 << 22;
pub(super) const BATCH_VARIANTS: usize = 1 << 14;

/// What to read of one file.
pub(super) struct Selection<'a> {
    pub options: &'a ReadOptions,
    pub purpose: Purpose,
    pub included: Option<Arc<Regions>>,
    pub excluded: Option<Arc<Regions>>,
    /// The samples to give.
    pub samples: Arc<[String]>,
    /// The number of samples in the file.
    pub columns: usize,
    /// Where the samples to give are among them.
    pub chosen: Vec<usize>,
    /// `None` if the file has just the samples to give, in order.
    pub picker: Option<SamplePicker>,
}

/// What a record says before its calls.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub contig: &'a str,
    pub position: u64,
    pub id: &'a str,
    pub reference: &'a str,
    /// The ALT alleles, with commas between them.
    pub alternate: &'a str,
    /// Why it cannot be read, as far as its format tells.
    pub flaw: Option<Skip>,
}

/// What is wrong with a record of VCF's kind.
pub(super) fn flaw(passed: bool, alternate: &str, options: &ReadOptions) -> Option<Skip> {
    if !passed && !options.keep_filtered {
        return Some(Skip::Filtered);
    }
    (!alternate.split(',').any(is_allele)).then_some(Skip::NoAlternate)
}

/// Whether a FILTER column lets its record pass.
pub(super) fn passes(filter: &[u8]) -> bool {
    filter == b"." || filter.split(|&byte| byte == b';').any(|name| name == b"PASS")
}

impl<'a> Site<'a> {
    /// A site whose alleles are still unknown.
    pub fn at(contig: &'a str, position: u64, id: &'a str) -> Self {
        Self { contig, position, id, reference: ".", alternate: ".", flaw: None }
    }

    /// REF, then each ALT.
    pub fn alleles(&self) -> Vec<&'a str> {
        std::iter::once(self.reference).chain(self.alternate.split(',')).collect()
    }

    /// Whether it has one ALT, which is an allele.
    pub fn is_biallelic(&self) -> bool {
        is_allele(self.alternate) && !self.alternate.contains(',')
    }

    pub fn push_to(&self, list: &mut VariantsBuilder) {
        let &Self { position, id, reference, alternate, .. } = self;
        let contig = list.contig(self.contig);
        list.variants.push(Variant { contig, position, id, reference, alternate });
    }
}

impl Selection<'_> {
    /// Takes note of contigs that a header or an index names.
    pub fn declare(&self, contigs: &[String]) {
        for regions in self.included.iter().chain(&self.excluded) {
            for contig in contigs {
                regions.on(contig);
            }
        }
    }

    /// Whether a record is to be read. If not, it is counted.
    pub fn admits(&self, site: &Site, tally: &mut Tally) -> bool {
        let within = |regions: &Arc<Regions>| regions.contains(site.contig, site.position);
        let is_excluded = self.excluded.as_ref().is_some_and(within);
        if !self.included.as_ref().is_none_or(within) {
            return false;
        }
        tally.skip(match site.flaw {
            _ if is_excluded => Skip::Excluded,
            // A model brings the other allele.
            Some(Skip::NoAlternate) if self.purpose == Purpose::Projection => return true,
            Some(flaw) => flaw,
            None => return true,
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
    /// The rows that stand for no further record that was read.
    extra_rows: usize,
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
            extra_rows: 0,
        }
    }

    /// Whether a record is to be read. If not, it is counted.
    pub fn admits(&mut self, site: &Site) -> bool {
        let admitted = self.selection.admits(site, &mut self.tally);
        if !admitted && site.flaw.is_some() {
            self.mark_unread(site);
        }
        admitted
    }

    /// Counts a record that turned out to be of no use.
    pub fn skip(&mut self, site: &Site, reason: Skip) {
        self.tally.skip(reason);
        self.mark_unread(site);
    }

    /// A projection must tell a site that was skipped from one that is absent.
    fn mark_unread(&mut self, site: &Site) {
        if self.selection.purpose == Purpose::Projection {
            let missing = vec![Coding::BYTE_MISSING; self.selection.columns];
            self.push_bytes(&Site::at(site.contig, site.position, site.id), &missing);
            self.extra_rows += 1;
        }
    }

    /// Adds a site whose calls may have any of the alleles `names`.
    pub fn push_alleles(&mut self, site: &Site, names: &[&str], calls: &AlleleCalls) {
        let pairs: Vec<Pair> = if self.selection.purpose == Purpose::Projection {
            alleles::pairs(names)
        } else if let Some((pair, others)) = calls.main_pair(names, &self.selection.chosen) {
            self.tally.third_allele_calls += others;
            vec![pair]
        } else {
            return self.skip(site, Skip::Multiallelic);
        };
        self.extra_rows += pairs.len() - 1;
        for pair in pairs {
            let (reference, alternate) = (names[pair.0], pair.1.map_or(".", |second| names[second]));
            self.push_bytes(&Site { reference, alternate, ..*site }, &calls.bytes(pair));
        }
    }

    /// Hands the batch on if it is full, and begins another.
    pub fn hand_on_if_full(&mut self, session: &mut Session) -> Result<()> {
        if self.rows.len() < BATCH_BYTES && self.variants.variants.len() < BATCH_VARIANTS {
            return Ok(());
        }
        let next = Self::new(self.selection, 0);
        session.take(std::mem::replace(self, next).finish())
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
        self.tally.variants = variants.len() - self.extra_rows;
        let genotypes = Genotypes::new(Arc::clone(&self.selection.samples), variants, self.coding, self.rows);
        Batch { genotypes, tally: self.tally }
    }
}
