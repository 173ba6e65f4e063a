//! Distances between samples. They stay integer sums until the last division, so that the parts of
//! a genome add up exactly.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sweep::{Band, accumulate, block_variants, for_each_block};
use crate::{
    Error, Memory, Progress, Result,
    data::{Coding, Distances, Genotypes, wording::count},
    kernel::{
        Width,
        genotypes::{Panels, byte_differences},
    },
};

/// The byte of one allele of a diploid, which is the unit of the sums.
const ALLELE: u64 = Coding::BYTE_SCALE as u64 / 2;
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

/// For each pair of samples, the sum that a distance divides and the variants behind it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PairSums {
    metric: Metric,
    variants: u64,
    /// The lower triangle of sums and counts.
    cells: Vec<[u64; 2]>,
}

/// The distances between all samples.
///
/// ```
/// use popscape::{Memory, Silent, data::Room, method::pairs::{Metric, distances}, read::genotypes::read};
///
/// let paths = ["test-data/genotypes/kg500.vcf.gz".into()];
/// let (genotypes, _) = read(&paths, &Default::default(), Room::unlimited(), &Silent)?;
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
    PairSums::of(genotypes, metric, memory, progress)?.distances(genotypes.samples().to_vec())
}

impl PairSums {
    /// The bytes that the sums of this many samples take.
    pub fn bytes(samples: usize) -> u64 {
        (Distances::pairs(samples) * size_of::<[u64; 2]>()) as u64
    }

    /// The sums over all variants.
    pub fn of(
        genotypes: &Genotypes,
        metric: Metric,
        memory: Memory,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (samples, variants) = (genotypes.samples().len(), genotypes.variants().len());
        if let (Metric::Ibs, Some(cells)) = (metric, &genotypes.ibs_sums) {
            return Ok(Self { metric, variants: variants as u64, cells: cells.clone() });
        }
        let needed =
            Self::bytes(samples) * 5 / 4 + Panels::bytes(samples, block_variants(samples).min(variants));
        memory.require(needed, format!("comparing every pair of {}", count(samples, "sample")))?;
        let mut cells = vec![[0; 2]; Distances::pairs(samples)];
        let (adjacent, opposite) = match metric {
            Metric::Ibs => (ALLELE, 2 * ALLELE),
            Metric::Euclidean => (ALLELE * ALLELE, 4 * ALLELE * ALLELE),
        };
        match genotypes.coding() {
            Coding::Packed => accumulate(genotypes, &mut cells, progress, |[sum, called], overlap| {
                *sum += adjacent * u64::from(overlap.adjacent()) + opposite * u64::from(overlap.opposite);
                *called += u64::from(overlap.called);
            }),
            Coding::Bytes => {
                for_each_block(genotypes, BYTE_BLOCK, progress, |rows| add_bytes(rows, metric, &mut cells));
            }
        }
        Ok(Self { metric, variants: variants as u64, cells })
    }

    /// Leaves IBS sums with the genotypes that they are of, so that they are not computed again.
    pub fn attach_to(self, genotypes: &mut Genotypes) {
        assert_eq!((self.metric, self.variants), (Metric::Ibs, genotypes.variants().len() as u64));
        genotypes.ibs_sums = Some(self.cells);
    }

    /// Adds the sums of other variants of the same samples.
    pub fn add(&mut self, other: &Self) {
        assert_eq!((self.metric, self.cells.len()), (other.metric, other.cells.len()));
        self.variants += other.variants;
        let (totals, more) = (self.cells.as_flattened_mut(), other.cells.as_flattened());
        totals.iter_mut().zip(more).for_each(|(total, more)| *total += more);
    }

    /// The distances. It is an error if two samples share no called variant.
    pub fn distances(&self, names: Vec<String>) -> Result<Distances> {
        assert_eq!(self.cells.len(), Distances::pairs(names.len()));
        let distance = |&[sum, called]: &[u64; 2]| match self.metric {
            Metric::Ibs => (sum as f64 / (2 * ALLELE * called) as f64) as f32,
            Metric::Euclidean => {
                ((sum as f64 / called as f64 * self.variants as f64).sqrt() / ALLELE as f64) as f32
            }
        };
        let distances =
            Distances { names, lower: self.cells.par_iter().with_min_len(1 << 14).map(distance).collect() };
        match distances.undefined_pair() {
            None => Ok(distances),
            Some((a, b)) => Err(Error::Data(format!(
                "the samples {a} and {b} share no called variant, so their distance is unknown; \
                 drop one with --remove or a lower --max-sample-missing"
            ))),
        }
    }
}

fn add_bytes(rows: &[&[u8]], metric: Metric, cells: &mut [[u64; 2]]) {
    let (samples, variants) = (rows[0].len(), rows.len());
    let mut turned = vec![0; samples * variants];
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
    Band::over(samples, cells).for_each(|(band, cells)| {
        for ([i, j], _) in band.tiles().flat_map(|at| band.pairs(at)) {
            let (sum, called) =
                byte_differences(Width::widest(), calls(i), calls(j), metric == Metric::Euclidean);
            let cell = &mut cells[band.place([i, j])];
            *cell = [cell[0] + u64::from(sum), cell[1] + u64::from(called)];
        }
    });
}
