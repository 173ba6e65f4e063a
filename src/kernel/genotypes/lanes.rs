//! Eight 64-bit words at each vector width, with the few operations that comparing calls needs.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

/// Eight words in one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub(in crate::kernel) struct Lane(pub [u64; 8]);

impl Lane {
    /// The 256 calls from byte `64 * index` of a packed row, with zeros past its end.
    #[inline(always)]
    pub fn of_row(row: &[u8], index: usize) -> Self {
        let rest = &row[64 * index..];
        let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 64];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        Self(bytemuck::cast::<_, [u64; 8]>(bytes).map(u64::from_le))
    }
}

/// A [`Lane`] in registers. An implementation may be used only where its instructions are enabled.
pub(in crate::kernel) trait Words: Copy {
    fn load(lane: &Lane) -> Self;
    fn store(self) -> Lane;
    fn splat(word: u64) -> Self;
    fn and(self, other: Self) -> Self;
    /// The bits of `self` where `a` and `b` differ.
    fn where_unequal(self, a: Self, b: Self) -> Self;
    /// Adds the number of set bits in each word of `bits`.
    fn add_count(self, bits: Self) -> Self;
}

impl Words for Lane {
    #[inline(always)]
    fn load(lane: &Lane) -> Self {
        *lane
    }

    #[inline(always)]
    fn store(self) -> Lane {
        self
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([word; 8])
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] & other.0[i]))
    }

    #[inline(always)]
    fn where_unequal(self, a: Self, b: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] & (a.0[i] ^ b.0[i])))
    }

    #[inline(always)]
    fn add_count(self, bits: Self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] + u64::from(bits.0[i].count_ones())))
    }
}

// SAFETY (both implementations): they are used only in functions that enable their instructions,
// and a vector has the size of a `Lane` and no invalid value.
#[cfg(target_arch = "x86_64")]
impl Words for __m512i {
    #[inline(always)]
    fn load(lane: &Lane) -> Self {
        unsafe { _mm512_load_si512(lane.0.as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self) -> Lane {
        unsafe { std::mem::transmute(self) }
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        unsafe { _mm512_set1_epi64(word as i64) }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        unsafe { _mm512_and_si512(self, other) }
    }

    #[inline(always)]
    fn where_unequal(self, a: Self, b: Self) -> Self {
        unsafe { _mm512_ternarylogic_epi64::<0x60>(self, a, b) }
    }

    #[inline(always)]
    fn add_count(self, bits: Self) -> Self {
        unsafe { _mm512_add_epi64(self, _mm512_popcnt_epi64(bits)) }
    }
}

#[cfg(target_arch = "x86_64")]
impl Words for [__m256i; 2] {
    #[inline(always)]
    fn load(lane: &Lane) -> Self {
        unsafe { std::mem::transmute(*lane) }
    }

    #[inline(always)]
    fn store(self) -> Lane {
        unsafe { std::mem::transmute(self) }
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        unsafe { [_mm256_set1_epi64x(word as i64); 2] }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        unsafe { [_mm256_and_si256(self[0], other[0]), _mm256_and_si256(self[1], other[1])] }
    }

    #[inline(always)]
    fn where_unequal(self, a: Self, b: Self) -> Self {
        self.and(unsafe { [_mm256_xor_si256(a[0], b[0]), _mm256_xor_si256(a[1], b[1])] })
    }

    #[inline(always)]
    fn add_count(self, bits: Self) -> Self {
        /// Looks up 4 plus the count of each low nibble and 4 minus that of each high one, so that
        /// the sum of absolute differences adds them all (Muła, Kurz and Lemire 2018).
        #[inline(always)]
        fn add(total: __m256i, bits: __m256i) -> __m256i {
            unsafe {
                let counts = _mm256_broadcastsi128_si256(_mm_setr_epi8(
                    0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4,
                ));
                let (four, nibble) = (_mm256_set1_epi8(4), _mm256_set1_epi8(15));
                let low = _mm256_shuffle_epi8(_mm256_add_epi8(four, counts), _mm256_and_si256(bits, nibble));
                let high = _mm256_and_si256(_mm256_srli_epi16::<4>(bits), nibble);
                let high = _mm256_shuffle_epi8(_mm256_sub_epi8(four, counts), high);
                _mm256_add_epi64(total, _mm256_sad_epu8(low, high))
            }
        }
        [add(self[0], bits[0]), add(self[1], bits[1])]
    }
}

/// From the low and high bits of some calls: which are homozygous, which of those have no ALT
/// allele, and which are called.
#[inline(always)]
pub(super) fn planes(low: u64, high: u64) -> [u64; 3] {
    [!(low ^ high), low & high, !low | high]
}
