//! The correlation that variants show without linkage, through structure or few samples.
//!
//! It is measured on probes, which are chosen by a hash of their place. The probes of a genome are
//! therefore the probes among those of its parts.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

use rand::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;
use rayon::prelude::*;

use super::{PruneParams, Window, contigs::may_be_sex, frequency::Frequency, linkage::Loaded};
use crate::{
    Error, Result,
    data::{Genotypes, SpillPolicy},
    kernel::Width,
};

const PROBES: usize = 512;
/// Pruning may mistake one unlinked pair in this many for a linked one.
const ONE_IN: usize = 1000;
/// With fewer distant pairs, the background is not known.
const MIN_PAIRS: usize = 200;
/// Variants on one contig are distant if further apart than this and than the window.
const DISTANT: u64 = 500_000;

/// A few common variants from all over the genome. Well-called autosomal ones come first.
pub fn probes(genotypes: &Genotypes) -> Genotypes {
    let (variants, samples) = (genotypes.variants(), genotypes.samples().len());
    let salt = |name: &String| bytemuck::cast::<_, [u64; 4]>(*blake3::hash(name.as_bytes()).as_bytes())[0];
    let salts: Vec<u64> = variants.contigs.iter().map(salt).collect();
    let rank = |variant: usize| {
        let (contig, position) = variants.locus(variant);
        (SplitMix64::seed_from_u64(salts[contig as usize] ^ position).next_u64(), variant)
    };
    let mut order: BinaryHeap<_> = (0..variants.len()).map(rank).map(Reverse).collect();
    let (usual, mut good, mut fair) = (PruneParams::default(), Vec::new(), Vec::new());
    while let Some(Reverse((_, variant))) = order.pop().filter(|_| good.len() < PROBES) {
        let frequency = Frequency::of_row(genotypes.coding(), genotypes.row(variant), samples);
        genotypes.done_with(variant..variant + 1);
        if usual.is_common(frequency) {
            let contig = &variants.contigs[variants.locus(variant).0 as usize];
            let is_good = frequency.missing_rate(samples) <= 0.2 && !may_be_sex(contig);
            if is_good { &mut good } else { &mut fair }.push(variant);
        }
    }
    good.extend(fair);
    good.truncate(PROBES);
    good.sort_unstable();
    genotypes.select_variants(&good)
}

/// The r² that one distant pair in a thousand exceeds among `samples`; `None` if the probes are too few.
///
/// Where no pair is distant, every variant is compared with every other, and one in a thousand would
/// remove most of them. The limit is then the highest r² among pairs half the data apart.
pub(super) fn background_r2(
    probes: &Genotypes,
    samples: &[String],
    params: &PruneParams,
) -> Result<Option<f64>> {
    let columns: HashMap<&String, usize> = probes.samples().iter().zip(0..).collect();
    let columns: Option<Vec<usize>> = samples.iter().map(|sample| columns.get(sample).copied()).collect();
    let columns = columns
        .ok_or_else(|| Error::Usage("the second input of pruning lacks samples of the first".into()))?;
    let probes = probes.select_samples(&columns, SpillPolicy::unlimited())?;
    let common = Frequency::of_all(&probes)
        .into_iter()
        .enumerate()
        .filter(|&(_, frequency)| params.is_common(frequency));
    let loaded: Vec<_> = common
        .map(|(probe, _)| (probes.variants().locus(probe), Loaded::default().load(&probes, probe)))
        .collect();
    let distant = match params.ld_window {
        Window::Bases(bases) => bases.max(DISTANT),
        Window::Variants(_) => DISTANT,
    };
    let with_earlier = |probe: usize| {
        let ((contig, position), calls) = &loaded[probe];
        let far = loaded[..probe]
            .iter()
            .filter(move |((other, at), _)| other != contig || at.abs_diff(*position) > distant);
        far.map(|(_, other)| calls.r2(Width::widest(), other))
    };
    let mut r2: Vec<f64> = (0..loaded.len()).into_par_iter().flat_map_iter(with_earlier).collect();
    let mut above = r2.len() / ONE_IN;
    if r2.len() < MIN_PAIRS {
        let (first, second) = loaded.split_at(loaded.len() / 2);
        let pairs = (0..second.len())
            .flat_map(|later| first.iter().take(later + 1).map(move |earlier| (earlier, &second[later])));
        (r2, above) = (pairs.map(|((_, a), (_, b))| a.r2(Width::widest(), b)).collect(), 0);
    }
    Ok((r2.len() >= MIN_PAIRS).then(|| *r2.select_nth_unstable_by(above, |a, b| b.total_cmp(a)).1))
}
