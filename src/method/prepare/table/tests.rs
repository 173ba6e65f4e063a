use ndarray::{Array2, array, s};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

fn table(values: Array2<f64>) -> Features {
    let names = |stem: &str, count: usize| (0..count).map(|index| format!("{stem}{index}")).collect();
    Features::new(names("s", values.nrows()), names("g", values.ncols()), values)
}

/// `shape` of log2 levels about 6, in samples of growing depth.
fn simulated(shape: impl Fn(f64) -> f64) -> Features {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let levels: Vec<f64> = (0..200).map(|_| 6.0 + 2.5 * normal()).collect();
    table(Array2::from_shape_fn((6, 200), |(sample, gene)| {
        shape(levels[gene] + 0.3 * sample as f64 + 0.4 * normal())
    }))
}

#[test]
fn the_values_tell_their_scale() {
    let scale = |shape: fn(f64) -> f64| Scale::of(&simulated(shape));
    assert_eq!(scale(|x| x.exp2().round()), Scale::Counts);
    assert_eq!(scale(|x| if x.fract() < 0.5 { x.exp2().round() } else { x.exp2() }), Scale::Counts);
    assert_eq!(
        [scale(f64::exp2), scale(|x| x.exp2().round() - 50.0), scale(|x| ((x - 7.0) / 3.0).exp2())],
        [Scale::Linear; 3]
    );
    assert_eq!([scale(|x| x), scale(|x| x - 7.0), scale(|x| (x / 5.0).round())], [Scale::Log; 3]);
}

#[test]
fn a_new_sample_alone_comes_out_as_it_did_among_the_others() {
    let counts = simulated(|x| x.exp2().round());
    let all = Adjustments {
        centre_genes: Some(Centre::Median),
        scale_genes: true,
        centre_samples: Some(Centre::Mean),
        scale_samples: true,
    };
    for (method, adjustments, tolerance) in [
        (NormalisationMethod::Vst, Adjustments::default(), 1e-12),
        (NormalisationMethod::ScaledLog, all, 1e-12),
        (NormalisationMethod::Tmm, Adjustments::default(), 0.1),
    ] {
        let fitted = Normalisation { normalise: Some(method), adjustments, ..Normalisation::default() }
            .apply(&counts)
            .unwrap()
            .table;
        let chosen = with_genes_recorded(fitted.select_genes(&most_variable(&fitted, GeneCount::Top(20), 0)));
        let alone =
            normalise_like(&chosen.model, &counts.select(&[4], &Vec::from_iter((0..200).rev())), None)
                .unwrap();
        assert!(
            (&alone.values - &chosen.values.slice(s![4..5, ..])).iter().all(|gap| gap.abs() < tolerance),
            "{method:?}"
        );
        assert!(normalise_like(&chosen.model, &simulated(|x| x), None).is_err());
    }
}

#[test]
fn each_filter_takes_its_gene() {
    let nan = f64::NAN;
    let genes = array![
        [0.0, 0.0, 0.0, 0.0],
        [1.0, 1.0, nan, 1.0],
        [-3.0, 3.0, nan, nan],
        [3.0, 3.1, 3.2, 3.0],
        [0.0, 0.0, 0.0, 5.0],
        [2.0, 2.0, 4.0, 4.0],
        [-2.0, 0.0, nan, 2.0]
    ];
    let filters =
        GeneFilters { min_present: 0.75, min_sd: 1.0, min_abs: 2.0, min_abs_samples: 2, min_range: 4.0 };
    let done =
        Normalisation { filters, ..Normalisation::default() }.apply(&table(genes.reversed_axes())).unwrap();
    let reasons: Vec<&str> = done.dropped.iter().map(|why| why.unwrap_or("kept")).collect();
    assert_eq!(
        reasons,
        ["all zero", "constant", "--min-present", "--min-sd", "--min-abs", "--min-range", "kept"]
    );
}

#[test]
fn genes_are_adjusted_before_samples() {
    let adjustments = Adjustments {
        centre_genes: Some(Centre::Median),
        scale_genes: true,
        centre_samples: Some(Centre::Mean),
        scale_samples: false,
    };
    let read = table(array![[-2.0, 9.0], [1.0, 5.0], [5.0, 2.0]]);
    let values = Normalisation { adjustments, ..Normalisation::default() }.apply(&read).unwrap().table.values;
    assert!((values - array![[-0.7, 0.7], [0.0, 0.0], [0.7, -0.7]]).iter().all(|gap| gap.abs() < 1e-12));
}
