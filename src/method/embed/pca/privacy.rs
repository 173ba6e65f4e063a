//! Loadings that place new samples but cannot be turned back into anyone's genotypes.
//!
//! A variant's loadings are weighted sums of its genotypes, so enough of them, known precisely
//! enough, could be solved for the genotypes. And an axis that one person makes up is that person's
//! genotypes. So few axes are saved, none of that kind, and coarsely. A score is a sum over
//! thousands of variants, in which the rounding errors cancel.

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, s};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The most of one person's genotypes that the saved axes and the frequencies may together explain.
const MAX_LEVERAGE: f64 = 0.75;
/// What a variant's saved loadings may hold in all, for each fitted sample.
const BITS_A_SAMPLE: f64 = 0.5;
/// The byte of a loading of 0.
const ZERO: f64 = 128.0;

/// How many leading axes may be saved from a fit on so many samples.
pub(super) fn most_saved_axes(fitted: usize) -> usize {
    if fitted < 8 { 0 } else { fitted / 4 }
}

/// The loadings as whole numbers of a step for each axis; the step is 0 for an axis left out.
pub(super) fn blur(loadings: ArrayView2<f64>, scores: ArrayView2<f64>) -> (Array2<u8>, Array1<f64>) {
    let savable = savable_axes(scores);
    let bits = BITS_A_SAMPLE * scores.nrows() as f64 / savable.sum().max(1.0);
    // Rounded to steps of Δ, a normal variable of spread σ holds log2(4.13 σ / Δ) bits.
    let finest = 4.13 / (loadings.nrows() as f64).sqrt() / bits.exp2();
    let steps = loadings.fold_axis(Axis(0), finest, |step, x| step.max(x.abs() / 127.0));
    let per_step = &savable / &steps;
    // Rounding up or down at random leaves no bias, however coarse the step.
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let round = |x: &f64, per_step: &f64| (x * per_step + ZERO + f64::from(rng.r#gen::<f32>())) as u8;
    (Zip::from(loadings).and_broadcast(&per_step).map_collect(round), steps * savable)
}

/// The loadings that [`blur`] stands for; `None` if the shapes disagree.
pub(super) fn restore(levels: &Array2<u8>, steps: &Array1<f64>) -> Option<Array2<f64>> {
    (levels.ncols() == steps.len()).then(|| levels.mapv(|level| f64::from(level) - ZERO) * steps)
}

/// 1 for each axis that may be saved, 0 for the others. A sample's leverage on some axes is the
/// share of its own departure from the mean that their loadings would give away.
fn savable_axes(scores: ArrayView2<f64>) -> Array1<f64> {
    let mut leverages = Array1::from_elem(scores.nrows(), 1.0 / scores.nrows() as f64);
    let mut savable = Array1::zeros(scores.ncols());
    let most = most_saved_axes(scores.nrows()).min(scores.ncols());
    for (axis, scores) in scores.slice(s![.., ..most]).columns().into_iter().enumerate() {
        let with_axis = &scores * &scores / scores.dot(&scores) + &leverages;
        if with_axis.iter().all(|&leverage| leverage <= MAX_LEVERAGE) {
            (leverages, savable[axis]) = (with_axis, 1.0);
        }
    }
    savable
}
