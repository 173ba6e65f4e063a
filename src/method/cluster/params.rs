use std::{fmt, str::FromStr};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    params::{default_from_flags, require},
};

/// The most clusters that may be asked for or found.
pub(super) const MAX_CLUSTERS: usize = 1000;

/// How clusters are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// A Gaussian mixture
    Gmm,
    /// k-means
    Kmeans,
    /// Regions of high density
    Dbscan,
}

/// The shapes that a mixture's components may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Covariance {
    /// One variance for each component
    Spherical,
    /// A variance on each axis for each component
    Diagonal,
    /// One matrix for all components
    Tied,
    /// A matrix for each component
    Full,
}

impl Covariance {
    /// The name that its flag takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Spherical => "spherical",
            Self::Diagonal => "diagonal",
            Self::Tied => "tied",
            Self::Full => "full",
        }
    }

    pub(super) fn has_products(self) -> bool {
        matches!(self, Self::Tied | Self::Full)
    }
}

/// The tails of a mixture's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tails {
    /// Every component is a Gaussian
    Normal,
    /// A component becomes a Student's t where that lowers BIC
    Adaptive,
}

/// What chooses among mixtures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Criterion {
    /// The Bayesian information criterion
    Bic,
    /// BIC with a penalty for clusters that overlap
    Icl,
}

/// Numbers of clusters, both ends included: `3` or `1..12`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "serde_json::Value")]
pub struct KRange {
    /// The fewest.
    pub least: usize,
    /// The most.
    pub most: usize,
}

impl KRange {
    /// Exactly `k`.
    pub fn only(k: usize) -> Self {
        Self { least: k, most: k }
    }

    pub(super) fn contains(self, k: usize) -> bool {
        (self.least..=self.most).contains(&k)
    }
}

impl FromStr for KRange {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (least, most) = text.split_once("..").unwrap_or((text, text));
        let number =
            |text: &str| text.parse().map_err(|_| "give a number such as 3, or a range such as 1..12");
        Ok(Self { least: number(least)?, most: number(most)? })
    }
}

impl TryFrom<serde_json::Value> for KRange {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> std::result::Result<Self, Self::Error> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl fmt::Display for KRange {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.least == self.most {
            return write!(formatter, "{}", self.least);
        }
        write!(formatter, "{}..{}", self.least, self.most)
    }
}

impl From<KRange> for String {
    fn from(range: KRange) -> Self {
        range.to_string()
    }
}

/// How samples are clustered.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Clusters")]
pub struct ClusterParams {
    /// How clusters are found
    #[arg(id = "cluster-method", long = "cluster-method", value_name = "METHOD", default_value = "gmm")]
    pub method: Method,
    /// The number of clusters, or a range such as 1..12 to choose from [default: as many as gaps separate]
    #[arg(short, long, value_name = "K")]
    pub k: Option<KRange>,
    /// How many leading PCs or latent axes are clustered [default: those that show the most structure]
    #[arg(id = "cluster-axes", long = "cluster-axes", value_name = "N")]
    pub axes: Option<usize>,
    /// The shape of a mixture's components [default: the one that fits best]
    #[arg(long, value_name = "SHAPE")]
    pub covariance: Option<Covariance>,
    /// The tails of a mixture's components [default: adaptive, or normal if --covariance is given]
    #[arg(long, value_name = "TAILS")]
    pub tails: Option<Tails>,
    /// What chooses among mixtures
    #[arg(long, value_name = "NAME", default_value = "bic")]
    pub criterion: Criterion,
    /// Random starts of k-means or of a mixture, of which the best is kept
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub restarts: usize,
    /// The most steps of k-means or EM from one start
    #[arg(
        id = "cluster-max-iterations",
        long = "cluster-max-iterations",
        value_name = "N",
        default_value_t = 1000
    )]
    pub max_iterations: usize,
    /// The most samples on which K is chosen; the chosen clusters are then fitted to all
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    pub search_samples: usize,
    /// Keep the mixture's components as they are: join none that lack a gap, and divide none on its own PCs
    #[arg(long)]
    pub no_substructure: bool,
    /// The radius of a neighbourhood in DBSCAN [default: chosen from the distances to neighbours]
    #[arg(long, value_name = "DISTANCE")]
    pub eps: Option<f64>,
    /// The samples within that radius, itself included, that put a sample in a cluster's core
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub min_points: usize,
    /// Measure each cluster's stability on this many resamples [default: 10 in `run`, else none]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "20")]
    pub stability: Option<usize>,
}
default_from_flags!(ClusterParams);

impl ClusterParams {
    /// Checks the ranges, and that no flag belongs to another method.
    pub fn check(&self) -> Result<()> {
        let rising = |k: KRange| 1 <= k.least && k.least <= k.most && k.most <= MAX_CLUSTERS;
        require(self.k.is_none_or(rising), "-k", "a number or a rising range, from 1 to 1000")?;
        require(self.axes != Some(0), "--cluster-axes", "at least 1")?;
        require((1..=10_000).contains(&self.restarts), "--restarts", "from 1 to 10000")?;
        require(self.max_iterations >= 1, "--cluster-max-iterations", "at least 1")?;
        require(self.search_samples >= 100, "--search-samples", "at least 100")?;
        require(self.eps.is_none_or(|eps| eps > 0.0 && eps.is_finite()), "--eps", "above 0")?;
        require(self.min_points >= 2, "--min-points", "at least 2")?;
        require(self.stability.is_none_or(|resamples| resamples <= 10_000), "--stability", "at most 10000")?;
        let (is_gmm, is_dbscan) = (self.method == Method::Gmm, self.method == Method::Dbscan);
        require(is_gmm || self.covariance.is_none(), "--covariance", "left out unless the method is gmm")?;
        require(is_gmm || self.tails.is_none(), "--tails", "left out unless the method is gmm")?;
        require(is_dbscan || self.eps.is_none(), "--eps", "left out unless the method is dbscan")?;
        require(!is_dbscan || self.k.is_none(), "-k", "left out with dbscan, which finds the number itself")
    }

    /// How few clusters the components may be joined into; `None` if they are not joined.
    pub(super) fn min_clusters(&self) -> Option<usize> {
        (self.method == Method::Gmm && !self.no_substructure).then(|| self.k.map_or(1, |range| range.least))
    }

    pub(super) fn tails(&self) -> Tails {
        self.tails.unwrap_or(if self.covariance.is_none() { Tails::Adaptive } else { Tails::Normal })
    }

    /// The covariances to try. A whole matrix is tried unasked only if the points could estimate it.
    pub(super) fn covariances(&self, (points, axes): (usize, usize)) -> Vec<Covariance> {
        let worth_trying = |covariance: &Covariance| match covariance {
            Covariance::Spherical => true,
            Covariance::Diagonal => axes > 1,
            Covariance::Tied => axes == 1 || axes <= 64 && points >= 10 * axes,
            Covariance::Full => (2..=64).contains(&axes) && points >= 10 * axes,
        };
        let all = Covariance::value_variants().iter().copied();
        self.covariance.map_or_else(|| all.filter(worth_trying).collect(), |covariance| vec![covariance])
    }
}
