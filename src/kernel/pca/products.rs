//! The two products, over samples and over variants, tile by tile.

use bytemuck::{cast, cast_slice};

use super::{
    COLUMNS, DEPTH, Lanes,
    dots::{Factor, STRIP},
};
use crate::{
    data::Coding,
    kernel::{Width, vectorised},
};

/// One variant's calls and how they are read: as a byte, less `centre`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row<'a> {
    calls: &'a [u8],
    /// The mask on the byte of a call that is not missing.
    keep: u8,
    /// The byte of a missing call.
    fill: u8,
    centre: f32,
}

impl<'a> Row<'a> {
    /// What a dosage is multiplied by.
    pub const SCALE: f32 = (Coding::BYTE_SCALE / 2) as f32;

    /// Reads a call as its dosage less `mean`, times [`Row::SCALE`]; a missing one as about 0.
    pub fn centred(calls: &'a [u8], mean: f64) -> Self {
        let centre = mean as f32 * Self::SCALE;
        Self { calls, keep: 0xff, fill: ((centre + 0.5) as u8).min(Coding::BYTE_SCALE), centre }
    }

    /// Reads a missing call as 1 and any other as 0.
    pub fn gaps(calls: &'a [u8]) -> Self {
        Self { calls, keep: 0, fill: 1, centre: 0.0 }
    }

    /// `N` bytes from `start`, padded with zeros.
    #[inline(always)]
    fn bytes<const N: usize>(&self, start: usize) -> [u8; N] {
        let rest = self.calls.get(start..).unwrap_or_default();
        rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; N];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        })
    }
}

/// 64 expanded calls, or 16 words of four.
type Line = [u32; 16];

#[repr(align(64))]
struct Aligned<T>(T);

/// Expands 2-bit calls. Line `k` has the `k`th call of each byte.
#[inline(always)]
fn expand_packed(packed: [u8; 64], keep: u8, fill: [u8; 64]) -> [Line; 4] {
    let (two, one) = (Coding::BYTE_SCALE & keep, (Coding::BYTE_SCALE / 2) & keep);
    let mut lines = [[0; 64]; 4];
    for (k, line) in lines.iter_mut().enumerate() {
        for i in 0..64 {
            let (low, high) = (packed[i] & 1 << (2 * k) != 0, packed[i] & 2 << (2 * k) != 0);
            let (if_low, unless_low) = if high { (0, one) } else { (fill[i], two) };
            line[i] = if low { if_low } else { unless_low };
        }
    }
    cast(lines)
}

#[inline(always)]
fn expand_bytes(mut bytes: [u8; 64], keep: u8, fill: [u8; 64]) -> Line {
    for i in 0..64 {
        bytes[i] = if bytes[i] == Coding::BYTE_MISSING { fill[i] } else { bytes[i] & keep };
    }
    cast(bytes)
}

/// Which of `4 × line` samples lies at `position` once their calls are expanded into four lines.
#[inline(always)]
fn sample_at(coding: Coding, position: usize, line: usize) -> usize {
    match coding {
        Coding::Packed => position % line * 4 + position / line,
        Coding::Bytes => position,
    }
}

/// A thin matrix with a row a sample, made ready for [`over_samples`].
pub struct Panel {
    width: Width,
    coding: Coding,
    factors: Vec<Factor>,
}

impl Panel {
    /// Rounds `rows`, to multiply genotypes that are coded as `coding`.
    pub fn new(width: Width, coding: Coding, rows: &[Lanes]) -> Self {
        let factor = |rows: &[Lanes]| {
            let row_at = |position| rows.get(sample_at(coding, position, 64)).copied().unwrap_or_default();
            Factor::new(width, &std::array::from_fn::<_, DEPTH, _>(row_at), |_| 1.0)
        };
        Self { width, coding, factors: rows.chunks(DEPTH).map(factor).collect() }
    }
}

/// For each row, the sum over samples of its call times the sample's row of the panel.
pub fn over_samples(rows: &[Row], panel: &Panel) -> Vec<Lanes> {
    let mut out = vec![[0.0; COLUMNS]; rows.len()];
    add_over_samples(panel.width, rows, panel, &mut out);
    out
}

/// Adds to each sample's row of `out` the sum over `rows` of its call times that row's weights.
/// The rows, [`DEPTH`] at most, are all read in the same way.
pub fn add_over_variants(width: Width, coding: Coding, rows: &[Row], weights: &[Lanes], out: &mut [Lanes]) {
    assert!(rows.len() == weights.len() && rows.len() <= DEPTH);
    add_tiles_of_samples(width, width, coding, rows, weights, out);
}

/// The four calls that each of 64 samples has in four rows, as one word a sample.
#[inline(always)]
fn expand_across(coding: Coding, rows: &[Row; 4], start: usize) -> [Line; 4] {
    #[inline(always)]
    fn interleave(rows: &[Row; 4], start: usize) -> [u8; 64] {
        let (a, b) = (rows[0].bytes::<16>(start), rows[1].bytes::<16>(start));
        let (c, d) = (rows[2].bytes::<16>(start), rows[3].bytes::<16>(start));
        let mut words = [0u32; 16];
        for i in 0..16 {
            words[i] = u32::from_ne_bytes([a[i], b[i], c[i], d[i]]);
        }
        cast(words)
    }
    let fill = cast([u32::from_ne_bytes([rows[0].fill, rows[1].fill, rows[2].fill, rows[3].fill]); 16]);
    if coding == Coding::Packed {
        return expand_packed(interleave(rows, start / 4), rows[0].keep, fill);
    }
    let mut lines = [[0; 16]; 4];
    for (k, line) in lines.iter_mut().enumerate() {
        *line = expand_bytes(interleave(rows, start + 16 * k), rows[0].keep, fill);
    }
    lines
}

/// The calls of [`DEPTH`] samples in one row.
#[inline(always)]
fn expand_along(coding: Coding, row: &Row, start: usize) -> [Line; 4] {
    if coding == Coding::Packed {
        return expand_packed(row.bytes(start / 4), row.keep, [row.fill; 64]);
    }
    let mut lines = [[0; 16]; 4];
    for (k, line) in lines.iter_mut().enumerate() {
        *line = expand_bytes(row.bytes(start + 64 * k), row.keep, [row.fill; 64]);
    }
    lines
}

vectorised! {
    fn add_over_samples(rows: &[Row], panel: &Panel, out: &mut [Lanes]) {
        // This many factors stay in the second-level cache while the rows go by.
        const BAND: usize = 32;
        let Aligned(tile) = &mut Aligned([[[0; 16]; 4]; STRIP]);
        for (band, factors) in panel.factors.chunks(BAND).enumerate() {
            for (rows, out) in rows.chunks(STRIP).zip(out.chunks_mut(STRIP)) {
                for (index, factor) in factors.iter().enumerate() {
                    for (lines, row) in tile.iter_mut().zip(rows) {
                        *lines = expand_along(panel.coding, row, (band * BAND + index) * DEPTH);
                    }
                    let sums = factor.dots::<64, 1>(cast_slice(tile));
                    for ((out, sums), row) in out.iter_mut().zip(&sums).zip(rows) {
                        factor.add_centred(out, sums, row.centre);
                    }
                }
            }
        }
    }

    fn add_tiles_of_samples(of: Width, coding: Coding, rows: &[Row], weights: &[Lanes], out: &mut [Lanes]) {
        let factor = Factor::new(of, weights, |row| rows[row].centre);
        let mut rows = rows.to_vec();
        // The padding has no weight.
        while !rows.len().is_multiple_of(4) {
            rows.push(rows[0]);
        }
        let Aligned(tile) = &mut Aligned([[[0; 16]; 4]; DEPTH / 4]);
        for (index, out) in out.chunks_mut(64).enumerate() {
            for (lines, rows) in tile.iter_mut().zip(rows.as_chunks().0) {
                *lines = expand_across(coding, rows, index * 64);
            }
            let words: &[u32] = cast_slice(tile);
            for first in (0..64).step_by(STRIP) {
                for (offset, sums) in factor.dots::<1, 64>(&words[first..]).iter().enumerate() {
                    if let Some(out) = out.get_mut(sample_at(coding, first + offset, 16)) {
                        factor.add_centred(out, sums, 1.0);
                    }
                }
            }
        }
    }
}
