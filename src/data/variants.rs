use std::{collections::HashMap, ops::Range};

use serde::{Deserialize, Serialize};

use super::Table;

/// One site with two alleles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant<'a> {
    /// An index into [`Variants::contigs`].
    pub contig: u32,
    /// The position on the contig, from 1.
    pub position: u64,
    /// The id as read; it may repeat or be `.`.
    pub id: &'a str,
    /// The reference allele.
    pub reference: &'a str,
    /// The allele that dosages count.
    pub alternate: &'a str,
}

impl Variant<'_> {
    /// Whether it has no alleles, and only marks the place of a record that was not read.
    pub fn is_unread(&self) -> bool {
        self.reference == "." && self.alternate == "."
    }
}

/// A list of variants, with their text in one buffer since there are millions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variants {
    /// The names of the contigs.
    pub contigs: Vec<String>,
    contig: Vec<u32>,
    position: Vec<u64>,
    text: String,
    /// Where each variant's id, reference and alternate allele end in `text`.
    ends: Vec<[usize; 3]>,
}

impl Variants {
    /// An empty list on the given contigs.
    pub fn on(contigs: Vec<String>) -> Self {
        Self { contigs, ..Self::default() }
    }

    /// The number of variants.
    pub fn len(&self) -> usize {
        self.contig.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.contig.is_empty()
    }

    /// Appends a variant.
    pub fn push(&mut self, variant: Variant) {
        self.contig.push(variant.contig);
        self.position.push(variant.position);
        self.ends.push([variant.id, variant.reference, variant.alternate].map(|field| {
            self.text.push_str(field);
            self.text.len()
        }));
    }

    /// Appends `other`, whose contigs have the indexes `contigs` in this list.
    pub fn append(&mut self, other: &Self, contigs: &[u32]) {
        let shift = self.text.len();
        self.contig.extend(other.contig.iter().map(|&contig| contigs[contig as usize]));
        self.position.extend(&other.position);
        self.text.push_str(&other.text);
        self.ends.extend(other.ends.iter().map(|ends| ends.map(|end| end + shift)));
    }

    /// The contig and position of the variant at `index`.
    #[inline]
    pub fn locus(&self, index: usize) -> (u32, u64) {
        (self.contig[index], self.position[index])
    }

    /// The variant at `index`.
    pub fn get(&self, index: usize) -> Variant<'_> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before][2]);
        let [id, reference, alternate] = self.ends[index];
        Variant {
            contig: self.contig[index],
            position: self.position[index],
            id: &self.text[start..id],
            reference: &self.text[id..reference],
            alternate: &self.text[reference..alternate],
        }
    }

    /// The variants in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Variant<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The table `contig`, `position`, `id`, `ref`, `alt`.
    pub fn table(&self) -> Table {
        Table::default()
            .text("contig", self.iter().map(|variant| &self.contigs[variant.contig as usize]))
            .numbers("position", self.iter().map(|variant| variant.position as f64))
            .text("id", self.iter().map(|variant| variant.id))
            .text("ref", self.iter().map(|variant| variant.reference))
            .text("alt", self.iter().map(|variant| variant.alternate))
    }

    /// The variants at `indexes`, in that order.
    pub fn select(&self, indexes: &[usize]) -> Self {
        let mut selected = Self::on(self.contigs.clone());
        indexes.iter().for_each(|&index| selected.push(self.get(index)));
        selected
    }

    /// The variants in `range`, on a list of their own contigs alone.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut slice = VariantsBuilder::default();
        for variant in range.map(|index| self.get(index)) {
            let contig = slice.contig(&self.contigs[variant.contig as usize]);
            slice.variants.push(Variant { contig, ..variant });
        }
        slice.variants
    }
}

/// Numbers contigs in the order in which they appear.
#[derive(Debug, Default)]
pub struct VariantsBuilder {
    /// The variants so far.
    pub variants: Variants,
    indexes: HashMap<String, u32>,
}

impl VariantsBuilder {
    /// The index of a contig, which is added if it is new.
    pub fn contig(&mut self, name: &str) -> u32 {
        let names = &mut self.variants.contigs;
        if names.last().is_some_and(|last| last == name) {
            return names.len() as u32 - 1;
        }
        *self.indexes.entry(name.to_owned()).or_insert_with(|| {
            names.push(name.to_owned());
            names.len() as u32 - 1
        })
    }
}

/// A contig's name without a leading `chr`, in any case.
pub fn without_chr(name: &str) -> &str {
    match name.split_at_checked(3) {
        Some((prefix, rest)) if prefix.eq_ignore_ascii_case("chr") && !rest.is_empty() => rest,
        _ => name,
    }
}
