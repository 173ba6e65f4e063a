//! Each call's log-likelihood, `g ln h + (2 - g) ln(1 - h)`, and its first two derivatives in `h`.

use super::{LANES, Lanes};
use crate::kernel::{
    Coding,
    simd::{Vector, keep_in_lanes, ln},
};

const MANTISSA: u32 = (1 << 23) - 1;
const ONE: u32 = 127 << 23;

pub(super) type Codes = Vector<u32, LANES>;

/// A tile's rows. `slopes` holds `h` until it is turned into the derivatives.
pub(super) struct Tile {
    pub slopes: [Lanes; LANES],
    /// Less the second derivatives, so never negative.
    pub curvatures: [Lanes; LANES],
}

impl Tile {
    #[inline(always)]
    pub fn new() -> Self {
        Self { slopes: [Lanes::default(); LANES], curvatures: [Lanes::default(); LANES] }
    }

    /// For packed calls, which `codes(row)` gives in the lowest two bits. A call's two alleles
    /// have the chances `|h - x|`, where `x` is 1 for REF: its two bits. So the log-likelihood is that
    /// of a product, of which the exponents are added and the mantissas multiplied.
    #[inline(always)]
    pub fn of_packed(&mut self, codes: impl Fn(usize) -> Codes) -> f64 {
        let (mut mantissas, mut exponents) = (Lanes::splat(1.0), Codes::default());
        for row in 0..LANES {
            keep_in_lanes();
            let codes = codes(row);
            for lane in 0..LANES {
                let (code, h) = (codes.0[lane], self.slopes[row].0[lane]);
                let a = if code & 1 == 0 { h } else { h - 1.0 };
                let b = if code & 2 == 0 { h } else { h - 1.0 };
                // A missing call would pass for a heterozygote.
                let is_called = code & 3 != 1;
                let inverse = f32::from(is_called) / (a * b);
                let slope = (a + b) * inverse;
                self.slopes[row].0[lane] = slope;
                self.curvatures[row].0[lane] = slope * slope - (inverse + inverse);
                let bits = if is_called { (a * b).abs().to_bits() } else { ONE };
                mantissas.0[lane] *= f32::from_bits(bits & MANTISSA | ONE);
                exponents.0[lane] += bits >> 23;
            }
        }
        // Each lane is below 2^64, so eight of them fit in an `f64`.
        let products =
            Vector::<f64, 8>::from_fn(|i| (0..8).map(|j| f64::from(mantissas.0[8 * j + i])).product());
        let exponent = f64::from(exponents.sum()) - (127 * LANES * LANES) as f64;
        products.ln().sum() + exponent * std::f64::consts::LN_2
    }

    /// For a byte a call, which `bytes(row)` gives.
    #[inline(always)]
    pub fn of_bytes(&mut self, bytes: impl Fn(usize) -> [u8; LANES]) -> f64 {
        let mut total = Lanes::default();
        for row in 0..LANES {
            keep_in_lanes();
            for (lane, byte) in bytes(row).into_iter().enumerate() {
                let unit = f32::from(byte != Coding::BYTE_MISSING) / f32::from(Coding::BYTE_SCALE / 2);
                let (alt, reference) = (f32::from(byte), f32::from(Coding::BYTE_SCALE) - f32::from(byte));
                let (alt, reference, h) = (alt * unit, reference * unit, self.slopes[row].0[lane]);
                let inverse = 1.0 / (h * (1.0 - h));
                let (over_h, over_rest) = ((1.0 - h) * inverse, h * inverse);
                self.slopes[row].0[lane] = alt * over_h - reference * over_rest;
                self.curvatures[row].0[lane] = alt * over_h * over_h + reference * over_rest * over_rest;
                total.0[lane] += alt * ln(h) + reference * ln(1.0 - h);
            }
        }
        Vector::<f64, LANES>::from_fn(|lane| total.0[lane].into()).sum()
    }
}
