//! The two products, over samples and over variants, tile by tile.

use bytemuck::{cast, cast_slice};

use super::{
    COLUMNS, DEPTH, ThinRow,
    dots::{Factor, STRIP},
};
use crate::kernel::{
    Coding, Width,
    simd::{Vector, padded, prefetch, vectorised},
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
}

/// 64 expanded calls, or 16 words of four.
type Line = [u32; 16];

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
pub struct SampleWeights {
    width: Width,
    coding: Coding,
    factors: Vec<Factor>,
}

impl SampleWeights {
    /// Rounds `rows`, to multiply genotypes that are coded as `coding`.
    pub fn new(width: Width, coding: Coding, rows: &[ThinRow]) -> Self {
        let factor = |rows: &[ThinRow]| {
            let row_at = |position| rows.get(sample_at(coding, position, 64)).copied().unwrap_or_default();
            Factor::new(width, &std::array::from_fn::<_, DEPTH, _>(row_at), |_| 1.0)
        };
        Self { width, coding, factors: rows.chunks(DEPTH).map(factor).collect() }
    }
}

/// For each row, the sum over samples of its call times the sample's weights.
pub fn over_samples(rows: &[Row], by_sample: &SampleWeights) -> Vec<ThinRow> {
    let mut out = vec![[0.0; COLUMNS]; rows.len()];
    add_over_samples(by_sample.width, rows, by_sample, &mut out);
    out
}

/// 64 bytes of each of four rows, as one word for each place.
#[inline(always)]
fn interleave(rows: &[Row; 4], start: usize) -> [Line; 4] {
    let (a, b) = (padded::<64>(rows[0].calls, start), padded::<64>(rows[1].calls, start));
    let (c, d) = (padded::<64>(rows[2].calls, start), padded::<64>(rows[3].calls, start));
    let mut words = [0u32; 64];
    for i in 0..64 {
        words[i] = u32::from_ne_bytes([a[i], b[i], c[i], d[i]]);
    }
    cast(words)
}

/// The four calls that each of 64 samples has in four rows, as one word a sample. Interleaved
/// packed rows hold four such groups of samples, of which this is number `group`.
#[inline(always)]
fn expand_across(coding: Coding, rows: &[Row; 4], interleaved: &[Line; 4], group: usize) -> [Line; 4] {
    let fill = cast([u32::from_ne_bytes([rows[0].fill, rows[1].fill, rows[2].fill, rows[3].fill]); 16]);
    if coding == Coding::Packed {
        return expand_packed(cast(interleaved[group]), rows[0].keep, fill);
    }
    let mut lines = *interleaved;
    for line in &mut lines {
        *line = expand_bytes(cast(*line), rows[0].keep, fill);
    }
    lines
}

/// The calls of [`DEPTH`] samples in one row.
#[inline(always)]
fn expand_along(coding: Coding, row: &Row, start: usize) -> [Line; 4] {
    if coding == Coding::Packed {
        return expand_packed(padded(row.calls, start / 4), row.keep, [row.fill; 64]);
    }
    let mut lines = [[0; 16]; 4];
    for (k, line) in lines.iter_mut().enumerate() {
        *line = expand_bytes(padded(row.calls, start + 64 * k), row.keep, [row.fill; 64]);
    }
    lines
}

vectorised! {
    fn add_over_samples<S: Simd>(_simd: S, rows: &[Row], by_sample: &SampleWeights, out: &mut [ThinRow]) {
        // This many factors stay in the second-level cache while the rows go by.
        const BAND: usize = 32;
        let Vector(tile) = &mut Vector([[[0; 16]; 4]; STRIP]);
        for (band, factors) in by_sample.factors.chunks(BAND).enumerate() {
            for (strip, out) in out.chunks_mut(STRIP).enumerate() {
                let (rows, later) = rows[strip * STRIP..].split_at(out.len());
                let centres: [f32; STRIP] = std::array::from_fn(|r| rows.get(r).map_or(0.0, |row| row.centre));
                let mut totals = [[0.0; COLUMNS]; STRIP];
                totals[..out.len()].copy_from_slice(out);
                for (index, factor) in factors.iter().enumerate() {
                    let start = (band * BAND + index) * DEPTH;
                    for row in later.iter().take(STRIP) {
                        prefetch(row.calls, by_sample.coding.row_bytes(start));
                    }
                    for (lines, row) in tile.iter_mut().zip(rows) {
                        *lines = expand_along(by_sample.coding, row, start);
                    }
                    factor.add_dots::<64, 1>(cast_slice(tile), &centres, &mut totals);
                }
                out.copy_from_slice(&totals[..out.len()]);
            }
        }
    }

    /// Adds to each sample's row of `out` the sum over `rows` of its call times that row's weights.
    /// The rows, [`DEPTH`] at most, are all read in the same way.
    pub fn add_over_variants<S: Simd>(_simd: S, coding: Coding, rows: &[Row], weights: &[ThinRow], out: &mut [ThinRow]) {
        assert!(rows.len() == weights.len() && rows.len() <= DEPTH);
        let factor = Factor::new(S::WIDTH, weights, |row| rows[row].centre);
        let mut rows = rows.to_vec();
        // Rows go by fours. The added ones have no weights, so they add nothing.
        while !rows.len().is_multiple_of(4) {
            rows.push(rows[0]);
        }
        let quads = rows.as_chunks().0;
        let Vector([interleaved, tile]) = &mut Vector([[[[0; 16]; 4]; DEPTH / 4]; 2]);
        let groups_a_line = 64 / coding.row_bytes(64);
        for (index, out) in out.chunks_mut(64).enumerate() {
            let (start, group) = (index / groups_a_line * 64, index % groups_a_line);
            if group == 0 {
                for (words, rows) in interleaved.iter_mut().zip(quads) {
                    *words = interleave(rows, start);
                }
            }
            for ((lines, words), rows) in tile.iter_mut().zip(interleaved.iter()).zip(quads) {
                *lines = expand_across(coding, rows, words, group);
            }
            let words: &[u32] = cast_slice(tile);
            for first in (0..64).step_by(STRIP) {
                // The next line of every row, and the next samples' sums, are fetched a few at a time.
                for step in first..first + STRIP {
                    prefetch(out, 64 + step);
                    if let Some(row) = rows.get(group * 64 + step) {
                        prefetch(row.calls, start + 127);
                    }
                }
                let mut sums = [[0.0; COLUMNS]; STRIP];
                factor.add_dots::<1, 64>(&words[first..], &[1.0; STRIP], &mut sums);
                for (offset, sums) in sums.iter().enumerate() {
                    if let Some(out) = out.get_mut(sample_at(coding, first + offset, 16)) {
                        *out = Vector::from_fn(|column| out[column] + sums[column]).0;
                    }
                }
            }
        }
    }
}
