//! Counting the sites at which aligned sequences differ.

use crate::kernel::simd::{Simd, Vector, Words, flag_bits, vectorised};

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
fn compare_planes<S: Simd, const PLANES: usize>(
    simd: S,
    ours: &[Plane],
    lane: usize,
    theirs: &[Plane],
) -> SiteCounts {
    let mut totals = [simd.splat_word(0); 3];
    for (ours, theirs) in ours.as_chunks::<PLANES>().0.iter().zip(theirs.as_chunks::<PLANES>().0) {
        // Our bits are inverted, so `where_unequal` keeps the sites at which the two codes agree.
        let shared = simd.splat_word(ours[0][lane]).and(simd.words(&Vector(theirs[0])));
        let first = shared.where_unequal(simd.splat_word(!ours[1][lane]), simd.words(&Vector(theirs[1])));
        let mut alike = first;
        for plane in 2..PLANES {
            alike =
                alike.where_unequal(simd.splat_word(!ours[plane][lane]), simd.words(&Vector(theirs[plane])));
        }
        totals = [totals[0].add_count(shared), totals[1].add_count(first), totals[2].add_count(alike)];
    }
    let (shared, first, alike) = (totals[0].store().0, totals[1].store().0, totals[2].store().0);
    let unlike = |alike: [u64; BUNDLE]| std::array::from_fn(|other| shared[other] - alike[other]);
    SiteCounts { shared, different: unlike(alike), first_bit: unlike(first) }
}

vectorised! {
    /// Compares sequence `lane` of one bundle with all of another. Each 64 sites take 3 planes (for
    /// bases) or 6 (for amino acids): one that marks the letters, then the bits of their codes.
    pub fn compare_sites<S: Simd>(simd: S, ours: &[Plane], lane: usize, theirs: &[Plane], planes: usize) -> SiteCounts {
        match planes {
            3 => compare_planes::<S, 3>(simd, ours, lane % BUNDLE, theirs),
            6 => compare_planes::<S, 6>(simd, ours, lane % BUNDLE, theirs),
            _ => unreachable!("codes have two bits or five"),
        }
    }
}

/// Bit `bit` of each of 64 bytes.
pub fn bit_plane(bytes: &[u8; 64], bit: usize) -> u64 {
    flag_bits(Vector(*bytes).map(|byte| byte >> bit & 1).0)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::kernel::{Width, tree::seeded};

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
