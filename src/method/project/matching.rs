//! Finding a model's variants among those of a new file.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::data::{Variant, Variants};

/// What identifies a variant, besides its alleles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MatchBy {
    /// Contig and position, with or without `chr`.
    Position,
    /// The id, such as an rsID; for data on another genome build.
    Id,
}

/// How a new variant's alleles compare with the model's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Alleles {
    /// The same pair, perhaps with REF and ALT exchanged, perhaps read from the other strand.
    Agree {
        swapped: bool,
        flipped: bool,
    },
    /// A/T or C/G, written as in the model: the same variant, if the strand is the same.
    Palindromic,
    /// A/T or C/G the other way round, which an exchange and a change of strand explain alike.
    Undecidable,
    Differ,
}

/// A new variant that is one of the model's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Match {
    /// Its index in the model.
    pub variant: usize,
    /// Whether its dosage counts the model's REF allele.
    pub swapped: bool,
    /// Whether it can be used only if both data sets are on one strand.
    pub palindromic: bool,
}

/// What became of the variants that were found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Matches {
    /// Those whose alleles agree and are not A/T or C/G.
    pub plain: usize,
    /// Of those, the ones with REF and ALT exchanged.
    pub swapped: usize,
    /// Of those, the ones on the other strand.
    pub flipped: usize,
    /// A/T and C/G SNPs written as in the model.
    pub palindromic: usize,
    /// A/T and C/G SNPs written the other way round, which are never used.
    pub undecidable: usize,
    /// Those with other alleles.
    pub other_alleles: usize,
    /// New variants that have the id of one of the model's, wherever they lie.
    pub same_id: usize,
}

impl Matches {
    /// Whether the other SNPs show both data sets to be on one strand, a few errors aside.
    pub fn is_one_strand(&self) -> bool {
        self.flipped * 1000 <= self.plain
    }

    /// The variants that are used.
    pub fn used(&self) -> usize {
        self.plain + if self.is_one_strand() { self.palindromic } else { 0 }
    }

    /// The A/T and C/G SNPs that are not used.
    pub fn ambiguous(&self) -> usize {
        self.plain + self.palindromic + self.undecidable - self.used()
    }
}

pub(super) struct Matcher<'a> {
    model: &'a Variants,
    by: MatchBy,
    at_position: HashMap<(&'a str, u64), Vec<usize>>,
    with_id: HashMap<&'a str, Vec<usize>>,
    /// Whether each of the model's variants has been met. If one comes twice, the first counts.
    met: Vec<bool>,
    /// Whether any record, usable or not, has been met in the place of each.
    pub listed: Vec<bool>,
    pub matches: Matches,
}

impl<'a> Matcher<'a> {
    pub fn new(model: &'a Variants, wanted: impl Fn(usize) -> bool, by: MatchBy) -> Self {
        let (mut at_position, mut with_id) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, variant) in model.iter().enumerate().filter(|&(index, _)| wanted(index)) {
            at_position.entry(site(model, variant)).or_default().push(index);
            if !matches!(variant.id, "" | ".") {
                with_id.entry(variant.id).or_default().push(index);
            }
        }
        let met = vec![false; model.len()];
        Self { model, by, at_position, with_id, listed: met.clone(), met, matches: Matches::default() }
    }

    /// The new variants that can be used, each with the model's variant that it is.
    pub fn find_all(&mut self, variants: &Variants) -> Vec<(usize, Match)> {
        let mut fits = Vec::new();
        for index in 0..variants.len() {
            fits.extend(self.best_fit(variants, index).map(|(variant, alleles)| (index, variant, alleles)));
        }
        // Of the pairs of alleles at one site, the one that fits best gets the model's variant.
        for site in fits.chunk_by_mut(|a, b| variants.locus(a.0) == variants.locus(b.0)) {
            site.sort_by_key(|&(index, _, alleles)| {
                (alleles == Alleles::Differ, is_unseen(variants.get(index).alternate), alleles.rank())
            });
        }
        let take = |(index, variant, alleles): (usize, usize, Alleles)| {
            if self.met[variant] {
                return None;
            }
            self.met[variant] = alleles != Alleles::Differ;
            Some((index, self.matches.count(variant, alleles)?))
        };
        fits.into_iter().filter_map(take).collect()
    }

    /// Of the model's variants in the place of `variants.get(index)`, the one whose alleles fit best.
    fn best_fit(&mut self, variants: &Variants, index: usize) -> Option<(usize, Alleles)> {
        let new = variants.get(index);
        let same_id = new.id.split(';').find_map(|id| self.with_id.get(id)).or(self.with_id.get(new.id));
        self.matches.same_id += usize::from(same_id.is_some());
        let at_position: &HashMap<(&str, u64), _> = &self.at_position;
        let candidates = match self.by {
            MatchBy::Position => at_position.get(&site(variants, new))?,
            MatchBy::Id => same_id?,
        };
        candidates.iter().for_each(|&variant| self.listed[variant] = true);
        let compared = candidates.iter().map(|&variant| (variant, compare(self.model.get(variant), new)));
        compared.min_by_key(|&(_, alleles)| alleles.rank()).filter(|_| !new.is_unread())
    }
}

impl Alleles {
    /// The lower, the better the fit.
    fn rank(self) -> u8 {
        match self {
            Self::Agree { swapped, flipped } => u8::from(swapped) + 2 * u8::from(flipped),
            Self::Palindromic => 0,
            Self::Undecidable => 4,
            Self::Differ => 5,
        }
    }
}

impl Matches {
    fn count(&mut self, variant: usize, alleles: Alleles) -> Option<Match> {
        match alleles {
            Alleles::Agree { swapped, flipped } => {
                self.plain += 1;
                self.swapped += usize::from(swapped);
                self.flipped += usize::from(flipped);
                return Some(Match { variant, swapped, palindromic: false });
            }
            Alleles::Palindromic => {
                self.palindromic += 1;
                return Some(Match { variant, swapped: false, palindromic: true });
            }
            Alleles::Undecidable => self.undecidable += 1,
            Alleles::Differ => self.other_alleles += 1,
        }
        None
    }
}

/// The contig, less any `chr`, and the position.
fn site<'a>(variants: &'a Variants, variant: Variant) -> (&'a str, u64) {
    let name = variants.contigs[variant.contig as usize].as_str();
    let bare = name
        .split_at_checked(3)
        .filter(|(chr, _)| chr.eq_ignore_ascii_case("chr"))
        .map_or(name, |(_, rest)| rest);
    (if bare == "MT" { "M" } else { bare }, variant.position)
}

fn complement(allele: &str) -> Option<&'static str> {
    let pairs = [("A", "T"), ("T", "A"), ("C", "G"), ("G", "C")];
    pairs.iter().find(|(base, _)| base.eq_ignore_ascii_case(allele)).map(|&(_, other)| other)
}

/// PLINK writes 0 for an allele that no sample has.
fn is_unseen(allele: &str) -> bool {
    matches!(allele, "0" | ".")
}

fn compare(model: Variant, new: Variant) -> Alleles {
    let is = |new: &str, model: &str| new.eq_ignore_ascii_case(model);
    let reads = |reference, alternate| {
        (is(new.reference, reference) && (is(new.alternate, alternate) || is_unseen(new.alternate)))
            || (is_unseen(new.reference) && is(new.alternate, alternate))
    };
    let swapped = |reference, alternate| {
        [false, true]
            .into_iter()
            .find(|&swap| if swap { reads(alternate, reference) } else { reads(reference, alternate) })
    };
    let on_this_strand = swapped(model.reference, model.alternate);
    let on_the_other =
        complement(model.reference).zip(complement(model.alternate)).and_then(|(r, a)| swapped(r, a));
    match (on_this_strand, on_the_other) {
        (Some(false), Some(_)) => Alleles::Palindromic,
        (Some(true), Some(_)) => Alleles::Undecidable,
        (Some(swapped), None) => Alleles::Agree { swapped, flipped: false },
        (None, Some(swapped)) => Alleles::Agree { swapped, flipped: true },
        (None, None) => Alleles::Differ,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variant(alleles: &str) -> Variant<'_> {
        let (reference, alternate) = alleles.split_once('/').unwrap();
        Variant { contig: 0, position: 1, id: ".", reference, alternate }
    }

    #[test]
    fn alleles_are_swapped_or_flipped_but_never_guessed() {
        let agree = |swapped, flipped| Alleles::Agree { swapped, flipped };
        for (model, new, expected) in [
            ("A/G", "a/g", agree(false, false)),
            ("A/G", "G/A", agree(true, false)),
            ("A/G", "T/C", agree(false, true)),
            ("A/G", "C/T", agree(true, true)),
            ("A/G", "G/0", agree(true, false)),
            ("A/G", "A/C", Alleles::Differ),
            ("A/G", "0/0", Alleles::Differ),
            ("AT/A", "AT/A", agree(false, false)),
            ("A/T", "A/T", Alleles::Palindromic),
            ("C/G", "G/C", Alleles::Undecidable),
        ] {
            assert_eq!(compare(variant(model), variant(new)), expected, "{model} {new}");
        }
    }
}
