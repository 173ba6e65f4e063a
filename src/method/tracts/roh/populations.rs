//! Samples that can share their allele frequencies.

use linfa::{
    DatasetBase,
    traits::{Fit, Predict},
};
use linfa_clustering::KMeans;
use ndarray::{Array2, Axis};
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

/// The least and the most variants that show the structure. What so many miss is too weak to look like a run.
const VARIANTS: [usize; 2] = [200, 2000];
/// The centimorgans between them, where that leaves enough. Linked variants give components of their own.
const SPACING: f64 = 0.5;
const MIN_FREQUENCY: f32 = 0.05;
/// How many components are sought, in turn, until one is noise.
const COMPONENTS: [usize; 3] = [4, 10, 24];

/// Divides the samples by k-means on their real principal components, into one part more than there are
/// of those. The parts need not be clusters: a slice of a gradient has frequencies of its own too.
pub fn populations(genotypes: &Genotypes, layout: &Layout, runtime: Runtime) -> Result<Vec<Vec<usize>>> {
    let (all, mut row) = (Panel::new(genotypes, (0..genotypes.samples().len()).collect()), Vec::new());
    let mut is_common =
        |site: &&Site| all.read_row(site.variant, &mut row).minor_frequency() >= MIN_FREQUENCY;
    let pieces = layout.pieces(((layout.centimorgans() / SPACING) as usize).clamp(VARIANTS[0], VARIANTS[1]));
    let spread: Vec<usize> =
        pieces.filter_map(|sites| Some(sites.iter().find(&mut is_common)?.variant)).collect();
    let points = match real_components(&genotypes.select_variants(&spread), runtime) {
        Ok(points) if points.ncols() > 0 => DatasetBase::from(points),
        Ok(_) | Err(Error::Unsuitable(_)) => return Ok(vec![all.samples]),
        Err(error) => return Err(error),
    };
    let k = points.records.ncols() + 1;
    let kmeans = KMeans::params_with_rng(k, Xoshiro256PlusPlus::seed_from_u64(runtime.seed));
    let model = kmeans.fit(&points).map_err(|error| Error::Data(format!("k-means failed: {error}")))?;
    let mut parts = members(&model.predict(&points.records).to_vec(), k);
    parts.retain(|part| !part.is_empty());
    Ok(parts)
}

/// Samples × the principal components that hold structure.
fn real_components(genotypes: &Genotypes, Runtime { seed, memory, .. }: Runtime) -> Result<Array2<f64>> {
    let mut points = Array2::default((0, 0));
    for components in COMPONENTS {
        let pca = PcaParams { components, ..PcaParams::default() }
            .fit_genotypes(genotypes, None, seed, memory, &Silent)?;
        let real: Vec<usize> = (0..pca.shown().len()).filter(|&axis| pca.components[axis].real).collect();
        points = pca.embedding.coordinates.select(Axis(1), &real);
        if pca.shown().len() < components
            || pca.shown().last().is_some_and(|last| !last.real && last.region.is_none())
        {
            break;
        }
    }
    Ok(points)
}
