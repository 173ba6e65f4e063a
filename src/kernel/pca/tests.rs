use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::kernel::{Coding, Width};

struct Case {
    coding: Coding,
    samples: usize,
    calls: Vec<Vec<u8>>,
    means: Vec<f64>,
    thin: Vec<ThinRow>,
}

impl Case {
    fn new(coding: Coding, samples: usize, variants: usize, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut byte = || match (coding, rng.r#gen::<u8>()) {
            (Coding::Bytes, 241..) => Coding::BYTE_MISSING,
            (_, byte) => byte,
        };
        let calls = (0..variants).map(|_| (0..coding.row_bytes(samples)).map(|_| byte()).collect()).collect();
        let means = (0..variants).map(|_| f64::from(rng.gen_range(0..=240)) / 120.0).collect();
        let thin = (0..samples.max(variants)).map(|_| std::array::from_fn(|_| rng.gen_range(-1.0..1.0)));
        Self { coding, samples, calls, means, thin: thin.collect() }
    }

    fn rows(&self, gaps: bool) -> Vec<Row<'_>> {
        let rows = self.calls.iter().zip(&self.means);
        rows.map(|(calls, &mean)| if gaps { Row::gaps(calls) } else { Row::centred(calls, mean) }).collect()
    }

    fn value(&self, gaps: bool, variant: usize, sample: usize) -> f32 {
        match self.coding.dosage(&self.calls[variant], sample) {
            dosage if gaps || dosage.is_nan() => f32::from(gaps && dosage.is_nan()),
            dosage => (dosage - self.means[variant] as f32) * Row::SCALE,
        }
    }

    fn assert_sums(&self, found: &[ThinRow], terms: usize, unit: f32, value: impl Fn(usize, usize) -> f32) {
        for (index, found) in found.iter().enumerate() {
            for column in [0, 7, 8, 15] {
                let sum: f32 = (0..terms).map(|term| value(index, term) * self.thin[term][column]).sum();
                assert!((found[column] - sum).abs() < 2e-4 * unit * (terms as f32).sqrt(), "{found:?} {sum}");
            }
        }
    }
}

fn codings() -> impl Strategy<Value = Coding> {
    prop_oneof![Just(Coding::Packed), Just(Coding::Bytes)]
}

proptest! {
    #![proptest_config(crate::kernel::tree::seeded(12))]

    #[test]
    fn sums_over_samples_match_the_definition(
        coding in codings(), samples in prop_oneof![1..700usize, 8190..8500usize], variants in 1..12usize, seed: u64,
    ) {
        let case = Case::new(coding, samples, variants, seed);
        let product = |width| over_samples(&case.rows(false), &SampleWeights::new(width, coding, &case.thin[..samples]));
        let plain = product(Width::Baseline);
        case.assert_sums(&plain, samples, Row::SCALE, |variant, sample| case.value(false, variant, sample));
        Width::available().for_each(|width| assert_eq!(product(width), plain));
    }

    #[test]
    fn sums_over_variants_match_the_definition(
        coding in codings(), samples in 1..330usize, variants in 1..=DEPTH, gaps: bool, seed: u64,
    ) {
        let case = Case::new(coding, samples, variants, seed);
        let product = |width| {
            let mut out = vec![[0.0; COLUMNS]; case.samples];
            add_over_variants(width, coding, &case.rows(gaps), &case.thin[..variants], &mut out);
            out
        };
        let (plain, unit) = (product(Width::Baseline), if gaps { 1.0 } else { Row::SCALE });
        case.assert_sums(&plain, variants, unit, |sample, variant| case.value(gaps, variant, sample));
        Width::available().for_each(|width| assert_eq!(product(width), plain));
    }

    #[test]
    fn bytes_are_squared_or_counted_as_gaps(samples in 1..200usize, seed: u64) {
        let case = Case::new(Coding::Bytes, samples, 1, seed);
        let scaling = (case.means[0] as f32 * Row::SCALE, 1.0);
        for width in Width::available() {
            let (mut squares, mut gaps) = (vec![0.0; samples], vec![0.0; samples]);
            add_byte_totals(width, &case.calls[0], scaling, &mut squares, &mut gaps);
            for sample in 0..samples {
                prop_assert!((squares[sample].sqrt() as f32 - case.value(false, 0, sample).abs()).abs() < 1e-3);
                prop_assert_eq!(gaps[sample] as f32, case.value(true, 0, sample));
            }
        }
    }

    #[test]
    fn codes_are_counted_and_summed(samples in 1..700usize, seed: u64) {
        let case = Case::new(Coding::Packed, samples, 2, seed);
        let (row, mask): (_, Vec<u8>) = (&case.calls[0], case.calls[1].iter().map(|byte| byte & 0x55).collect());
        let code = |row: &[u8], sample: usize| usize::from(row[sample / 4] >> (sample % 4 * 2) & 3);
        let mut counts = [0; 4];
        (0..4 * row.len()).for_each(|sample| counts[code(row, sample)] += code(&mask, sample) as u64);
        for width in Width::available() {
            prop_assert_eq!(masked_counts(width, row, &mask), counts);
            let mut sums = vec![0.0; samples];
            add_levels(width, &[(row, [0.0, 1.0, 2.0, 3.0]), (row, [0.0, 2.0, 4.0, 6.0])], &mut sums);
            prop_assert!((0..samples).all(|sample| sums[sample] == 3.0 * code(row, sample) as f64));
        }
    }
}

#[test]
fn the_largest_sums_do_not_overflow() {
    let (calls, ones) = ([0u8; DEPTH / 4], [[1.0; COLUMNS]; DEPTH]);
    for width in Width::available() {
        let sums =
            over_samples(&[Row::centred(&calls, 0.0)], &SampleWeights::new(width, Coding::Packed, &ones));
        assert!((sums[0][0] / (240.0 * DEPTH as f32) - 1.0).abs() < 1e-6);
    }
}
