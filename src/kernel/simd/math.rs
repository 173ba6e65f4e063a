//! Elementary functions without branches or calls, so that loops over them vectorise.
//!
//! `exp` and `ln` come in two precisions, each with the shortest series that reaches it: as
//! functions of one `f32`, and as methods of a [`Vector`] of `f64`.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::Vector;

/// 1.5 × 2²³. Adding it rounds a small `f32` to a whole number, which then stands in the low bits.
pub const ROUNDER: f32 = (3 << 22) as f32;
/// The same for `f64`.
const ROUNDER_F64: f64 = (3_u64 << 51) as f64;

/// The larger number, as one instruction: `f32::max` also looks for NaN.
#[inline(always)]
pub fn larger<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The smaller number; `b` if either is NaN.
#[inline(always)]
pub fn smaller<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// `x`, or 0 if `value` is NaN. It masks the bits, since an `if` may compile to a slow masked store.
#[inline(always)]
pub fn unless_missing(value: f32, x: f32) -> f32 {
    f32::from_bits(x.to_bits() & u32::from(value.is_nan()).wrapping_sub(1))
}

/// `1 / sqrt(x)` to 0.2%: a guess from the exponent, and one step of Newton's method.
#[inline(always)]
pub fn rough_inverse_root(x: f32) -> f32 {
    let guess = f32::from_bits(0x5f37_5a86_u32.wrapping_sub(x.to_bits() >> 1));
    guess * (1.5 - 0.5 * x * guess * guess)
}

/// `e^x` for `x` within ±60, and the value at the nearer of those ends otherwise.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let x = smaller(larger(x, -60.0), 60.0);
    let shifted = x * LOG2_E + ROUNDER;
    let r = x - (shifted - ROUNDER) * LN_2;
    let square = r * r;
    let high = (1.0 / 24.0 + r * (1.0 / 120.0)) + square * (1.0 / 720.0);
    let series = (1.0 + r) + square * ((0.5 + r * (1.0 / 6.0)) + square * high);
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// The natural logarithm of a positive, normal number.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    // x = 2^exponent * m with m near 1, and ln m = 2 artanh((m - 1) / (m + 1)).
    let exponent = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
    let m = f32::from_bits(x.to_bits().wrapping_sub((exponent << 23) as u32));
    let s = (m - 1.0) / (m + 1.0);
    let square = s * s;
    exponent as f32 * LN_2 + s * (2.0 + square * (2.0 / 3.0 + square * (0.4 + square * (2.0 / 7.0))))
}

impl<const N: usize> Vector<f64, N> {
    /// e^x for x ≤ 0, as 2^k e^r with |r| ≤ ln(2)/2. It goes no lower than e^-200, so that products
    /// stay clear of the slow subnormal numbers.
    #[inline(always)]
    pub fn exp(self) -> Self {
        let x = self.max(Self::splat(-200.0));
        let rounded = x * std::f64::consts::LOG2_E + ROUNDER_F64;
        let r = x - (rounded - ROUNDER_F64) * std::f64::consts::LN_2;
        let mut series = Self::splat(1.0 / 39_916_800.0);
        for factorial in [3_628_800.0, 362_880.0, 40_320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
            series = series * r + 1.0 / factorial;
        }
        series.zip(rounded, |e, k| f64::from_bits(e.to_bits().wrapping_add(k.to_bits() << 52)))
    }

    /// ln x for x ≥ 1, as k ln 2 + 2 atanh((m - 1) / (m + 1)) with m between √½ and √2.
    #[inline(always)]
    pub fn ln(self) -> Self {
        let exponent = |x: f64| x.to_bits().wrapping_sub(std::f64::consts::FRAC_1_SQRT_2.to_bits()) >> 52;
        let k = self.map(|x| f64::from_bits(ROUNDER_F64.to_bits() | exponent(x))) - ROUNDER_F64;
        let m = self.map(|x| f64::from_bits(x.to_bits().wrapping_sub(exponent(x) << 52)));
        let s = (m - 1.0) / (m + 1.0);
        let square = s.squared();
        let mut series = Self::splat(2.0 / 15.0);
        for odd in [13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
            series = series * square + 2.0 / odd;
        }
        k * std::f64::consts::LN_2 + s * series
    }
}
