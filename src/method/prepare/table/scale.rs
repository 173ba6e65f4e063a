//! Telling counts, linear intensities and logarithms apart.

use ndarray::{ArrayView2, s};
use serde::{Deserialize, Serialize};

use crate::data::{
    Features,
    stats::{mean, quantile},
};

/// What a table's numbers are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// Read counts, or a quantifier's estimates of them
    Counts,
    /// Intensities, ratios, TPM or FPKM
    Linear,
    /// Logarithms, log ratios, or anything else that needs no transform
    Log,
}

/// Evenly spaced genes that hold about 200,000 values.
fn some_genes(table: &Features) -> ArrayView2<'_, f64> {
    let step = (table.values.len() / 200_000).clamp(1, (table.genes.len() / 200).max(1));
    table.values.slice(s![.., ..;step])
}

impl Scale {
    /// The scale that a table's values suggest.
    pub fn of(table: &Features) -> Self {
        let values: Vec<f64> = some_genes(table).iter().copied().collect();
        let [least, low, middle, high, greatest] =
            [0.0, 0.01, 0.5, 0.99, 1.0].map(|fraction| quantile(values.iter().copied(), fraction));
        let positive = values.iter().filter(|&&x| x > 0.0).count();
        let whole = values.iter().filter(|&&x| x > 0.0 && x.fract() == 0.0).count();
        // A quantifier's estimates are whole for the genes whose reads map nowhere else.
        let is_counted = 4 * whole > positive;
        let has_long_tail = greatest > 100.0 && high - middle > 2.0 * (middle - low);
        let is_ratios = least > 0.0
            && (0.5..2.0).contains(&middle)
            && high > 4.0 * low
            && (0.3..3.0).contains(&(low * high / (middle * middle)));
        if table.coordinates {
            Self::Log
        } else if is_counted && greatest > 20.0 && !table.values.iter().any(|&x| x < 0.0) {
            Self::Counts
        } else if has_long_tail || (table.genes.len() >= 50 && (is_ratios || low > 30.0)) {
            Self::Linear
        } else {
            Self::Log
        }
    }
}

/// Whether the genes lie about zero, as log ratios do, rather than each at a level of its own.
pub fn is_centred(table: &Features) -> bool {
    let genes = some_genes(table);
    let levels = genes.columns().into_iter().map(|gene| mean(gene.iter().copied()));
    mean(levels.map(|level| level * level)) < 0.6 * mean(genes.iter().map(|x| x * x))
}
