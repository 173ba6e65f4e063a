//! Telling counts, linear intensities and logarithms apart.

use ndarray::{ArrayView1, ArrayView2, s};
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

/// What a zero in a table stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Zeros {
    /// A measurement like any other
    #[value(alias = "value", alias = "keep")]
    Values,
    /// Nothing was measured, as in mass spectrometry
    Missing,
}

/// Where zeros are measured, values up to this are common too.
const SMALL: f64 = 30.0;
/// No table of read counts lacks values below this.
const MAX_LEAST_COUNT: f64 = 1000.0;
/// Fewer genes say little about the shape of a table's values.
const MIN_GENES: usize = 50;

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
        let is_counted = 4 * whole > positive
            && values.iter().any(|&x| x > 0.0 && x < MAX_LEAST_COUNT)
            && !zeros_stand_apart(table, SMALL);
        let has_long_tail = greatest > 100.0 && high - middle > 2.0 * (middle - low);
        let is_ratios = least > 0.0
            && (0.5..2.0).contains(&middle)
            && high > 4.0 * low
            && (0.3..3.0).contains(&(low * high / (middle * middle)));
        let is_declared = table.counted && table.unit.is_none();
        if table.coordinates {
            Self::Log
        } else if is_declared || (is_counted && greatest > 20.0 && !table.values.iter().any(|&x| x < 0.0)) {
            Self::Counts
        } else if has_long_tail || (table.genes.len() >= MIN_GENES && (is_ratios || low > 30.0)) {
            Self::Linear
        } else {
            Self::Log
        }
    }
}

impl Zeros {
    /// What the zeros of a table on this scale seem to be.
    pub fn of(table: &Features, scale: Scale) -> Self {
        let small = if scale == Scale::Log { SMALL.log2() } else { SMALL };
        let may_be_gaps = scale != Scale::Counts && !table.coordinates;
        if may_be_gaps && zeros_stand_apart(table, small) { Self::Missing } else { Self::Values }
    }
}

/// Whether next to no value lies between the zeros and `small`, as when an instrument reports
/// nothing below its limit of detection.
fn zeros_stand_apart(table: &Features, small: f64) -> bool {
    let genes = some_genes(table);
    let seen = genes.columns().into_iter().filter(|gene| gene.iter().any(|&x| x > 0.0));
    let zeros = seen.flatten().filter(|&&x| x == 0.0).count();
    let positive = genes.iter().filter(|&&x| x > 0.0).count();
    let between = genes.iter().filter(|&&x| x > 0.0 && x <= small).count();
    // Scaled counts have such a gap too, but many genes of a sample then share the value of one read.
    let has_unit = |sample: &ArrayView1<f64>| {
        let positive = || sample.iter().copied().filter(|&x| x > 0.0);
        let least = positive().fold(f64::MAX, f64::min);
        positive().filter(|&x| x == least).count() > 2 + positive().count() / 100
    };
    table.genes.len() >= MIN_GENES
        && 20 * between < zeros.min(positive)
        && !genes.iter().any(|&x| x < 0.0)
        && 2 * genes.rows().into_iter().filter(has_unit).count() < genes.nrows()
}

/// Whether the genes lie about zero, as log ratios do, rather than each at a level of its own.
pub fn is_centred(table: &Features) -> bool {
    let genes = some_genes(table);
    let levels = genes.columns().into_iter().map(|gene| mean(gene.iter().copied()));
    mean(levels.map(|level| level * level)) < 0.6 * mean(genes.iter().map(|x| x * x))
}
