//! Taking some samples out of a row, in any order.

use super::word;
use crate::kernel::{Width, simd::vectorised};

/// Copies chosen samples from row to row.
#[derive(Clone, Debug)]
pub struct SamplePicker {
    samples: Vec<usize>,
    /// A word of a packed row and the bits to take from it, for each ascending run in one word.
    steps: Vec<(usize, u64)>,
    pub(super) width: Width,
}

impl SamplePicker {
    /// A picker of these samples, in this order.
    pub fn new(samples: &[usize]) -> Self {
        let step =
            |run: &[usize]| (run[0] / 32, run.iter().fold(0, |mask, sample| mask | 3 << (sample % 32 * 2)));
        let steps = samples.chunk_by(|a, b| a < b && a / 32 == b / 32).map(step).collect();
        Self { samples: samples.to_vec(), steps, width: Width::widest() }
    }

    /// Appends the chosen calls of a row of bytes.
    pub fn pick_bytes(&self, row: &[u8], out: &mut Vec<u8>) {
        out.extend(self.samples.iter().map(|&sample| row[sample]));
    }

    /// Appends the chosen calls of a packed row.
    pub fn pick_packed(&self, row: &[u8], out: &mut Vec<u8>) {
        pick(self.width, &self.steps, row, out);
    }
}

vectorised! {
    fn pick<S: Simd>(simd: S, steps: &[(usize, u64)], row: &[u8], out: &mut Vec<u8>) {
        let (mut pending, mut filled) = (0_u64, 0);
        for &(index, mask) in steps {
            let calls = simd.extract_bits(word(row, index), mask);
            pending |= calls << filled;
            let free = 64 - filled;
            filled += mask.count_ones();
            if filled >= 64 {
                out.extend(pending.to_le_bytes());
                (pending, filled) = (calls.unbounded_shr(free), filled - 64);
            }
        }
        out.extend(&pending.to_le_bytes()[..filled.div_ceil(8) as usize]);
    }
}
