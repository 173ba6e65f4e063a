use std::borrow::Cow;

use ndarray::{Array2, s};
use serde::{Deserialize, Serialize};

use super::{Archive, Table, wording::count};

/// What the axes of an embedding are called. Each method that gives one has such a constant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Space {
    /// What model files know it by.
    pub id: Cow<'static, str>,
    /// The title of its plots.
    pub title: Cow<'static, str>,
    /// What comes before an axis's number in a table.
    pub column: Cow<'static, str>,
    /// What comes before it in a plot.
    pub label: Cow<'static, str>,
    /// What a sentence calls one axis; `None` if the axes mean nothing apart.
    pub axis: Option<Cow<'static, str>>,
    /// The flag that asks for more axes, if one does.
    pub flag: Option<Cow<'static, str>>,
}

impl Space {
    /// The column of an axis, counted from 0: `PC1`, `vae1`, `tsne1`.
    pub fn axis_name(&self, axis: usize) -> String {
        format!("{}{}", self.column, axis + 1)
    }

    /// Some of its axes, as a message gives them: `12 PCs`.
    pub fn describe(&self, axes: usize) -> String {
        self.axis.as_ref().map_or_else(|| format!("the {}", self.title), |axis| count(axes, axis))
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
    /// The samples that the axes were fitted on, in order. The others were placed afterwards.
    pub fitted: Vec<usize>,
    /// The axes that rest on a few loci, such as an inversion or a sex chromosome, rather than on ancestry.
    pub regional: Vec<usize>,
    /// The features that carry those axes, where they are scattered over the genome.
    pub regional_features: Vec<usize>,
    /// Each axis's share of the whole variance; empty unless the axes are PCs.
    pub variance_fractions: Vec<f64>,
    /// What places new samples.
    pub model: Archive,
}

impl Embedding {
    /// The table `sample`, `PC1`, ... of the axes that are shown.
    pub fn table(&self) -> Table {
        let shown = self.coordinates.slice(s![.., ..self.shown]);
        Table::of_samples(&self.samples).matrix(shown, |axis| self.space.axis_name(axis))
    }
}
