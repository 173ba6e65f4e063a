//! The r² of two variants, whatever their coding.

use std::ops::Range;

use crate::{
    data::{Coding, Genotypes},
    kernel::{
        Width,
        genotypes::{BitRow, BitWindow, ByteRow, bit_moments, last_linked, load_bits},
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

/// Variants in the order of their arrival, each with a label, to be searched for one that is linked.
pub(super) struct Neighbours<'a, T> {
    /// `None` where a variant was removed.
    slots: Vec<Option<(T, Option<ByteRow<'a>>)>>,
    bits: BitWindow,
    /// The slots before this one are all empty.
    start: usize,
    held: usize,
}

impl<'a, T: Copy> Neighbours<'a, T> {
    pub fn new() -> Self {
        Self { slots: Vec::new(), bits: BitWindow::default(), start: 0, held: 0 }
    }

    /// The slots in use.
    pub fn slots(&self) -> Range<usize> {
        self.start..self.slots.len()
    }

    /// The labels, the oldest first.
    pub fn labels(&self) -> impl Iterator<Item = T> {
        self.slots[self.start..].iter().flatten().map(|&(label, _)| label)
    }

    /// The label in the first of the slots.
    pub fn oldest(&self) -> Option<T> {
        self.labels().next()
    }

    /// Adds a variant. The others may get new slots.
    pub fn push(&mut self, label: T, calls: &Loaded<'a>) {
        // An empty slot costs memory before `start`, and also time after it.
        const SPARE: usize = 16;
        if self.start > self.held + SPARE || self.slots().len() > self.held + self.held / 4 + SPARE {
            let full =
                self.slots().filter(|&slot| self.slots[slot].is_some_and(|(_, bytes)| bytes.is_none()));
            full.enumerate().for_each(|(to, from)| self.bits.copy(from, to));
            self.slots.retain(Option::is_some);
            self.start = 0;
        }
        if calls.bytes.is_none() {
            self.bits.set(self.slots.len(), &calls.bits);
        }
        self.slots.push(Some((label, calls.bytes)));
        self.held += 1;
    }

    /// Empties a slot.
    pub fn remove(&mut self, slot: usize) {
        // No search goes before `start`, so the first slot's calls can stay.
        if self.slots[slot].take().is_some_and(|(_, bytes)| bytes.is_none()) && slot > self.start {
            self.bits.clear(slot);
        }
        self.held -= 1;
        while self.slots.get(self.start).is_some_and(Option::is_none) {
            self.start += 1;
        }
    }

    /// The last slot before `end` whose r² with `calls` is over `limit`, and its label.
    pub fn last_linked(&self, calls: &Loaded, end: usize, limit: f64) -> Option<(usize, T)> {
        let (width, mut slots) = (Width::widest(), self.start..end.max(self.start));
        let slot = match &calls.bytes {
            None => last_linked(width, &self.bits, slots, &calls.bits, limit),
            Some(new) => slots.rfind(|&slot| {
                self.slots[slot]
                    .and_then(|(_, old)| old)
                    .is_some_and(|old| new.moments(width, &old).r2() > limit)
            }),
        }?;
        Some((slot, self.slots[slot]?.0))
    }
}
