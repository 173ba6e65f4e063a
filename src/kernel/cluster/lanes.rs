use std::ops::{Add, Div, Mul, Sub};

/// The points in a tile: four AVX-512 vectors, which hides the latency of a running sum.
pub const LANES: usize = 32;

/// One number for each point of a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANES]);

/// A running sum, one vector wide.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Total([f64; 8]);

impl Total {
    #[inline(always)]
    pub fn add(&mut self, Lanes(x): Lanes) {
        for (i, total) in self.0.iter_mut().enumerate() {
            *total += (x[i] + x[i + 8]) + (x[i + 16] + x[i + 24]);
        }
        keep_in_lanes();
    }

    /// Inlined, its order of addition would decide how the loops before it are vectorised.
    #[inline(never)]
    pub fn value(&self) -> f64 {
        let x = &self.0;
        ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))
    }
}

/// Stops the compiler from vectorising the enclosing loop across tiles or axes, with slow gathers,
/// instead of across the lanes that lie side by side.
#[inline(always)]
pub(super) fn keep_in_lanes() {
    std::hint::black_box(());
}

/// Adding it rounds a small number to a whole one, which then stands in the low bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

impl Lanes {
    pub(super) const ZERO: Self = Self::splat(0.0);

    /// The same number in every lane.
    #[inline(always)]
    pub const fn splat(x: f64) -> Self {
        Self([x; LANES])
    }

    #[inline(always)]
    pub(super) fn zip(mut self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..LANES {
            self.0[lane] = f(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    fn map(self, f: impl Fn(f64) -> f64) -> Self {
        self.zip(self, |x, _| f(x))
    }

    #[inline(always)]
    pub(super) fn min(self, other: Self) -> Self {
        self.zip(other, |a, b| if a < b { a } else { b })
    }

    #[inline(always)]
    pub(super) fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    #[inline(always)]
    pub(super) fn squared(self) -> Self {
        self * self
    }

    /// Whether any lane is below that of `other`.
    #[inline(always)]
    pub(super) fn any_below(&self, other: &Self) -> bool {
        let mut any = false;
        for lane in 0..LANES {
            any |= self.0[lane] < other.0[lane];
        }
        any
    }

    /// e^x for x ≤ 0, as 2^k e^r with |r| ≤ ln(2)/2. It goes no lower than e^-200, so that products
    /// stay clear of the slow subnormal numbers.
    #[inline(always)]
    pub(super) fn exp(self) -> Self {
        let x = self.max(Self::splat(-200.0));
        let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
        let r = x - (rounded - ROUNDER) * std::f64::consts::LN_2;
        let mut series = Self::splat(1.0 / 39_916_800.0);
        for factorial in [3_628_800.0, 362_880.0, 40_320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
            series = series * r + 1.0 / factorial;
        }
        series.zip(rounded, |e, k| f64::from_bits(e.to_bits().wrapping_add(k.to_bits() << 52)))
    }

    /// ln x for x ≥ 1, as k ln 2 + 2 atanh((m - 1) / (m + 1)) with m between √½ and √2.
    #[inline(always)]
    pub(super) fn ln(self) -> Self {
        let exponent = |x: f64| x.to_bits().wrapping_sub(std::f64::consts::FRAC_1_SQRT_2.to_bits()) >> 52;
        let k = self.map(|x| f64::from_bits(ROUNDER.to_bits() | exponent(x))) - ROUNDER;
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

macro_rules! operators {
    ($($name:ident $method:ident),+) => {$(
        impl $name for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f64::$method)
            }
        }

        impl $name<f64> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::splat(other))
            }
        }
    )+};
}
operators!(Add add, Sub sub, Mul mul, Div div);

/// The squared distance from each point of a tile to `point`.
#[inline(always)]
pub(super) fn squared_distances(tile: &[Lanes], point: &[f64]) -> Lanes {
    let mut sum = Lanes::ZERO;
    for (&x, &centre) in tile.iter().zip(point) {
        sum = sum + (x - centre).squared();
    }
    sum
}
