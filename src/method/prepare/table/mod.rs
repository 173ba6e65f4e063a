//! Normalising an expression table, and choosing its genes.

mod absence;
mod adjust;
mod batch;
mod corrections;
mod depth;
mod depth_trend;
mod dispersion;
mod filter;
mod model;
mod scale;
#[cfg(test)]
mod tests;
mod transform;

use std::borrow::Cow;

pub use absence::Gaps;
pub use adjust::{Adjustments, Centre};
pub use batch::Batches;
pub use corrections::Corrections;
pub use depth::Depths;
pub use filter::{GeneCount, GeneFilters, most_variable};
pub use model::{model_genes, normalise_like, with_genes_recorded};
pub use scale::{Scale, Zeros, is_centred};
use serde::{Deserialize, Serialize};
pub use transform::{Curve, NormalisationMethod, Transform};

use crate::{
    Error, Result,
    data::{Counts, Features, wording::count},
    params::default_from_flags,
};

/// How a table is normalised, filtered and adjusted.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Tables")]
pub struct Normalisation {
    /// What a table's numbers are [default: told from their values]
    #[arg(long, value_name = "SCALE")]
    pub scale: Option<Scale>,
    /// How to normalise them [default: vst for counts, log or scaled-log for linear values]
    #[arg(long, alias = "normalize", value_name = "METHOD")]
    pub normalise: Option<NormalisationMethod>,
    /// What a zero stands for [default: missing, if no small value lies between it and the others]
    #[arg(long, value_name = "MEANING")]
    pub zeros: Option<Zeros>,
    /// What a missing value stands for [default: low, if faint genes have the most gaps]
    #[arg(long, value_name = "MEANING")]
    pub gaps: Option<Gaps>,
    /// The filters on genes.
    #[command(flatten)]
    #[serde(flatten)]
    pub filters: GeneFilters,
    /// The centring and scaling.
    #[command(flatten)]
    #[serde(flatten)]
    pub adjustments: Adjustments,
}
default_from_flags!(Normalisation);

/// A normalised table, and how it came about.
#[derive(Clone, Debug)]
pub struct Normalised {
    /// The samples and genes that are left.
    pub table: Features,
    /// What the numbers were taken for.
    pub scale: Scale,
    /// What the zeros were taken for.
    pub zeros: Zeros,
    /// The transform that was fitted.
    pub transform: Transform,
    /// What was then done about gaps, depth and batches.
    pub corrections: Corrections,
    /// For each gene as read, why it was dropped.
    pub dropped: Vec<Option<&'static str>>,
}

impl Normalised {
    /// Each reason for dropping genes, with the number that it took.
    pub fn losses(&self) -> Vec<(&'static str, usize)> {
        tally(&self.dropped)
    }
}

impl Normalisation {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        self.filters.check()
    }

    /// Drops empty samples and constant genes, transforms, corrects, filters and adjusts.
    ///
    /// ```
    /// use popscape::{data::Features, method::prepare::table::{Normalisation, Scale}};
    ///
    /// let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
    /// let counts = ndarray::array![[10.0, 100.0, 0.0], [40.0, 400.0, 0.0]];
    /// let table = Features::new(names(&["a", "b"]), names(&["g1", "g2", "g3"]), counts);
    /// let normalised = Normalisation::default().apply(&table)?;
    /// assert_eq!(normalised.scale, Scale::Counts);
    /// assert_eq!(normalised.dropped, [None, None, Some("all zero")]);
    /// # Ok::<(), popscape::Error>(())
    /// ```
    pub fn apply(&self, read: &Features) -> Result<Normalised> {
        self.apply_removing(read, None)
    }

    /// As [`Self::apply`], with `batches` removed before the genes are filtered.
    pub fn apply_removing(&self, read: &Features, batches: Option<Batches>) -> Result<Normalised> {
        self.check()?;
        let scale = self.scale_of(read)?;
        let zeros = self.zeros.unwrap_or_else(|| Zeros::of(read, scale));
        let read = zeros_as_gaps(read, zeros == Zeros::Missing);
        let read = without_empty_samples(&read, scale)?;
        let transform = Transform::fit(read.values.view(), scale, self.normalise);
        let factors = transform.depths.as_ref().map(|depths| &depths.factors[..]);
        if factors.is_some_and(|factors| !factors.iter().all(|factor| factor.is_normal())) {
            return Err(Error::Data(
                "a sample has no positive value, so it has no size factor; give --normalise log or none"
                    .into(),
            ));
        }

        let mut dropped = self.filters.flaws(read.values.view());
        let mut table = read.select_genes(&kept(&dropped, &dropped)?);
        let factors_of_counts = factors.filter(|_| scale == Scale::Counts);
        table.counted = scale == Scale::Counts;
        table.counts = factors_of_counts.map(|factors| Counts {
            values: table.values.mapv(|count| count as f32),
            size_factors: factors.to_vec(),
        });
        table.depths = factors_of_counts.map(<[f64]>::to_vec).or_else(|| transform.libraries.clone());
        table.unit = transform.unit().map(str::to_owned);
        transform.curve.apply(&mut table.values, factors);
        // A method that is asked for by name gives what its authors' program does.
        let trend_factors = factors_of_counts.filter(|_| self.normalise.is_none());
        let corrections = Corrections::fit(&mut table, self.gaps, trend_factors, batches)?;

        let (corrected_genes, failures) = (table.genes.clone(), self.filters.failures(table.values.view()));
        if failures.iter().any(Option::is_some) {
            let still_kept = dropped.iter_mut().filter(|why| why.is_none());
            still_kept.zip(&failures).for_each(|(why, failure)| *why = *failure);
            table = table.select_genes(&kept(&failures, &dropped)?);
        }
        let gene_adjustments = self.adjustments.adjust_genes(&mut table.values);
        self.adjustments.adjust_samples(&mut table.values);

        let mut done = Normalised { table, scale, zeros, transform, corrections, dropped };
        done.table.model =
            model::save(&done, (&read.genes, &corrected_genes), &self.adjustments, gene_adjustments);
        Ok(Normalised { table: with_genes_recorded(done.table), ..done })
    }

    fn scale_of(&self, read: &Features) -> Result<Scale> {
        let needs_counts =
            matches!(self.normalise, Some(NormalisationMethod::Vst | NormalisationMethod::Tmm));
        let stated = self.scale.or(needs_counts.then_some(Scale::Counts));
        let negative = || read.values.indexed_iter().find(|&(_, &x)| x < 0.0);
        if let Some(((sample, gene), x)) =
            (needs_counts || stated == Some(Scale::Counts)).then(negative).flatten()
        {
            let (sample, gene) = (&read.samples[sample], &read.genes[gene]);
            return Err(Error::Data(format!(
                "{gene} is {x} in {sample}, so these are not counts; leave out --scale and --normalise"
            )));
        }
        Ok(stated.unwrap_or_else(|| Scale::of(read)))
    }
}

fn without_empty_samples(read: &Features, scale: Scale) -> Result<Cow<'_, Features>> {
    let is_measured = |&x: &f64| if scale == Scale::Log { !x.is_nan() } else { x > 0.0 };
    let samples: Vec<usize> =
        (0..read.samples.len()).filter(|&sample| read.values.row(sample).iter().any(is_measured)).collect();
    match samples.len() {
        found @ (0 | 1) => Err(Error::Data(format!(
            "the table has {} with values, and at least 2 are needed; give all the samples' files together",
            count(found, "sample")
        ))),
        found if found == read.samples.len() => Ok(Cow::Borrowed(read)),
        _ => Ok(Cow::Owned(read.select(&samples, &Vec::from_iter(0..read.genes.len())))),
    }
}

fn zeros_as_gaps(read: &Features, are_missing: bool) -> Cow<'_, Features> {
    let mut table = Cow::Borrowed(read);
    if are_missing {
        table.to_mut().values.mapv_inplace(|x| if x == 0.0 { f64::NAN } else { x });
    }
    table
}

/// The genes that have no reason to go. If there is none, the error tallies `all_reasons`.
fn kept(reasons: &[Option<&str>], all_reasons: &[Option<&'static str>]) -> Result<Vec<usize>> {
    if reasons.contains(&None) {
        return Ok((0..reasons.len()).filter(|&gene| reasons[gene].is_none()).collect());
    }
    let describe = |(why, genes)| format!("{why}: {}", count(genes, "gene"));
    let losses = tally(all_reasons).into_iter().map(describe).collect::<Vec<_>>().join("; ");
    Err(Error::Data(format!("no gene is left to compare the samples on ({losses})")))
}

fn tally(reasons: &[Option<&'static str>]) -> Vec<(&'static str, usize)> {
    let mut reasons: Vec<&str> = reasons.iter().flatten().copied().collect();
    reasons.sort_by_key(|why| (why.starts_with("--"), *why));
    reasons.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect()
}
