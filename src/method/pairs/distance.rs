//! Distances between samples. They stay integer sums until the last division, so that the parts of
//! a genome add up exactly.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sweep::{Band, Compared, for_each_block, require, stripes};
use crate::{
    Error, Memory, Progress, Result,
    data::{Coding, Distances, Genotypes},
    kernel::{
        Width,
        genotypes::{Overlap, byte_differences},
    },
};

/// The byte of one allele of a diploid, which is the unit of the sums.
const ALLELE: u64 = Coding::BYTE_SCALE as u64 / 2;
/// The bytes that each pair of the current stripe takes.
const WORKING_BYTES: usize = size_of::<Overlap>() + size_of::<Cell>();
/// The variants in a block of byte calls.
const BYTE_BLOCK: usize = 4096;

/// A distance between genotypes, over the variants called in both samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Metric {
    /// One minus the share of alleles identical by state: the mean of |gi − gj| / 2.
    Ibs,
    /// The root of the sum of (gi − gj)², scaled up to all variants as R's `dist` does.
    Euclidean,
}

/// For one pair: the sum that its distance divides, and the variants called in both.
type Cell = [u64; 2];

/// The distances between all samples. It is an error if two share no called variant.
///
/// ```
/// use popscape::{Memory, Silent, data::SpillPolicy, method::pairs::{Metric, distances}, read::genotypes::read};
///
/// let paths = ["test-data/genotypes/kg500.vcf.gz".into()];
/// let (genotypes, _) = read(&paths, &Default::default(), SpillPolicy::unlimited(), &Silent)?;
/// let ibs = distances(&genotypes, Metric::Ibs, Memory::UNLIMITED, &Silent)?;
/// assert!((0.1..0.3).contains(&ibs.get(0, 1)));
/// # Ok::<(), popscape::Error>(())
/// ```
pub fn distances(
    genotypes: &Genotypes,
    metric: Metric,
    memory: Memory,
    progress: &dyn Progress,
) -> Result<Distances> {
    let (samples, variants) = (genotypes.samples().len(), genotypes.variants().len() as u64);
    let pairs = Distances::pairs(samples);
    require(genotypes, (size_of::<f32>() * pairs) as u64, WORKING_BYTES, memory)?;
    let mut lower = Vec::with_capacity(pairs);
    let mut divide = |cells: &[Cell]| {
        lower.par_extend(cells.par_iter().with_min_len(1 << 14).map(|&cell| metric.divide(cell, variants)));
    };
    match (metric, &genotypes.ibs_sums) {
        (Metric::Ibs, Some(cells)) => divide(cells),
        _ => stripes(samples).for_each(|rows| divide(&sum_rows(genotypes, metric, rows, progress))),
    }
    let distances = Distances { names: genotypes.samples().to_vec(), lower };
    match distances.undefined_pair() {
        None => Ok(distances),
        Some((a, b)) => Err(Error::Data(format!(
            "the samples {a} and {b} share no called variant, so their distance is unknown; \
             drop one with --remove or a lower --max-sample-missing"
        ))),
    }
}

impl Metric {
    fn divide(self, [sum, called]: Cell, variants: u64) -> f32 {
        match self {
            Self::Ibs => (sum as f64 / (2 * ALLELE * called) as f64) as f32,
            Self::Euclidean => ((sum as f64 / called as f64 * variants as f64).sqrt() / ALLELE as f64) as f32,
        }
    }
}

/// The IBS sums of every pair over some variants, which add up to those of a genome.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairSums(Vec<Cell>);

impl PairSums {
    /// The bytes that the sums of this many samples take.
    pub fn bytes(samples: usize) -> u64 {
        (Distances::pairs(samples) * size_of::<Cell>()) as u64
    }

    /// The sums over all variants.
    pub fn of(genotypes: &Genotypes, memory: Memory, progress: &dyn Progress) -> Result<Self> {
        let samples = genotypes.samples().len();
        require(genotypes, Self::bytes(samples), WORKING_BYTES, memory)?;
        let mut cells = Vec::with_capacity(Distances::pairs(samples));
        stripes(samples).for_each(|rows| cells.extend(sum_rows(genotypes, Metric::Ibs, rows, progress)));
        Ok(Self(cells))
    }

    /// Adds the sums of other variants of the same samples.
    pub fn add(&mut self, other: &Self) {
        assert_eq!(self.0.len(), other.0.len());
        self.0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened())
            .for_each(|(total, more)| *total += more);
    }

    /// Leaves the sums with the genotypes that they are of, where [`distances`] finds them.
    pub fn attach_to(self, genotypes: &mut Genotypes) {
        assert_eq!(self.0.len(), Distances::pairs(genotypes.samples().len()));
        genotypes.ibs_sums = Some(self.0);
    }
}

/// The cells in some rows of the lower triangle.
fn sum_rows(
    genotypes: &Genotypes,
    metric: Metric,
    samples: Range<usize>,
    progress: &dyn Progress,
) -> Vec<Cell> {
    let mut cells = vec![[0; 2]; Distances::pairs(samples.end) - Distances::pairs(samples.start)];
    let (adjacent, opposite) = match metric {
        Metric::Ibs => (ALLELE, 2 * ALLELE),
        Metric::Euclidean => (ALLELE * ALLELE, 4 * ALLELE * ALLELE),
    };
    match genotypes.coding() {
        Coding::Packed => {
            let mut rest = &mut cells[..];
            let bands = Compared::rows(genotypes, samples, progress).into_iter();
            bands.map(|compared| (compared.band.take_cells(&mut rest), compared)).par_bridge().for_each(
                |(cells, compared)| {
                    compared.pairs().for_each(|(pair, overlap)| {
                        let sum =
                            adjacent * u64::from(overlap.adjacent()) + opposite * u64::from(overlap.opposite);
                        cells[compared.band.place(pair)] = [sum, overlap.called.into()];
                    });
                },
            );
        }
        Coding::Bytes => for_each_block(genotypes, BYTE_BLOCK, progress, |rows| {
            add_bytes(rows, metric, samples.clone(), &mut cells);
        }),
    }
    cells
}

fn add_bytes(rows: &[&[u8]], metric: Metric, samples: Range<usize>, mut cells: &mut [Cell]) {
    let variants = rows.len();
    let mut turned = vec![0; samples.end * variants];
    turned.par_chunks_mut(16 * variants).enumerate().for_each(|(group, turned)| {
        for (variant, row) in rows.iter().enumerate() {
            turned[variant..]
                .iter_mut()
                .step_by(variants)
                .zip(&row[16 * group..])
                .for_each(|(to, &call)| *to = call);
        }
    });
    let calls = |sample: usize| &turned[sample * variants..][..variants];
    let bands = Band::all(samples).into_iter().map(|band| (band.take_cells(&mut cells), band));
    bands.par_bridge().for_each(|(cells, band)| {
        for ([i, j], _) in band.tiles().flat_map(|at| band.pairs(at)) {
            let (sum, called) =
                byte_differences(Width::widest(), calls(i), calls(j), metric == Metric::Euclidean);
            let cell = &mut cells[band.place([i, j])];
            *cell = [cell[0] + u64::from(sum), cell[1] + u64::from(called)];
        }
    });
}
