//! Finding the fields of a VCF line.

use crate::kernel::simd::{padded, vectorised};

vectorised! {
    /// Lists where each tab-separated field of `text` starts, and where a subfield after a colon is `0`.
    pub fn find_fields<S: Simd>(simd: S, text: &[u8], starts: &mut Vec<usize>, zeros: &mut Vec<usize>) {
        starts.clear();
        starts.push(0);
        zeros.clear();
        let (whole, rest) = text.as_chunks::<64>();
        let mut last = padded::<64>(rest, 0);
        last[rest.len()] = b':';
        let (mut colons_before, mut digits_before) = (0, 0);
        for (index, block) in whole.iter().chain([&last]).enumerate() {
            let mut tabs = simd.equal_bytes(block, b'\t');
            let (colons, digits) = (simd.equal_bytes(block, b':'), simd.equal_bytes(block, b'0'));
            let mut after_zero =
                (tabs | colons) & (digits << 1 | digits_before >> 63) & (colons << 2 | colons_before >> 62);
            (colons_before, digits_before) = (colons, digits);
            while after_zero != 0 {
                zeros.push(64 * index + after_zero.trailing_zeros() as usize - 1);
                after_zero &= after_zero - 1;
            }
            // Pushing four starts at a time, and dropping the spare ones, keeps the branch predictable.
            let found = starts.len() + tabs.count_ones() as usize;
            while starts.len() < found {
                starts.extend(std::array::from_fn::<usize, 4, _>(|_| {
                    let start = 64 * index + tabs.trailing_zeros() as usize + 1;
                    tabs &= tabs.wrapping_sub(1);
                    start
                }));
            }
            starts.truncate(found);
        }
    }
}
