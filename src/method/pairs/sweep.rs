//! Walking the lower triangle of pairs, a block of variants and a band of samples at a time.

use std::ops::Range;

use rayon::prelude::*;

use crate::{
    Progress,
    data::{Distances, Genotypes},
    kernel::{
        Width,
        genotypes::{Overlap, PANEL, Panels, Tile},
    },
};

/// The variants in a block: enough to outweigh a pass over the sums, within about 32 MB of panels.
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

    /// Each band with its part of those rows of a lower triangle, the longest first.
    pub fn over<T: Send>(
        rows: Range<usize>,
        mut cells: &mut [T],
    ) -> impl ParallelIterator<Item = (Self, &mut [T])> {
        let before = Distances::pairs(rows.start);
        let split = move |band: Self| {
            let part = cells.split_off_mut(Distances::pairs(band.0.start) - before..);
            (band, part.expect("the cells are those of the rows"))
        };
        Self::all(rows).into_iter().rev().map(split).par_bridge()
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

/// Lets `add` add each block's overlap to each cell in some rows of a lower triangle. The calls are packed.
pub(super) fn accumulate<T: Send>(
    genotypes: &Genotypes,
    samples: Range<usize>,
    cells: &mut [T],
    progress: &dyn Progress,
    add: impl Fn(&mut T, Overlap) + Sync,
) {
    let width = Width::widest();
    let mut panels = Panels::default();
    for_each_block(genotypes, block_variants(genotypes.samples().len()), progress, |rows| {
        panels.load(width, rows, samples.end);
        Band::over(samples.clone(), cells).for_each(|(band, cells)| {
            let mut tile = Tile::default();
            for at in band.tiles() {
                panels.compare(width, at, &mut tile);
                band.pairs(at).for_each(|(pair, place)| add(&mut cells[band.place(pair)], tile.get(place)));
            }
        });
    });
}
