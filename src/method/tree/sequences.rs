//! Distances between aligned sequences.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Progress, Result,
    data::{Alignment, Distances},
    kernel::{
        Width,
        tree::{BUNDLE, Plane, bit_plane, compare_sites},
    },
};

/// How differences between sequences become a distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Substitution {
    /// The share of sites that differ.
    P,
    /// Jukes and Cantor (1969): all changes are equally likely.
    Jc69,
    /// Kimura (1980): transitions and transversions each have a rate.
    K80,
}

impl Substitution {
    /// NaN or infinite where the sequences share no site, or differ more than chance would make them.
    fn distance(self, shared: u64, different: u64, transversions: u64) -> f32 {
        let (p, q) = (different as f64 / shared as f64, transversions as f64 / shared as f64);
        let distance = match self {
            Self::P => p,
            Self::Jc69 => -0.75 * (1.0 - p / 0.75).ln(),
            Self::K80 => -0.5 * ((1.0 - 2.0 * p + q) * (1.0 - 2.0 * q).sqrt()).ln(),
        };
        distance.abs() as f32
    }
}

/// What is done about gaps and ambiguous letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Deletion {
    /// Use only the columns in which every sequence has a letter
    Complete,
    /// Use, for each pair, the columns in which both have a letter
    Pairwise,
}

/// The columns of an alignment that distances use.
pub struct Sites<'a> {
    names: &'a [String],
    /// Whether the letters are amino acids.
    pub protein: bool,
    /// The deletion in force.
    pub deletion: Deletion,
    /// Each sequence's codes in the columns that are not the same throughout.
    varying: Vec<Vec<u8>>,
    /// The number of columns with one letter throughout, which need only be counted.
    constant: usize,
}

/// A letter's code is 1 plus twice its number; a gap's or an ambiguous letter's is 0. Purines are
/// numbered evenly, so a transversion changes the first bit.
fn codes(protein: bool) -> [u8; 256] {
    let letters: &[u8] = if protein { b"ACDEFGHIKLMNPQRSTVWYUO" } else { b"ACGT" };
    std::array::from_fn(|byte| {
        let letter = match (byte as u8).to_ascii_uppercase() {
            b'U' if !protein => b'T',
            letter => letter,
        };
        letters.iter().position(|&known| known == letter).map_or(0, |number| 2 * number as u8 + 1)
    })
}

/// Whether over 2% of the letters are neither bases nor their ambiguity codes.
fn is_protein(alignment: &Alignment) -> bool {
    let sample =
        alignment.sequences.iter().flat_map(|letters| letters.iter().step_by(1 + letters.len() / 1000));
    let letters = sample.map(u8::to_ascii_uppercase).filter(u8::is_ascii_alphabetic);
    let (all, foreign) = letters.fold((0usize, 0usize), |(all, foreign), letter| {
        (all + 1, foreign + usize::from(matches!(letter, b'E' | b'F' | b'I' | b'L' | b'P' | b'Q')))
    });
    50 * foreign > all
}

/// Complete deletion, unless scattered gaps or one fragment would waste most of the alignment.
fn suitable_deletion(coded: &[Vec<u8>], complete_columns: usize) -> Deletion {
    let mut letters: Vec<usize> =
        coded.par_iter().map(|codes| codes.iter().filter(|&&code| code > 0).count()).collect();
    letters.sort_unstable();
    let wasteful = 2 * complete_columns < letters[0] || 4 * complete_columns < letters[letters.len() / 2];
    if wasteful { Deletion::Pairwise } else { Deletion::Complete }
}

impl<'a> Sites<'a> {
    /// Codes an alignment. Without a `deletion`, it chooses the one that suits the gaps.
    pub fn new(alignment: &'a Alignment, deletion: Option<Deletion>) -> Result<Self> {
        let columns = alignment.sequences.first().map_or(0, Vec::len);
        if columns == 0 || alignment.sequences.iter().any(|letters| letters.len() != columns) {
            return Err(Error::Data("the sequences are empty or differ in length; align them first".into()));
        }
        let protein = is_protein(alignment);
        let codes = codes(protein);
        let code = |letters: &Vec<u8>| letters.iter().map(|&letter| codes[usize::from(letter)]).collect();
        let mut coded: Vec<Vec<u8>> = alignment.sequences.par_iter().map(code).collect();

        let (mut in_all, mut in_any) = (vec![u8::MAX; columns], vec![0; columns]);
        for codes in &coded {
            in_all.iter_mut().zip(codes).for_each(|(bits, code)| *bits &= code);
            in_any.iter_mut().zip(codes).for_each(|(bits, code)| *bits |= code);
        }
        let is_complete = |column: &usize| in_all[*column] & 1 == 1;
        let deletion =
            deletion.unwrap_or_else(|| suitable_deletion(&coded, (0..columns).filter(is_complete).count()));
        let used = (0..columns).filter(|column| match deletion {
            Deletion::Complete => is_complete(column),
            Deletion::Pairwise => in_any[*column] > 0,
        });
        let (constant, varying): (Vec<usize>, Vec<usize>) =
            used.partition(|&column| in_all[column] == in_any[column]);
        if constant.is_empty() && varying.is_empty() {
            let cause = "every column has a gap or an ambiguous letter; try --deletion pairwise";
            return Err(Error::Data(cause.into()));
        }
        coded.par_iter_mut().for_each(|codes| *codes = crate::data::pick(codes, &varying));
        Ok(Self { names: &alignment.names, protein, deletion, varying: coded, constant: constant.len() })
    }

    /// The number of columns in use.
    pub fn columns(&self) -> usize {
        self.varying[0].len() + self.constant
    }

    /// The distances on the given columns, which are in order and may repeat.
    pub fn distances(
        &self,
        model: Substitution,
        columns: &[usize],
        progress: &dyn Progress,
    ) -> Result<Distances> {
        let varying = &columns[..columns.partition_point(|&column| column < self.varying[0].len())];
        let constant = (columns.len() - varying.len()) as u64;
        let planes = if self.protein { 6 } else { 3 };
        let bundles: Vec<Vec<Plane>> =
            self.varying.par_chunks(BUNDLE).map(|sequences| bundle(sequences, varying, planes)).collect();

        let mut distances = Distances::zeros(self.names.to_vec());
        progress.start(distances.lower.len() as u64);
        distances.rows_mut().par_chunks_mut(BUNDLE).enumerate().for_each(|(index, rows)| {
            for (other, theirs) in bundles[..=index].iter().enumerate() {
                for (lane, row) in rows.iter_mut().enumerate() {
                    let counts = compare_sites(Width::widest(), &bundles[index], lane, theirs, planes);
                    for (k, cell) in row[other * BUNDLE..].iter_mut().take(BUNDLE).enumerate() {
                        let shared = counts.shared[k] + constant;
                        *cell = model.distance(shared, counts.different[k], counts.first_bit[k]);
                    }
                }
            }
            progress.advance(rows.iter().map(|row| row.len() as u64).sum());
        });
        match distances.undefined_pair() {
            Some(pair) => Err(self.explain(pair)),
            None => Ok(distances),
        }
    }

    fn explain(&self, (a, b): (&str, &str)) -> Error {
        let codes = |name: &str| {
            self.names.iter().zip(&self.varying).find(|named| named.0 == name).map(|named| named.1)
        };
        let mut columns = codes(a).into_iter().flatten().zip(codes(b).into_iter().flatten());
        Error::Data(if self.constant > 0 || columns.any(|(a, b)| a & b & 1 == 1) {
            format!(
                "{a} and {b} differ as much as unrelated sequences; check the alignment, or use --distance p"
            )
        } else {
            format!("{a} and {b} have no column in which both have a letter; remove one of them")
        })
    }
}

/// The bit planes of up to eight sequences in the given columns.
fn bundle(sequences: &[Vec<u8>], columns: &[usize], planes: usize) -> Vec<Plane> {
    let mut bundle = vec![Plane::default(); columns.len().div_ceil(64) * planes];
    for (words, columns) in bundle.chunks_mut(planes).zip(columns.chunks(64)) {
        for (lane, sequence) in sequences.iter().enumerate() {
            let mut codes = [0; 64];
            codes.iter_mut().zip(columns).for_each(|(code, &column)| *code = sequence[column]);
            words.iter_mut().enumerate().for_each(|(bit, plane)| plane[lane] = bit_plane(&codes, bit));
        }
    }
    bundle
}
