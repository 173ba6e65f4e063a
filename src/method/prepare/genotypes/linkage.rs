//! The r² of two variants, whatever their coding.

use crate::{
    data::{Coding, Genotypes},
    kernel::{
        Width,
        genotypes::{BitRow, byte_moments},
    },
};

/// A variant, ready to be compared with many others.
#[derive(Debug, Default)]
pub(super) struct Loaded<'a> {
    bits: BitRow,
    bytes: Option<&'a [u8]>,
}

impl<'a> Loaded<'a> {
    /// Takes a variant in place of the one held so far.
    pub fn load(mut self, genotypes: &'a Genotypes, variant: usize) -> Self {
        let row = genotypes.row(variant);
        match genotypes.coding() {
            Coding::Packed => self.bits.load(Width::widest(), row, genotypes.samples().len()),
            Coding::Bytes => self.bytes = Some(row),
        }
        self
    }

    /// The squared correlation of the dosages of the samples called at both.
    #[inline]
    pub fn r2(&self, width: Width, other: &Self) -> f64 {
        match self.bytes.zip(other.bytes) {
            Some((a, b)) => byte_moments(width, a, b).r2(),
            None => self.bits.moments(width, &other.bits).r2(),
        }
    }
}
