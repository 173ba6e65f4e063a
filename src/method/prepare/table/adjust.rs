//! Cluster 3.0's centring and scaling, in its order: genes, then samples.

use ndarray::{Array2, ArrayViewMut1, Axis, parallel::prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    data::stats::{mean, median},
    params::default_from_flags,
};

/// Centring and scaling, applied last and in this order.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Adjustments")]
pub struct Adjustments {
    /// Subtract each gene's mean or median
    #[arg(long, alias = "center-genes", value_name = "CENTRE")]
    pub centre_genes: Option<Centre>,
    /// Scale each gene to a sum of squares of 1
    #[arg(long)]
    pub scale_genes: bool,
    /// Subtract each sample's mean or median
    #[arg(long, alias = "center-samples", value_name = "CENTRE")]
    pub centre_samples: Option<Centre>,
    /// Scale each sample to a sum of squares of 1
    #[arg(long)]
    pub scale_samples: bool,
}
default_from_flags!(Adjustments);

/// What is subtracted in centring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Centre {
    Mean,
    Median,
}

impl Adjustments {
    /// Adjusts the genes of samples × genes, and returns the centre and the divisor of each.
    pub(crate) fn adjust_genes(&self, values: &mut Array2<f64>) -> Option<Vec<[f64; 2]>> {
        adjust(values, Axis(1), self.centre_genes, self.scale_genes)
    }

    /// Adjusts the samples, each on its own.
    pub(super) fn adjust_samples(&self, values: &mut Array2<f64>) {
        adjust(values, Axis(0), self.centre_samples, self.scale_samples);
    }

    /// The steps, in words.
    pub fn steps(&self) -> Vec<String> {
        let centred = |what, centre| {
            let centres = if centre == Centre::Mean { "means" } else { "medians" };
            format!("{what} were centred on their {centres}")
        };
        let scaled = |what| format!("{what} were scaled to a sum of squares of 1");
        let steps = [
            self.centre_genes.map(|centre| centred("genes", centre)),
            self.scale_genes.then(|| scaled("genes")),
            self.centre_samples.map(|centre| centred("samples", centre)),
            self.scale_samples.then(|| scaled("samples")),
        ];
        steps.into_iter().flatten().collect()
    }
}

fn adjust(
    values: &mut Array2<f64>,
    axis: Axis,
    centre: Option<Centre>,
    scale: bool,
) -> Option<Vec<[f64; 2]>> {
    let adjust_lane = |mut lane: ArrayViewMut1<f64>| {
        let centre = match centre {
            Some(Centre::Mean) => mean(lane.iter().copied()),
            Some(Centre::Median) => median(lane.iter().copied()),
            None => 0.0,
        };
        let squares = || lane.iter().filter(|x| !x.is_nan()).map(|x| (x - centre).powi(2)).sum::<f64>();
        let divisor = scale.then(squares).filter(|&squares| squares > 0.0).map_or(1.0, f64::sqrt);
        lane.mapv_inplace(|x| (x - centre) / divisor);
        [centre, divisor]
    };
    (centre.is_some() || scale).then(|| values.axis_iter_mut(axis).into_par_iter().map(adjust_lane).collect())
}
