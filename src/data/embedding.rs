use ndarray::{Array2, s};
use serde::{Deserialize, Serialize};

use super::{Archive, Table};

/// The method that gave an embedding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Space {
    /// Principal components.
    Pca,
    /// The latent space of a variational autoencoder.
    Vae,
    /// t-SNE.
    Tsne,
}

impl Space {
    /// The name of an axis, counted from 0: `PC1`, `vae1`, `tsne1`.
    pub fn axis_name(self, axis: usize) -> String {
        let stem = match self {
            Self::Pca => "PC",
            Self::Vae => "vae",
            Self::Tsne => "tsne",
        };
        format!("{stem}{}", axis + 1)
    }
}

/// Samples placed on a few axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Embedding {
    /// The method that gave it.
    pub space: Space,
    /// The samples.
    pub samples: Vec<String>,
    /// Samples × axes. PCA keeps more axes than it writes, for later stages.
    pub coordinates: Array2<f64>,
    /// How many leading axes are written and drawn.
    pub shown: usize,
    /// How many leading axes hold real structure: 0 if none does, `None` if that was not tested.
    pub informative: Option<usize>,
    /// Each axis's share of the whole variance; empty unless the axes are PCs.
    pub variance_fractions: Vec<f64>,
    /// What places new samples.
    pub model: Archive,
}

impl Embedding {
    /// The PCs that rest on one genomic region, such as an inversion, rather than on ancestry.
    pub fn regional(&self) -> Vec<usize> {
        self.model.setting("pca.regional").unwrap_or_default()
    }

    /// The table `sample`, `PC1`, ... of the axes that are shown.
    pub fn table(&self) -> Table {
        let shown = self.coordinates.slice(s![.., ..self.shown]);
        Table::of_samples(&self.samples).matrix(shown, |axis| self.space.axis_name(axis))
    }
}
