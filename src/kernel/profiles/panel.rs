//! One profile against sixteen at once, with weights and missing cells.
//!
//! The sixteen are interleaved by position, so each sum is one vector and none needs reducing.
//! Sums are kept in `f32` for a short run of positions and then moved to `f64`. No product is fused
//! with a sum, so every width gives the same bits.

use crate::kernel::simd::{Vector, unless_missing, vectorised};

/// The profiles in a panel.
pub const LANES: usize = 16;
/// The positions that are summed in `f32` before the sum moves to `f64`.
const RUN: usize = 128;

/// The values of a panel's profiles at one position; NaN where missing.
pub type PanelRow = Vector<f32, LANES>;

/// A value that the single profile has.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    position: usize,
    x: f32,
    /// The weight, and its products with `x` and `x²`.
    moments: [f32; 3],
}

impl Term {
    /// The value `x` at a position of this weight.
    pub fn new(position: usize, weight: f32, x: f32) -> Self {
        Self { position, x, moments: [weight, weight * x, weight * x * x] }
    }
}

/// `x` in the lanes where `y` is a number, and 0 where it is missing.
#[inline(always)]
pub(super) fn present(y: PanelRow, x: f32) -> PanelRow {
    y.zip(Vector::splat(x), unless_missing)
}

/// The totals over the query's positions of the `N` vectors that `addends` gives.
#[inline(always)]
fn totals<const N: usize>(
    query: &[Term],
    panel: &[PanelRow],
    addends: impl Fn(&Term, PanelRow) -> [PanelRow; N],
) -> [[f64; LANES]; N] {
    let mut totals = [[0.0; LANES]; N];
    for run in query.chunks(RUN) {
        let mut sums = [PanelRow::default(); N];
        for term in run {
            let addends = addends(term, panel[term.position]);
            for index in 0..N {
                sums[index] = sums[index] + addends[index];
            }
        }
        // Without `black_box`, the compiler splits each `f32` vector in two to match the `f64` totals.
        for (totals, sums) in totals.iter_mut().zip(std::hint::black_box(sums)) {
            for (total, &sum) in totals.iter_mut().zip(&sums.0) {
                *total += f64::from(sum);
            }
        }
    }
    totals
}

vectorised! {
    /// The weighted correlation with each profile over the positions that both have, about their
    /// means there if `centred`. It is NaN where `f32` cannot give it well: where those positions
    /// hold little or none of a profile's variation.
    pub fn correlations(query: &[Term], panel: &[PanelRow], centred: bool) -> [f32; LANES] {
        let [w, x, xx, y, yy, xy] = totals(query, panel, #[inline(always)] |term, raw| {
            let [w, wx, wxx] = term.moments;
            let y = raw.zip(raw, unless_missing);
            let wy = y * w;
            let [w, x, xx] = [present(raw, w), present(raw, wx), present(raw, wxx)];
            [w, x, xx, wy, wy * y, wy * term.x]
        });
        let centring = f64::from(u8::from(centred));
        Vector::from_fn(#[inline(always)] |lane| {
            let moment = |both: f64, a: f64, b: f64| (w[lane] * both - centring * a * b) as f32;
            let (x, y) = (x[lane], y[lane]);
            let (var_x, var_y) = (moment(xx[lane], x, x), moment(yy[lane], y, y));
            let is_sound = (var_x > 0.1 * (w[lane] * xx[lane]) as f32) & (var_y > 0.1 * (w[lane] * yy[lane]) as f32);
            let r = moment(xy[lane], x, y) / (var_x * var_y).sqrt();
            if is_sound & r.is_finite() { r.clamp(-1.0, 1.0) } else { f32::NAN }
        }).0
    }

    /// The weighted mean of the squared or the absolute differences from each profile, over the
    /// positions that both have; NaN if there are none.
    pub fn mean_differences(query: &[Term], panel: &[PanelRow], squared: bool) -> [f32; LANES] {
        #[inline(always)]
        fn sums(query: &[Term], panel: &[PanelRow], size: impl Fn(f32) -> f32) -> [[f64; LANES]; 2] {
            totals(query, panel, #[inline(always)] |term, y| {
                let w = term.moments[0];
                [present(y, w), y.zip((y - term.x).map(&size) * w, unless_missing)]
            })
        }
        let [w, total] = if squared { sums(query, panel, |d| d * d) } else { sums(query, panel, f32::abs) };
        Vector::from_fn(|lane| (total[lane] / w[lane]) as f32).0
    }
}
