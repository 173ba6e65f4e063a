use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::kernel::{Coding, Width};

const VARIANTS: usize = 50;

/// Random calls, fractions and frequencies.
struct Case {
    coding: Coding,
    subset: Subset,
    rows: Vec<Vec<u8>>,
    fractions: Array2<f32>,
    frequencies: Array2<f32>,
}

impl Case {
    fn new(coding: Coding, subset: Subset, samples: usize, k: usize) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(k as u64);
        let mut byte = || match rng.r#gen::<u8>() {
            byte if coding == Coding::Bytes && byte > Coding::BYTE_SCALE => Coding::BYTE_MISSING,
            byte => byte,
        };
        let rows = (0..VARIANTS).map(|_| (0..coding.row_bytes(samples)).map(|_| byte()).collect()).collect();
        let mut fractions = Array2::from_shape_simple_fn((samples, k), || rng.gen_range(0.01..1.0));
        fractions.rows_mut().into_iter().for_each(|mut row| row /= row.sum());
        let frequencies = Array2::from_shape_simple_fn((VARIANTS, k), || rng.gen_range(0.01..0.99));
        Self { coding, subset, rows, fractions, frequencies }
    }

    /// The log-likelihood, each variant's sums and each sample's, a call at a time.
    fn plain(&self) -> (f64, Array2<f64>, Array2<f64>) {
        let ((samples, k), mut likelihood) = (self.fractions.dim(), 0.0);
        let [mut by_variant, mut by_sample] =
            [VARIANTS, samples].map(|rows| Array2::zeros((rows, Derivatives::Full.columns(k))));
        for (variant, row) in self.rows.iter().enumerate() {
            let held_out: Vec<usize> = held_out_samples(variant, samples).collect();
            for sample in 0..samples {
                let g = f64::from(self.coding.dosage(row, sample));
                let other = if held_out.contains(&sample) { Subset::Training } else { Subset::HeldOut };
                if g.is_nan() || self.subset == other {
                    continue;
                }
                let (q, p) = (
                    self.fractions.row(sample).mapv(f64::from),
                    self.frequencies.row(variant).mapv(f64::from),
                );
                let h = q.dot(&p);
                likelihood += g * h.ln() + (2.0 - g) * (1.0 - h).ln();
                let (slope, curvature) =
                    (g / h - (2.0 - g) / (1.0 - h), g / h.powi(2) + (2.0 - g) / (1.0 - h).powi(2));
                for (mut sums, x) in
                    [(by_variant.row_mut(variant), q), (by_sample.row_mut(sample), &p - p.sum() / k as f64)]
                {
                    let cells = (0..k).map(|a| (a, a)).chain(pairs(k)).map(|(a, b)| curvature * x[a] * x[b]);
                    sums += &x.iter().map(|x| slope * x).chain(cells).collect::<ndarray::Array1<f64>>();
                }
            }
        }
        (likelihood, by_variant, by_sample)
    }

    fn vectorised(&self, width: Width, wanted: Derivatives) -> (f64, Array2<f32>, Array2<f32>) {
        let ((samples, k), rows) =
            (self.fractions.dim(), self.rows.iter().map(|row| &row[..]).collect::<Vec<_>>());
        let calls =
            CallRows { coding: self.coding, samples, subset: self.subset, first_variant: 0, rows: &rows };
        let (q, p) = (Blocks::of(self.fractions.view()).lanes, Blocks::of(self.frequencies.view()).lanes);
        let [mut by_variant, mut by_sample] =
            [VARIANTS, samples].map(|rows| Blocks::zeros(rows, wanted.columns(k)));
        let likelihood =
            add_by_variant(width, calls, &p, &Factors::new(&q, k, wanted, false), &mut by_variant.lanes);
        add_by_sample(width, &[calls], 0, &q, &Factors::new(&p, k, wanted, true), &mut by_sample.lanes);
        (likelihood, by_variant.matrix(), by_sample.matrix())
    }
}

#[test]
fn sums_match_a_plain_loop() {
    let shapes =
        [(Subset::All, 7, 1), (Subset::Training, 300, 3), (Subset::HeldOut, 256, 4), (Subset::All, 577, 7)];
    for (subset, samples, k) in shapes {
        for coding in [Coding::Packed, Coding::Bytes] {
            let case = Case::new(coding, subset, samples, k);
            let plain = case.plain();
            for (width, wanted) in Width::available()
                .flat_map(|width| [(width, Derivatives::Diagonal), (width, Derivatives::Full)])
            {
                let found = case.vectorised(width, wanted);
                assert!((found.0 / plain.0 - 1.0).abs() < 1e-6, "{coding:?} {width:?} K = {k}");
                for (found, plain) in [(found.1, &plain.1), (found.2, &plain.2)] {
                    let is_near = |(cell, &x): (_, &f32)| {
                        (f64::from(x) - plain[cell]).abs() < 1e-3 + 1e-4 * f64::abs(plain[cell])
                    };
                    assert!(found.indexed_iter().all(is_near), "{coding:?} {width:?} K = {k}");
                }
            }
        }
    }
}

#[test]
fn a_step_reaches_the_top_of_the_parabola_or_a_limit() {
    // With the curvatures (4, 1; 1, 2), the slopes (0.7, 0) call for the step (0.2, -0.1).
    for width in Width::available() {
        for (slope, top) in [(700.0, [0.7, 0.4]), (7000.0, [0.95, 0.275])] {
            let mut frequencies = [Lanes::splat(0.5); 2];
            let mut sums = [slope, 0.0, 4000.0, 2000.0, 1000.0].map(Lanes::splat);
            step_frequencies(width, &mut sums, &mut [Lanes::default()], &mut frequencies);
            assert!(frequencies.iter().zip(top).all(|(found, top)| (found.0[9] - top).abs() < 1e-4));
        }
    }
}
