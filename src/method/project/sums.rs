//! Weighted sums of each sample's calls, gathered as the variants stream past.

use ndarray::{Array1, Array2, Axis, parallel::prelude::*};

use super::matching::Match;
use crate::{
    data::Coding,
    kernel::{
        Width,
        pca::{COLUMNS, DEPTH, Row, ThinRow, add_over_variants},
    },
    method::embed::pca::calls::{from_lanes, to_lanes},
};

/// The samples in one task.
const BAND: usize = 2048;

/// A weighted sum over the variants at which a sample is called.
pub(super) struct Weights {
    /// Variants × sums.
    pub weights: Array2<f64>,
    /// If given, a weight is multiplied by the dosage less this centre.
    pub centres: Option<Array1<f64>>,
}

impl Weights {
    fn row<'a>(&self, found: Match, calls: &'a [u8]) -> Row<'a> {
        match self.centres.as_ref().map(|centres| centres[found.variant]) {
            None => Row::gaps(calls),
            Some(centre) => Row::centred(calls, if found.swapped { 2.0 - centre } else { centre }),
        }
    }

    /// What a group of variants adds to every sample, and the weights of their [`Weights::row`]s.
    fn for_group(&self, group: &[Match]) -> (Array1<f64>, Vec<Vec<ThinRow>>) {
        let mut weights = Array2::zeros((group.len(), self.weights.ncols()));
        let mut start = Array1::zeros(self.weights.ncols());
        for (mut row, found) in weights.rows_mut().into_iter().zip(group) {
            let own = self.weights.row(found.variant);
            if self.centres.is_some() {
                row.scaled_add(if found.swapped { -1.0 } else { 1.0 } / f64::from(Row::SCALE), &own);
            } else {
                // Everyone gets the weight, and a missing call takes it off again.
                start += &own;
                row -= &own;
            }
        }
        (start, weights.axis_chunks_iter(Axis(1), COLUMNS).map(to_lanes).collect())
    }
}

/// Sums so far. Variants are added in groups that depend on their order alone, and a group's sums
/// are exact, so a sample gets the same bits whichever samples come with it.
pub(super) struct Sums<'a> {
    of: &'a [Weights],
    samples: usize,
    waiting: Vec<(Match, Coding, Vec<u8>)>,
    /// For each of the weights, samples × sums.
    totals: Vec<Array2<f64>>,
}

impl<'a> Sums<'a> {
    pub fn new(of: &'a [Weights], samples: usize) -> Self {
        let totals = of.iter().map(|of| Array2::zeros((samples, of.weights.ncols()))).collect();
        Self { of, samples, waiting: Vec::new(), totals }
    }

    pub fn add(&mut self, found: Match, coding: Coding, calls: &[u8]) {
        self.waiting.push((found, coding, calls.to_vec()));
        if self.waiting.len() == DEPTH {
            self.flush();
        }
    }

    pub fn finish(mut self) -> Vec<Array2<f64>> {
        self.flush();
        self.totals
    }

    fn flush(&mut self) {
        let coding = self.share_one_coding();
        let found: Vec<Match> = self.waiting.iter().map(|&(found, ..)| found).collect();
        for (of, totals) in self.of.iter().zip(&mut self.totals) {
            let (start, panels) = of.for_group(&found);
            *totals += &start;
            let bands = totals.axis_chunks_iter_mut(Axis(0), BAND).into_par_iter();
            bands.enumerate().for_each(|(band, mut totals)| {
                let first = coding.row_bytes(band * BAND);
                let rows: Vec<Row> =
                    self.waiting.iter().map(|(found, _, calls)| of.row(*found, &calls[first..])).collect();
                for (mut totals, weights) in totals.axis_chunks_iter_mut(Axis(1), COLUMNS).zip(&panels) {
                    let mut sums = vec![[0.0; COLUMNS]; totals.nrows()];
                    add_over_variants(Width::widest(), coding, &rows, weights, &mut sums);
                    totals += &from_lanes(&sums, totals.ncols());
                }
            });
        }
        self.waiting.clear();
    }

    /// Widens the packed rows if any row has a byte a call.
    fn share_one_coding(&mut self) -> Coding {
        if self.waiting.iter().all(|&(_, coding, _)| coding == Coding::Packed) {
            return Coding::Packed;
        }
        let byte =
            |dosage: f32| if dosage.is_nan() { Coding::BYTE_MISSING } else { (dosage * Row::SCALE) as u8 };
        for (_, _, calls) in self.waiting.iter_mut().filter(|(_, coding, _)| *coding == Coding::Packed) {
            *calls = (0..self.samples).map(|sample| byte(Coding::Packed.dosage(calls, sample))).collect();
        }
        Coding::Bytes
    }
}
