//! The whole model's gradient, against finite differences of its loss.

use ndarray::Array2;
use rand::{Rng, SeedableRng};

use super::{
    Likelihood, Matrix,
    input::{Centred, WideInput},
    likelihood::Target,
    model::{Autoencoder, Front, Head, Steps},
    network::{Random, Stack},
    output::Output,
};
use crate::{
    data::{Coding, Counts, Features, Genotypes, Variant, Variants},
    kernel::vae::AdamStep,
};

const SAMPLES: usize = 7;
/// More than one block, and not a whole number of tiles.
const FEATURES: usize = 133;

fn names(count: usize) -> Vec<String> {
    (0..count).map(|name| name.to_string()).collect()
}

/// Random data, some of them missing.
fn target(likelihood: Likelihood, coding: Coding, random: &mut Random) -> Target {
    let all: Vec<usize> = (0..SAMPLES).collect();
    if likelihood == Likelihood::Binomial {
        let mut variants = Variants::on(names(1));
        for position in 1..=FEATURES as u64 {
            variants.push(Variant { contig: 0, position, id: ".", reference: "A", alternate: "C" });
        }
        let byte = |_| {
            if coding == Coding::Packed {
                random.r#gen()
            } else {
                [0, 60, 120, 240, 255][random.gen_range(0..5)]
            }
        };
        let rows = (0..FEATURES * coding.row_bytes(SAMPLES)).map(byte).collect();
        return Target::new(
            Matrix::Genotypes(&Genotypes::new(names(SAMPLES), variants, coding, rows), None),
            &all,
            &all,
        );
    }
    let value = || if random.gen_bool(0.1) { f64::NAN } else { random.gen_range(-1.0f64..4.0).exp().floor() };
    let mut table = Features::new(
        names(SAMPLES),
        names(FEATURES),
        Array2::from_shape_simple_fn((SAMPLES, FEATURES), value),
    );
    if likelihood == Likelihood::NegativeBinomial {
        let size_factors = all.iter().map(|&sample| 0.7 + 0.1 * sample as f64).collect();
        table.counts = Some(Counts { values: table.values.mapv(|x| x as f32), size_factors });
    }
    Target::new(Matrix::Table(&table), &all, &all)
}

fn check_gradient(likelihood: Likelihood, coding: Coding, wide: bool, variational: bool) {
    let random = &mut Random::seed_from_u64(3);
    let target = target(likelihood, coding, random);
    let data = Centred { observed: &target.observed, centres: vec![1.0; FEATURES], scale: 0.05 };
    let axes = Array2::from_shape_simple_fn((SAMPLES, 5), || random.gen_range(-1.0..1.0));
    let mut model = Autoencoder {
        front: if wide { Front::Wide(WideInput::new(&data, 5, random)) } else { Front::Axes(axes.view()) },
        encoder: Stack::new(&[5, 6, 6], false, random),
        decoder: Stack::new(&[3, 6, 4], wide, random),
        variational,
        stress: None,
    };
    let samples = [5, 0, 3, 6, 2];
    let mut output = Output::unfitted(&target, usize::MAX).widened(4, Vec::new());
    for weights in model.weights(&mut output) {
        weights.values.mapv_inplace(|weight| weight + random.gen_range(-0.3..0.3));
    }
    let loss = |model: &mut Autoencoder, output: &mut dyn Head, steps| {
        model.pass(output, &samples, steps, &mut Random::seed_from_u64(1)).totals().sum::<f64>()
    };
    // A first step at a rate of zero leaves a known share of the gradient in Adam's mean.
    let still = AdamStep::new(0.0, 0.99, 1);
    loss(&mut model, &mut output, Some(Steps { networks: Some(still), head: still }));

    for index in 0..model.weights(&mut output).len() {
        let shape = model.weights(&mut output)[index].values.dim();
        let direction = Array2::from_shape_simple_fn(shape, || random.gen_range(-1.0f32..1.0));
        let slopes = model.weights(&mut output).swap_remove(index).mean_gradient.iter().zip(&direction);
        let ours = f64::from(slopes.map(|(a, b)| a * b).sum::<f32>() / (1.0 - AdamStep::MOMENTUM));
        let [above, below, _] = [3e-3, -6e-3, 3e-3].map(|by| {
            model.weights(&mut output)[index].values.scaled_add(by, &direction);
            loss(&mut model, &mut output, None)
        });
        let expected = (above - below) / 6e-3;
        assert!(
            (ours - expected).abs() < 0.1 + 0.005 * expected.abs(),
            "weights {index}: {ours}, {expected}"
        );
    }
}

#[test]
fn binomial_gradients_match_finite_differences() {
    check_gradient(Likelihood::Binomial, Coding::Packed, false, true);
    check_gradient(Likelihood::Binomial, Coding::Packed, true, true);
    check_gradient(Likelihood::Binomial, Coding::Bytes, true, false);
}

#[test]
fn gaussian_gradients_match_finite_differences() {
    check_gradient(Likelihood::Gaussian, Coding::Bytes, false, true);
    check_gradient(Likelihood::Gaussian, Coding::Bytes, true, true);
}

#[test]
fn negative_binomial_gradients_match_finite_differences() {
    check_gradient(Likelihood::NegativeBinomial, Coding::Bytes, false, true);
    check_gradient(Likelihood::NegativeBinomial, Coding::Bytes, true, true);
}

#[test]
fn the_chances_of_the_three_genotypes_add_up_to_one() {
    let mut variants = Variants::on(names(1));
    variants.push(Variant { contig: 0, position: 1, id: ".", reference: "A", alternate: "C" });
    for (coding, row) in [(Coding::Packed, vec![0b01_00_10_11]), (Coding::Bytes, vec![0, 120, 240, 255])] {
        let genotypes = Genotypes::new(names(4), variants.clone(), coding, row);
        let target = Target::new(Matrix::Genotypes(&genotypes, None), &[0, 1, 2, 3], &[0, 1]);
        let losses = Output::baseline(&target, &[0, 1])
            .score(Array2::zeros((4, 0)).view(), &[0, 1, 2, 3], None)
            .losses;
        assert!((losses[..3].iter().map(|loss| (-loss).exp()).sum::<f64>() - 1.0).abs() < 1e-5);
        assert_eq!(losses[3], 0.0, "a missing call costs nothing");
    }
}
