//! Counting the sites at which aligned sequences differ.

use crate::kernel::vectorised;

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
#[expect(clippy::needless_range_loop, reason = "the index is a vector lane")]
fn compare<const PLANES: usize>(ours: &[Plane], lane: usize, theirs: &[Plane]) -> SiteCounts {
    let mut counts = SiteCounts::default();
    for (ours, theirs) in ours.as_chunks::<PLANES>().0.iter().zip(theirs.as_chunks::<PLANES>().0) {
        let ours: [u64; PLANES] = std::array::from_fn(|plane| ours[plane][lane % BUNDLE]);
        for other in 0..BUNDLE {
            let shared = ours[0] & theirs[0][other];
            let different = (1..PLANES).fold(0, |bits, plane| bits | (ours[plane] ^ theirs[plane][other]));
            counts.shared[other] += u64::from(shared.count_ones());
            counts.different[other] += u64::from((shared & different).count_ones());
            counts.first_bit[other] += u64::from((shared & (ours[1] ^ theirs[1][other])).count_ones());
        }
    }
    counts
}

vectorised! {
    /// Compares sequence `lane` of one bundle with all of another. Each 64 sites take 3 planes (for
    /// bases) or 6 (for amino acids): one that marks the letters, then the bits of their codes.
    pub fn compare_sites(ours: &[Plane], lane: usize, theirs: &[Plane], planes: usize) -> SiteCounts {
        match planes {
            3 => compare::<3>(ours, lane, theirs),
            6 => compare::<6>(ours, lane, theirs),
            _ => unreachable!("codes have two bits or five"),
        }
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
