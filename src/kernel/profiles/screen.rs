//! Finding the few large products among many.

use super::LANES;
use crate::kernel::vectorised;

vectorised! {
    /// Lists in `found` the places where a value reaches `floor`, or its own entry in `floors`.
    pub fn reaching(values: &[f32], floor: f32, floors: &[f32], found: &mut Vec<usize>) {
        found.clear();
        let reaches = |(&value, &own): (&f32, &f32)| (value >= floor) | (value >= own);
        let (runs, rest) = values.as_chunks::<LANES>();
        for (run, (values, floors)) in runs.iter().zip(floors.as_chunks::<LANES>().0).enumerate() {
            if values.iter().zip(floors).fold(false, |any, pair| any | reaches(pair)) {
                let mut hits = (0..LANES).fold(0_u32, |hits, lane| hits | u32::from(reaches((&values[lane], &floors[lane]))) << lane);
                while hits != 0 {
                    found.push(run * LANES + hits.trailing_zeros() as usize);
                    hits &= hits - 1;
                }
            }
        }
        found.extend((values.len() - rest.len()..values.len()).filter(|&at| reaches((&values[at], &floors[at]))));
    }

    /// The dot product of two rows of one length.
    pub fn dot(a: &[f32], b: &[f32]) -> f32 {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        let mut sums = [0.0; LANES];
        for (a, b) in a.iter().zip(b) {
            for lane in 0..LANES {
                sums[lane] += a[lane] * b[lane];
            }
        }
        std::hint::black_box(sums).into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::kernel::Width;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn every_width_agrees_with_a_plain_loop(pairs in vec((-9..9_i8, -9..30_i8), 0..70), floor in 0..12_i8) {
            let (a, b): (Vec<f32>, Vec<f32>) = pairs.iter().map(|&(a, b)| (f32::from(a), f32::from(b))).unzip();
            let expected: Vec<usize> = (0..a.len()).filter(|&at| pairs[at].0 >= floor.min(pairs[at].1)).collect();
            for width in Width::available() {
                let mut found = vec![7];
                reaching(width, &a, floor.into(), &b, &mut found);
                prop_assert_eq!(&found, &expected);
                prop_assert_eq!(dot(width, &a, &b), a.iter().zip(&b).map(|(a, b)| a * b).sum::<f32>());
            }
        }
    }
}
