//! Counting the sites at which aligned sequences differ.

use crate::kernel::{
    Width,
    genotypes::lanes::{Lane, Words},
    vectorised,
};

/// The sequences that are compared at once, one a vector lane.
pub const BUNDLE: usize = 8;

/// 64 sites of one bit plane, for each sequence of a bundle.
pub type Plane = [u64; BUNDLE];

/// Counts for one sequence against each of a bundle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SiteCounts {
    /// Sites at which both have a letter.
    pub shared: [u64; BUNDLE],
    /// Shared sites at which the letters' codes differ.
    pub different: [u64; BUNDLE],
    /// Shared sites at which the codes' first bits differ.
    pub first_bit: [u64; BUNDLE],
}

#[inline(always)]
fn compare_planes<W: Words, const PLANES: usize>(
    ours: &[Plane],
    lane: usize,
    theirs: &[Plane],
) -> SiteCounts {
    let mut totals = [W::splat(0); 3];
    for (ours, theirs) in ours.as_chunks::<PLANES>().0.iter().zip(theirs.as_chunks::<PLANES>().0) {
        // Two bits are alike where one differs from the other's opposite.
        let shared = W::splat(ours[0][lane]).and(W::load(&Lane(theirs[0])));
        let first = shared.where_unequal(W::splat(!ours[1][lane]), W::load(&Lane(theirs[1])));
        let mut alike = first;
        for (ours, &theirs) in ours.iter().zip(theirs).skip(2) {
            alike = alike.where_unequal(W::splat(!ours[lane]), W::load(&Lane(theirs)));
        }
        totals = [totals[0].add_count(shared), totals[1].add_count(first), totals[2].add_count(alike)];
    }
    let (shared, first, alike) = (totals[0].store().0, totals[1].store().0, totals[2].store().0);
    let unlike = |alike: [u64; BUNDLE]| std::array::from_fn(|other| shared[other] - alike[other]);
    SiteCounts { shared, different: unlike(alike), first_bit: unlike(first) }
}

#[inline(always)]
fn compare<W: Words>(ours: &[Plane], lane: usize, theirs: &[Plane], planes: usize) -> SiteCounts {
    match planes {
        3 => compare_planes::<W, 3>(ours, lane % BUNDLE, theirs),
        6 => compare_planes::<W, 6>(ours, lane % BUNDLE, theirs),
        _ => unreachable!("codes have two bits or five"),
    }
}

vectorised!(avx512: fn compare_avx512(ours: &[Plane], lane: usize, theirs: &[Plane], planes: usize) -> SiteCounts {
    compare::<std::arch::x86_64::__m512i>(ours, lane, theirs, planes)
});
vectorised!(avx2: fn compare_avx2(ours: &[Plane], lane: usize, theirs: &[Plane], planes: usize) -> SiteCounts {
    compare::<[std::arch::x86_64::__m256i; 2]>(ours, lane, theirs, planes)
});

/// Compares sequence `lane` of one bundle with all of another. Each 64 sites take 3 planes (for
/// bases) or 6 (for amino acids): one that marks the letters, then the bits of their codes.
pub fn compare_sites(
    width: Width,
    ours: &[Plane],
    lane: usize,
    theirs: &[Plane],
    planes: usize,
) -> SiteCounts {
    // SAFETY: `usable` returns only a width whose instructions the machine has.
    match width.usable() {
        #[cfg(target_arch = "x86_64")]
        Width::Avx512 => unsafe { compare_avx512(ours, lane, theirs, planes) },
        #[cfg(target_arch = "x86_64")]
        Width::Avx2 => unsafe { compare_avx2(ours, lane, theirs, planes) },
        _ => compare::<Lane>(ours, lane, theirs, planes),
    }
}

/// Bit `bit` of each of 64 bytes.
pub fn bit_plane(bytes: &[u8; 64], bit: usize) -> u64 {
    // The product moves the lowest bit of each byte to the top byte, in order.
    let gather = |eight: &[u8; 8]| {
        (u64::from_le_bytes(*eight) >> bit & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56
    };
    bytes.as_chunks::<8>().0.iter().rev().fold(0, |plane, eight| plane << 8 | gather(eight))
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::kernel::tree::seeded;

    proptest! {
        #![proptest_config(seeded(8))]

        #[test]
        fn each_width_counts_as_a_plain_loop_does(codes in vec(vec(0u8..64, 192), BUNDLE), wide: bool) {
            let planes = if wide { 6 } else { 3 };
            let plane = |index: usize| -> Plane {
                std::array::from_fn(|lane| bit_plane(&codes[lane].as_chunks().0[index / planes], index % planes))
            };
            let bundle: Vec<Plane> = (0..3 * planes).map(plane).collect();
            let count = |bits: u8| -> [u64; BUNDLE] {
                std::array::from_fn(|other| {
                    let shared = codes[5].iter().zip(&codes[other]).filter(|&(a, b)| a & b & 1 == 1);
                    shared.filter(|&(a, b)| bits == 0 || (a ^ b) & bits != 0).count() as u64
                })
            };
            let expected = SiteCounts { shared: count(0), different: count((1 << planes) - 2), first_bit: count(2) };
            for width in Width::available() {
                prop_assert_eq!(compare_sites(width, &bundle, 5, &bundle, planes), expected);
            }
        }
    }
}
