mod builder;
mod families;
mod removal;

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use builder::{GenotypesBuilder, SpillPolicy};
pub use families::Families;
pub use removal::{Removal, Removals, Unit};

use super::{Mapped, Table, Variants};
pub use crate::kernel::Coding;
use crate::{Result, kernel::genotypes::SamplePicker};

/// The bytes before the rows of a PLINK `.bed`.
pub const BED_MAGIC: [u8; 3] = [0x6c, 0x1b, 0x01];

/// The bytes of calls that one task of a pass takes.
const SPAN_BYTES: usize = 1 << 21;

/// Rows laid end to end.
#[derive(Debug)]
enum RowBlock {
    Owned(Vec<u8>),
    Mapped { file: Arc<Mapped>, start: usize },
}

/// Where a variant's row begins.
#[derive(Clone, Copy, Debug)]
struct Place {
    block: usize,
    offset: usize,
}

/// Calls of samples at variants, one row of bytes a variant. Selecting variants copies no call.
#[derive(Clone, Debug)]
pub struct Genotypes {
    samples: Arc<[String]>,
    variants: Arc<Variants>,
    coding: Coding,
    blocks: Vec<Arc<RowBlock>>,
    places: Vec<Place>,
    streamed: bool,
    /// The families of the samples.
    pub families: Families,
    /// What the filters have taken so far.
    pub removals: Removals,
    /// The sums behind the IBS distances of these very variants, where parts of the genome brought them.
    pub(crate) ibs_sums: Option<Vec<[u64; 2]>>,
}

impl Genotypes {
    /// Genotypes from their rows, laid end to end.
    pub fn new(samples: impl Into<Arc<[String]>>, variants: Variants, coding: Coding, rows: Vec<u8>) -> Self {
        let samples = samples.into();
        assert_eq!(rows.len(), variants.len() * coding.row_bytes(samples.len()));
        Self::in_block(samples, variants, coding, RowBlock::Owned(rows))
    }

    /// Genotypes whose rows stay in a file, from byte `start` on.
    pub fn mapped(
        samples: impl Into<Arc<[String]>>,
        variants: Variants,
        coding: Coding,
        file: impl Into<Arc<Mapped>>,
        start: usize,
    ) -> Self {
        let (samples, file) = (samples.into(), file.into());
        assert!(file.len() >= start + variants.len() * coding.row_bytes(samples.len()));
        Self::in_block(samples, variants, coding, RowBlock::Mapped { file, start })
    }

    fn in_block(samples: Arc<[String]>, variants: Variants, coding: Coding, block: RowBlock) -> Self {
        let width = coding.row_bytes(samples.len());
        let places = (0..variants.len()).map(|variant| Place { block: 0, offset: variant * width }).collect();
        let (variants, blocks) = (Arc::new(variants), vec![Arc::new(block)]);
        Self {
            samples,
            variants,
            coding,
            blocks,
            places,
            streamed: false,
            families: Families::default(),
            removals: Removals::default(),
            ibs_sums: None,
        }
    }

    /// The samples.
    pub fn samples(&self) -> &[String] {
        &self.samples
    }

    /// A column `family` with a row for each sample, if the families look like groups.
    pub fn groups(&self) -> Table {
        let families = self.samples.iter().map(|sample| self.families.of(sample));
        if self.families.are_groups() {
            Table::default().optional_text("family", families)
        } else {
            Table::default()
        }
    }

    /// The variants.
    pub fn variants(&self) -> &Variants {
        &self.variants
    }

    /// How rows are coded.
    pub fn coding(&self) -> Coding {
        self.coding
    }

    /// The coded calls of one variant.
    #[inline]
    pub fn row(&self, variant: usize) -> &[u8] {
        let Place { block, offset } = self.places[variant];
        let rest = match &*self.blocks[block] {
            RowBlock::Owned(bytes) => &bytes[offset..],
            RowBlock::Mapped { file, start } => &file[start + offset..],
        };
        &rest[..self.row_bytes()]
    }

    /// The rows in order, for one pass on one thread.
    pub fn rows(&self) -> impl Iterator<Item = &[u8]> {
        let step = self.span_length();
        (0..self.variants.len()).map(move |variant| {
            if variant % step == 0 {
                self.done_with(variant.saturating_sub(step)..variant);
            }
            self.row(variant)
        })
    }

    fn span_length(&self) -> usize {
        (SPAN_BYTES / self.row_bytes().max(1)).clamp(64, 8192)
    }

    fn row_bytes(&self) -> usize {
        self.coding.row_bytes(self.samples.len())
    }

    /// The ALT dosages of one variant, from 0 to 2; NaN where missing.
    pub fn dosages(&self, variant: usize) -> impl ExactSizeIterator<Item = f32> + '_ {
        let row = self.row(variant);
        (0..self.samples.len()).map(move |sample| self.coding.dosage(row, sample))
    }

    /// The given variants, in the given order.
    pub fn select_variants(&self, variants: &[usize]) -> Self {
        Self {
            samples: Arc::clone(&self.samples),
            variants: Arc::new(self.variants.select(variants)),
            coding: self.coding,
            blocks: self.blocks.clone(),
            places: super::pick(&self.places, variants),
            streamed: self.streamed,
            families: self.families.clone(),
            removals: self.removals.clone(),
            ibs_sums: None,
        }
    }

    /// A copy with the given samples, in the given order.
    pub fn select_samples(&self, samples: &[usize], spill: SpillPolicy) -> Result<Self> {
        self.pick_samples(&SamplePicker::new(samples), &super::pick(&self.samples, samples).into(), spill)
    }

    /// A copy with the samples that `picker` takes, which have these `names`.
    pub(crate) fn pick_samples(
        &self,
        picker: &SamplePicker,
        names: &Arc<[String]>,
        spill: SpillPolicy,
    ) -> Result<Self> {
        let mut builder = GenotypesBuilder::new(spill);
        builder.push_rewritten(self, names, self.coding, |row, rows| match self.coding {
            Coding::Packed => picker.pick_packed(row, rows),
            Coding::Bytes => picker.pick_bytes(row, rows),
        })?;
        Ok(Self {
            samples: Arc::clone(names),
            families: self.families.clone(),
            removals: self.removals.clone(),
            ..builder.finish()?
        })
    }

    /// The variants, cut into ranges that suit one task each.
    pub fn spans(&self) -> impl IndexedParallelIterator<Item = Range<usize>> + use<> {
        let (variants, step) = (self.variants.len(), self.span_length());
        (0..variants).into_par_iter().step_by(step).map(move |start| start..variants.min(start + step))
    }

    /// The result of `of_row` for each variant, computed on all threads.
    pub fn map_rows<T: Send>(&self, of_row: impl Fn(&[u8]) -> T + Sync) -> Vec<T> {
        let of_span = |span: Range<usize>| {
            let results: Vec<T> = span.clone().map(|variant| of_row(self.row(variant))).collect();
            self.done_with(span);
            results
        };
        self.spans().flat_map_iter(of_span).collect()
    }

    /// Says that a pass has finished with these variants, so that a streamed file can let them go.
    pub fn done_with(&self, variants: Range<usize>) {
        if self.streamed {
            self.release(variants);
        }
    }

    /// Takes the mapped rows of these variants out of resident memory.
    pub(crate) fn release(&self, variants: Range<usize>) {
        // Touching one page may map all of the huge page that it lies in.
        const HUGE_PAGE: usize = 1 << 21;
        for run in self.places[variants].chunk_by(|a, b| a.block == b.block && a.offset <= b.offset) {
            if let RowBlock::Mapped { file, start } = &*self.blocks[run[0].block] {
                let end = start + run[run.len() - 1].offset + self.row_bytes();
                file.release(
                    (start + run[0].offset) / HUGE_PAGE * HUGE_PAGE..end.next_multiple_of(HUGE_PAGE),
                );
            }
        }
    }

    /// Whether the calls stay in a file.
    pub fn is_mapped(&self) -> bool {
        self.blocks.iter().any(|block| matches!(**block, RowBlock::Mapped { .. }))
    }

    /// Whether the calls are too many for the memory limit, so that each pass reads them from disk.
    pub fn is_streamed(&self) -> bool {
        self.streamed
    }

    /// The bytes that the calls take.
    pub fn bytes(&self) -> u64 {
        (self.variants.len() * self.row_bytes()) as u64
    }
}

impl Serialize for Genotypes {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let rows: Vec<_> = (0..self.variants.len()).map(|v| serde_bytes::Bytes::new(self.row(v))).collect();
        (self.samples(), &self.variants, self.coding, &self.families, &self.removals, rows)
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Genotypes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let (samples, variants, coding, families, removals, rows): (Vec<String>, _, _, _, _, Vec<&[u8]>) =
            Deserialize::deserialize(deserializer)?;
        Ok(Self { families, removals, ..Self::new(samples, variants, coding, rows.concat()) })
    }
}
