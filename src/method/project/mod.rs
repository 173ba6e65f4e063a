//! Placing new samples on a saved model: in its PCs and reference groups, and by each further [`Placer`].
//! No sample's result depends on the others that come with it.

mod genotypes;
mod groups;
mod matching;
mod sums;
mod table;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::{
    genotypes::Take,
    groups::ReferenceGroups,
    matching::{MatchBy, Matches},
};
use super::embed::pca::{self, PcaModel};
use crate::{
    Result,
    data::{Archive, Table},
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
    /// Do not correct the pull of new samples toward the origin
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

/// One method's part of a saved model, ready for new samples.
pub trait Placer: Sync {
    /// What it needs of the new samples' values, besides the coordinates in [`Placed`].
    fn reads(&self) -> Option<Reads<'_>>;

    /// Adds its columns, and any coordinates, to `placed`. `read` has a row for each sample.
    fn place(&self, read: Option<ArrayView2<f64>>, placed: &mut Placed) -> Result<()>;
}

/// What a [`Placer`] reads of the new samples' values.
pub enum Reads<'a> {
    /// The PCA's features, less these centres, times these weights.
    Sums(ArrayView1<'a, f64>, ArrayView2<'a, f32>),
    /// The same sums for genotypes, each divided by the total of its `shares` over the variants that are called.
    Scores(ArrayView1<'a, f64>, ArrayView2<'a, f32>, ArrayView2<'a, f32>),
    /// The normalised values of these genes.
    Genes(&'a [String]),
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
    placers: Vec<Box<dyn Placer>>,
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
    /// How much of each sample was in the fit: 1 for a fitted one, and less for its relatives. Empty
    /// without the correction for shrinkage.
    pub in_fit: Vec<f64>,
    /// Samples × axes in each of the model's spaces, by its id; 0 on an axis that was not saved.
    pub coordinates: Vec<(String, Array2<f64>)>,
    /// What the model's further parts say of each sample, such as its `cluster`.
    pub columns: Table,
    /// The most similar of the [`Projector::groups`] and its probability; `None` if it is like none.
    pub groups: Vec<Option<(usize, f64)>>,
}

impl Placed {
    /// The samples' coordinates in the space with this id.
    pub fn coordinates_in(&self, space: &str) -> Result<ArrayView2<'_, f64>> {
        let found = self.coordinates.iter().find(|(id, _)| id == space);
        found.map(|(_, values)| values.view()).ok_or_else(|| Archive::damaged(space))
    }
}

/// What is read off the new samples' values.
struct Measured {
    samples: Vec<String>,
    used: Vec<usize>,
    wanted: usize,
    /// With missing values allowed for, and shrinkage left in.
    scores: Array2<f64>,
    /// What each placer reads.
    read: Vec<Option<Array2<f64>>>,
}

impl<'a> Projector<'a> {
    /// Unpacks a model's PCs and groups, and checks that `placers` fit them.
    pub(crate) fn with_placers(
        archive: &'a Archive,
        params: ProjectParams,
        placers: Vec<Box<dyn Placer>>,
    ) -> Result<Self> {
        params.check()?;
        let has_pca = PcaModel::is_in(archive) || placers.is_empty();
        let pca = has_pca.then(|| PcaModel::from_archive(archive)).transpose()?;
        let (features, axes) = pca.as_ref().map_or((0, 0), |pca| pca.loadings.dim());
        let misfits = |reads| matches!(reads, Reads::Sums(centres, _) | Reads::Scores(centres, ..) if centres.len() != features);
        if placers.iter().filter_map(|placer| placer.reads()).any(misfits) {
            return Err(Archive::damaged("input layer"));
        }
        let groups = ReferenceGroups::from_archive(archive, axes)?;
        Ok(Self { archive, params, pca, groups, placers })
    }

    /// Whether the model takes genotypes rather than a table.
    pub fn takes_genotypes(&self) -> bool {
        PcaModel::is_of_genotypes(self.archive).unwrap_or(false)
    }

    fn place(&self, measured: Measured) -> Result<Placed> {
        let Measured { samples, used, wanted, mut scores, read } = measured;
        let mut in_fit = Vec::new();
        if let Some(pca) = self.pca.as_ref().filter(|_| !self.params.no_shrinkage_correction) {
            let correct = |(scores, &used)| pca.correct_shrinkage(scores, used as f64 / wanted as f64);
            in_fit = scores.rows_mut().into_iter().zip(&used).map(correct).collect();
        }
        let most_like = |(scores, &used)| {
            let (groups, pca) = self.groups.as_ref().zip(self.pca.as_ref()).filter(|_| used > 0)?;
            groups.most_like(scores, (&pca.noise * (wanted as f64 / used as f64 - 1.0)).view())
        };
        let rows: Vec<_> = scores.axis_iter(Axis(0)).zip(&used).collect();
        let groups = rows.into_par_iter().map(most_like).collect();
        let coordinates = vec![(pca::SPACE.id.into(), scores)];
        let mut placed =
            Placed { samples, used, wanted, in_fit, coordinates, columns: Table::default(), groups };
        for (placer, read) in self.placers.iter().zip(&read) {
            placer.place(read.as_ref().map(Array2::view), &mut placed)?;
        }
        Ok(placed)
    }
}
