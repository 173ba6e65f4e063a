//! The hidden Markov model of runs: its transitions and its emissions.

use std::ops::Range;

use rayon::prelude::*;

use crate::{
    kernel::{
        Width,
        tracts::{LANES, RunChain, RunSite, find_runs},
    },
    method::tracts::{
        Layout,
        layout::Site,
        panel::{Calls, Counts, Panel},
    },
};

/// How often a centimorgan the state is drawn anew, so that a run is expected to be 5 cM long.
const REDRAWS: f64 = 0.2;
/// The share of the genome that is expected to lie in runs.
const PRIOR_SHARE: f64 = 0.02;
/// The least chance of a new draw between two variants, even where the map has no distance.
const MIN_REDRAW: f64 = 1e-5;
/// A population's frequencies are drawn towards those of all samples, as if by this many alleles.
const PRIOR_ALLELES: f32 = 4.0;

/// A sample, and the sites of one of its runs.
type Span = (usize, Range<usize>);

/// The runs of every population on one contig. Then the log-odds that a run over the whole of it is
/// expected to gain.
pub(super) fn search(populations: &[Panel], sites: &[Site], error_rate: f32) -> (Vec<Span>, f64) {
    let calls: Vec<Calls> =
        populations.par_iter().map(|panel| panel.read(sites.iter().map(|site| site.variant))).collect();
    let frequency = |site: usize| Counts::sum(calls.iter().map(|calls| calls.counts[site])).frequency();
    let overall: Vec<f32> = (0..sites.len()).map(frequency).collect();
    let gaps = sites.windows(2).map(|pair| pair[1].centimorgans - pair[0].centimorgans);
    let moves: Vec<[f32; 2]> = [f64::INFINITY].into_iter().chain(gaps).map(moves).collect();

    let of_population = |(panel, calls): (&Panel, &Calls)| {
        let site = |site: usize| {
            let [enter, leave] = moves[site];
            RunSite { ratios: ratios(calls.counts[site], overall[site], error_rate), enter, leave }
        };
        let sites: Vec<RunSite> = (0..sites.len()).map(site).collect();
        let of_batch = |(calls, samples): (&Vec<u64>, &[usize])| -> Vec<Span> {
            let runs = find_runs(Width::widest(), &RunChain { sites: &sites, calls });
            runs.into_iter().filter_map(|(lane, span)| Some((*samples.get(lane)?, span))).collect()
        };
        calls
            .batches
            .par_iter()
            .zip(panel.samples.par_chunks(LANES))
            .flat_map_iter(of_batch)
            .collect::<Vec<_>>()
    };
    let spans = populations.par_iter().zip(&calls).flat_map_iter(of_population).collect();
    let evidence = |&p: &f32| [p, 1.0 - p].map(|p| if p > 0.0 { -0.5 * p * p.ln() } else { 0.0 });
    (spans, overall.iter().flat_map(evidence).map(f64::from).sum())
}

/// For each packed code, how many times likelier the call is inside a run than outside.
fn ratios(counts: Counts, overall: f32, error_rate: f32) -> [f32; 4] {
    // Inside a run the second allele is sure to match the first. Outside, it does so at that allele's
    // frequency among the others. The square root halves the evidence, since neighbours are linked.
    let others = (2 * counts.called).saturating_sub(1) as f32 + PRIOR_ALLELES;
    let homozygous =
        |copies: u32, overall: f32| (others / (copies.max(2) as f32 - 1.0 + PRIOR_ALLELES * overall)).sqrt();
    let reference = 2 * counts.called - counts.alternate;
    [homozygous(counts.alternate, overall), 1.0, error_rate, homozygous(reference, 1.0 - overall)]
}

/// The probabilities of entering and of leaving a run over this distance.
fn moves(centimorgans: f64) -> [f32; 2] {
    let redraw = (1.0 - (-REDRAWS * centimorgans).exp()).max(MIN_REDRAW);
    [PRIOR_SHARE, 1.0 - PRIOR_SHARE].map(|share| (redraw * share) as f32)
}

/// The centimorgans at which a run's expected evidence pays for entering and leaving it.
/// `evidence` is that of the whole genome.
pub(super) fn resolution(layout: &Layout, evidence: f64) -> f64 {
    let spacing = layout.centimorgans() / layout.variants() as f64;
    let cost: f64 = moves(spacing).iter().map(|&probability| -f64::from(probability).ln()).sum();
    cost / evidence * layout.centimorgans()
}
