//! Fixed-size arrays that the compiler turns into vector registers, and ways to fill them.

use std::ops::{Add, Div, Mul, Sub};

use super::math::{larger, smaller};

/// `N` numbers that start on a cache line. The operators work lane by lane, with another vector or
/// with one number. No product is fused with a sum, so every width gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub struct Vector<T, const N: usize>(pub [T; N]);

/// 512 bits: one cache line.
pub type Bits = Vector<u64, 8>;

impl<T: Copy + Default, const N: usize> Default for Vector<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Self::splat(T::default())
    }
}

impl<T: Copy + Default, const N: usize> Vector<T, N> {
    /// `value(lane)` in each lane.
    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> T) -> Self {
        let mut out = Self::default();
        for (lane, out) in out.0.iter_mut().enumerate() {
            *out = value(lane);
        }
        out
    }
}

impl<T: Copy, const N: usize> Vector<T, N> {
    /// The same number in every lane.
    #[inline(always)]
    pub const fn splat(x: T) -> Self {
        Self([x; N])
    }

    /// `f` of each lane and the same lane of `other`.
    #[inline(always)]
    pub fn zip(mut self, other: Self, f: impl Fn(T, T) -> T) -> Self {
        for lane in 0..N {
            self.0[lane] = f(self.0[lane], other.0[lane]);
        }
        self
    }

    /// `f` of each lane.
    #[inline(always)]
    pub fn map(self, f: impl Fn(T) -> T) -> Self {
        self.zip(self, |x, _| f(x))
    }
}

impl<T: Copy + PartialOrd + Add<Output = T> + Mul<Output = T>, const N: usize> Vector<T, N> {
    inline_always! {
        pub fn min(self, other: Self) -> Self { self.zip(other, smaller) }
        pub fn max(self, other: Self) -> Self { self.zip(other, larger) }
        pub fn squared(self) -> Self { self * self }
    }

    /// Whether any lane is below that of `other`.
    #[inline(always)]
    pub fn any_below(&self, other: &Self) -> bool {
        let mut any = false;
        for lane in 0..N {
            any |= self.0[lane] < other.0[lane];
        }
        any
    }

    /// The sum of the lanes. The upper half is added to the lower until one is left, at every width.
    #[inline(always)]
    pub fn sum(mut self) -> T {
        const { assert!(N.is_power_of_two()) };
        for step in 1..N.ilog2() + 1 {
            for lane in 0..N >> step {
                self.0[lane] = self.0[lane] + self.0[lane + (N >> step)];
            }
        }
        self.0[0]
    }
}

impl Bits {
    /// The 256 calls from byte `64 * index` of a packed row, with zeros past its end.
    #[inline(always)]
    pub fn of_row(row: &[u8], index: usize) -> Self {
        Self(bytemuck::cast::<[u8; 64], [u64; 8]>(padded(row, 64 * index)).map(u64::from_le))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),+) => {$(
        impl<T: Copy + $name<Output = T>, const N: usize> $name for Vector<T, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, T::$method)
            }
        }

        impl<T: Copy + $name<Output = T>, const N: usize> $name<T> for Vector<T, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                self.zip(Self::splat(other), T::$method)
            }
        }
    )+};
}
operators!(Add add, Sub sub, Mul mul, Div div);

/// `N` bytes of a row from `start`, padded with zeros.
#[inline(always)]
pub fn padded<const N: usize>(row: &[u8], start: usize) -> [u8; N] {
    #[cold]
    fn tail<const N: usize>(rest: &[u8]) -> [u8; N] {
        let mut padded = [0; N];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    }
    let rest = row.get(start..).unwrap_or_default();
    rest.first_chunk().copied().unwrap_or_else(|| tail(rest))
}

/// Asks for the memory at `index`, which may lie past the end, to be brought into the cache.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let _address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
    }
}

/// Put in the loop around a loop over lanes, it stops the compiler from vectorising the outer loop
/// (with slow gathers) in place of the inner one.
#[inline(always)]
pub fn keep_in_lanes() {
    std::hint::black_box(());
}
