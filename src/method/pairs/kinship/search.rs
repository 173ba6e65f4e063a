//! Finding the pairs above a cutoff.
//!
//! Most pairs are plainly unrelated after a thousand informative variants. The screen compares all
//! pairs on those, looks again on more at those that come near the cutoff, and only then counts the
//! few that are left on every variant.

use std::{
    cmp::Reverse,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use rayon::prelude::*;

use super::{
    super::sweep::{Band, Compared, block_variants, for_each_block, require, stripes},
    counts::{PairCounts, SampleCalls, panels_of},
    cutoff::Cutoff,
};
use crate::{
    Memory, Progress, Result,
    data::{Distances, Genotypes, RelatedPair, stats::mean, wording::count},
    kernel::{
        Width,
        genotypes::{
            Overlap, OverlapTile, PANEL, Panels, SamplePicker, allele_counts, any_related, compare_pair,
            compare_panels,
        },
    },
};

/// The budget of the screen's first pass, in pairs of calls. It always gets its minimum of variants.
const FIRST_LOOK_CALLS: usize = 10_000_000_000;
const FIRST_LOOK_VARIANTS: std::ops::RangeInclusive<usize> = 1024..=8192;
/// The pairs that may pass the screen: this many for each sample, and never under a million.
const PAIRS_PER_SAMPLE: usize = 100;

/// The variants on which all pairs are first compared.
pub(super) fn first_look(samples: usize) -> usize {
    let (fewest, most) = FIRST_LOOK_VARIANTS.into_inner();
    (FIRST_LOOK_CALLS / Distances::pairs(samples).max(1)).clamp(fewest, most).next_multiple_of(64)
}

/// The heterozygous calls that each variant's frequency predicts, less any surplus: that is a paralogue.
fn information(genotypes: &Genotypes) -> Vec<u32> {
    genotypes.map_rows(|row| {
        let [two, _, one, none] =
            allele_counts(Width::widest(), row, genotypes.samples().len()).map(u64::from);
        let expected = ((2 * two + one) * (2 * none + one)).div_ceil(2 * (two + one + none).max(1));
        expected.saturating_sub(one.saturating_sub(expected)) as u32
    })
}

/// Compares every pair of polyploids, or of samples with dosages.
pub(super) fn among_bytes(
    genotypes: &Genotypes,
    cutoff: Cutoff,
    memory: Memory,
    progress: &dyn Progress,
) -> Result<Vec<RelatedPair>> {
    let (samples, variants) = (genotypes.samples().len(), Vec::from_iter(0..genotypes.variants().len()));
    let job = format!("finding relatives among {}", count(samples, "sample"));
    memory.require(SampleCalls::bytes(genotypes, variants.len()), job)?;
    let calls = SampleCalls::new(genotypes, &variants);
    progress.start(Distances::pairs(samples) as u64);
    let of_band = |band: Band| {
        let mut pairs = Vec::new();
        for at in band.tiles() {
            let tile = calls.compare(at);
            pairs.extend(band.pairs(at).filter_map(|(pair, place)| cutoff.judge(pair, tile[place])));
        }
        progress.advance((Distances::pairs(band.0.end) - Distances::pairs(band.0.start)) as u64);
        pairs
    };
    Ok(sorted(Band::all(0..samples).into_par_iter().rev().with_max_len(1).flat_map_iter(of_band).collect()))
}

pub(super) fn exhaustively(
    genotypes: &Genotypes,
    cutoff: Cutoff,
    memory: Memory,
    progress: &dyn Progress,
) -> Result<Vec<RelatedPair>> {
    require(genotypes, 0, size_of::<Overlap>(), memory)?;
    let mut pairs = Vec::new();
    for rows in stripes(genotypes.samples().len()) {
        let bands = Compared::rows(genotypes, rows, progress);
        let overlaps = bands.par_iter().flat_map_iter(Compared::pairs);
        pairs.par_extend(overlaps.filter_map(|(pair, overlap)| cutoff.judge(pair, overlap.into())));
        // A row of relatives.tsv takes several times as much as its pair.
        memory.require(
            6 * size_of_val(&pairs[..]) as u64,
            format!("listing {} of relatives", count(pairs.len(), "pair")),
        )?;
    }
    Ok(sorted(pairs))
}

/// `None` if too many pairs pass the screen.
pub(super) fn screened(
    genotypes: &Genotypes,
    cutoff: Cutoff,
    memory: Memory,
    progress: &dyn Progress,
) -> Result<Option<Vec<RelatedPair>>> {
    let samples = genotypes.samples().len();
    let (first, information) = (first_look(samples), information(genotypes));
    let best = best_spread(&information, 4 * first);
    memory.require(
        Panels::bytes(samples, best.len()),
        format!("finding relatives among {}", count(samples, "sample")),
    )?;
    let looks =
        [0..first, first..2 * first, 2 * first..4 * first].into_iter().filter(|look| look.start < best.len());
    let looks: Vec<Panels> =
        looks.map(|look| panels_of(genotypes, &best[look.start..look.end.min(best.len())])).collect();
    // Every sample varies more at the screen's variants than at the average one, and most at the first look's.
    let mean_of = |variants: &[usize]| mean(variants.iter().map(|&variant| information[variant].into()));
    let gain =
        mean_of(&best[..first.min(best.len())]) / mean(information.iter().map(|&x| x.into())).max(1e-9);
    let mut excess = vec![[0.0; PANEL]; samples.div_ceil(PANEL)];
    for (on_screen, &usual) in excess.as_flattened_mut().iter_mut().zip(cutoff.excess) {
        *on_screen = (usual * if usual > 0.0 { gain } else { 1.0 }) as f32;
    }
    let Some(candidates) = screen(&looks, samples, &excess, cutoff.lowest, progress) else { return Ok(None) };
    drop(looks);
    Ok(Some(confirm(genotypes, &candidates, cutoff, progress)))
}

/// The most informative variant of each of up to `wanted` stretches, best first.
fn best_spread(information: &[u32], wanted: usize) -> Vec<usize> {
    let (variants, stretches) = (information.len(), wanted.min(information.len()));
    let best_of = |stretch: usize| {
        (stretch * variants / stretches..(stretch + 1) * variants / stretches)
            .max_by_key(|&variant| information[variant])
    };
    let mut best: Vec<usize> = (0..stretches).filter_map(best_of).collect();
    best.sort_by_key(|&variant| Reverse(information[variant]));
    best
}

/// How far under the cutoff a pair may fall and stay in, times the root of its variance.
/// Its standard error on that scale is about 0.45. On the fewest variants this allows two of those,
/// since more would let in most tiles.
fn slack(variants: usize) -> f64 {
    (0.9 * (variants as f64 / 1024.0).sqrt()).clamp(0.9, 1.8)
}

fn screen(
    looks: &[Panels],
    samples: usize,
    excess: &[[f32; PANEL]],
    cutoff: f64,
    progress: &dyn Progress,
) -> Option<Vec<[usize; 2]>> {
    let (width, limit, found) =
        (Width::widest(), (PAIRS_PER_SAMPLE * samples).max(1_000_000), AtomicUsize::new(0));
    let slacks: Vec<f64> =
        (1..=looks.len()).map(|seen| slack(looks[..seen].iter().map(Panels::variants).sum())).collect();
    // Each panel's excess is spread over a tile once, so that the test of a tile is plain vector code.
    let spread = |sample_of: fn(usize) -> usize| -> Vec<[f32; PANEL * PANEL]> {
        excess.iter().map(|panel| std::array::from_fn(|pair| panel[sample_of(pair)])).collect()
    };
    let (as_rows, as_columns) = (spread(|pair| pair / PANEL), spread(|pair| pair % PANEL));
    let of_band = |band: Band| {
        let (mut candidates, mut tile, mut more) =
            (Vec::new(), OverlapTile::default(), OverlapTile::default());
        for at in band.tiles().take_while(|_| found.load(Relaxed) <= limit) {
            compare_panels(width, &looks[0], at, &mut tile);
            let mut seen = 1;
            while any_related(
                width,
                &tile,
                [&as_rows[at[0]], &as_columns[at[1]]],
                cutoff as f32,
                slacks[seen - 1] as f32,
            ) {
                let Some(next) = looks.get(seen) else {
                    let is_near = |&(pair, place): &([usize; 2], usize)| {
                        let counts = PairCounts::from(tile.get(place));
                        let excess = pair.map(|sample| excess.as_flattened()[sample].into());
                        counts.kinship(excess) > cutoff - slacks[seen - 1] / counts.variance(excess).sqrt()
                    };
                    let before = candidates.len();
                    candidates.extend(band.pairs(at).filter(is_near).map(|(pair, _)| pair));
                    found.fetch_add(candidates.len() - before, Relaxed);
                    break;
                };
                compare_panels(width, next, at, &mut more);
                tile.add(&more);
                seen += 1;
            }
        }
        progress.advance((Distances::pairs(band.0.end) - Distances::pairs(band.0.start)) as u64);
        candidates
    };
    progress.start(Distances::pairs(samples) as u64);
    let candidates =
        Band::all(0..samples).into_par_iter().rev().with_max_len(1).flat_map_iter(of_band).collect();
    (found.into_inner() <= limit).then_some(candidates)
}

/// Counts the candidates on every variant.
fn confirm(
    genotypes: &Genotypes,
    candidates: &[[usize; 2]],
    cutoff: Cutoff,
    progress: &dyn Progress,
) -> Vec<RelatedPair> {
    let mut involved = candidates.as_flattened().to_vec();
    involved.par_sort_unstable();
    involved.dedup();
    if involved.is_empty() {
        return Vec::new();
    }
    let picker = SamplePicker::new(&involved);
    let place = |sample: usize| involved.partition_point(|&other| other < sample);
    let mut counted: Vec<_> = candidates.iter().map(|pair| (pair.map(place), Overlap::default())).collect();
    let (width, mut panels) = (Width::widest(), Panels::default());
    // Blocks are sized for all the samples, since a streamed block is read whole.
    for_each_block(genotypes, block_variants(genotypes.samples().len()), progress, |rows| {
        let pick = |rows: &[&[u8]]| {
            let mut picked = Vec::new();
            rows.iter().for_each(|row| picker.pick_packed(row, &mut picked));
            picked
        };
        let picked: Vec<Vec<u8>> = rows.par_chunks(256).map(pick).collect();
        let rows: Vec<&[u8]> =
            picked.iter().flat_map(|rows| rows.chunks(involved.len().div_ceil(4))).collect();
        panels.load(width, &rows, involved.len());
        counted.par_iter_mut().for_each(|(pair, overlap)| overlap.add(compare_pair(width, &panels, *pair)));
    });
    sorted(
        candidates
            .iter()
            .zip(counted)
            .filter_map(|(&pair, (_, overlap))| cutoff.judge(pair, overlap.into()))
            .collect(),
    )
}

fn sorted(mut pairs: Vec<RelatedPair>) -> Vec<RelatedPair> {
    pairs.par_sort_unstable_by_key(|pair| pair.samples);
    pairs
}
