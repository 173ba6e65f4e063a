//! The data, stored so that any batch of samples can be read a tile at a time.
//!
//! A *feature* is a variant or a gene. Features are cut into blocks, one a task, and a block into
//! tiles that stay in the cache.

use std::ops::Range;

use ndarray::Array2;
use rayon::prelude::*;

use crate::{
    data::{Coding, Genotypes, pick},
    kernel::{
        Width,
        vae::{self, CALLS_PER_WORD, LANES, Tile},
    },
};

/// One sample's 2-bit calls at a strip of variants: as many as fill a cache line.
type Line = [u32; WORDS_PER_STRIP];
const WORDS_PER_STRIP: usize = 16;
const STRIP: usize = WORDS_PER_STRIP * CALLS_PER_WORD;
/// Enough tasks for many threads, and few enough that adding up their results costs little.
const MAX_BLOCKS: usize = 16;
const MIN_TILES_PER_BLOCK: usize = 2;

enum Store {
    /// For each strip, each sample's line.
    Packed(Vec<Vec<Line>>),
    /// For each tile, each sample's calls, a byte each.
    Bytes(Vec<Vec<[u8; Tile::ROWS]>>),
    /// Samples × features.
    Values(Array2<f32>),
}

/// Some samples' calls or values. Samples are numbered in the order in which they were given.
pub(super) struct Observed {
    store: Store,
    features: usize,
}

/// A feature's mean and variance over the samples that have it.
#[derive(Clone, Copy, Debug)]
pub(super) struct FeatureSummary {
    pub count: f64,
    pub mean: f64,
    pub variance: f64,
}

/// The length of a tile's rows for a batch of this many samples.
pub(super) fn padded(samples: usize) -> usize {
    samples.next_multiple_of(LANES)
}

fn cut(range: Range<usize>, step: usize) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(step).map(move |start| start..range.end.min(start + step))
}

/// The tiles of a block of features.
pub(super) fn tiles(block: &Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
    cut(block.clone(), Tile::ROWS)
}

impl Observed {
    pub fn of_genotypes(genotypes: &Genotypes, samples: &[usize]) -> Self {
        let features = genotypes.variants().len();
        let parts = |length| Vec::from_iter(cut(0..features, length)).into_par_iter();
        let store = match genotypes.coding() {
            Coding::Packed => {
                Store::Packed(parts(STRIP).map(|strip| packed_strip(genotypes, strip, samples)).collect())
            }
            Coding::Bytes => {
                Store::Bytes(parts(Tile::ROWS).map(|tile| byte_tile(genotypes, tile, samples)).collect())
            }
        };
        Self { store, features }
    }

    /// From samples × features, NaN where missing.
    pub fn of_values(values: Array2<f32>) -> Self {
        Self { features: values.ncols(), store: Store::Values(values) }
    }

    pub fn features(&self) -> usize {
        self.features
    }

    /// The blocks of features.
    pub fn blocks(&self) -> Vec<Range<usize>> {
        let tiles = self.features.div_ceil(Tile::ROWS * MAX_BLOCKS).max(MIN_TILES_PER_BLOCK);
        cut(0..self.features, tiles * Tile::ROWS).collect()
    }

    /// A reader of the tiles of one batch.
    pub fn batch<'a>(&'a self, samples: &'a [usize]) -> Batch<'a> {
        let lanes = padded(samples.len());
        // The code of a missing call, which stays in the padding.
        let words = vec![0x5555_5555; WORDS_PER_STRIP * lanes];
        Batch { store: &self.store, samples, strip: None, words, tile: vec![0.0; Tile::ROWS * lanes] }
    }

    /// Each feature's moments over `samples`.
    pub fn moments(&self, samples: &[usize]) -> Vec<FeatureSummary> {
        let of_block = |block: Range<usize>| {
            let mut sums = vec![[0.0; 3]; block.len()];
            for samples in samples.chunks(256) {
                let mut batch = self.batch(samples);
                for (tile, sums) in tiles(&block).zip(sums.chunks_mut(Tile::ROWS)) {
                    vae::add_moments(Width::widest(), batch.read(tile), sums);
                }
            }
            sums.into_iter().map(|[count, sum, squares]| {
                let mean = sum / count.max(1.0);
                FeatureSummary {
                    count,
                    mean,
                    variance: (squares - mean * sum).max(0.0) / (count - 1.0).max(1.0),
                }
            })
        };
        self.blocks().into_par_iter().flat_map_iter(of_block).collect()
    }

    /// The sum of `term` over one sample's values.
    pub fn sum_of(&self, sample: usize, term: impl Fn(f64) -> f64) -> f64 {
        match &self.store {
            Store::Packed(strips) => {
                let words: Vec<u32> = strips.iter().flat_map(|strip| strip[sample]).collect();
                let of_code = |code: u32| {
                    let matches = |word: u32| !(word ^ (code * 0x5555_5555));
                    let calls = words
                        .iter()
                        .copied()
                        .map(matches)
                        .map(|bits| (bits & bits >> 1 & 0x5555_5555).count_ones());
                    f64::from(calls.sum::<u32>()) * term(Coding::PACKED_DOSAGES[code as usize].into())
                };
                of_code(0) + of_code(2) + of_code(3)
            }
            Store::Bytes(tiles) => {
                let mut counts = [0u32; 256];
                tiles.iter().flat_map(|tile| tile[sample]).for_each(|byte| counts[usize::from(byte)] += 1);
                let seen = (0..=Coding::BYTE_SCALE).zip(counts).filter(|&(_, count)| count > 0);
                seen.map(|(byte, count)| f64::from(count) * term(Coding::Bytes.dosage(&[byte], 0).into()))
                    .sum()
            }
            Store::Values(values) => values
                .row(sample)
                .iter()
                .filter(|value| !value.is_nan())
                .map(|&value| term(value.into()))
                .sum(),
        }
    }
}

fn packed_strip(genotypes: &Genotypes, strip: Range<usize>, samples: &[usize]) -> Vec<Line> {
    let bytes = Coding::Packed.row_bytes(genotypes.samples().len());
    let all_missing = vec![0x55; bytes];
    let mut words = [(); WORDS_PER_STRIP].map(|()| vec![0; 4 * bytes]);
    for slot in 0..STRIP {
        let row = if slot < strip.len() { genotypes.row(strip.start + slot) } else { &all_missing };
        vae::pack_words(Width::widest(), row, slot % CALLS_PER_WORD, &mut words[slot / CALLS_PER_WORD]);
    }
    genotypes.done_with(strip);
    samples
        .iter()
        .map(|sample| words.each_ref().map(|words| words[sample % 4 * bytes + sample / 4]))
        .collect()
}

fn byte_tile(genotypes: &Genotypes, tile: Range<usize>, samples: &[usize]) -> Vec<[u8; Tile::ROWS]> {
    let mut calls = vec![[Coding::BYTE_MISSING; Tile::ROWS]; samples.len()];
    for (slot, row) in tile.clone().map(|variant| genotypes.row(variant)).enumerate() {
        calls.iter_mut().zip(samples).for_each(|(calls, &sample)| calls[slot] = row[sample]);
    }
    genotypes.done_with(tile);
    calls
}

/// Reads the tiles of one batch into a buffer of its own.
pub(super) struct Batch<'a> {
    store: &'a Store,
    samples: &'a [usize],
    /// The strip whose words are held, as words × samples.
    strip: Option<usize>,
    words: Vec<u32>,
    tile: Vec<f32>,
}

impl Batch<'_> {
    /// Features × [`padded`] samples.
    pub fn read(&mut self, tile: Range<usize>) -> &mut [f32] {
        let (lanes, index) = (padded(self.samples.len()), tile.start / Tile::ROWS);
        let cells = &mut self.tile[..tile.len() * lanes];
        match self.store {
            Store::Packed(strips) => {
                let strip = tile.start / STRIP;
                if self.strip.replace(strip) != Some(strip) {
                    // Copied first, so that the cache misses overlap.
                    let lines = pick(&strips[strip], self.samples);
                    for (slot, words) in self.words.chunks_exact_mut(lanes).enumerate() {
                        words.iter_mut().zip(&lines).for_each(|(word, line)| *word = line[slot]);
                    }
                }
                let words = self.words.chunks(lanes).skip(tile.start % STRIP / CALLS_PER_WORD);
                for (words, rows) in words.zip(cells.chunks_mut(CALLS_PER_WORD * lanes)) {
                    vae::unpack_words(Width::widest(), words, rows);
                }
            }
            Store::Bytes(tiles) => {
                fill(cells, self.samples, |sample, row| Coding::Bytes.dosage(&tiles[index][sample], row));
            }
            Store::Values(values) => {
                fill(cells, self.samples, |sample, row| values[[sample, tile.start + row]])
            }
        }
        cells
    }
}

fn fill(cells: &mut [f32], samples: &[usize], value: impl Fn(usize, usize) -> f32) {
    for (row, cells) in cells.chunks_exact_mut(padded(samples.len())).enumerate() {
        let (cells, padding) = cells.split_at_mut(samples.len());
        cells.iter_mut().zip(samples).for_each(|(cell, &sample)| *cell = value(sample, row));
        padding.fill(f32::NAN);
    }
}
