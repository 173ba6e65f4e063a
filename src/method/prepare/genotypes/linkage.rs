//! The r² of two variants, whatever their coding.

use crate::{
    data::{Coding, Genotypes},
    kernel::{
        Width,
        genotypes::{BitRow, ByteRow, bit_moments, load_bits},
    },
};

/// A variant, ready to be compared with many others.
#[derive(Debug, Default)]
pub(super) struct Loaded<'a> {
    bits: BitRow,
    bytes: Option<ByteRow<'a>>,
}

impl<'a> Loaded<'a> {
    /// Takes a variant in place of the one held so far.
    pub fn load(mut self, genotypes: &'a Genotypes, variant: usize) -> Self {
        let row = genotypes.row(variant);
        match genotypes.coding() {
            Coding::Packed => load_bits(Width::widest(), &mut self.bits, row, genotypes.samples().len()),
            Coding::Bytes => self.bytes = Some(ByteRow::new(Width::widest(), row)),
        }
        self
    }

    /// The squared correlation of the dosages of the samples called at both.
    #[inline]
    pub fn r2(&self, width: Width, other: &Self) -> f64 {
        match self.bytes.as_ref().zip(other.bytes.as_ref()) {
            Some((a, b)) => a.moments(width, b).r2(),
            None => bit_moments(width, &self.bits, &other.bits).r2(),
        }
    }
}
