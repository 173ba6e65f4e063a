//! Elementary functions without branches or calls, so that loops over them vectorise.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::LANES;

/// The larger number, as one instruction: `f32::max` also looks for NaN.
#[inline(always)]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// `x`, or 0 if `value` is missing. Done on the bits, since a choice may become a slow masked store.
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
    // Adding 1.5 * 2^23 rounds to a whole number and leaves it in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let x = smaller(larger(x, -60.0), 60.0);
    let shifted = x * LOG2_E + ROUND;
    let r = x - (shifted - ROUND) * LN_2;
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

/// What Stirling's formula leaves of `ln Γ(x)`, and `ψ(x) - ln x`. Both shrink as `x` grows, so
/// differences of them keep the precision that differences of `ln Γ` lose.
#[inline(always)]
pub fn gamma_remainders(x: f32) -> (f32, f32) {
    let small = x < 3.0;
    let shifted = if small { x + 3.0 } else { x };
    let inverse = 1.0 / shifted;
    let square = inverse * inverse;
    let stirling = inverse * (1.0 / 12.0 - square * (1.0 / 360.0 - square * (1.0 / 1260.0)));
    let digamma = -0.5 * inverse - square * (1.0 / 12.0 - square * (1.0 / 120.0 - square * (1.0 / 252.0)));

    // Γ(x + 3) = x (x + 1) (x + 2) Γ(x) carries both back to a small x.
    let rising = x * (x + 1.0) * (x + 2.0);
    let ratio = ln(shifted / x);
    let stirling_shift = (x - 0.5) * ratio + ln(shifted * shifted * shifted / rising) - 3.0;
    let digamma_shift = ratio - (x * (3.0 * x + 6.0) + 2.0) / rising;
    (stirling + if small { stirling_shift } else { 0.0 }, digamma + if small { digamma_shift } else { 0.0 })
}

/// The sum of a vector's lanes, in the same order at every width.
#[inline(always)]
pub fn total(lanes: [f32; LANES]) -> f32 {
    let eight: [f32; 8] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + 8]);
    let four: [f32; 4] = std::array::from_fn(|lane| eight[lane] + eight[lane + 4]);
    (four[0] + four[2]) + (four[1] + four[3])
}
