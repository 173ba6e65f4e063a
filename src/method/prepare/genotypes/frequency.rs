//! Allele counts of one variant.

use crate::{
    data::{Coding, Genotypes},
    kernel::{
        Width,
        genotypes::{allele_counts, byte_totals},
    },
};

/// The byte of one allele of a diploid.
const ALLELE: u64 = Coding::BYTE_SCALE as u64 / 2;

/// How common a variant is. Every sample counts as two alleles, whatever its ploidy.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frequency {
    /// The samples with a call.
    pub called: u32,
    /// The rarer allele's copies, times [`ALLELE`].
    minor: u64,
}

impl Frequency {
    pub fn of_row(coding: Coding, row: &[u8], samples: usize) -> Self {
        let (called, alternate) = match coding {
            Coding::Packed => {
                let [two, missing, one, _] = allele_counts(Width::widest(), row, samples);
                (samples as u32 - missing, (2 * u64::from(two) + u64::from(one)) * ALLELE)
            }
            Coding::Bytes => byte_totals(Width::widest(), row),
        };
        Self { called, minor: alternate.min(2 * ALLELE * u64::from(called) - alternate) }
    }

    pub fn of_all(genotypes: &Genotypes) -> Vec<Self> {
        genotypes.map_rows(|row| Self::of_row(genotypes.coding(), row, genotypes.samples().len()))
    }

    pub fn minor_count(self) -> f64 {
        self.minor as f64 / ALLELE as f64
    }

    /// 0 if no sample is called.
    pub fn minor_frequency(self) -> f64 {
        self.minor as f64 / (2 * ALLELE * u64::from(self.called.max(1))) as f64
    }

    pub fn missing_rate(self, samples: usize) -> f64 {
        (samples - self.called as usize) as f64 / samples as f64
    }
}
