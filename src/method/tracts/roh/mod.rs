//! Runs of homozygosity: where a sample's two chromosomes are copies of one recent ancestor's.
//!
//! A hidden Markov model has one state inside a run and one outside (Leutenegger et al. 2003), and the
//! runs are those of its likeliest path.

mod populations;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::populations::populations;
use super::{
    Layout, MAX_RESOLUTION,
    layout::Site,
    panel::{Calls, Counts, Panel, done_with, require_diploids},
};
use crate::{
    Error, Result, Runtime,
    data::{Genotypes, wording::count},
    kernel::{
        Width,
        tracts::{LANES, RunChain, RunSite, find_runs},
    },
    params::{default_from_flags, require},
};

/// Fewer samples give no allele frequencies.
const MIN_SAMPLES: usize = 4;
/// How often a centimorgan the state is drawn anew, so that a run is expected to be 5 cM long.
const REDRAWS: f64 = 0.2;
/// The share of the genome that is expected to lie in runs.
const PRIOR_SHARE: f64 = 0.02;
/// The least chance of a new draw between two variants, even where the map has no distance.
const MIN_REDRAW: f64 = 1e-5;
/// A population's frequencies are drawn towards those of all samples, as if by this many alleles.
const PRIOR_ALLELES: f32 = 4.0;
/// By default no run crosses a gap longer than both a megabase and this many mean spacings.
const GAP_SPACINGS: f64 = 10.0;

/// The parameters of a search for runs of homozygosity.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Runs of homozygosity")]
pub struct RohParams {
    /// The shortest run that is kept, in megabases
    #[arg(long, value_name = "MB", default_value_t = 1.0)]
    pub min_length: f64,
    /// No run crosses a longer gap between variants [default: 1, or ten times their mean spacing if that is more]
    #[arg(long, value_name = "MB")]
    pub max_gap: Option<f64>,
    /// How often a call in a run is read as if it lay outside
    #[arg(long, value_name = "SHARE", default_value_t = 0.005)]
    pub error_rate: f32,
}
default_from_flags!(RohParams);

/// One run of homozygosity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Run {
    /// The sample's index.
    pub sample: usize,
    /// An index into [`Layout::contigs`].
    pub contig: usize,
    /// The position of its first variant.
    pub start: u64,
    /// The position of its last.
    pub end: u64,
    /// How many variants it holds.
    pub variants: usize,
}

impl Run {
    /// Its length.
    pub fn megabases(&self) -> f64 {
        (self.end - self.start + 1) as f64 / 1e6
    }
}

/// The runs of all samples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Runs {
    /// The samples.
    pub samples: Vec<String>,
    /// By sample, then along the genome.
    pub runs: Vec<Run>,
    /// The megabases in which a run could lie.
    pub searched: f64,
    /// The longest gap that a run may cross, in megabases.
    pub max_gap: f64,
    /// The centimorgans of a run that is found about half of the time.
    pub resolution: f64,
}

impl Runs {
    /// Each sample's share of the searched genome that lies in runs.
    pub fn f_roh(&self) -> Vec<f64> {
        let mut shares = vec![0.0; self.samples.len()];
        self.runs.iter().for_each(|run| shares[run.sample] += run.megabases() / self.searched);
        shares
    }
}

impl RohParams {
    /// Checks the ranges.
    pub fn check(&self) -> Result<()> {
        require(self.min_length >= 0.0, "--min-length", "at least 0")?;
        require(self.max_gap.is_none_or(|gap| gap > 0.0), "--max-gap", "above 0")?;
        require((1e-6..0.5).contains(&self.error_rate), "--error-rate", "from 0.000001 to below 0.5")
    }

    /// Finds the runs. Each of `populations` lists samples that share their allele frequencies.
    pub fn find(
        &self,
        genotypes: &Genotypes,
        layout: &Layout,
        populations: &[Vec<usize>],
        runtime: Runtime,
    ) -> Result<Runs> {
        self.check()?;
        require_diploids(genotypes)?;
        let samples = genotypes.samples();
        if samples.len() < MIN_SAMPLES {
            return Err(Error::Unsuitable(format!(
                "runs are judged against allele frequencies, which need {MIN_SAMPLES} samples or more, and there is only {}",
                count(samples.len(), "sample")
            )));
        }
        let max_gap = self.max_gap.unwrap_or((GAP_SPACINGS * layout.spacing() / 1e6).max(1.0));
        let stretches = self.stretches(layout, max_gap)?;
        let panels: Vec<Panel> =
            populations.iter().map(|members| Panel::new(genotypes, members.clone())).collect();
        // A thread holds one stretch's calls, counts and sites, and one batch's paths.
        let site_bytes = panels.iter().map(|panel| 8 * panel.batches() + 40).sum::<usize>() + 3 * LANES;
        let longest = stretches.iter().map(|(_, sites)| sites.len()).max().unwrap_or(0);
        let held = layout.variants().min(longest * rayon::current_num_threads());
        runtime.memory.require((held * site_bytes) as u64, "the search for runs")?;

        runtime.progress.start(layout.variants() as u64);
        let search = |&(contig, sites): &(usize, &[Site])| {
            let found = self.search(&panels, contig, sites);
            done_with(genotypes, sites.iter().map(|site| site.variant));
            runtime.progress.advance(sites.len() as u64);
            found
        };
        let (runs, evidence): (Vec<Vec<Run>>, Vec<f64>) = stretches.par_iter().map(search).unzip();
        let resolution = resolution(layout, &stretches, evidence.iter().sum())?;
        let mut runs = runs.concat();
        runs.par_sort_unstable();
        let searched = stretches.iter().map(|(_, sites)| megabases(sites)).sum();
        Ok(Runs { samples: samples.to_vec(), runs, searched, max_gap, resolution })
    }

    /// The pieces between gaps that are long enough to hold a run, each with its contig.
    fn stretches<'a>(&self, layout: &'a Layout, max_gap: f64) -> Result<Vec<(usize, &'a [Site])>> {
        let mut stretches = Vec::new();
        for (contig, sites) in layout.sites.iter().enumerate() {
            let pieces = sites.chunk_by(|a, b| (b.position - a.position) as f64 <= max_gap * 1e6);
            let is_long = |piece: &&[Site]| piece.len() > 1 && megabases(piece) >= self.min_length;
            stretches.extend(pieces.filter(is_long).map(|piece| (contig, piece)));
        }
        if stretches.is_empty() {
            return Err(Error::Unsuitable(format!(
                "no stretch of {} Mb is free of gaps over {max_gap:.2} Mb; lower --min-length or raise --max-gap",
                self.min_length
            )));
        }
        Ok(stretches)
    }

    /// The runs in one stretch, and the log-odds that a run over the whole of it is expected to gain.
    fn search(&self, panels: &[Panel], contig: usize, sites: &[Site]) -> (Vec<Run>, f64) {
        let calls: Vec<Calls> =
            panels.par_iter().map(|panel| panel.read(sites.iter().map(|site| site.variant))).collect();
        let overall: Vec<f32> = (0..sites.len())
            .map(|site| Counts::sum(calls.iter().map(|calls| calls.counts[site])).frequency())
            .collect();
        let gaps = sites.windows(2).map(|pair| pair[1].centimorgans - pair[0].centimorgans);
        let moves: Vec<[f32; 2]> = [f64::INFINITY].into_iter().chain(gaps).map(moves).collect();

        let of_population = |(panel, calls): (&Panel, &Calls)| {
            let site = |((&counts, &overall), &[enter, leave]): (_, &[f32; 2])| RunSite {
                ratios: self.ratios(counts, overall),
                enter,
                leave,
            };
            let chain: Vec<RunSite> = calls.counts.iter().zip(&overall).zip(&moves).map(site).collect();
            let of_batch = |(words, samples): (&Vec<u64>, &[usize])| {
                let found = find_runs(Width::widest(), &RunChain { sites: &chain, calls: words });
                let run = |(lane, span): (usize, std::ops::Range<usize>)| {
                    let (start, end) = (sites[span.start].position, sites[span.end - 1].position);
                    Some(Run { sample: *samples.get(lane)?, contig, start, end, variants: span.len() })
                };
                found
                    .into_iter()
                    .filter_map(run)
                    .filter(|run| run.megabases() >= self.min_length)
                    .collect::<Vec<_>>()
            };
            calls
                .batches
                .par_iter()
                .zip(panel.samples.par_chunks(LANES))
                .flat_map_iter(of_batch)
                .collect::<Vec<_>>()
        };
        let runs = panels.par_iter().zip(&calls).flat_map_iter(of_population).collect();
        let evidence = |&p: &f32| [p, 1.0 - p].map(|p| if p > 0.0 { -0.5 * p * p.ln() } else { 0.0 });
        (runs, overall.iter().flat_map(evidence).map(f64::from).sum())
    }

    /// For each packed code, how many times likelier the call is inside a run than outside.
    fn ratios(&self, counts: Counts, overall: f32) -> [f32; 4] {
        // Inside a run the second allele is sure to match the first. Outside, it does so at that allele's
        // frequency among the others. The square root halves the evidence, since neighbours are linked.
        let others = (2 * counts.called).saturating_sub(1) as f32 + PRIOR_ALLELES;
        let homozygous = |copies: u32, overall: f32| {
            (others / (copies.max(2) as f32 - 1.0 + PRIOR_ALLELES * overall)).sqrt()
        };
        let reference = 2 * counts.called - counts.alternate;
        [homozygous(counts.alternate, overall), 1.0, self.error_rate, homozygous(reference, 1.0 - overall)]
    }
}

fn megabases(sites: &[Site]) -> f64 {
    (sites[sites.len() - 1].position - sites[0].position + 1) as f64 / 1e6
}

/// The probabilities of entering and of leaving a run over this distance.
fn moves(centimorgans: f64) -> [f32; 2] {
    let redraw = (1.0 - (-REDRAWS * centimorgans).exp()).max(MIN_REDRAW);
    [PRIOR_SHARE, 1.0 - PRIOR_SHARE].map(|share| (redraw * share) as f32)
}

/// The length at which a run's expected evidence pays for entering and leaving it.
fn resolution(layout: &Layout, stretches: &[(usize, &[Site])], evidence: f64) -> Result<f64> {
    let spacing = layout.centimorgans() / layout.variants() as f64;
    let variants: usize = stretches.iter().map(|(_, sites)| sites.len()).sum();
    let cost: f64 = moves(spacing).iter().map(|&probability| -f64::from(probability).ln()).sum();
    let resolution = cost / evidence * variants as f64 * spacing;
    if resolution > MAX_RESOLUTION {
        return Err(Error::Unsuitable(format!(
            "too few variants vary among these samples: with {:.1} a megabase, no run under {:.0} cM could be told from chance",
            1e6 / layout.spacing(),
            resolution.min(layout.centimorgans())
        )));
    }
    Ok(resolution)
}
