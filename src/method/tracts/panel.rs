//! The calls of some of the samples, laid out for the kernels.

use crate::{
    Error, Result,
    data::{Coding, Genotypes},
    kernel::{
        Width,
        genotypes::{SamplePicker, allele_counts, pack_bytes},
        tracts::{LANES, Lanes},
    },
};

/// The byte of one allele of a diploid.
const ALLELE: u8 = Coding::BYTE_SCALE / 2;

/// Some samples, in batches of [`LANES`]. Their dosages are rounded to diploid calls.
pub(super) struct Panel<'a> {
    genotypes: &'a Genotypes,
    pub samples: Vec<usize>,
    picker: SamplePicker,
}

/// A panel's calls at one variant.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Counts {
    pub called: u32,
    pub heterozygous: u32,
    /// The copies of the ALT allele.
    pub alternate: u32,
}

impl Counts {
    pub fn sum(counts: impl Iterator<Item = Self>) -> Self {
        counts.fold(Self::default(), |a, b| Self {
            called: a.called + b.called,
            heterozygous: a.heterozygous + b.heterozygous,
            alternate: a.alternate + b.alternate,
        })
    }

    /// The frequency of the ALT allele; 0 if there is no call.
    pub fn frequency(self) -> f32 {
        self.alternate as f32 / (2 * self.called.max(1)) as f32
    }

    pub fn minor_frequency(self) -> f32 {
        self.frequency().min(1.0 - self.frequency())
    }
}

/// A panel's calls at some variants.
pub(super) struct Calls {
    /// For each batch, a word of packed calls for each variant.
    pub batches: Vec<Vec<u64>>,
    /// For each variant.
    pub counts: Vec<Counts>,
}

impl<'a> Panel<'a> {
    pub fn new(genotypes: &'a Genotypes, samples: Vec<usize>) -> Self {
        Self { genotypes, picker: SamplePicker::new(&samples), samples }
    }

    pub fn batches(&self) -> usize {
        self.samples.len().div_ceil(LANES)
    }

    /// For each batch, `value` of each sample's place in the panel, and `spare` in the lanes left over.
    pub fn lanes(&self, spare: f32, value: impl Fn(usize) -> f32) -> Vec<Lanes> {
        let of_place = |place| if place < self.samples.len() { value(place) } else { spare };
        (0..self.batches()).map(|batch| Lanes::from_fn(|lane| of_place(batch * LANES + lane))).collect()
    }

    pub fn read(&self, variants: impl ExactSizeIterator<Item = usize>) -> Calls {
        let mut batches: Vec<_> = (0..self.batches()).map(|_| Vec::with_capacity(variants.len())).collect();
        let mut row = Vec::new();
        let read_one = |variant| {
            let counts = self.read_row(variant, &mut row);
            for (words, bytes) in batches.iter_mut().zip(row.as_chunks().0) {
                words.push(u64::from_le_bytes(*bytes));
            }
            counts
        };
        let counts = variants.map(read_one).collect();
        Calls { batches, counts }
    }

    /// Sets `row` to the packed calls at a variant, in whole words, and counts them.
    pub fn read_row(&self, variant: usize, row: &mut Vec<u8>) -> Counts {
        let (stored, length) = (self.genotypes.row(variant), self.batches() * size_of::<u64>());
        row.clear();
        if self.genotypes.coding() == Coding::Packed {
            self.picker.pick_packed(stored, row);
            row.resize(length, 0);
        } else {
            let round = |byte: u8| match byte {
                Coding::BYTE_MISSING => byte,
                _ => (byte / (ALLELE / 2)).div_ceil(2) * ALLELE,
            };
            let rounded: Vec<u8> = self.samples.iter().map(|&sample| round(stored[sample])).collect();
            row.resize(length, 0);
            pack_bytes(Width::widest(), &rounded, row);
        }
        let [two, _, one, none] = allele_counts(Width::widest(), row, self.samples.len());
        Counts { called: two + one + none, heterozygous: one, alternate: 2 * two + one }
    }
}

/// Lets a streamed file drop the rows from the least of `variants` to the greatest.
pub(super) fn done_with(genotypes: &Genotypes, variants: impl Iterator<Item = usize> + Clone) {
    if let (Some(first), Some(last)) = (variants.clone().min(), variants.max()) {
        genotypes.done_with(first..last + 1);
    }
}

/// Refuses polyploids: the models follow two chromosomes.
pub(super) fn require_diploids(genotypes: &Genotypes) -> Result<()> {
    // The calls of ploidies 3 to 6 and 8 are all multiples of these, and imputed dosages are not.
    let is_whole =
        |byte: u8| byte == Coding::BYTE_MISSING || [30, 40, 48].iter().any(|step| byte.is_multiple_of(*step));
    if genotypes.coding() == Coding::Bytes && genotypes.rows().flatten().all(|&byte| is_whole(byte)) {
        let is_diploid = |&byte: &u8| byte == Coding::BYTE_MISSING || byte.is_multiple_of(ALLELE);
        if !genotypes.rows().flatten().all(is_diploid) {
            let cause = "tracts are found along two chromosomes, and some samples are polyploid; leave those out with --remove";
            return Err(Error::Unsuitable(cause.into()));
        }
    }
    Ok(())
}
