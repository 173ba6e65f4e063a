//! Each kernel against plain loops over dosages, at every width.

use proptest::{collection::vec, prelude::*};

use super::{linkage::CorrelationSums, *};
use crate::kernel::Width;

/// The 2-bit codes of some variants, with none, few or many missing.
fn codes(
    variants: std::ops::Range<usize>,
    samples: std::ops::Range<usize>,
) -> impl Strategy<Value = Vec<Vec<u8>>> {
    use rand::{Rng, SeedableRng};
    (variants, samples, any::<u64>(), prop::sample::select(vec![0.0, 0.0005, 0.3])).prop_map(
        |(variants, samples, seed, missing)| {
            let mut rng = rand_xoshiro::SplitMix64::seed_from_u64(seed);
            let mut code = || if rng.gen_bool(missing) { 1 } else { [0, 2, 3][rng.gen_range(0..3)] };
            (0..variants).map(|_| (0..samples).map(|_| code()).collect()).collect()
        },
    )
}

/// Packs codes, with `padding` in the unused places.
fn pack(codes: &[u8], padding: u8) -> Vec<u8> {
    let byte = |four: &[u8]| (0..4).map(|place| four.get(place).unwrap_or(&padding) << (2 * place)).sum();
    codes.chunks(4).map(byte).collect()
}

fn widen(codes: &[u8]) -> Vec<u8> {
    codes.iter().map(|&code| [240, 255, 120, 0][usize::from(code)]).collect()
}

/// The dosages at the places where both lists are called.
fn called_in_both(a: &[u8], b: &[u8]) -> Vec<[i64; 2]> {
    let dosage = |code: u8| [Some(2), None, Some(1), Some(0)][usize::from(code)];
    a.iter().zip(b).filter_map(|(&a, &b)| Some([dosage(a)?, dosage(b)?])).collect()
}

fn plain_moments(pairs: &[[i64; 2]], value: impl Fn(i64) -> i64) -> CorrelationSums {
    let sum = |term: fn(i64, i64) -> i64| pairs.iter().map(|&[x, y]| term(value(x), value(y))).sum();
    CorrelationSums {
        samples: pairs.len() as i64,
        sums: [sum(|x, _| x), sum(|_, y| y)],
        squares: [sum(|x, _| x * x), sum(|_, y| y * y)],
        products: sum(|x, y| x * y),
    }
}

fn plain_overlap(rows: &[Vec<u8>], samples: [usize; 2]) -> Overlap {
    let [a, b] = samples.map(|sample| rows.iter().map(|row| row[sample]).collect::<Vec<_>>());
    let pairs = called_in_both(&a, &b);
    let count = |test: fn(i64, i64) -> bool| pairs.iter().filter(|&&[x, y]| test(x, y)).count() as u32;
    Overlap {
        called: pairs.len() as u32,
        homozygous: [count(|x, _| x != 1), count(|_, y| y != 1)],
        both: count(|x, y| x != 1 && y != 1),
        opposite: count(|x, y| (x - y).abs() == 2),
    }
}

proptest! {
    #![proptest_config(crate::kernel::tree::seeded(24))]

    #[test]
    fn diploid_text_is_packed_and_any_other_refused(
        calls in vec("[01.][/|][01.]", 1..150), place: prop::sample::Index, stray in "[2:a \t]",
    ) {
        let code = |call: &String| if call.contains('.') { 1 } else { [3, 2, 0][call.matches('1').count()] };
        let expected = pack(&calls.iter().map(code).collect::<Vec<_>>(), 0);
        let text = calls.join("\t").into_bytes();
        let mut spoilt = text.clone();
        spoilt[place.index(text.len())] = stray.as_bytes()[0];
        for width in Width::available() {
            let mut row = vec![0xff; expected.len()];
            prop_assert!(diploid_calls(width, &text, &mut row));
            prop_assert_eq!(&row, &expected);
            prop_assert_eq!(diploid_calls(width, &spoilt, &mut row), spoilt == text);
        }
    }

    #[test]
    fn fields_and_zero_subfields_are_found(text in "[0001,::\t]{0,300}") {
        let text = text.as_bytes();
        let is_start = |&at: &usize| at == 0 || text[at - 1] == b'\t';
        let is_zero = |&at: &usize| text[..=at].ends_with(b":0") && text.get(at + 1).is_none_or(|next| b":\t".contains(next));
        for width in Width::available() {
            let (mut starts, mut zeros) = (vec![7], vec![7]);
            find_fields(width, text, &mut starts, &mut zeros);
            prop_assert_eq!(starts, (0..=text.len()).filter(is_start).collect::<Vec<_>>());
            prop_assert_eq!(zeros, (0..text.len()).filter(is_zero).collect::<Vec<_>>());
        }
    }

    #[test]
    fn bytes_and_bcf_alleles_are_packed(rows in codes(1..2, 1..300), place: prop::sample::Index) {
        let (bytes, expected) = (widen(&rows[0]), pack(&rows[0], 0));
        let alleles: Vec<u8> = rows[0].iter().flat_map(|&code| [[4, 5], [4, 1], [2, 5], [2, 3]][usize::from(code)]).collect();
        let (mut fraction, mut third_allele) = (bytes.clone(), alleles.clone());
        (fraction[place.index(bytes.len())], third_allele[place.index(alleles.len())]) = (60, 6);
        for width in Width::available() {
            let (mut packed, mut decoded) = (vec![0xff; expected.len()], vec![1; bytes.len()]);
            prop_assert!(pack_bytes(width, &bytes, &mut packed) && bcf_diploid_calls(width, &alleles, &mut decoded));
            prop_assert_eq!((&packed, &decoded), (&expected, &bytes));
            prop_assert!(!pack_bytes(width, &fraction, &mut packed) && !bcf_diploid_calls(width, &third_allele, &mut decoded));
        }
    }

    #[test]
    fn calls_are_counted_by_variant_and_by_sample(rows in codes(1..600, 1..330), padding in 0..4_u8) {
        let samples = rows[0].len();
        let by_code = [0, 1, 2, 3].map(|wanted| rows[0].iter().filter(|&&code| code == wanted).count() as u32);
        let totals = (samples as u32 - by_code[1], u64::from(240 * by_code[0] + 120 * by_code[2]));
        let by_sample = |code| (0..samples).map(|at| rows.iter().filter(|row| row[at] == code).count() as u64).collect();
        let expected: [Vec<u64>; 2] = [by_sample(1), by_sample(2)];
        let packed: Vec<_> = rows.iter().map(|row| pack(row, padding)).collect();
        let bytes: Vec<_> = rows.iter().map(|row| widen(row)).collect();
        for width in Width::available() {
            prop_assert_eq!(allele_counts(width, &packed[0], samples), by_code);
            prop_assert_eq!(byte_totals(width, &bytes[0]), totals);
            for (rows, is_packed) in [(&packed, true), (&bytes, false)] {
                let [mut missing, mut heterozygous] = [vec![0; samples], vec![0; samples]];
                let count = if is_packed { count_packed_samples } else { count_byte_samples };
                count(width, &rows.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut missing, &mut heterozygous);
                prop_assert_eq!(&[missing, heterozygous], &expected);
            }
        }
    }

    #[test]
    fn samples_are_picked_in_any_order(rows in codes(1..2, 200..201), mut chosen in vec(0..200_usize, 1..900), sorted: bool) {
        if sorted {
            chosen.sort_unstable();
            chosen.dedup();
        }
        for width in Width::available() {
            let (mut picker, mut picked) = (SamplePicker::new(&chosen), Vec::new());
            picker.width = width;
            picker.pick_packed(&pack(&rows[0], 3), &mut picked);
            prop_assert_eq!(picked, pack(&chosen.iter().map(|&sample| rows[0][sample]).collect::<Vec<_>>(), 0));
        }
    }

    #[test]
    fn variants_are_compared(rows in codes(2..3, 1..1600), padding in 0..4_u8) {
        let pairs = called_in_both(&rows[0], &rows[1]);
        let gaps = |power| pairs.iter().map(|[x, y]| (120 * x.abs_diff(*y) as u32).pow(power)).sum();
        let (a, b) = (widen(&rows[0]), widen(&rows[1]));
        for width in Width::available() {
            let mut bits = [BitRow::default(), BitRow::default()];
            bits.iter_mut().zip(&rows).for_each(|(bits, row)| load_bits(width, bits, &pack(row, padding), row.len()));
            prop_assert_eq!(bit_moments(width, &bits[0], &bits[1]), plain_moments(&pairs, |dosage| dosage - 1));
            prop_assert_eq!(ByteRow::new(width, &a).moments(width, &ByteRow::new(width, &b)), plain_moments(&pairs, |dosage| 120 * dosage));
            prop_assert_eq!(byte_differences(width, &a, &b, false), (gaps(1), pairs.len() as u32));
            prop_assert_eq!(byte_differences(width, &a, &b, true), (gaps(2), pairs.len() as u32));
        }
    }

    #[test]
    fn a_window_finds_the_last_linked_variant(rows in codes(2..40, 1..600), complete in 0..40_usize, limit in 0.0..0.03) {
        let call = |index: usize, code: u8| if index < complete && code == 1 { 3 } else { code };
        let rows: Vec<Vec<u8>> = rows.iter().enumerate().map(|(index, row)| row.iter().map(|&code| call(index, code)).collect()).collect();
        let r2 = |other: usize| plain_moments(&called_in_both(&rows[0], &rows[other]), |dosage| dosage - 1).r2();
        for width in Width::available() {
            let (mut window, mut bits) = (BitWindow::default(), BitRow::default());
            for (slot, row) in rows.iter().enumerate().chain([(0, &rows[0])]) {
                load_bits(width, &mut bits, &pack(row, 0), row.len());
                window.set(slot, &bits);
            }
            window.copy(rows.len() - 1, 0);
            window.clear(1);
            let held = |slot: usize| [Some(rows.len() - 1), None].get(slot).copied().unwrap_or(Some(slot));
            for slots in (0..=rows.len()).flat_map(|end| [0..end, end / 2..end]) {
                let expected = slots.clone().rfind(|&slot| held(slot).is_some_and(|other| r2(other) > limit));
                prop_assert_eq!(last_linked(width, &window, slots, &bits, limit), expected);
            }
        }
    }

    #[test]
    fn samples_are_compared(rows in codes(1..200, 8..600), chosen: [prop::sample::Index; 2], cutoff in -0.3..0.3_f32) {
        let samples = rows[0].len();
        let at = chosen.map(|panel| panel.index(samples.div_ceil(PANEL)));
        let packed: Vec<_> = rows.iter().map(|row| pack(row, 1)).collect();
        let pairs = (0..PANEL * PANEL).map(|place| (place, [PANEL * at[0] + place / PANEL, PANEL * at[1] + place % PANEL]));
        let real = pairs.filter(|(_, pair)| pair.iter().all(|&sample| sample < samples));
        let expected: Vec<_> = real.map(|(place, pair)| (place, pair, plain_overlap(&rows, pair))).collect();
        for width in Width::available() {
            let (mut panels, mut tile) = (Panels::default(), OverlapTile::default());
            panels.load(width, &packed.iter().map(Vec::as_slice).collect::<Vec<_>>(), samples);
            compare_panels(width, &panels, at, &mut tile);
            for &(place, pair, overlap) in &expected {
                prop_assert_eq!((tile.get(place), compare_pair(width, &panels, pair)), (overlap, overlap));
            }
            let is_related = |overlap: Overlap| {
                let heterozygous = (overlap.called - overlap.homozygous[0]) as f32 + 0.25 * overlap.called as f32;
                let heterozygous = heterozygous.min((overlap.called - overlap.homozygous[1]) as f32);
                0.5 - (overlap.adjacent() + 4 * overlap.opposite) as f32 / (4.0 * heterozygous) > cutoff - 0.5 / heterozygous.sqrt()
            };
            prop_assert_eq!(any_related(width, &tile, [&[0.25; PANEL * PANEL], &[0.0; PANEL * PANEL]], cutoff, 0.5), (0..PANEL * PANEL).any(|place| is_related(tile.get(place))));
        }
    }
}
