//! Records with any number of alleles, and the two of them that are analysed.

use std::cmp::Reverse;

use super::call::byte_of_alleles;
use crate::data::Coding;

/// A record is lost if more than this share of its calls has an allele besides the two commonest.
const MAX_OTHER_CALLS: f64 = 0.1;
/// The alleles of a record that may be the first of a pair. It bounds the pairs of a long repeat.
const MAX_FIRST_ALLELES: usize = 4;

/// Whether an ALT is an allele, and not a stand-in for any other or for an overlapping deletion.
pub(super) fn is_allele(name: &str) -> bool {
    !matches!(name, "" | "." | "*" | "<*>" | "<NON_REF>" | "<X>")
}

/// The numbers of two alleles. Dosages count the second, which a record with one allele lacks.
pub(super) type Pair = (usize, Option<usize>);

/// The alleles of each sample's call, by number: REF is 0. A missing call has none.
#[derive(Default)]
pub(super) struct AlleleCalls {
    alleles: Vec<usize>,
    ends: Vec<usize>,
}

impl AlleleCalls {
    pub fn clear(&mut self) {
        self.alleles.clear();
        self.ends.clear();
    }

    /// Adds the next sample's call.
    pub fn push(&mut self, alleles: &[usize]) {
        self.alleles.extend_from_slice(alleles);
        self.ends.push(self.alleles.len());
    }

    fn get(&self, sample: usize) -> &[usize] {
        &self.alleles[sample.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[sample]]
    }

    /// The two commonest alleles among `samples`, and how many calls have another; `None` if too
    /// many do.
    pub fn main_pair(&self, names: &[&str], samples: &[usize]) -> Option<(Pair, usize)> {
        let mut ranked = true_alleles(names);
        let is_called =
            |call: &&[usize]| !call.is_empty() && call.iter().all(|allele| ranked.contains(allele));
        let calls: Vec<&[usize]> = samples.iter().map(|&sample| self.get(sample)).filter(is_called).collect();
        let mut copies = vec![0_usize; names.len()];
        calls.iter().copied().flatten().for_each(|&allele| copies[allele] += 1);
        // The sort is stable, so REF wins a tie.
        ranked.sort_by_key(|&allele| Reverse(copies[allele]));
        ranked.truncate(2);
        ranked.sort_unstable();
        let others = calls.iter().filter(|call| !call.iter().all(|allele| ranked.contains(allele))).count();
        let pair = (ranked[0], ranked.get(1).copied());
        (others as f64 <= MAX_OTHER_CALLS * calls.len() as f64).then_some((pair, others))
    }

    /// A byte for each sample. A call with an allele outside the pair is missing.
    pub fn bytes(&self, (first, second): Pair) -> Vec<u8> {
        let byte = |call: &[usize]| {
            let copies = |of| call.iter().filter(|&&allele| Some(allele) == of).count();
            match (copies(Some(first)), copies(second), call.len()) {
                (2, 0, 2) => 0,
                (firsts, seconds, ploidy @ 1..) if firsts + seconds == ploidy => {
                    byte_of_alleles(seconds, ploidy)
                }
                _ => Coding::BYTE_MISSING,
            }
        };
        (0..self.ends.len()).map(|sample| byte(self.get(sample))).collect()
    }
}

/// Each pair of a record's alleles that a model may have.
pub(super) fn pairs(names: &[&str]) -> Vec<Pair> {
    let alleles = true_alleles(names);
    if alleles.len() == 1 {
        return vec![(0, None)];
    }
    let with_later = |(place, &first): (usize, &usize)| {
        alleles[place + 1..].iter().map(move |&second| (first, Some(second)))
    };
    alleles.iter().enumerate().take(MAX_FIRST_ALLELES).flat_map(with_later).collect()
}

fn true_alleles(names: &[&str]) -> Vec<usize> {
    (0..names.len()).filter(|&allele| allele == 0 || is_allele(names[allele])).collect()
}

/// The number of an allele among `names`, to which it is added if it is new.
pub(super) fn number_in(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    })
}
