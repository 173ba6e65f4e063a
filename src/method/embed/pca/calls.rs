//! Genotypes as a standardised matrix, `z = (g - 2p) / sqrt(2p(1 - p))`, never expanded whole.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, Axis, Slice, Zip, s};
use rayon::prelude::*;

use super::matrix::{SampleTotals, Scaling, Standardised, coverage, in_order, pieces};
use crate::{
    data::{Coding, Genotypes},
    kernel::{
        Width,
        pca::{
            COLUMNS, DEPTH, Row, SampleWeights, ThinRow, add_byte_totals, add_levels, add_over_variants,
            masked_counts, over_samples,
        },
    },
};

pub(crate) struct CallMatrix<'a> {
    genotypes: &'a Genotypes,
    scaling: Scaling,
}

impl<'a> CallMatrix<'a> {
    /// Standardises by the allele frequencies of the `fitted` samples.
    pub fn new(genotypes: &'a Genotypes, fitted: &[usize]) -> Self {
        let mut mask = vec![0; genotypes.samples().len().div_ceil(4)];
        fitted.iter().for_each(|sample| mask[sample / 4] |= 1 << (sample % 4 * 2));
        let describe = |variant| {
            let (called, alleles) = called_and_alleles(genotypes, variant, fitted, &mask);
            let mean = alleles / called.max(1.0);
            let variance = mean * (1.0 - mean / 2.0);
            [mean, if variance > 0.0 { variance.sqrt().recip() } else { 0.0 }, called / fitted.len() as f64]
        };
        let describe_chunk = |chunk: Range<usize>| {
            let described: Vec<_> = chunk.clone().map(describe).collect();
            genotypes.done_with(chunk);
            described
        };
        let chunks: Vec<_> = pieces(0..genotypes.variants().len(), DEPTH).collect();
        let variants: Vec<_> = chunks.into_par_iter().flat_map_iter(describe_chunk).collect();
        Self { genotypes, scaling: Scaling::of(&variants) }
    }

    fn rows(&self, variants: Range<usize>) -> Vec<Row<'_>> {
        variants.map(|v| Row::centred(self.genotypes.row(v), self.scaling.centres[v])).collect()
    }

    /// What turns a variant's [`Row`] into standardised values.
    fn unit(&self, variant: usize) -> f32 {
        self.scaling.scales[variant] as f32 / Row::SCALE
    }

    fn add_over_variants(&self, rows: &[Row], weights: &[ThinRow], out: &mut [ThinRow]) {
        add_over_variants(Width::widest(), self.genotypes.coding(), rows, weights, out);
    }

    /// Sums a matrix of samples × `columns` over stretches of the genome.
    fn sum_stretches(&self, columns: usize, of: impl Fn(Range<usize>) -> Array2<f64> + Sync) -> Array2<f64> {
        let mut total = Array2::zeros((self.samples(), columns));
        in_order(&self.tasks(), 8 * total.len(), |&part| of(range_of(part)), |_, sum| total += &sum);
        total
    }

    /// For each sample, the sum of `weights` over the variants at which its call is missing.
    fn sum_over_gaps(&self, weights: ArrayView2<f64>) -> Array2<f64> {
        self.sum_stretches(weights.ncols(), |stretch| {
            let mut sums = vec![[0.0; COLUMNS]; self.samples()];
            for chunk in pieces(stretch, DEPTH) {
                let rows: Vec<Row> = chunk.clone().map(|v| Row::gaps(self.genotypes.row(v))).collect();
                self.add_over_variants(&rows, &to_lanes(weights.slice(s![chunk.clone(), ..])), &mut sums);
                self.genotypes.done_with(chunk);
            }
            from_lanes(&sums, weights.ncols())
        })
    }

    /// Adds each sample's squared values, and its number of missing calls.
    fn add_totals(&self, variants: Range<usize>, [squares, gaps]: &mut [Vec<f64>; 2]) {
        let varying = variants.filter(|&variant| self.scaling.scales[variant] > 0.0);
        if self.genotypes.coding() == Coding::Bytes {
            for variant in varying {
                let (centre, unit) = (self.scaling.centres[variant] as f32 * Row::SCALE, self.unit(variant));
                add_byte_totals(Width::widest(), self.genotypes.row(variant), (centre, unit), squares, gaps);
            }
            return;
        }
        let levels = |variant| Coding::PACKED_DOSAGES.map(|g| self.standardise(variant, g).powi(2) as f32);
        let mut rows: Vec<_> =
            varying.map(|variant| (self.genotypes.row(variant), levels(variant))).collect();
        add_levels(Width::widest(), &rows, squares);
        // Only rows with the code of a missing call, if only in their padding, are read again.
        rows.retain(|(row, _)| row.iter().fold(0, |gaps, byte| gaps | (byte & !(byte >> 1))) & 0x55 != 0);
        rows.iter_mut().for_each(|(_, levels)| *levels = Coding::PACKED_DOSAGES.map(|g| g.is_nan().into()));
        add_levels(Width::widest(), &rows, gaps);
    }

    fn standardise(&self, variant: usize, dosage: f32) -> f64 {
        let centred = f64::from(dosage) - self.scaling.centres[variant];
        if dosage.is_nan() { 0.0 } else { centred * self.scaling.scales[variant] }
    }
}

impl Standardised for CallMatrix<'_> {
    type Operand = (SampleWeights, usize);
    const RESOLUTION: f64 = 1e-6;

    fn samples(&self) -> usize {
        self.genotypes.samples().len()
    }

    fn scaling(&self) -> &Scaling {
        &self.scaling
    }

    fn block(&self, variants: Range<usize>, samples: Range<usize>) -> Array2<f64> {
        let mut block = Array2::zeros((variants.len(), samples.len()));
        for (variant, mut values) in variants.clone().zip(block.rows_mut()) {
            let (row, coding) = (self.genotypes.row(variant), self.genotypes.coding());
            let levels = Coding::PACKED_DOSAGES.map(|dosage| self.standardise(variant, dosage));
            for (sample, value) in samples.clone().zip(&mut values) {
                *value = match coding {
                    Coding::Packed => levels[usize::from(row[sample / 4] >> (sample % 4 * 2) & 3)],
                    Coding::Bytes => self.standardise(variant, coding.dosage(row, sample)),
                };
            }
        }
        self.genotypes.done_with(variants);
        block
    }

    fn parts(&self, count: usize) -> Vec<Slice> {
        pieces(0..self.features(), self.features().div_ceil(count.max(1)).max(1)).map(Slice::from).collect()
    }

    fn prepare(&self, thin: ArrayView2<f64>) -> Self::Operand {
        (SampleWeights::new(Width::widest(), self.genotypes.coding(), &to_lanes(thin)), thin.ncols())
    }

    fn round_trip(&self, part: Slice, (by_sample, columns): &Self::Operand) -> (Array2<f64>, Array2<f64>) {
        let (mut there, mut back) = (Vec::new(), vec![[0.0; COLUMNS]; self.samples()]);
        for chunk in pieces(range_of(part), DEPTH) {
            let rows = self.rows(chunk.clone());
            let mut weights = over_samples(&rows, by_sample);
            for (variant, lanes) in chunk.clone().zip(&mut weights) {
                let unit = self.unit(variant);
                there.push(lanes.map(|sum| sum * unit));
                *lanes = lanes.map(|sum| sum * unit * unit);
            }
            self.add_over_variants(&rows, &weights, &mut back);
            self.genotypes.done_with(chunk);
        }
        (from_lanes(&there, *columns), from_lanes(&back, *columns))
    }

    fn sample_totals(&self) -> SampleTotals {
        let totals = self.sum_stretches(2, |stretch| {
            let mut totals = [vec![0.0; self.samples()], vec![0.0; self.samples()]];
            for chunk in pieces(stretch, DEPTH) {
                self.add_totals(chunk.clone(), &mut totals);
                self.genotypes.done_with(chunk);
            }
            Array2::from_shape_fn((self.samples(), 2), |(sample, total)| totals[total][sample])
        });
        let call_rates = 1.0 - &totals.column(1) / self.scaling.varying() as f64;
        SampleTotals { squares: totals.column(0).to_owned(), call_rates }
    }

    /// Over thousands of variants the loadings of two axes stay orthogonal whichever calls are
    /// missing, so least squares comes down to dividing by the share of the axis that is called.
    fn allow_for_gaps(&self, loadings: ArrayView2<f64>, call_rates: &Array1<f64>, scores: &mut Array2<f64>) {
        if call_rates.iter().all(|&rate| rate == 1.0) {
            return;
        }
        for axes in pieces(0..loadings.ncols(), COLUMNS) {
            let shares = variant_shares(loadings.slice(s![.., axes.clone()]), &self.scaling.call_rates);
            Zip::from(scores.slice_mut(s![.., axes]))
                .and(&self.sum_over_gaps(shares.view()))
                .and_broadcast(call_rates.view().insert_axis(Axis(1)))
                .for_each(|score, &missed, &rate| *score /= coverage(missed, rate));
        }
    }
}

/// The share of each axis that each variant carries. Missing calls among the fitted samples shrank
/// a variant's loading by its call rate, which is undone here.
pub(crate) fn variant_shares(loadings: ArrayView2<f64>, call_rates: &Array1<f64>) -> Array2<f64> {
    let mut shares = loadings.mapv(|loading| loading * loading);
    let mut totals = Array1::from_elem(loadings.ncols(), f64::MIN_POSITIVE);
    for (mut shares, rate) in shares.rows_mut().into_iter().zip(call_rates) {
        shares /= rate.max(1e-9);
        totals += &shares;
    }
    shares / totals
}

/// How many of the fitted samples are called at a variant, and the sum of their dosages.
fn called_and_alleles(genotypes: &Genotypes, variant: usize, fitted: &[usize], mask: &[u8]) -> (f64, f64) {
    let row = genotypes.row(variant);
    if genotypes.coding() == Coding::Packed {
        let [two, _, one, none] = masked_counts(Width::widest(), row, mask);
        return ((two + one + none) as f64, (2 * two + one) as f64);
    }
    let called = fitted.iter().map(|&sample| row[sample]).filter(|&byte| byte != Coding::BYTE_MISSING);
    let (count, sum) = called.fold((0u64, 0u64), |(count, sum), byte| (count + 1, sum + u64::from(byte)));
    (count as f64, sum as f64 / f64::from(Row::SCALE))
}

fn range_of(stretch: Slice) -> Range<usize> {
    stretch.start as usize..stretch.end.unwrap_or_default() as usize
}

/// The rows of a thin matrix, padded with zeros.
pub(crate) fn to_lanes(thin: ArrayView2<f64>) -> Vec<ThinRow> {
    let mut rows = vec![[0.0; COLUMNS]; thin.nrows()];
    for (lanes, row) in rows.iter_mut().zip(thin.rows()) {
        lanes.iter_mut().zip(row).for_each(|(lane, &x)| *lane = x as f32);
    }
    rows
}

/// The first `columns` of each row.
pub(crate) fn from_lanes(rows: &[ThinRow], columns: usize) -> Array2<f64> {
    let mut values = Vec::with_capacity(rows.len() * columns);
    rows.iter().for_each(|lanes| values.extend(lanes[..columns].iter().map(|&x| f64::from(x))));
    Array2::from_shape_vec((rows.len(), columns), values).expect("one row of values for each of lanes")
}
