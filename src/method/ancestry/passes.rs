//! Passes over the calls: the sums that Newton steps on the frequencies and on the fractions need.

use std::ops::Range;

use rayon::prelude::*;

use crate::{
    data::Genotypes,
    kernel::{
        Width,
        ancestry::{
            Blocks, CallRows, Derivatives, Factors, LANES, Lanes, PANEL_SAMPLES, Subset, add_by_sample,
            add_by_variant,
        },
    },
};

/// The samples in one task, whose sums stay in the second-level cache.
const BAND: usize = 4 * PANEL_SAMPLES;
/// The variants that are read before a streamed file lets them go.
const SPAN: usize = 128 * LANES;
/// With few samples the variants are divided too, so that there are about this many tasks.
const TASKS: usize = 32;

/// The calls that a fit reads.
#[derive(Clone, Copy)]
pub(super) struct Calls<'a> {
    pub genotypes: &'a Genotypes,
    pub subset: Subset,
}

impl<'a> Calls<'a> {
    fn spans(&self) -> impl Iterator<Item = (Range<usize>, Vec<&'a [u8]>)> {
        let (genotypes, variants) = (self.genotypes, self.genotypes.variants().len());
        (0..variants).step_by(SPAN).map(move |start| {
            let span = start..variants.min(start + SPAN);
            (span.clone(), span.map(|variant| genotypes.row(variant)).collect())
        })
    }

    fn blocks<'b>(&self, span: &Range<usize>, rows: &'b [&'b [u8]]) -> Vec<CallRows<'b>> {
        let (coding, samples, subset) =
            (self.genotypes.coding(), self.genotypes.samples().len(), self.subset);
        let block = |(first_variant, rows)| CallRows { coding, samples, subset, first_variant, rows };
        span.clone().step_by(LANES).zip(rows.chunks(LANES)).map(block).collect()
    }

    /// Gives the log-likelihood. `blocks` has each block's frequencies, and whatever else `step` is to be
    /// handed with the block's sums.
    pub fn by_variant<'b, T: Send>(
        &self,
        fractions: &Blocks,
        wanted: Derivatives,
        mut blocks: impl Iterator<Item = (&'b mut [Lanes], T)>,
        step: impl Fn(&mut Vec<Lanes>, &mut [Lanes], T) + Sync,
    ) -> f64 {
        let (k, mut total) = (fractions.columns, 0.0);
        let fixed = Factors::new(&fractions.lanes, k, wanted, false);
        for (span, rows) in self.spans() {
            let tasks: Vec<_> = self.blocks(&span, &rows).into_iter().zip(blocks.by_ref()).collect();
            let likelihoods = tasks.into_par_iter().map(|(calls, (frequencies, rest))| {
                let mut sums = vec![Lanes::default(); wanted.columns(k)];
                let likelihood = add_by_variant(Width::widest(), calls, frequencies, &fixed, &mut sums);
                step(&mut sums, frequencies, rest);
                likelihood
            });
            total += likelihoods.collect::<Vec<f64>>().iter().sum::<f64>();
            self.genotypes.done_with(span);
        }
        total
    }

    pub fn log_likelihood(&self, fractions: &Blocks, mut frequencies: Blocks) -> f64 {
        self.by_variant(
            fractions,
            Derivatives::None,
            frequencies.blocks_mut().map(|own| (own, ())),
            |_, _, ()| {},
        )
    }

    /// Each sample's slopes and curvatures in its fractions.
    pub fn by_sample(&self, fractions: &Blocks, frequencies: &Blocks, wanted: Derivatives) -> Blocks {
        let (k, columns) = (fractions.columns, wanted.columns(fractions.columns));
        let mut parts = vec![Blocks::zeros(fractions.rows, columns); parts(fractions.rows)];
        for (span, rows) in self.spans() {
            let blocks = self.blocks(&span, &rows);
            let share = blocks.len().div_ceil(parts.len());
            let shares = blocks
                .par_chunks(share)
                .zip(frequencies.lanes[span.start / LANES * k..].par_chunks(share * k));
            shares.zip(&mut parts).for_each(|((calls, frequencies), sums)| {
                let fixed = Factors::new(&frequencies[..calls.len() * k], k, wanted, true);
                let bands = fractions.lanes.par_chunks(BAND / LANES * k).enumerate();
                bands.zip(sums.lanes.par_chunks_mut(BAND / LANES * columns)).for_each(
                    |((band, own), sums)| {
                        add_by_sample(Width::widest(), calls, band * BAND, own, &fixed, sums);
                    },
                );
            });
            self.genotypes.done_with(span);
        }
        let mut total = parts.swap_remove(0);
        for part in parts {
            total.lanes.iter_mut().zip(part.lanes).for_each(|(sum, more)| *sum = *sum + more);
        }
        total
    }
}

/// Into how many parts a span of variants is divided.
pub(super) fn parts(samples: usize) -> usize {
    TASKS.div_ceil(samples.div_ceil(BAND))
}
