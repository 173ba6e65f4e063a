//! From counts or intensities to a scale on which distances make sense.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Scale,
    depth::{self, Depths},
    dispersion::Trend,
};
use crate::data::stats::{mean, median};

/// A table of fewer genes may be a choice of those that respond, so that most of them move together.
const MAX_PANEL: usize = 100;

/// How values are normalised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NormalisationMethod {
    /// Size factors and the variance-stabilising transform, as in DESeq2
    Vst,
    /// TMM factors and log2 counts per million, as in edgeR
    Tmm,
    /// Size factors, then log2
    ScaledLog,
    /// log2
    Log,
    /// Leave the values as they are
    None,
}

/// The function applied to each value after division by its sample's size factor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Curve {
    /// None.
    #[default]
    Identity,
    /// log2(max(x, 0) + `offset`) + `shift`.
    #[allow(missing_docs)]
    Log { offset: f64, shift: f64 },
    /// The integral of 1 / sd for counts whose dispersion is `asymptote` + `extra_poisson` / mean.
    #[allow(missing_docs)]
    Vst { asymptote: f64, extra_poisson: f64 },
}

impl Curve {
    fn at(self, q: f64) -> f64 {
        match self {
            _ if q.is_nan() => q,
            Self::Identity => q,
            // A new sample can have a zero where the fitted ones had none.
            Self::Log { offset, .. } if offset == 0.0 && q <= 0.0 => f64::NAN,
            Self::Log { offset, shift } => (q.max(0.0) + offset).log2() + shift,
            Self::Vst { asymptote: a, extra_poisson: e } => {
                ((1.0 + e + 2.0 * a * q + 2.0 * (a * q * (1.0 + e + a * q)).sqrt()) / (4.0 * a)).log2()
            }
        }
    }

    /// Transforms samples × genes in place.
    pub(super) fn apply(self, values: &mut Array2<f64>, factors: Option<&[f64]>) {
        if self != Self::Identity {
            values.outer_iter_mut().into_par_iter().enumerate().for_each(|(sample, mut row)| {
                let factor = factors.map_or(1.0, |factors| factors[sample]);
                row.mapv_inplace(|x| self.at(x / factor));
            });
        }
    }
}

/// A normalisation fitted to a table.
#[derive(Clone, Debug)]
pub struct Transform {
    /// The method.
    pub method: NormalisationMethod,
    /// The function of each value.
    pub curve: Curve,
    /// The size factors, for a method that has them.
    pub depths: Option<Depths>,
    /// Whether size factors were left out because the table is a panel whose genes move together.
    pub is_panel: bool,
    /// Each sample's total, for counts.
    pub libraries: Option<Vec<f64>>,
    /// The TMM factors, for that method.
    pub tmm_factors: Option<Vec<f64>>,
}

impl Transform {
    /// Fits `method`, or the one that suits `scale`, to samples × genes.
    pub(super) fn fit(values: ArrayView2<f64>, scale: Scale, method: Option<NormalisationMethod>) -> Self {
        let is_scaled = |method| !matches!(method, NormalisationMethod::Log | NormalisationMethod::None);
        let mut depths = match (method, scale) {
            (None, Scale::Counts) => Some(Depths::of_counts(values)),
            _ => method.map_or(scale != Scale::Log, is_scaled).then(|| Depths::median_ratios(values)),
        };
        let would_take_signal = |depths: &mut Depths| {
            method.is_none() && values.ncols() < MAX_PANEL && depths.share_of_variance(values) > 0.5
        };
        let is_panel = depths.take_if(would_take_signal).is_some();
        // Intensities whose samples are already level have been normalised, and are left so.
        let is_uneven =
            depths.iter().flat_map(|depths| &depths.factors).any(|factor| !(0.8..1.25).contains(factor));
        let method = method.unwrap_or(match scale {
            Scale::Counts => NormalisationMethod::Vst,
            Scale::Linear if is_uneven => NormalisationMethod::ScaledLog,
            Scale::Linear => NormalisationMethod::Log,
            Scale::Log => NormalisationMethod::None,
        });
        depths = depths.filter(|_| is_scaled(method));
        let libraries = (scale == Scale::Counts || method == NormalisationMethod::Tmm)
            .then(|| depth::library_sizes(values));
        let mut tmm_factors = None;
        let curve = match (method, &depths, &libraries) {
            (NormalisationMethod::Vst, depths, _) => {
                let level = vec![1.0; values.nrows()];
                let factors = depths.as_ref().map_or(&level, |depths| &depths.factors);
                let Trend { asymptote, extra_poisson } = Trend::fit(values, factors);
                Curve::Vst { asymptote, extra_poisson }
            }
            (NormalisationMethod::Tmm, _, Some(libraries)) => {
                let factors = tmm_factors.insert(depth::tmm_factors(values, libraries));
                let effective = || libraries.iter().zip(&*factors).map(|(size, factor)| size * factor);
                let typical = mean(effective());
                depths = depths
                    .map(|depths| depths.with_factors(effective().map(|size| size / typical).collect()));
                // edgeR's prior count of 2, which it scales to each library.
                Curve::Log { offset: 2.0, shift: (1e6 / (typical + 4.0)).log2() }
            }
            (NormalisationMethod::None, ..) => Curve::Identity,
            _ => Curve::Log { offset: log_offset(values), shift: 0.0 },
        };
        Self { method, curve, depths, is_panel, libraries, tmm_factors }
    }

    /// What the transformed values are.
    pub fn unit(&self) -> Option<&'static str> {
        match self.method {
            NormalisationMethod::Vst => Some("variance-stabilised counts (log2)"),
            NormalisationMethod::Tmm => Some("log2 counts per million"),
            NormalisationMethod::ScaledLog | NormalisationMethod::Log => Some("log2 value"),
            NormalisationMethod::None => None,
        }
    }
}

/// What is added before the logarithm: nothing to positive values, 1 where there are zeros, and
/// the size of the background's noise where its subtraction left negative values.
fn log_offset(values: ArrayView2<f64>) -> f64 {
    let noise = median(values.iter().filter(|&&x| x < 0.0).map(|x| -x));
    if values.iter().any(|&x| x <= 0.0) { noise.max(1.0) } else { 0.0 }
}
