use ndarray::{Array1, Array2, Axis, s};
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::{
    hmm::{Chain, forward_backward, viterbi},
    *,
};
use crate::kernel::{Width, linalg::solve_positive};

fn lanes(random: &mut Random, range: std::ops::Range<f32>) -> Lanes {
    Vector(std::array::from_fn(|_| random.gen_range(range.clone())))
}

/// A chain with any transitions and emissions, different in every lane and step.
struct Tabled(Vec<[Vec<Lanes>; 2]>);

impl Chain for Tabled {
    fn states(&self) -> usize {
        self.0[0][1].len()
    }

    fn steps(&self) -> usize {
        self.0.len()
    }

    fn transitions(&self, step: usize, out: &mut [Lanes]) {
        out.copy_from_slice(&self.0[step][0]);
    }

    fn emissions(&self, step: usize, out: &mut [Lanes]) {
        out.copy_from_slice(&self.0[step][1]);
    }
}

/// Every path of one lane, with its probability. Its first state is the one before step 0.
fn enumerate(chain: &impl Chain, lane: usize) -> Vec<(Vec<usize>, f64)> {
    let n = chain.states();
    let (mut moves, mut seen) = (vec![Lanes::default(); n * n], vec![Lanes::default(); n]);
    let mut paths: Vec<_> = (0..n).map(|state| (vec![state], 1.0 / n as f64)).collect();
    for step in 0..chain.steps() {
        chain.transitions(step, &mut moves);
        chain.emissions(step, &mut seen);
        let extend = |(path, probability): &(Vec<usize>, f64), to: usize| {
            let factor = moves[path[step] * n + to].0[lane] * seen[to].0[lane];
            ([&path[..], &[to]].concat(), probability * f64::from(factor))
        };
        paths = paths.iter().flat_map(|path| (0..n).map(move |to| extend(path, to))).collect();
    }
    paths
}

fn assert_posteriors(chain: &impl Chain, lane: usize, (posteriors, likelihoods): (Vec<Lanes>, [f64; LANES])) {
    let paths = enumerate(chain, lane);
    let total: f64 = paths.iter().map(|(_, probability)| probability).sum();
    assert!((likelihoods[lane] - total.ln()).abs() < 1e-4);
    for (index, posterior) in posteriors.iter().enumerate() {
        let through =
            paths.iter().filter(|(path, _)| path[index / chain.states() + 1] == index % chain.states());
        let expected = through.map(|(_, probability)| probability).sum::<f64>() / total;
        assert!((f64::from(posterior.0[lane]) - expected).abs() < 1e-5);
    }
}

fn assert_likeliest(chain: &impl Chain, lane: usize, found: &[usize]) {
    let paths = enumerate(chain, lane);
    let best = |keep: &dyn Fn(&[usize]) -> bool| {
        paths.iter().filter(|(path, _)| keep(&path[1..])).map(|path| path.1).fold(0.0, f64::max)
    };
    assert!(best(&|path| path == found) >= best(&|_| true) * (1.0 - 1e-5));
}

/// A batch of linked dosages, and the same as samples × variants.
fn linked_block(random: &mut Random) -> (Block, Array2<f64>) {
    let mut block = [Lanes::default(); SPAN];
    for variant in 1..SPAN {
        block[variant] = block[variant - 1] * 0.6 + lanes(random, 0.0..1.0);
    }
    (block, Array2::from_shape_fn((LANES, SPAN), |(lane, variant)| block[variant].0[lane].into()))
}

proptest! {
    #![proptest_config(crate::kernel::tree::seeded(24))]

    #[test]
    fn the_algorithms_agree_with_every_path(seed: u64, states in 1..5_usize, steps in 1..6_usize, lane in 0..LANES) {
        let random = &mut Random::seed_from_u64(seed);
        let mut table = |size| (0..size).map(|_| lanes(random, 0.001..1.0)).collect();
        let chain = Tabled((0..steps).map(|_| [table(states * states), table(states)]).collect());
        assert_posteriors(&chain, lane, forward_backward(&chain));
        let path: Vec<usize> = viterbi(&chain).iter().map(|states| states[lane].into()).collect();
        assert_likeliest(&chain, lane, &path);
    }

    #[test]
    fn runs_lie_on_the_likeliest_path(seed: u64, lane in 0..LANES) {
        let random = &mut Random::seed_from_u64(seed);
        let site = |_| RunSite { ratios: [3.0, 1.0, 0.1, 1.5], enter: random.r#gen(), leave: random.r#gen() };
        let sites: Vec<RunSite> = (0..9).map(site).collect();
        let calls: [u64; 9] = random.r#gen();
        let chain = RunChain { sites: &sites, calls: &calls };
        prop_assert_eq!(look_up(calls[0], [0.0, 1.0, 2.0, 3.0]).0[lane], (calls[0] >> (2 * lane) & 3) as f32);
        for width in Width::available() {
            let mut path = [0; 9];
            find_runs(width, &chain).into_iter().filter(|run| run.0 == lane).for_each(|run| path[run.1].fill(1));
            assert_likeliest(&chain, lane, &path);
        }
    }

    #[test]
    fn a_mosaic_moves_with_probability_one_and_agrees_with_every_path(seed: u64, lane in 0..LANES) {
        let random = &mut Random::seed_from_u64(seed);
        let likelihoods: Vec<Lanes> = (0..24).map(|_| lanes(random, 0.01..1.0)).collect();
        let (first, second) = (lanes(random, 0.05..0.45), lanes(random, 0.05..0.45));
        let mosaic = Mosaic {
            pairs: &pairs(3),
            morgans: &[f32::INFINITY, 0.02, 0.0, 0.3],
            likelihoods: &likelihoods.chunks(6).collect::<Vec<_>>(),
            shares: vec![first, second, Lanes::splat(1.0) - first - second],
            generations: lanes(random, 1.0..50.0),
            inbreeding: lanes(random, 0.0..1.0),
        };
        let mut moves = [Lanes::default(); 36];
        for step in 0..4 {
            mosaic.transitions(step, &mut moves);
            prop_assert!(moves.chunks(6).all(|row| (row.iter().map(|to| to.0[lane]).sum::<f32>() - 1.0).abs() < 1e-5));
        }
        for width in Width::available() {
            prop_assert_eq!(log_likelihoods(width, &mosaic), pair_posteriors(width, &mosaic).1);
            assert_posteriors(&mosaic, lane, pair_posteriors(width, &mosaic));
        }
    }
}

#[test]
fn gaussians_follow_their_formulas() {
    let (block, dosages) = linked_block(&mut Random::seed_from_u64(1));
    let centred = &dosages - &dosages.mean_axis(Axis(0)).unwrap();
    let expected = centred.t().dot(&centred) / (LANES - 1) as f64 + Array2::<f64>::eye(SPAN) * 0.05;
    // The expectation and variance of one variant of sample 3, given some others.
    let given = |variant: usize, others: &[usize]| {
        let (links, among) = (expected.select(Axis(0), others), |m: Array2<f64>| m.select(Axis(1), others));
        let link = links.slice(s![.., variant..=variant]).to_owned();
        let weights: Array1<f64> =
            solve_positive(among(links).view(), link.view()).unwrap().column(0).to_owned();
        (
            weights.dot(&centred.row(3).select(Axis(0), others)),
            expected[[variant; 2]] - weights.dot(&link.column(0)),
        )
    };
    for width in Width::available() {
        let (mean, mut covariance) = moments(width, &[block], &[Lanes::splat(1.0)]);
        (0..SPAN).for_each(|variant| covariance[variant].0[variant] += 0.05);
        let gaussian =
            Regression::new(width, mean, weighted_sum(width, &[(0.25, &covariance), (0.75, &covariance)]));

        let mut holed = block;
        holed[40].0[3] = f32::NAN;
        let filled = impute(width, &holed, &mean, &precision(width, &gaussian));
        let others: Vec<usize> = (0..SPAN).filter(|&variant| variant != 40).collect();
        assert!((f64::from(filled[40].0[3] - mean.0[40]) - given(40, &others).0).abs() < 1e-4);

        let density = |variant: usize| {
            let (mean, variance) =
                given(variant, &others[..others.partition_point(|&other| other < variant)]);
            0.1 - 0.5 * ((centred[[3, variant]] - mean).powi(2) / (2.0 * variance) + (2.0 * variance).ln())
        };
        let whole =
            log_densities(width, &gaussian, &block, &block, &Lanes::splat(2.0), 0.1, &[0..5, 5..BLOCK]);
        let found =
            log_densities(width, &gaussian, &holed, &filled, &Lanes::splat(2.0), 0.1, &[0..5, 5..BLOCK]);
        let expected: f64 = others[CONTEXT..].iter().copied().map(density).sum();
        assert!((f64::from((found[0] + found[1]).0[3]) - expected).abs() < 1e-3);
        assert!((f64::from(found[0].0[4] - whole[0].0[4])).abs() < 1e-4, "other samples are not touched");
    }
}
