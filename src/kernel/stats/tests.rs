use ndarray::{Array2, Axis};
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;
use crate::kernel::Width;

const VARIANTS: usize = 150;

/// The ALT shares of one group's called samples at one variant.
type Shares = Vec<f64>;

fn mean(shares: &Shares) -> f64 {
    shares.iter().sum::<f64>() / shares.len() as f64
}

/// The chance that one sample gives ALT and another REF, pair by pair.
fn alt_then_ref(shares: &Shares) -> f64 {
    let others =
        |i: usize| (0..shares.len()).filter(move |&j| j != i).map(move |j| shares[i] * (1.0 - shares[j]));
    mean(&(0..shares.len()).flat_map(others).collect())
}

/// Checks a kernel against `plain` on four groups with up to five calls at a variant.
fn check<const N: usize, const K: usize>(terms: Terms<N, K>, plain: impl Fn([&Shares; N]) -> [f64; K]) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let calls: Array2<Shares> = Array2::from_shape_simple_fn((4, VARIANTS), || {
        (0..random.gen_range(0..6)).map(|_| f64::from(random.gen_range(0..3)) / 2.0).collect()
    });
    let sets: [[u32; N]; 2] = [0, 1].map(|first| std::array::from_fn(|member| (first + member as u32) % 4));
    for width in Width::available() {
        let mut batch = FrequencyBatch::default();
        batch.reset(4, VARIANTS);
        for ((group, variant), shares) in calls.indexed_iter() {
            let [draws, sum, squares] =
                [0, 1, 2].map(|power| shares.iter().map(|x| x.powi(power) as f32).sum());
            batch.set(group, variant, Tally { draws, sum, squares });
        }
        batch.estimate(width);
        let mut sums = [[1.0; 2]; K];
        terms(width, &batch, &sets, sums.each_mut().map(|sums| &mut sums[..]));
        for (index, set) in sets.iter().enumerate() {
            let all = (0..VARIANTS).map(|variant| plain(set.map(|group| &calls[[group as usize, variant]])));
            let known: Vec<_> = all.filter(|terms| !terms[0].is_nan()).collect();
            for (term, sums) in sums.iter().enumerate() {
                let expected = 1.0 + known.iter().map(|terms| terms[term]).sum::<f64>();
                assert!((f64::from(sums[index]) - expected).abs() < 1e-4, "{sums:?}, not {expected}");
            }
        }
    }
}

#[test]
fn each_width_sums_the_textbook_terms() {
    let differing = |a: &Shares, b: &Shares| mean(a) + mean(b) - 2.0 * mean(a) * mean(b);
    check(hudson, |[a, b]| [differing(a, b) - alt_then_ref(a) - alt_then_ref(b), differing(a, b), 1.0]);
    check(nei, |[a, b]| [(a, b), (a, a), (b, b)].map(|(a, b)| 1.0 - differing(a, b)));
    check(f3, |[c, a, b]| {
        [mean(c) - alt_then_ref(c) - mean(c) * (mean(a) + mean(b)) + mean(a) * mean(b), 1.0]
    });
    check(abba_baba, |groups| {
        let [a, b, c, d] = groups.map(mean);
        let pattern = |a: f64, b: f64| (1.0 - a) * b * c * (1.0 - d) + a * (1.0 - b) * (1.0 - c) * d;
        [pattern(a, b) - pattern(b, a), pattern(a, b) + pattern(b, a), 1.0]
    });
}

#[test]
fn each_width_sums_weir_and_cockerhams_components() {
    check(weir_cockerham, |groups| {
        let [n1, n2] = groups.map(|shares| shares.len() as f64);
        let ([p1, p2], n) = (groups.map(mean), (n1 + n2) / 2.0);
        if n <= 1.0 {
            return [f64::NAN; 2];
        }
        let (nc, p) = (2.0 * n - (n1 * n1 + n2 * n2) / (2.0 * n), (n1 * p1 + n2 * p2) / (2.0 * n));
        let s2 = (n1 * (p1 - p).powi(2) + n2 * (p2 - p).powi(2)) / n;
        let h = groups.into_iter().flatten().filter(|&&share| share == 0.5).count() as f64 / (2.0 * n);
        let a = n / nc * (s2 - (p * (1.0 - p) - s2 / 2.0 - h / 4.0) / (n - 1.0));
        let b = n / (n - 1.0) * (p * (1.0 - p) - s2 / 2.0 - (2.0 * n - 1.0) / (4.0 * n) * h);
        [a, a + b + h / 2.0]
    });
}

#[test]
fn each_width_gives_the_spread_of_the_pseudo_values() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let sizes = [3.0, 10.0, 1.0, 7.0, 4.0];
    let [above, below] =
        [(); 2].map(|()| Array2::from_shape_simple_fn((5, 37), || random.gen_range(0.5f32..2.0)));
    let [tops, bottoms] = [&above, &below].map(|sums| sums.mapv(f64::from).sum_axis(Axis(0)));
    for width in Width::available() {
        for (column, [ratio, error]) in
            jackknife(width, above.view(), below.view(), &sizes).into_iter().enumerate()
        {
            let (top, bottom) = (tops[column], bottoms[column]);
            let without =
                |j: usize| (top - f64::from(above[[j, column]])) / (bottom - f64::from(below[[j, column]]));
            let h = sizes.map(|size| 25.0 / size);
            let pseudo = |j: usize| h[j] * top / bottom - (h[j] - 1.0) * without(j);
            let centre: f64 = (0..5).map(|j| pseudo(j) / h[j]).sum();
            let variance = (0..5).map(|j| (pseudo(j) - centre).powi(2) / (h[j] - 1.0)).sum::<f64>() / 5.0;
            assert!((ratio - top / bottom).abs() < 1e-12 && (error - variance.sqrt()).abs() < 1e-12);
        }
    }
}

#[test]
fn each_width_permutes_as_a_plain_loop_does() {
    let mut order: Vec<u32> = (0..41).collect();
    order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
    let [lower, square] =
        [41 * 20, 41 * 41].map(|cells| Vec::from_iter((0..cells).map(|cell| (cell % 13) as f32)));
    let pairs = (0..41).flat_map(|i| (0..i).map(move |j| (i, j)));
    let expected: f32 =
        pairs.zip(&lower).map(|((i, j), x)| x * square[(41 * order[i] + order[j]) as usize]).sum();
    for width in Width::available() {
        assert_eq!(permuted_product(width, &lower, &square, &order), f64::from(expected));
    }
}
