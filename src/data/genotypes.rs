use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Mapped, Variants};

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
}

#[derive(Debug)]
enum Store {
    Owned(Vec<u8>),
    Mapped(Mapped),
}

/// Calls of samples at variants, one row of bytes a variant. Selecting variants copies no call.
#[derive(Clone, Debug)]
pub struct Genotypes {
    samples: Vec<String>,
    variants: Variants,
    coding: Coding,
    store: Arc<Store>,
    /// Where each variant's row begins in the store.
    offsets: Vec<usize>,
}

impl Genotypes {
    /// Genotypes from their rows, laid end to end.
    pub fn new(samples: Vec<String>, variants: Variants, coding: Coding, rows: Vec<u8>) -> Self {
        assert_eq!(rows.len(), variants.len() * coding.row_bytes(samples.len()));
        Self::in_store(samples, variants, coding, Store::Owned(rows), 0)
    }

    /// Genotypes whose rows stay in a file, from byte `start` on.
    pub fn mapped(
        samples: Vec<String>,
        variants: Variants,
        coding: Coding,
        file: Mapped,
        start: usize,
    ) -> Self {
        assert!(file.len() >= start + variants.len() * coding.row_bytes(samples.len()));
        Self::in_store(samples, variants, coding, Store::Mapped(file), start)
    }

    fn in_store(
        samples: Vec<String>,
        variants: Variants,
        coding: Coding,
        store: Store,
        start: usize,
    ) -> Self {
        let width = coding.row_bytes(samples.len());
        let offsets = (0..variants.len()).map(|variant| start + variant * width).collect();
        Self { samples, variants, coding, store: Arc::new(store), offsets }
    }

    /// The samples.
    pub fn samples(&self) -> &[String] {
        &self.samples
    }

    /// The variants.
    pub fn variants(&self) -> &Variants {
        &self.variants
    }

    /// How rows are coded.
    pub fn coding(&self) -> Coding {
        self.coding
    }

    /// The coded calls of one variant.
    #[inline]
    pub fn row(&self, variant: usize) -> &[u8] {
        let bytes: &[u8] = match &*self.store {
            Store::Owned(bytes) => bytes,
            Store::Mapped(file) => file,
        };
        &bytes[self.offsets[variant]..][..self.coding.row_bytes(self.samples.len())]
    }

    /// The ALT dosages of one variant, from 0 to 2; NaN where missing.
    pub fn dosages(&self, variant: usize) -> impl ExactSizeIterator<Item = f32> + '_ {
        let row = self.row(variant);
        (0..self.samples.len()).map(move |sample| self.coding.dosage(row, sample))
    }

    /// The given variants, in the given order.
    pub fn select_variants(&self, variants: &[usize]) -> Self {
        Self {
            samples: self.samples.clone(),
            variants: self.variants.select(variants),
            coding: self.coding,
            store: Arc::clone(&self.store),
            offsets: super::pick(&self.offsets, variants),
        }
    }

    /// Says that a pass has finished with these variants, so that a streamed file can let them go.
    pub fn done_with(&self, variants: Range<usize>) {
        let offsets = &self.offsets[variants];
        if let (Store::Mapped(file), Some(&first), Some(&last)) =
            (&*self.store, offsets.first(), offsets.last())
        {
            file.release(first..last);
        }
    }

    /// Whether the calls stay in a file.
    pub fn is_mapped(&self) -> bool {
        matches!(*self.store, Store::Mapped(_))
    }

    /// The bytes that the calls take.
    pub fn bytes(&self) -> u64 {
        (self.variants.len() * self.coding.row_bytes(self.samples.len())) as u64
    }
}

impl Serialize for Genotypes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rows: Vec<_> = (0..self.variants.len()).map(|v| serde_bytes::Bytes::new(self.row(v))).collect();
        (&self.samples, &self.variants, self.coding, rows).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Genotypes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (samples, variants, coding, rows): (_, _, _, Vec<&[u8]>) =
            Deserialize::deserialize(deserializer)?;
        Ok(Self::new(samples, variants, coding, rows.concat()))
    }
}
