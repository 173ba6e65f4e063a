use serde::{Deserialize, Serialize};

/// How the calls of one variant are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coding {
    /// Two bits a call, lowest first, as in a PLINK `.bed` whose A1 is ALT: `00` two ALT alleles,
    /// `01` missing, `10` one, `11` none. A haploid call is stored as a homozygote. The unused bits
    /// of the last byte may hold anything.
    Packed,
    /// A byte a call: the ALT fraction times [`Coding::BYTE_SCALE`], or [`Coding::BYTE_MISSING`].
    Bytes,
}

impl Coding {
    /// The byte of a call that is all ALT. Ploidies 1 to 6, 8, 10 and 12 divide it exactly.
    pub const BYTE_SCALE: u8 = 240;
    /// The byte of a missing call.
    pub const BYTE_MISSING: u8 = 255;
    /// The dosage of each 2-bit code.
    pub const PACKED_DOSAGES: [f32; 4] = [2.0, f32::NAN, 1.0, 0.0];
    /// The greatest ploidy that bytes tell from dosages.
    pub const MAX_PLOIDY: u8 = 12;

    /// The lowest ploidy, from 2 up, that gives all these bytes. Imputed dosages fit none, and are
    /// those of diploids.
    pub fn ploidy(calls: impl Iterator<Item = u8> + Clone) -> u8 {
        let called = calls.filter(|&call| call != Self::BYTE_MISSING);
        let fits = |ploidy: &u8| called.clone().all(|call| call % (Self::BYTE_SCALE / ploidy) == 0);
        [2, 3, 4, 5, 6, 8, 10, Self::MAX_PLOIDY].into_iter().find(fits).unwrap_or(2)
    }

    /// The bytes that one variant takes.
    pub fn row_bytes(self, samples: usize) -> usize {
        match self {
            Self::Packed => samples.div_ceil(4),
            Self::Bytes => samples,
        }
    }

    /// One sample's ALT dosage in a row, from 0 to 2 whatever its ploidy; NaN if missing.
    #[inline]
    pub fn dosage(self, row: &[u8], sample: usize) -> f32 {
        match self {
            Self::Packed => Self::PACKED_DOSAGES[usize::from(row[sample / 4] >> (sample % 4 * 2) & 3)],
            Self::Bytes if row[sample] == Self::BYTE_MISSING => f32::NAN,
            Self::Bytes => f32::from(row[sample]) / f32::from(Self::BYTE_SCALE / 2),
        }
    }

    /// Appends a packed row to `bytes`, a byte a call.
    pub fn widen(packed: &[u8], samples: usize, bytes: &mut Vec<u8>) {
        const BYTES: [u8; 4] = [Coding::BYTE_SCALE, Coding::BYTE_MISSING, Coding::BYTE_SCALE / 2, 0];
        bytes.extend(
            (0..samples).map(|sample| BYTES[usize::from(packed[sample / 4] >> (sample % 4 * 2) & 3)]),
        );
    }
}
