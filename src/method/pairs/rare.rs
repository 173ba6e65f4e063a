//! Comparing samples at rare variants through their few carriers.
//!
//! A carrier is a sample that is not homozygous for the major allele. Each count of an [`Overlap`]
//! is a constant, plus a term for each of the two samples, plus a term that is zero unless both are
//! carriers. So a variant costs the square of its carriers and not of its samples.

use rayon::prelude::*;

use super::sweep::{Compared, for_each_block};
use crate::{
    Silent,
    data::Genotypes,
    kernel::{
        Width,
        genotypes::{Overlap, PANEL, allele_counts, calls_other_than},
    },
};

/// With fewer samples, popcounts are quicker whatever the frequency.
const MIN_SAMPLES: usize = 512;
/// The bytes of rows whose carriers are listed at once.
const BLOCK_BYTES: usize = 1 << 24;

/// A carrier's code once the major homozygote is `11`.
const MINOR: u32 = 0b00;
const MISSING: u32 = 0b01;
const HETEROZYGOUS: u32 = 0b10;

/// Which variants are quicker to count through their carriers, and which by popcount.
pub(super) fn split(genotypes: &Genotypes) -> (Vec<usize>, Vec<usize>) {
    let (samples, width) = (genotypes.samples().len(), Width::widest());
    if samples < MIN_SAMPLES {
        return Default::default();
    }
    let most = samples / if width == Width::Avx512 { 48 } else { 24 };
    let is_rare = genotypes.map_rows(|row| {
        let [two, _, _, none] = allele_counts(width, row, samples);
        samples - two.max(none) as usize <= most
    });
    (0..is_rare.len()).partition(|&variant| is_rare[variant])
}

/// The carriers of some variants.
struct Carriers {
    /// Variant by variant, in order: the sample times four, plus its code.
    calls: Vec<u32>,
    /// For each band, where its samples are in `calls`, each with where that variant begins.
    by_band: Vec<Vec<[u32; 2]>>,
}

impl Carriers {
    fn of(rows: &[&[u8]], samples: usize, bands: &[Compared]) -> Self {
        let (first, height) = (bands[0].band.0.start, bands[0].band.0.len());
        let (mut calls, mut by_band) = (Vec::new(), vec![Vec::new(); bands.len()]);
        for row in rows {
            let [two, _, _, none] = allele_counts(Width::widest(), row, samples);
            let (start, major) = (calls.len() as u32, if two > none { 0b00 } else { 0b11 });
            calls_other_than(row, samples, major, |sample, code| {
                if sample >= first {
                    by_band[(sample - first) / height].push([start, calls.len() as u32]);
                }
                calls.push((sample as u32) << 2 | if code == 0b11 { MINOR } else { code });
            });
        }
        Self { calls, by_band }
    }

    /// Adds the terms of pairs of carriers.
    fn add_to(&self, band: usize, compared: &mut Compared) {
        for &[start, at] in &self.by_band[band] {
            let later = self.calls[at as usize];
            for &earlier in &self.calls[start as usize..at as usize] {
                let (tile, place) = compared.tile_of([later, earlier].map(|call| call as usize >> 2));
                match [later & 3, earlier & 3] {
                    [HETEROZYGOUS, HETEROZYGOUS] => tile.count_both(place),
                    codes => tile.add_at(place, joint_term(codes.map(Marks::of))),
                }
            }
        }
    }
}

/// Counts of a sample's calls.
#[derive(Clone, Copy, Default)]
struct Marks {
    missing: u32,
    /// Missing or heterozygous.
    not_homozygous: u32,
    minor: u32,
}

impl Marks {
    fn of(code: u32) -> Self {
        Self {
            missing: (code == MISSING).into(),
            not_homozygous: (code != MINOR).into(),
            minor: (code == MINOR).into(),
        }
    }
}

/// Counts wrap around, since a term can be negative where the sum is not.
fn joint_term([a, b]: [Marks; 2]) -> Overlap {
    Overlap {
        called: a.missing * b.missing,
        homozygous: [a.not_homozygous * b.missing, b.not_homozygous * a.missing],
        both: a.not_homozygous * b.not_homozygous,
        opposite: (a.minor + b.minor).wrapping_neg(),
    }
}

fn separate_terms(variants: u32, [a, b]: [Marks; 2]) -> Overlap {
    let less = |x: u32, y: u32| variants.wrapping_sub(x + y);
    Overlap {
        called: less(a.missing, b.missing),
        homozygous: [less(a.not_homozygous, b.missing), less(b.not_homozygous, a.missing)],
        both: less(a.not_homozygous, b.not_homozygous),
        opposite: a.minor + b.minor,
    }
}

/// Adds the overlaps at these variants to consecutive bands.
pub(super) fn add(rare: &Genotypes, bands: &mut [Compared]) {
    let Some(samples) = bands.last().map(|last| last.band.0.end) else { return };
    let mut by_code = vec![[0; 4]; samples.next_multiple_of(PANEL)];
    for_each_block(rare, (4 * BLOCK_BYTES).div_ceil(rare.samples().len()), &Silent, |rows| {
        let lists: Vec<Carriers> =
            rows.par_chunks(rows.len().div_ceil(16)).map(|rows| Carriers::of(rows, samples, bands)).collect();
        for &call in lists.iter().flat_map(|list| &list.calls) {
            by_code.as_flattened_mut()[call as usize] += 1;
        }
        let bands = bands.iter_mut().enumerate().rev().par_bridge();
        bands.for_each(|(band, compared)| lists.iter().for_each(|list| list.add_to(band, compared)));
    });
    let marks = |&[minor, missing, heterozygous, _]: &[u32; 4]| Marks {
        missing,
        not_homozygous: missing + heterozygous,
        minor,
    };
    let (marks, variants): (Vec<Marks>, _) =
        (by_code.iter().map(marks).collect(), rare.variants().len() as u32);
    bands.par_iter_mut().for_each(|compared| {
        compared.for_each_tile(|at, tile| {
            let [rows, columns] = at.map(|panel| &marks.as_chunks::<PANEL>().0[panel]);
            for place in 0..PANEL * PANEL {
                tile.add_at(place, separate_terms(variants, [rows[place / PANEL], columns[place % PANEL]]));
            }
        });
    });
}
