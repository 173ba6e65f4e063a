//! Samples that can share their allele frequencies.

use linfa::{
    DatasetBase,
    traits::{Fit, Predict},
};
use linfa_clustering::KMeans;
use ndarray::Axis;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{
    Error, Result, Runtime, Silent,
    data::{Genotypes, labels::members},
    method::{
        embed::pca::PcaParams,
        tracts::{Layout, layout::Site, panel::Panel},
    },
};

/// About how many variants show the structure. Structure that so many miss is too weak to look like a run.
const VARIANTS: usize = 2000;
const MIN_FREQUENCY: f32 = 0.05;
const MAX_AXES: usize = 20;

/// Divides the samples by k-means on their real principal components, into one part more than there are
/// of those. The parts need not be clusters: a slice of a gradient has frequencies of its own too.
pub fn populations(genotypes: &Genotypes, layout: &Layout, runtime: Runtime) -> Result<Vec<Vec<usize>>> {
    let (all, mut row) = (Panel::new(genotypes, (0..genotypes.samples().len()).collect()), Vec::new());
    let mut is_common =
        |site: &&Site| all.read_row(site.variant, &mut row).minor_frequency() >= MIN_FREQUENCY;
    let spread: Vec<usize> = layout
        .pieces(VARIANTS)
        .filter_map(|sites| Some(sites.iter().find(&mut is_common)?.variant))
        .collect();
    let params = PcaParams { components: MAX_AXES, ..PcaParams::default() };
    let pca = match params.fit_genotypes(
        &genotypes.select_variants(&spread),
        None,
        runtime.seed,
        runtime.memory,
        &Silent,
    ) {
        Err(Error::Unsuitable(_) | Error::Data(_)) => return Ok(vec![all.samples]),
        pca => pca?,
    };
    let real: Vec<usize> = (0..pca.shown().len()).filter(|&axis| pca.components[axis].real).collect();
    if real.is_empty() {
        return Ok(vec![all.samples]);
    }
    let points = DatasetBase::from(pca.embedding.coordinates.select(Axis(1), &real));
    let kmeans = KMeans::params_with_rng(real.len() + 1, Xoshiro256PlusPlus::seed_from_u64(runtime.seed));
    let model = kmeans.fit(&points).map_err(|error| Error::Data(format!("k-means failed: {error}")))?;
    let mut parts = members(&model.predict(&points.records).to_vec(), real.len() + 1);
    parts.retain(|part| !part.is_empty());
    Ok(parts)
}
