//! Walking the lower triangle of pairs, a block of variants and a band of samples at a time.

use std::ops::Range;

use rayon::prelude::*;

use super::rare;
use crate::{
    Memory, Progress, Result,
    data::{Distances, Genotypes, wording::count},
    kernel::{
        Width,
        genotypes::{Overlap, OverlapTile, PANEL, Panels, compare_panels},
    },
};

/// The variants in a block. Each block costs one pass over the sums, so blocks are as large as
/// about 32 MB of panels allows.
pub(super) fn block_variants(samples: usize) -> usize {
    ((1 << 25) / Panels::bytes(samples.max(1), 64) as usize * 64).clamp(2048, 16_384)
}

/// Calls `visit` with the rows of each block of `size` variants.
pub(super) fn for_each_block(
    genotypes: &Genotypes,
    size: usize,
    progress: &dyn Progress,
    mut visit: impl FnMut(&[&[u8]]),
) {
    let variants = genotypes.variants().len();
    progress.start(variants as u64);
    for block in (0..variants).step_by(size).map(|start| start..variants.min(start + size)) {
        visit(&block.clone().map(|variant| genotypes.row(variant)).collect::<Vec<_>>());
        progress.advance(block.len() as u64);
        genotypes.done_with(block);
    }
}

/// Consecutive samples, which one task compares with all before them.
pub(super) struct Band(pub Range<usize>);

impl Band {
    /// The bands of some rows, which start with a panel. At most 64 samples keep their panels in cache.
    pub fn all(rows: Range<usize>) -> Vec<Self> {
        let height = (rows.len() / (16 * PANEL)).clamp(1, 8) * PANEL;
        rows.clone().step_by(height).map(|start| Self(start..rows.end.min(start + height))).collect()
    }

    /// Takes the band's rows off the front of those of a lower triangle.
    pub fn take_cells<'a, T>(&self, cells: &mut &'a mut [T]) -> &'a mut [T] {
        cells.split_off_mut(..self.place([self.0.end, 0])).expect("the cells are those of the rows")
    }

    /// The pairs of panels that cover the band.
    pub fn tiles(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let (first, end) = (self.0.start / PANEL, self.0.end.div_ceil(PANEL));
        (0..end).flat_map(move |column| (first.max(column)..end).map(move |row| [row, column]))
    }

    /// The pairs of samples in a tile, the later one first, each with its place in the tile.
    #[inline]
    pub fn pairs(&self, [row, column]: [usize; 2]) -> impl Iterator<Item = ([usize; 2], usize)> + use<> {
        (PANEL * row..self.0.end.min(PANEL * (row + 1))).flat_map(move |i| {
            (PANEL * column..i.min(PANEL * (column + 1)))
                .map(move |j| ([i, j], i % PANEL * PANEL + j % PANEL))
        })
    }

    /// Where a pair is in the band's part of a triangle.
    #[inline]
    pub fn place(&self, [i, j]: [usize; 2]) -> usize {
        Distances::pairs(i) - Distances::pairs(self.0.start) + j
    }
}

/// The overlaps on all variants of the samples in a band with all before them.
pub(super) struct Compared {
    pub band: Band,
    /// Column by column.
    tiles: Vec<OverlapTile>,
}

impl Compared {
    /// Compares some rows of the lower triangle. The calls are packed.
    pub fn rows(genotypes: &Genotypes, samples: Range<usize>, progress: &dyn Progress) -> Vec<Self> {
        let mut bands: Vec<Self> = Band::all(samples.clone()).into_par_iter().map(Self::zero).collect();
        let (rare, common) = rare::split(genotypes);
        let common = (!rare.is_empty()).then(|| {
            rare::add(&genotypes.select_variants(&rare), &mut bands);
            genotypes.select_variants(&common)
        });
        let (width, mut panels) = (Width::widest(), Panels::default());
        let block = block_variants(genotypes.samples().len());
        for_each_block(common.as_ref().unwrap_or(genotypes), block, progress, |rows| {
            panels.load(width, rows, samples.end);
            // The bands with the most pairs go first, so that the threads finish together.
            bands.iter_mut().rev().par_bridge().for_each(|compared| {
                let mut more = OverlapTile::default();
                compared.for_each_tile(|at, tile| {
                    compare_panels(width, &panels, at, &mut more);
                    tile.add(&more);
                });
            });
        });
        bands
    }

    fn zero(band: Band) -> Self {
        Self {
            tiles: vec![OverlapTile::default(); band.0.len().div_ceil(PANEL) * band.0.end.div_ceil(PANEL)],
            band,
        }
    }

    #[inline]
    fn index(&self, [row, column]: [usize; 2]) -> usize {
        column * self.band.0.len().div_ceil(PANEL) + row - self.band.0.start / PANEL
    }

    pub fn for_each_tile(&mut self, mut visit: impl FnMut([usize; 2], &mut OverlapTile)) {
        for at in self.band.tiles() {
            let index = self.index(at);
            visit(at, &mut self.tiles[index]);
        }
    }

    /// The tile of a pair, the later sample first, and its place there.
    #[inline]
    pub fn tile_of(&mut self, [i, j]: [usize; 2]) -> (&mut OverlapTile, usize) {
        let index = self.index([i / PANEL, j / PANEL]);
        (&mut self.tiles[index], i % PANEL * PANEL + j % PANEL)
    }

    /// Each pair, the later sample first, with its overlap.
    pub fn pairs(&self) -> impl Iterator<Item = ([usize; 2], Overlap)> {
        self.band.tiles().flat_map(|at| {
            let tile = &self.tiles[self.index(at)];
            self.band.pairs(at).map(|(pair, place)| (pair, tile.get(place)))
        })
    }
}

/// The rows of the lower triangle in stripes, so that the counts of only one are held at a time. A
/// stripe has enough rows that transposing the calls again for each costs little.
pub(super) fn stripes(samples: usize) -> impl Iterator<Item = Range<usize>> {
    let height = ((1 << 23) / samples.max(1)).max(512).next_multiple_of(PANEL);
    (0..samples).step_by(height).map(move |start| start..samples.min(start + height))
}

/// Refuses a job that holds `kept` bytes and works on a stripe at a time with `bytes_per_pair`.
pub(super) fn require(genotypes: &Genotypes, kept: u64, bytes_per_pair: usize, memory: Memory) -> Result<()> {
    let (samples, variants) = (genotypes.samples().len(), genotypes.variants().len());
    let pairs = stripes(samples).map(|rows| Distances::pairs(rows.end) - Distances::pairs(rows.start)).max();
    let working = (pairs.unwrap_or(0) * bytes_per_pair) as u64
        + Panels::bytes(samples, block_variants(samples).min(variants));
    memory.require(kept + working, format!("comparing every pair of {}", count(samples, "sample")))
}
