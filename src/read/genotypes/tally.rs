use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    data::{Families, Removals, Unit, wording::some_of},
};

/// Why a record is not read, in the order in which the reasons are tried.
#[derive(Clone, Copy, Debug)]
pub(super) enum Skip {
    Excluded,
    NegativePosition,
    Filtered,
    NoAlternate,
    Multiallelic,
    NoCalls,
}

const SKIPS: [(&str, Option<&str>); 6] = [
    ("in excluded regions", Some("--exclude-region")),
    ("that a negative position marks as unused", None),
    ("whose FILTER is not PASS", Some("--keep-filtered")),
    ("with no ALT allele", None),
    ("with more than two alleles", None),
    ("with no GT, DS or GP", None),
];

/// What reading met, kept and dropped. Records outside the chosen regions are not counted, since an
/// index passes over them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// Every sample of the input, and whether it was read.
    pub samples: Vec<(String, bool)>,
    /// Their families.
    pub families: Families,
    /// The entries of the keep and remove lists that name no sample.
    pub strays: Vec<String>,
    /// The variants that were read.
    pub variants: usize,
    /// Those of them that were read as dosages.
    pub dosage_variants: usize,
    /// The calls that were taken as missing because they have no reads.
    pub zero_depth_calls: usize,
    /// The calls that the depth and quality limits took as missing.
    pub masked_calls: usize,
    /// The calls that were taken as missing because they have a rare third allele.
    pub third_allele_calls: usize,
    skipped: [usize; SKIPS.len()],
}

impl Tally {
    pub(super) fn skip(&mut self, reason: Skip) {
        self.skipped[reason as usize] += 1;
    }

    /// The samples that were read.
    pub fn kept(&self) -> impl Iterator<Item = &String> {
        self.samples.iter().filter(|(_, kept)| *kept).map(|(name, _)| name)
    }

    /// Where each sample that was read from the file `first` is among those that `other` read from
    /// `path`. They must be the same samples.
    pub fn columns_in(&self, other: &Self, path: &Path, first: &Path) -> Result<Vec<usize>> {
        let columns: HashMap<&String, usize> = other.kept().zip(0..).collect();
        let wanted: HashSet<&String> = self.kept().collect();
        let differences = [
            ("lacks", some_of(self.kept().filter(|name| !columns.contains_key(name)))),
            ("adds", some_of(other.kept().filter(|name| !wanted.contains(name)))),
        ];
        let found = differences.iter().filter(|(_, names)| !names.is_empty());
        let found = found.map(|(verb, names)| format!("{verb} {names}")).collect::<Vec<_>>().join(" and ");
        if found.is_empty() {
            return Ok(self.kept().map(|name| columns[name]).collect());
        }
        let first = first.display();
        Err(Error::in_file(
            path,
            format!("its samples are not those of {first}: it {found}; choose the shared ones with --keep"),
        ))
    }

    /// The records that were read or skipped.
    pub fn records(&self) -> usize {
        self.variants + self.skipped.iter().sum::<usize>()
    }

    /// Adds the counts of other variants of the same samples.
    pub fn add(&mut self, other: &Self) {
        self.variants += other.variants;
        self.dosage_variants += other.dosage_variants;
        self.zero_depth_calls += other.zero_depth_calls;
        self.third_allele_calls += other.third_allele_calls;
        self.masked_calls += other.masked_calls;
        self.skipped.iter_mut().zip(other.skipped).for_each(|(total, more)| *total += more);
    }

    /// The samples and records that were dropped, by reason.
    pub fn removals(&self) -> Removals {
        let mut removals = Removals::default();
        let kept = self.kept().count();
        if kept < self.samples.len() {
            removals.push(
                "by the sample lists",
                Some("--keep, --remove, --sample-batch"),
                Unit::Sample,
                self.samples.len(),
                kept,
            );
        }
        let mut remaining = self.records();
        for ((step, flag), skipped) in SKIPS.into_iter().zip(self.skipped).filter(|&(_, skipped)| skipped > 0)
        {
            removals.push(step, flag, Unit::Variant, remaining, remaining - skipped);
            remaining -= skipped;
        }
        removals
    }
}
