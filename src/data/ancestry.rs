use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Table;

/// The share of each sample's genome that comes from each of K ancestries. The ancestries are
/// numbered from 0 here and from 1 in every output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ancestry {
    /// The samples.
    pub samples: Vec<String>,
    /// Samples × ancestries. A row sums to 1, but for rounding.
    pub fractions: Array2<f64>,
    /// The samples that the ancestries were fitted on, in order. The others were placed afterwards.
    pub fitted: Vec<usize>,
}

impl Ancestry {
    /// The number of ancestries.
    pub fn k(&self) -> usize {
        self.fractions.ncols()
    }

    /// The column of an ancestry: `q1`.
    pub fn column(ancestry: usize) -> String {
        format!("q{}", ancestry + 1)
    }

    /// Fractions to the four decimals that they can be known to at best.
    pub fn rounded(fractions: Array2<f64>) -> Array2<f64> {
        fractions.mapv_into(|fraction| (fraction * 1e4).round() / 1e4)
    }

    /// The table `sample`, `q1`, ...
    pub fn table(&self) -> Table {
        Table::of_samples(&self.samples).matrix(self.fractions.view(), Self::column)
    }
}
