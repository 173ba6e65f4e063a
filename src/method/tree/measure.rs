//! The measures of distance, and which of them suits what.

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::{Deletion, Divergence, Substitution};
use crate::{
    Error, Result,
    data::{Distances, wording::thousands},
    method::{pairs, profiles},
    params::{default_from_flags, require},
};

/// How distances are measured.
#[derive(Args, Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Distances")]
pub struct MeasureParams {
    /// The measure of distance [default: ibs for genotypes and fst between their groups; k80 for
    /// DNA and p for proteins; euclidean for a table's samples and pearson for its genes]
    #[arg(long, value_name = "NAME", value_parser = Measure::names(), ignore_case = true)]
    pub distance: Option<String>,
    /// Which columns of an alignment count [default: complete, unless that wastes most of them]
    #[arg(long, value_name = "KIND")]
    pub deletion: Option<Deletion>,
    /// Give no distances or tree for more samples than this [default: 50000 in `run`, else 200000]
    #[arg(long, value_name = "N")]
    pub max_leaves: Option<usize>,
    /// For Fst, take a sample's alleles as independent, as `--as-is` does
    #[arg(skip)]
    pub independent_alleles: bool,
}
default_from_flags!(MeasureParams);

impl MeasureParams {
    /// Checks the ranges.
    pub fn check(&self) -> Result<()> {
        let names = Measure::names();
        let is_known = |name: &String| names.iter().any(|known| known.matches(name, true));
        require(self.distance.iter().all(is_known), "--distance", &format!("one of {}", listed(&names)))?;
        let rule = format!("at most {}", thousands(Distances::MAX_ITEMS));
        require(self.max_leaves.is_none_or(|most| most <= Distances::MAX_ITEMS), "--max-leaves", &rule)
    }

    /// The measure that was asked for, if it is a `T`.
    pub fn named<T: ValueEnum>(&self) -> Option<T> {
        T::from_str(self.distance.as_ref()?, true).ok()
    }

    /// The measure that was asked for, which must be a `T` to suit `data`, or else `default`.
    pub(super) fn choose<T: ValueEnum>(&self, default: T, data: &str) -> Result<T> {
        let Some(name) = &self.distance else { return Ok(default) };
        let choices = listed(&names_of::<T>());
        let problem = format!("--distance {name} does not suit {data}; choose from {choices}");
        self.named().ok_or(Error::Usage(problem))
    }
}

/// A measure of distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The input was a matrix of distances.
    Given,
    /// Between samples' genotypes.
    Genotypes(pairs::Metric),
    /// Between groups' allele frequencies.
    Frequencies(Divergence),
    /// Between aligned sequences.
    Sequences(Substitution),
    /// Between rows of numbers.
    Profiles(profiles::Metric),
}

type Name = clap::builder::PossibleValue;

fn names_of<T: ValueEnum>() -> Vec<Name> {
    T::value_variants().iter().filter_map(T::to_possible_value).collect()
}

fn listed(names: &[Name]) -> String {
    names.iter().map(Name::get_name).collect::<Vec<_>>().join(", ")
}

impl Measure {
    fn names() -> Vec<Name> {
        let mut names: Vec<Name> = Vec::new();
        let kinds = [
            names_of::<pairs::Metric>(),
            names_of::<Divergence>(),
            names_of::<Substitution>(),
            names_of::<profiles::Metric>(),
        ];
        for name in kinds.into_iter().flatten() {
            if names.iter().all(|known| known.get_name() != name.get_name()) {
                names.push(name);
            }
        }
        names
    }
}
