use std::{
    collections::HashMap,
    io::{self, Write},
    ops::Range,
    path::Path,
    sync::Arc,
};

use rayon::prelude::*;

use super::{Coding, Genotypes, Place, RowBlock};
use crate::{
    Error, Memory, Result,
    data::{Mapped, Variants},
};

/// Where calls may be kept.
#[derive(Clone, Copy, Debug)]
pub struct SpillPolicy<'a> {
    /// The memory limit of the job.
    pub memory: Memory,
    /// The folder for calls that do not fit in it.
    pub scratch: &'a Path,
}

impl SpillPolicy<'_> {
    /// Everything stays in memory.
    pub fn unlimited() -> SpillPolicy<'static> {
        SpillPolicy { memory: Memory::UNLIMITED, scratch: Path::new(".") }
    }

    /// A third of the limit. The other two are for a copy without some samples, and for the methods.
    fn for_calls(self) -> u64 {
        self.memory.0 / 3
    }
}

/// Joins batches of variants into one matrix. Calls that outgrow their share of memory go to a temporary file.
#[derive(Debug)]
pub struct GenotypesBuilder<'a> {
    all: Genotypes,
    contigs: HashMap<String, u32>,
    spill: SpillPolicy<'a>,
    /// The bytes of the blocks that are in memory.
    held: u64,
}

impl<'a> GenotypesBuilder<'a> {
    /// A matrix with no variants yet.
    pub fn new(spill: SpillPolicy<'a>) -> Self {
        let all = Genotypes::new(Vec::new(), Variants::default(), Coding::Packed, Vec::new());
        Self { all, contigs: HashMap::new(), spill, held: 0 }
    }

    /// The bytes of the calls so far.
    pub fn bytes(&self) -> u64 {
        self.all.bytes()
    }

    /// Appends variants of the same samples. One batch of bytes turns the whole matrix to bytes.
    pub fn push(&mut self, batch: Genotypes) -> Result<()> {
        if self.all.samples.is_empty() {
            (self.all.samples, self.all.coding) = (Arc::clone(&batch.samples), batch.coding);
        }
        if self.all.families.is_empty() {
            self.all.families = batch.families.clone();
        }
        assert_eq!(self.all.samples.len(), batch.samples.len());
        match (self.all.coding, batch.coding) {
            (Coding::Bytes, Coding::Packed) => return self.push_widened(&batch),
            (Coding::Packed, Coding::Bytes) => {
                let packed = std::mem::replace(self, Self::new(self.spill)).all;
                self.all.families = packed.families.clone();
                self.push_widened(&packed)?;
            }
            _ => {}
        }
        self.append(batch);
        if self.held > self.spill.for_calls() {
            self.spill().map_err(Error::io(self.spill.scratch))?;
        }
        Ok(())
    }

    fn append(&mut self, batch: Genotypes) {
        let variants = Arc::make_mut(&mut self.all.variants);
        let names = &mut variants.contigs;
        let index_of = |name: &String| {
            *self.contigs.entry(name.clone()).or_insert_with(|| {
                names.push(name.clone());
                names.len() as u32 - 1
            })
        };
        let contigs: Vec<u32> = batch.variants.contigs.iter().map(index_of).collect();
        variants.append(&batch.variants, &contigs);
        let first = self.all.blocks.len();
        self.all
            .places
            .extend(batch.places.iter().map(|&place| Place { block: first + place.block, ..place }));
        self.held += if batch.is_mapped() { 0 } else { batch.bytes() };
        self.all.blocks.extend(batch.blocks);
    }

    fn push_widened(&mut self, packed: &Genotypes) -> Result<()> {
        let widen = |row: &[u8], rows: &mut Vec<u8>| Coding::widen(row, packed.samples.len(), rows);
        self.push_rewritten(packed, &packed.samples, Coding::Bytes, widen)
    }

    /// Appends the variants of `source`, with each row as `rewrite` appends it.
    pub(super) fn push_rewritten(
        &mut self,
        source: &Genotypes,
        samples: &Arc<[String]>,
        coding: Coding,
        rewrite: impl Fn(&[u8], &mut Vec<u8>) + Sync,
    ) -> Result<()> {
        let rewrite_span = |span: &Range<usize>| {
            let mut rows = Vec::with_capacity(span.len() * coding.row_bytes(samples.len()));
            span.clone().for_each(|variant| rewrite(source.row(variant), &mut rows));
            // A large copy takes the place of a mapped source in memory.
            if source.streamed || 8 * samples.len() > source.samples.len() {
                source.release(span.clone());
            }
            rows
        };
        // This sets the samples, coding and contigs even if there is no variant.
        let contigs = Variants::on(source.variants.contigs.clone());
        self.push(Genotypes::new(Arc::clone(samples), contigs, coding, Vec::new()))?;
        let spans: Vec<Range<usize>> = source.spans().collect();
        for spans in spans.chunks(2 * rayon::current_num_threads()) {
            let rewritten: Vec<Vec<u8>> = spans.par_iter().map(rewrite_span).collect();
            for (span, rows) in spans.iter().zip(rewritten) {
                self.push(Genotypes::new(
                    Arc::clone(samples),
                    source.variants.slice(span.clone()),
                    coding,
                    rows,
                ))?;
            }
        }
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        let mut file = tempfile::tempfile_in(self.spill.scratch)?;
        let mut moved = Vec::new();
        let mut end = 0;
        for block in &mut self.all.blocks {
            if let RowBlock::Owned(rows) = &**block {
                file.write_all(rows)?;
                let start = end;
                end += rows.len();
                moved.push((block, start));
            }
        }
        let file = Arc::new(Mapped::of(&file)?);
        for (block, start) in moved {
            *block = Arc::new(RowBlock::Mapped { file: Arc::clone(&file), start });
        }
        self.held = 0;
        Ok(())
    }

    /// The matrix.
    pub fn finish(mut self) -> Result<Genotypes> {
        self.all.streamed = self.all.bytes() > self.spill.for_calls();
        if self.all.streamed && self.held > 0 {
            self.spill().map_err(Error::io(self.spill.scratch))?;
        }
        Ok(self.all)
    }
}
