//! The distances of Cluster 3.0 (de Hoon et al. 2004), and their plain definitions.

use serde::{Deserialize, Serialize};

/// A distance between two profiles, weighted, over the positions that both have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// 1 - Pearson's correlation
    Pearson,
    /// 1 - the correlation about zero: the cosine distance
    #[value(alias = "uncentered", alias = "cosine")]
    Uncentred,
    /// 1 - the absolute value of Pearson's correlation
    AbsPearson,
    /// 1 - the absolute value of the correlation about zero
    #[value(alias = "abs-uncentered")]
    AbsUncentred,
    /// 1 - Spearman's rank correlation
    Spearman,
    /// 1 - Kendall's tau-b
    Kendall,
    /// The mean squared difference, which Cluster 3.0 calls Euclidean
    MeanSquared,
    /// The mean absolute difference
    #[value(alias = "mean-absolute")]
    CityBlock,
    /// The root of the summed squared differences, scaled up for missing cells
    Euclidean,
}

impl Metric {
    /// Its name in a sentence.
    pub fn description(self) -> &'static str {
        match self {
            Self::Pearson => "Pearson correlation",
            Self::Uncentred => "uncentred correlation",
            Self::AbsPearson => "absolute Pearson correlation",
            Self::AbsUncentred => "absolute uncentred correlation",
            Self::Spearman => "Spearman correlation",
            Self::Kendall => "Kendall's tau",
            Self::MeanSquared => "mean squared difference",
            Self::CityBlock => "mean absolute difference",
            Self::Euclidean => "Euclidean distance",
        }
    }

    /// Whether the distance is 1 less a correlation, and so ignores a profile's amplitude.
    pub fn is_correlation(self) -> bool {
        !matches!(self, Self::MeanSquared | Self::CityBlock | Self::Euclidean)
    }

    pub(super) fn is_centred(self) -> bool {
        matches!(self, Self::Pearson | Self::AbsPearson | Self::Spearman | Self::Kendall)
    }

    pub(super) fn is_absolute(self) -> bool {
        matches!(self, Self::AbsPearson | Self::AbsUncentred)
    }

    /// The distance that a correlation stands for.
    #[inline(always)]
    pub(super) fn of_correlation(self, r: f32) -> f32 {
        1.0 - (if self.is_absolute() { r.abs() } else { r }).clamp(-1.0, 1.0)
    }
}

/// The weight and the two values at each position that both profiles have.
pub(super) fn shared<'a>(
    x: &'a [f64],
    y: &'a [f64],
    weights: &'a [f64],
) -> impl Iterator<Item = [f64; 3]> + Clone {
    let cells = weights.iter().zip(x).zip(y).map(|((&w, &x), &y)| [w, x, y]);
    cells.filter(|&[w, x, y]| w > 0.0 && !x.is_nan() && !y.is_nan())
}

/// The weighted correlation of `[weight, x, y]`; 0 if either does not vary.
pub(super) fn correlation(cells: impl Iterator<Item = [f64; 3]> + Clone, centred: bool) -> f64 {
    let add = |a: [f64; 3], b: [f64; 3]| [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
    let mut means = [0.0; 2];
    if let Some([_, x0, y0]) = cells.clone().next().filter(|_| centred) {
        // Summed from the first values, so that the mean of a constant is that constant exactly.
        let [w, x, y] = cells.clone().map(|[w, x, y]| [w, w * (x - x0), w * (y - y0)]).fold([0.0; 3], add);
        means = [x0 + x / w, y0 + y / w];
    }
    let deviations = cells.map(|[w, x, y]| [w, x - means[0], y - means[1]]);
    let [xx, yy, xy] = deviations.map(|[w, x, y]| [w * x * x, w * y * y, w * x * y]).fold([0.0; 3], add);
    let r = xy / (xx.sqrt() * yy.sqrt());
    if r.is_finite() { r } else { 0.0 }
}

/// A profile scaled to a weighted sum of squares of 1, about its mean if `centred`; zeros if it
/// does not vary.
pub(super) fn standardised<'a>(x: &'a [f64], weights: &'a [f64], centred: bool) -> impl Iterator<Item = f64> {
    let cells = shared(x, x, weights);
    let mean = cells.clone().next().filter(|_| centred).map_or(0.0, |[_, first, _]| {
        let (weight, sum) =
            cells.clone().fold((0.0, 0.0), |(weight, sum), [w, x, _]| (weight + w, sum + w * (x - first)));
        first + sum / weight
    });
    let squares: f64 = cells.map(|[w, x, _]| w * (x - mean).powi(2)).sum();
    let scale = if squares > 0.0 { squares.sqrt().recip() } else { 0.0 };
    x.iter().map(move |x| (x - mean) * scale)
}
