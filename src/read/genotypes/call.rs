//! What one call is worth, in whichever format it came.

use super::{ReadOptions, Tally};
use crate::data::Coding;

/// The byte of a call with `alternates` ALT alleles among `ploidy`.
pub(super) fn byte_of_alleles(alternates: usize, ploidy: usize) -> u8 {
    ((alternates * usize::from(Coding::BYTE_SCALE) + ploidy / 2) / ploidy) as u8
}

/// The byte of a dosage, which rounding may have put a little out of range.
pub(super) fn byte_of_dosage(dosage: f32, ploidy: usize) -> Result<u8, String> {
    let copies = ploidy as f32;
    if !(-0.01..=copies + 0.01).contains(&dosage) {
        return Err(format!("the dosage {dosage} is not between 0 and {ploidy}, the ploidy of its call"));
    }
    Ok((dosage.min(copies) * (f32::from(Coding::BYTE_SCALE) / copies) + 0.5) as u8)
}

/// The byte of the expected dosage, given the probabilities of 0, 1, 2... ALT alleles.
pub(super) fn byte_of_probabilities(values: impl Iterator<Item = f32> + Clone) -> Result<u8, String> {
    if values.clone().any(|value| !value.is_finite() || value < 0.0) {
        return Err("GP has a value that is no probability".into());
    }
    // Callers write equal values where they know nothing.
    let first = values.clone().next();
    if values.clone().all(|value| Some(value) == first) {
        return Ok(Coding::BYTE_MISSING);
    }
    // Before VCF 4.3 the specification asked for the phred scale.
    let is_phred = values.clone().any(|value| value > 1.01);
    let (mut total, mut alternates, mut ploidy) = (0.0, 0.0, 0);
    for (copies, value) in values.enumerate() {
        let probability = if is_phred { 10f32.powf(-value / 10.0) } else { value };
        (total, alternates, ploidy) = (total + probability, alternates + copies as f32 * probability, copies);
    }
    byte_of_dosage(alternates / total, ploidy)
}

/// The FORMAT keys besides DP that are all zeros in a call with no reads. The first that a call has
/// decides; in a record with DP, only AD stands in for it.
pub(super) const READ_KEYS: [&str; 3] = ["AD", "NR", "PL"];

/// What stands behind a call.
#[derive(Clone, Copy, Default)]
pub(super) struct Support {
    pub depth: Option<f32>,
    pub quality: Option<f32>,
    /// Whether it has no reads and was not imputed either.
    pub is_unfounded: bool,
}

impl Support {
    /// Whether the call is to be taken as missing. If so, it is counted.
    pub fn rejects(self, options: &ReadOptions, tally: &mut Tally) -> bool {
        if options.masks(self.depth, self.quality) {
            tally.masked_calls += 1;
        } else if self.is_unfounded && options.min_depth != Some(0) {
            tally.zero_depth_calls += 1;
        } else {
            return false;
        }
        true
    }
}
