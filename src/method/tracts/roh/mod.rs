//! Runs of homozygosity: where a sample's two chromosomes are copies of one recent ancestor's.
//!
//! A hidden Markov model has one state inside a run and one outside (Leutenegger et al. 2003), and the
//! runs are those of its likeliest path.

mod model;
mod populations;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::model::{resolution, search};
pub use self::populations::populations;
use super::{
    Layout,
    layout::Site,
    panel::{Panel, done_with, require_diploids},
};
use crate::{
    Error, Result, Runtime,
    data::{Genotypes, wording::count},
    kernel::tracts::LANES,
    params::{default_from_flags, require},
};

/// Fewer samples give no allele frequencies.
const MIN_SAMPLES: usize = 4;
/// The data are refused if only runs longer than this, in centimorgans, could be seen. Few are so long.
const MAX_RESOLUTION: f64 = 20.0;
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
        let searched: f64 =
            layout.sites.iter().flat_map(|sites| self.between_gaps(sites, max_gap)).map(megabases).sum();
        if searched == 0.0 {
            return Err(Error::Unsuitable(format!(
                "no stretch of {} Mb is free of gaps over {max_gap} Mb; lower --min-length or raise --max-gap",
                self.min_length
            )));
        }
        let panels: Vec<Panel> =
            populations.iter().map(|members| Panel::new(genotypes, members.clone())).collect();
        // A thread holds one contig's calls, counts and sites, and one batch's paths.
        let site_bytes = panels.iter().map(|panel| 8 * panel.batches() + 40).sum::<usize>() + 3 * LANES;
        let longest = layout.sites.iter().map(Vec::len).max().unwrap_or(0);
        let held = layout.variants().min(longest * rayon::current_num_threads());
        runtime.memory.require((held * site_bytes) as u64, "the search for runs")?;

        runtime.progress.start(layout.variants() as u64);
        let of_contig = |(contig, sites): (usize, &Vec<Site>)| {
            let (spans, evidence) = search(&panels, sites, self.error_rate);
            let mut runs = Vec::new();
            for (sample, span) in spans {
                runs.extend(self.between_gaps(&sites[span], max_gap).map(|sites| {
                    let (start, end) = (sites[0].position, sites[sites.len() - 1].position);
                    Run { sample, contig, start, end, variants: sites.len() }
                }));
            }
            done_with(genotypes, sites.iter().map(|site| site.variant));
            runtime.progress.advance(sites.len() as u64);
            (runs, evidence)
        };
        let (runs, evidence): (Vec<Vec<Run>>, Vec<f64>) =
            layout.sites.par_iter().enumerate().map(of_contig).unzip();
        let resolution = resolution(layout, evidence.iter().sum());
        if resolution > MAX_RESOLUTION {
            return Err(Error::Unsuitable(format!(
                "the variants are too few or vary too little: with {:.1} a megabase, a run under {:.0} cM cannot be \
                 told from chance, and most runs are under {MAX_RESOLUTION} cM",
                1e6 / layout.spacing(),
                resolution.min(layout.centimorgans())
            )));
        }
        let mut runs = runs.concat();
        runs.par_sort_unstable();
        Ok(Runs { samples: samples.to_vec(), runs, searched, max_gap, resolution })
    }

    /// The pieces of `sites` between gaps that are long enough for a run.
    fn between_gaps<'a>(&self, sites: &'a [Site], max_gap: f64) -> impl Iterator<Item = &'a [Site]> {
        let pieces = sites.chunk_by(move |a, b| (b.position - a.position) as f64 <= max_gap * 1e6);
        pieces.filter(|piece| piece.len() > 1 && megabases(piece) >= self.min_length)
    }
}

fn megabases(sites: &[Site]) -> f64 {
    (sites[sites.len() - 1].position - sites[0].position + 1) as f64 / 1e6
}
