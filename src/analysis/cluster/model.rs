//! The clusters' part of a saved model.

use ndarray::ArrayView2;

use crate::{
    Result,
    analysis::recipe::ModelPart,
    data::{Archive, Clustering, Features, Space},
    method::{
        cluster::ClusterModel,
        project::{Placed, Placer, Reads},
    },
};

const GENES: &str = "cluster.genes";

/// Records the table that was clustered as it is, and how it was normalised.
pub fn add_table(archive: &mut Archive, table: &Features) {
    archive.merge(&table.model);
    archive.put_names(GENES, &table.genes);
}

impl ModelPart for Clustering {
    /// Clusters of dosages are not saved: the mean dosages of a small cluster are genotypes.
    fn archive(&self) -> Option<&Archive> {
        (self.space.is_some() || self.model.has(GENES)).then_some(&self.model)
    }

    fn reads(&self) -> Option<&Space> {
        self.space.as_ref()
    }
}

struct SavedClusters {
    model: ClusterModel,
    /// The genes of a table that was clustered as it is.
    genes: Option<Vec<String>>,
}

pub fn placer(archive: &Archive) -> Result<Option<Box<dyn Placer>>> {
    let Some(model) = ClusterModel::from_archive(archive)? else { return Ok(None) };
    let genes = model.space.is_none().then(|| archive.names(GENES)).transpose()?;
    Ok(Some(Box::new(SavedClusters { model, genes })))
}

impl Placer for SavedClusters {
    fn reads(&self) -> Option<Reads<'_>> {
        self.genes.as_deref().map(Reads::Genes)
    }

    fn place(&self, genes: Option<ArrayView2<f64>>, placed: &mut Placed) -> Result<()> {
        let assigned = match &self.model.space {
            Some(space) => self.model.assign(placed.coordinates_in(space)?)?,
            None => self.model.assign(genes.ok_or_else(|| Archive::damaged(GENES))?)?,
        };
        let labels = || assigned.labels.iter().enumerate();
        placed.columns = std::mem::take(&mut placed.columns)
            .counts("cluster", labels().map(|(_, label)| label + 1))
            .numbers(
                "cluster_probability",
                labels().map(|(sample, &label)| assigned.memberships[[sample, label]]),
            );
        Ok(())
    }
}
