//! Passes over one row of a distance matrix.

use crate::kernel::vectorised;

/// Enough independent values to fill four vectors of the widest kind.
const LANES: usize = 32;

#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

vectorised! {
    /// The least `row[j] - offsets[j]`, passing over NaN; infinity if there is none.
    pub fn least(row: &[f32], offsets: &[f64]) -> f64 {
        let (chunks, rest) = row.as_chunks::<LANES>();
        let (offset_chunks, offset_rest) = offsets[..row.len()].as_chunks::<LANES>();
        let mut lanes = [f64::INFINITY; LANES];
        for (chunk, offsets) in chunks.iter().zip(offset_chunks) {
            for lane in 0..LANES {
                lanes[lane] = lesser(lanes[lane], f64::from(chunk[lane]) - offsets[lane]);
            }
        }
        let rest = rest.iter().zip(offset_rest).map(|(&d, offset)| f64::from(d) - offset);
        lanes.into_iter().chain(rest).fold(f64::INFINITY, lesser)
    }
}

/// The first `j` at which `row[j] - offsets[j]` is `value`.
pub fn position(row: &[f32], offsets: &[f64], value: f64) -> usize {
    let found = row.iter().zip(offsets).position(|(&d, offset)| f64::from(d) - offset == value);
    found.expect("the value came from this row")
}
