//! Ancestry fractions under the admixture model of Pritchard, Stephens and Donnelly (2000), by maximum
//! likelihood as in ADMIXTURE (Alexander, Novembre and Lange 2009).
//!
//! `search` tries each K. A `fit` takes its `start` from the PCs, and `solve` iterates it in `passes`
//! over the calls. `anchor` then moves the ancestries onto the unadmixed samples, and `place` gives the
//! samples that were left out their fractions. `model` does that for new samples.

mod anchor;
mod anderson;
mod fit;
mod matching;
mod model;
mod passes;
mod place;
mod residuals;
mod search;
mod simplex;
mod solve;
mod start;
mod supervised;
mod variation;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

pub use self::{
    model::AncestryModel,
    residuals::{POOR_FIT, residual_correlations},
    search::MAX_SEARCHED_K,
};
use super::cluster::KRange;
use crate::{
    Result,
    data::{Embedding, Genotypes, Kinship, SpillPolicy},
    params::{default_from_flags, require},
};

/// The most ancestries that may be asked for.
const MAX_K: usize = 50;

/// How ancestry fractions are estimated.
///
/// ```
/// use popscape::{Dataset, Runtime, data::SpillPolicy, method::ancestry::{AncestryParams, Cohort}};
///
/// let runtime = Runtime::default();
/// let data = popscape::prepare(&popscape::open(&["test-data/genotypes/kg500.vcf.gz"], runtime)?, runtime)?;
/// let pcs = popscape::pca(&data, &Default::default(), runtime)?;
/// let Dataset::Genotypes(genotypes) = &data.selected else { unreachable!() };
/// let spill = SpillPolicy { memory: runtime.memory, scratch: &std::env::temp_dir() };
/// let cohort = Cohort { genotypes, pcs: &pcs, kinship: data.kinship.as_ref(), spill };
/// let found = AncestryParams::default().fit(&cohort, runtime)?;
/// assert!(found.chosen().k() >= 4);
/// # Ok::<(), popscape::Error>(())
/// ```
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Ancestry")]
pub struct AncestryParams {
    /// The number of ancestries, or a range such as 2..8 to choose from [default: as many as improve
    /// the prediction of held-out calls]
    #[arg(id = "ancestry-k", long = "ancestry-k", value_name = "K")]
    pub k: Option<KRange>,
    /// Starts for each K, of which the likeliest is kept [default: 3 for the chosen K and 1 for the others;
    /// 1 with --maximum-likelihood]
    #[arg(id = "ancestry-restarts", long = "ancestry-restarts", value_name = "N")]
    pub restarts: Option<usize>,
    /// Give ADMIXTURE's answer, in which unadmixed samples seem a little admixed; --as-is implies it
    #[arg(long)]
    pub maximum_likelihood: bool,
}
default_from_flags!(AncestryParams);

impl AncestryParams {
    /// Checks the parameters' ranges.
    pub fn check(&self) -> Result<()> {
        let rising = |k: KRange| 1 <= k.least && k.least <= k.most && k.most <= MAX_K;
        let rule = format!("a number or a rising range, from 1 to {MAX_K}");
        require(self.k.is_none_or(rising), "the number of ancestries", &rule)?;
        let are_few = |restarts| (1..=1000).contains(&restarts);
        require(self.restarts.is_none_or(are_few), "--ancestry-restarts", "from 1 to 1000")
    }
}

/// The samples, and what is known of them.
#[derive(Clone, Copy)]
pub struct Cohort<'a> {
    /// Their calls.
    pub genotypes: &'a Genotypes,
    /// Their PCs on those calls. The ancestries are fitted on the samples that the PCs were.
    pub pcs: &'a Embedding,
    /// Their relatives.
    pub kinship: Option<&'a Kinship>,
    /// Where copies of the calls go.
    pub spill: SpillPolicy<'a>,
}

/// The fits for a range of K.
#[derive(Clone, Debug)]
pub struct Fits {
    /// By rising K. An ancestry keeps its column from one to the next.
    pub by_k: Vec<Fit>,
    /// The index of the one that was chosen.
    pub chosen: usize,
    /// The variants that were used.
    pub variants: Vec<usize>,
    /// The samples that the chosen one was fitted on.
    pub fitted: Vec<usize>,
    /// On how many of them K was chosen.
    pub searched: usize,
}

impl Fits {
    /// The fit at the chosen K.
    pub fn chosen(&self) -> &Fit {
        &self.by_k[self.chosen]
    }
}

/// The fit for one K.
#[derive(Clone, Debug)]
pub struct Fit {
    /// Samples × ancestries.
    pub fractions: Array2<f32>,
    /// Variants × ancestries: the frequency of the ALT allele.
    pub frequencies: Array2<f32>,
    /// The greatest that was reached on the fitted samples, before any ancestry was anchored.
    pub log_likelihood: f64,
    /// Half the mean deviance of calls that were held out; NaN if none was.
    pub held_out_error: f64,
    /// Whether the iterations came to rest.
    pub converged: bool,
    /// How many ancestries were moved onto their unadmixed samples.
    pub anchored: usize,
    /// The starts that lost.
    pub restarts: Vec<Restart>,
    /// The variance of a call: 1 for outbred diploids, 2 for inbred lines or haploids, less for polyploids.
    pub dispersion: f64,
    /// Ancestries × ancestries: what the noise in the frequencies adds to a new sample's curvatures.
    noise: Array2<f64>,
}

impl Fit {
    /// The number of ancestries.
    pub fn k(&self) -> usize {
        self.fractions.ncols()
    }
}

/// A start that ended no higher than the one that was kept.
#[derive(Clone, Copy, Debug)]
pub struct Restart {
    /// By how much its log-likelihood was lower.
    pub shortfall: f64,
    /// Whether it ended with other ancestries.
    pub differs: bool,
}
