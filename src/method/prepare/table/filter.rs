//! Choosing genes: Cluster 3.0's filters, and the most variable.

use std::{fmt, str::FromStr};

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{Features, stats::ascending},
    params::{default_from_flags, require},
};

/// Filters on genes, applied after the transform and before any centring.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Gene filters")]
pub struct GeneFilters {
    /// Keep genes that have a value in at least this share of the samples
    #[arg(long, value_name = "FRACTION", default_value_t = 0.0)]
    pub min_present: f64,
    /// Keep genes whose standard deviation is at least this
    #[arg(long, value_name = "X", default_value_t = 0.0)]
    pub min_sd: f64,
    /// Keep genes whose absolute value reaches this in --min-abs-samples samples
    #[arg(long, value_name = "X", default_value_t = 0.0)]
    pub min_abs: f64,
    /// In how many samples a gene must reach --min-abs
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub min_abs_samples: usize,
    /// Keep genes whose greatest and least values differ by at least this
    #[arg(long, value_name = "X", default_value_t = 0.0)]
    pub min_range: f64,
}
default_from_flags!(GeneFilters);

impl GeneFilters {
    pub(super) fn check(&self) -> Result<()> {
        require((0.0..=1.0).contains(&self.min_present), "--min-present", "from 0 to 1")?;
        let limits =
            [("--min-sd", self.min_sd), ("--min-abs", self.min_abs), ("--min-range", self.min_range)];
        let is_valid = |limit: f64| (0.0..f64::INFINITY).contains(&limit);
        limits.into_iter().try_for_each(|(flag, limit)| require(is_valid(limit), flag, "0 or more"))
    }

    /// For each gene of samples × genes as read, why it cannot be used, if it cannot.
    pub(super) fn flaws(&self, values: ArrayView2<f64>) -> Vec<Option<&'static str>> {
        let judge = |gene: &GeneSummary| {
            let is_sparse = (gene.present as f64 / values.nrows() as f64) < self.min_present;
            gene.flaw().or(is_sparse.then_some("--min-present"))
        };
        GeneSummary::of_genes(values, 0.0).iter().map(judge).collect()
    }

    /// For each transformed gene, the first of the other filters that it fails.
    pub(super) fn failures(&self, values: ArrayView2<f64>) -> Vec<Option<&'static str>> {
        let judge = |gene: &GeneSummary| {
            let tests = [
                (gene.variance().sqrt() >= self.min_sd, "--min-sd"),
                (gene.large >= self.min_abs_samples, "--min-abs"),
                (gene.greatest - gene.least >= self.min_range, "--min-range"),
            ];
            tests.into_iter().find(|(passes, _)| !passes).map(|(_, flag)| flag)
        };
        if [self.min_sd, self.min_abs, self.min_range] == [0.0; 3] {
            return vec![None; values.ncols()];
        }
        GeneSummary::of_genes(values, self.min_abs).iter().map(judge).collect()
    }
}

/// How one gene's values vary.
#[derive(Clone, Copy, Debug, Default)]
struct GeneSummary {
    present: usize,
    large: usize,
    least: f64,
    greatest: f64,
    /// The sums are of differences from the first value, which keeps their precision.
    first: f64,
    sum: f64,
    squares: f64,
}

impl GeneSummary {
    /// A summary of each column, with a count of its values that are at least `large` in size.
    fn of_genes(values: ArrayView2<f64>, large: f64) -> Vec<Self> {
        let empty = Self { least: f64::MAX, greatest: f64::MIN, ..Self::default() };
        let mut summaries = vec![empty; values.ncols()];
        summaries.par_chunks_mut(256).zip(values.axis_chunks_iter(Axis(1), 256)).for_each(
            |(summaries, band)| {
                for row in band.rows() {
                    let present = summaries.iter_mut().zip(row).filter(|(_, x)| !x.is_nan());
                    present.for_each(|(gene, &x)| gene.add(x, large));
                }
            },
        );
        summaries
    }

    fn add(&mut self, x: f64, large: f64) {
        if self.present == 0 {
            self.first = x;
        }
        self.present += 1;
        self.large += usize::from(x.abs() >= large);
        (self.least, self.greatest) = (self.least.min(x), self.greatest.max(x));
        self.sum += x - self.first;
        self.squares += (x - self.first).powi(2);
    }

    /// The sum of squares about the mean.
    fn scatter(&self) -> f64 {
        (self.squares - self.sum * self.sum / self.present as f64).max(0.0)
    }

    fn variance(&self) -> f64 {
        self.scatter() / (self.present.max(2) - 1) as f64
    }

    /// Why the gene cannot tell samples apart, if it cannot.
    fn flaw(&self) -> Option<&'static str> {
        match self.present {
            0 | 1 => Some("fewer than two values"),
            _ if self.least < self.greatest => None,
            _ if self.least == 0.0 => Some("all zero"),
            _ => Some("constant"),
        }
    }
}

/// A number of genes, or all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Spelled", into = "Spelled")]
pub enum GeneCount {
    /// Every gene.
    All,
    /// At most so many.
    Top(usize),
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelled {
    Number(usize),
    Word(String),
}

impl FromStr for GeneCount {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let top = text.parse().ok().filter(|&genes| genes >= 2).map(Self::Top);
        (text == "all").then_some(Self::All).or(top).ok_or("give `all` or a number of 2 or more")
    }
}

impl fmt::Display for GeneCount {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::All => formatter.write_str("all"),
            Self::Top(genes) => genes.fmt(formatter),
        }
    }
}

impl TryFrom<Spelled> for GeneCount {
    type Error = &'static str;

    fn try_from(spelled: Spelled) -> std::result::Result<Self, Self::Error> {
        match spelled {
            Spelled::Number(genes) => genes.to_string().parse(),
            Spelled::Word(word) => word.parse(),
        }
    }
}

impl From<GeneCount> for Spelled {
    fn from(count: GeneCount) -> Self {
        match count {
            GeneCount::All => Self::Word(count.to_string()),
            GeneCount::Top(genes) => Self::Number(genes),
        }
    }
}

/// The `count` genes that vary most, in the table's order, among those with `min_values` or more.
/// Genes are ranked by their sum of squares about the mean, so that one with few values is not chosen
/// on a chance extreme.
pub fn most_variable(table: &Features, count: GeneCount, min_values: usize) -> Vec<usize> {
    let GeneCount::Top(count) = count else { return (0..table.genes.len()).collect() };
    let negated = |gene: &GeneSummary| if gene.present < min_values { f64::NAN } else { -gene.scatter() };
    let mut genes =
        ascending(&Vec::from_iter(GeneSummary::of_genes(table.values.view(), 0.0).iter().map(negated)));
    genes.truncate(count);
    genes.sort_unstable();
    genes
}
