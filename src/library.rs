//! The library's front. Each function runs the commands' own stages, so it gives their numbers.

use std::path::Path;

use crate::{
    Error, Result, Runtime,
    analysis::{
        cluster::{Cluster, Coordinates},
        genotypes::{Filter, FindRelatives, Prune, ReadGenotypes},
        heatmap::ClusterTable,
        pca::{Pcs, PrincipalComponents},
        recipe::Matrix,
        table::{Normalise, ReadTable, TopGenes},
        tree::{BuildTree, Measured},
        vae::TrainVae,
    },
    data::{Clustering, Embedding, Features, Genotypes, Heatmap, Kinship, Tree},
    method::{
        cluster::ClusterParams,
        embed::{pca::PcaParams, vae::VaeParams},
        profiles::HeatmapParams,
        tree::{TreeMethod, TreeParams},
    },
    params::{defaults, require},
    read::format::{self, Format},
};

/// Genotypes or a table.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "a program holds a handful")]
pub enum Dataset {
    /// Genotypes.
    Genotypes(Genotypes),
    /// Measurements, such as gene expression.
    Table(Features),
}

impl Dataset {
    fn matrix(&self) -> Matrix<'_> {
        match self {
            Self::Genotypes(genotypes) => Matrix::Genotypes(genotypes),
            Self::Table(table) => Matrix::Table(table),
        }
    }
}

/// A data set made ready for the analyses.
#[derive(Debug)]
pub struct Prepared {
    /// The genotypes after the filters, or the normalised table.
    pub all: Dataset,
    /// What samples are compared on: the common, pruned variants, or the most variable genes.
    pub selected: Dataset,
    /// For genotypes, the relatives.
    pub kinship: Option<Kinship>,
}

/// Reads genotypes or a table, in any format that the commands take.
pub fn open(paths: &[impl AsRef<Path>], runtime: Runtime) -> Result<Dataset> {
    let paths: Vec<_> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
    require(!paths.is_empty(), "paths", "one file or more")?;
    match format::detect(&paths[0])? {
        Format::Genotypes => runtime.run(&ReadGenotypes { paths, ..defaults() }, ()).map(Dataset::Genotypes),
        Format::Table => runtime.run(&ReadTable { paths, ..defaults() }, ()).map(Dataset::Table),
        _ => Err(Error::in_file(&paths[0], "this holds neither genotypes nor a table")),
    }
}

/// Filters and prunes genotypes and finds the relatives, or normalises a table and picks its genes.
pub fn prepare(data: &Dataset, runtime: Runtime) -> Result<Prepared> {
    Ok(match data {
        Dataset::Genotypes(read) => {
            let all = runtime.run(&Filter::default(), (read, None))?;
            let pruned = runtime.run(&Prune::default(), (&all, Some(read)))?;
            let kinship = Some(runtime.run(&FindRelatives::default(), (&pruned,))?);
            Prepared { all: Dataset::Genotypes(all), selected: Dataset::Genotypes(pruned), kinship }
        }
        Dataset::Table(read) => {
            let all = runtime.run(&defaults::<Normalise>(), (read, None))?;
            let top = runtime.run(&defaults::<TopGenes>(), (&all,))?;
            Prepared { all: Dataset::Table(all), selected: Dataset::Table(top), kinship: None }
        }
    })
}

/// The principal components, with the further axes that [`vae`] and [`cluster`] may draw on.
pub fn pca(data: &Prepared, params: &PcaParams, runtime: Runtime) -> Result<Embedding> {
    let stage =
        PrincipalComponents { params: PcaParams { spare_axes: true, ..params.clone() }, ..defaults() };
    Ok(runtime.run(&stage, (data.selected.matrix(), data.kinship.as_ref()))?.0)
}

/// The samples in the latent space of a variational autoencoder. `pcs` is what [`pca`] gave.
pub fn vae(data: &Prepared, pcs: &Embedding, params: &VaeParams, runtime: Runtime) -> Result<Embedding> {
    let (stage, pcs) = (TrainVae { params: params.clone(), ..defaults() }, Pcs(pcs.clone()));
    Ok(runtime.run(&stage, (data.selected.matrix(), Some(&pcs), data.kinship.as_ref()))?.0)
}

/// Clusters of the samples, on what [`pca`] or [`vae`] gave.
pub fn cluster(
    data: &Prepared,
    on: &Embedding,
    params: &ClusterParams,
    runtime: Runtime,
) -> Result<Clustering> {
    let genotypes = if let Dataset::Genotypes(genotypes) = &data.selected { Some(genotypes) } else { None };
    runtime.run(&Cluster { params: params.clone() }, (Coordinates::Embedding(on), genotypes, None))
}

/// A tree of the samples.
pub fn tree(data: &Prepared, method: TreeMethod, params: &TreeParams, runtime: Runtime) -> Result<Tree> {
    let measured = match (&data.all, &data.selected) {
        (_, Dataset::Table(table)) | (Dataset::Table(table), _) => Measured::Table(table),
        (Dataset::Genotypes(genotypes), _) => Measured::Genotypes(genotypes),
    };
    Ok(runtime.run(&BuildTree { method, params: params.clone(), ..defaults() }, (measured, None, None))?.tree)
}

/// A table clustered both ways, with its gene modules.
pub fn heatmap(data: &Prepared, params: &HeatmapParams, runtime: Runtime) -> Result<Heatmap> {
    let Dataset::Table(table) = &data.all else {
        return Err(Error::Data("a heatmap needs a table of measurements".into()));
    };
    runtime.run(&ClusterTable { params: params.clone(), ..defaults() }, (table, None, None, None))
}
