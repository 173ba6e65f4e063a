//! Placing new samples on a saved model: in its PCs, latent space, clusters and reference groups.
//! No sample's result depends on the others that come with it.

mod genotypes;
mod groups;
mod matching;
mod sums;
mod table;

use ndarray::{Array2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::{
    genotypes::Take,
    groups::ReferenceGroups,
    matching::{MatchBy, Matches},
};
use super::{
    cluster::{Assignment, ClusterModel},
    embed::{pca::PcaModel, vae::Encoder},
};
use crate::{
    Result,
    data::{Archive, Space},
    params::{default_from_flags, require},
};

/// How new samples are placed.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Projection")]
pub struct ProjectParams {
    /// What identifies a variant, besides its alleles
    #[arg(long, value_name = "KEY", default_value = "position")]
    pub match_by: MatchBy,
    /// Refuse an input that has less than this share of the model's variants or genes
    #[arg(long, value_name = "SHARE", default_value_t = 0.1)]
    pub min_overlap: f64,
    /// Take the model's variants that the input lacks as 0/0, for a VCF that lists only non-reference sites
    #[arg(long)]
    pub absent_is_reference: bool,
    /// Do not correct the pull of new samples toward the origin; right for samples that the model was fitted on
    #[arg(long)]
    pub no_shrinkage_correction: bool,
}
default_from_flags!(ProjectParams);

impl ProjectParams {
    /// Checks the parameters' ranges.
    pub fn check(&self) -> Result<()> {
        require((0.0..=1.0).contains(&self.min_overlap), "--min-overlap", "from 0 to 1")
    }
}

/// A saved model, ready for new samples.
///
/// ```
/// use popscape::{Silent, method::project::Projector, read};
///
/// let archive = read::model::read("test-data/models/format1.safetensors".as_ref())?;
/// let projector = Projector::new(&archive, Default::default())?;
/// let paths = ["test-data/models/new.vcf.gz".into()];
/// let (placed, _) = projector.place_genotypes(|take| {
///     read::genotypes::for_each_batch(&paths, &Default::default(), &Silent, take).map(drop)
/// })?;
/// assert!(placed.groups.iter().all(Option::is_some));
/// # Ok::<(), popscape::Error>(())
/// ```
pub struct Projector<'a> {
    archive: &'a Archive,
    params: ProjectParams,
    /// The PCs; `None` if a table was clustered as it is.
    pub pca: Option<PcaModel>,
    /// The groups of the reference's sample sheet.
    pub groups: Option<ReferenceGroups>,
    encoder: Option<Encoder>,
    clusters: Option<ClusterModel>,
}

/// New samples, placed. The rows of a sample with nothing [`used`](Self::used) mean nothing.
#[derive(Clone, Debug)]
pub struct Placed {
    /// The samples.
    pub samples: Vec<String>,
    /// How many of the model's variants or genes each has a value for.
    pub used: Vec<usize>,
    /// How many the model has.
    pub wanted: usize,
    /// Samples × all the model's PCs; 0 on an axis that was not saved.
    pub scores: Array2<f64>,
    /// Samples × latent axes, if the model has a VAE.
    pub latent: Option<Array2<f64>>,
    /// The clusters, if the model has them.
    pub clusters: Option<Assignment>,
    /// The most similar of the [`Projector::groups`] and its probability; `None` if it is like none.
    pub groups: Vec<Option<(usize, f64)>>,
}

/// What is read off the new samples' values.
struct Measured {
    samples: Vec<String>,
    used: Vec<usize>,
    wanted: usize,
    /// With missing values allowed for, and shrinkage left in.
    scores: Array2<f64>,
    /// The input of an encoder that reads the values and not their PCs.
    encoder_sums: Option<Array2<f64>>,
    /// The table on which clusters were fitted, if they were fitted on one.
    clustered: Option<Array2<f64>>,
}

impl<'a> Projector<'a> {
    /// Unpacks a model and checks that its parts fit together.
    pub fn new(archive: &'a Archive, params: ProjectParams) -> Result<Self> {
        params.check()?;
        let clusters =
            archive.has("cluster.model").then(|| ClusterModel::from_archive(archive)).transpose()?;
        let has_pca = archive.has("pca.input") || clusters.is_none();
        let pca = has_pca.then(|| PcaModel::from_archive(archive)).transpose()?;
        let (features, axes) = pca.as_ref().map_or((0, 0), |pca| pca.loadings.dim());
        let encoder = Encoder::from_archive(archive)?;
        if encoder
            .as_ref()
            .and_then(Encoder::projection)
            .is_some_and(|(centres, _)| centres.len() != features)
        {
            return Err(Archive::damaged("vae.input"));
        }
        let groups = ReferenceGroups::from_archive(archive, axes)?;
        Ok(Self { archive, params, pca, groups, encoder, clusters })
    }

    /// Whether the model takes genotypes rather than a table.
    pub fn takes_genotypes(&self) -> bool {
        PcaModel::is_of_genotypes(self.archive).unwrap_or(false)
    }

    fn place(&self, measured: Measured) -> Result<Placed> {
        let Measured { samples, used, wanted, mut scores, encoder_sums, clustered } = measured;
        if let Some(pca) = self.pca.as_ref().filter(|_| !self.params.no_shrinkage_correction) {
            scores /= &pca.shrinkage;
        }
        let encode = |encoder: &Encoder| encoder.encode(encoder_sums.as_ref().unwrap_or(&scores).view());
        let latent = self.encoder.as_ref().map(encode).transpose()?;
        let assign = |clusters: &ClusterModel| {
            let points = match clusters.space {
                Some(Space::Pca) => Some(&scores),
                Some(Space::Vae) => latent.as_ref(),
                _ => clustered.as_ref(),
            };
            clusters.assign(points.ok_or_else(|| Archive::damaged("cluster.model"))?.view())
        };
        let clusters = self.clusters.as_ref().map(assign).transpose()?;
        let most_like = |(scores, &used)| {
            let (groups, pca) = self.groups.as_ref().zip(self.pca.as_ref()).filter(|_| used > 0)?;
            groups.most_like(scores, (&pca.noise * (wanted as f64 / used as f64 - 1.0)).view())
        };
        let rows: Vec<_> = scores.axis_iter(Axis(0)).zip(&used).collect();
        let groups = rows.into_par_iter().map(most_like).collect();
        Ok(Placed { samples, used, wanted, scores, latent, clusters, groups })
    }
}
