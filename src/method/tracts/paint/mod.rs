//! Local ancestry from unphased calls.
//!
//! 1. `markers` chooses the variants, and groups them into windows.
//! 2. `gaussians` gives each pair of sources a Gaussian for each window, from the references.
//! 3. `calibration` scores references that were held out, to learn how far those can be trusted.
//! 4. `mixture` fits each sample's shares and each group's generations, in a hidden Markov model.
//! 5. `decode` reads the tracts from that model's posterior probabilities.

mod calibration;
mod decode;
mod gaussians;
mod markers;
mod mixture;

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::{calibration::Calibration, gaussians::References, markers::Markers, mixture::Mixture};
use super::{
    Contig, Layout,
    panel::{Panel, done_with, require_diploids},
};
use crate::{
    Error, Result, Runtime,
    data::{Genotypes, pick, wording::count},
    kernel::tracts::{Lanes, pairs},
    params::{default_from_flags, require},
};

/// The inbreeding of a source above which no date is given.
const MAX_INBREEDING_TO_DATE: f32 = 0.5;

/// Two references are held out to test a source, and three must remain.
pub const MIN_REFERENCES: usize = 5;
/// The time goes with the fourth power of the number of sources.
pub const MAX_SOURCES: usize = 12;

/// The parameters of a painting.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Painting")]
pub struct PaintParams {
    /// The generations since admixture [default: fitted for each group]
    #[arg(long, value_name = "N")]
    pub generations: Option<f64>,
}
default_from_flags!(PaintParams);

/// Some samples, under a name: the references of a source, or a group to be painted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Members {
    /// Their name.
    pub name: String,
    /// The samples' indexes.
    pub samples: Vec<usize>,
}

/// A stretch in which a sample's two chromosomes each keep one source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tract {
    /// An index into [`Painting::contigs`].
    pub contig: usize,
    /// Its first base, from 1.
    pub start: u64,
    /// Its last base.
    pub end: u64,
    /// The two sources, the lower index first. Which chromosome has which is not known.
    pub sources: [usize; 2],
    /// The probability of that pair, averaged along the tract.
    pub probability: f64,
}

/// Painted chromosomes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Painting {
    /// The names of the sources.
    pub sources: Vec<String>,
    /// The contigs that were painted.
    pub contigs: Vec<Contig>,
    /// The samples that were painted.
    pub samples: Vec<String>,
    /// Their groups, as indexes into `samples`.
    pub groups: Vec<Members>,
    /// Each group's generations since admixture; NaN where its samples are all but unadmixed, or the
    /// references are inbred.
    pub generations: Vec<f64>,
    /// Samples × sources: the share of the painted bases.
    pub shares: Array2<f64>,
    /// Each sample's tracts, in order.
    pub tracts: Vec<Vec<Tract>>,
    /// How many variants were used.
    pub variants: usize,
    /// The centimorgans in which the two closest sources are told apart.
    pub resolution: f64,
}

impl PaintParams {
    /// Checks the ranges.
    pub fn check(&self) -> Result<()> {
        require(
            self.generations.is_none_or(|n| (1.0..=1e5).contains(&n)),
            "--generations",
            "from 1 to 100000",
        )
    }

    /// Paints the samples of `groups` from the references of `sources`.
    pub fn paint(
        &self,
        genotypes: &Genotypes,
        layout: &Layout,
        sources: &[Members],
        groups: &[Members],
        runtime: Runtime,
    ) -> Result<Painting> {
        self.check()?;
        check_samples(sources, groups)?;
        require_diploids(genotypes)?;
        let mut painted: Vec<usize> = groups.iter().flat_map(|group| group.samples.clone()).collect();
        painted.sort_unstable();
        let place = |sample: &usize| painted.partition_point(|other| other < sample);
        let regroup = |group: &Members| Members {
            name: group.name.clone(),
            samples: group.samples.iter().map(place).collect(),
        };
        let groups: Vec<Members> = groups.iter().map(regroup).collect();
        let targets = Panel::new(genotypes, painted);
        let panels: Vec<Panel> =
            sources.iter().map(|source| Panel::new(genotypes, source.samples.clone())).collect();
        let names: Vec<String> = sources.iter().map(|source| source.name.clone()).collect();

        let markers = Markers::choose(genotypes, layout, &panels)?;
        // Every batch has its likelihoods, and every thread one batch's posteriors.
        let batches = targets.batches() + targets.batches().min(rayon::current_num_threads());
        let batch_bytes = markers.windows.len() * (pairs(names.len()).len() * size_of::<Lanes>() + 16);
        runtime.memory.require((batches * batch_bytes) as u64, "painting")?;

        let references = References::new(panels, &markers);
        let calibration = Calibration::fit(&references, &markers, &names)?;
        let inbreeding = markers.inbreeding_of(genotypes, &targets.samples);
        let scales = targets.lanes(1.0, |sample| 1.0 + inbreeding[sample]);
        runtime.progress.start(markers.segments.len() as u64);
        let score = |segment| {
            let likelihoods = references.likelihoods(segment, &targets, &scales, &calibration);
            done_with(genotypes, segment.variants.iter().flatten().copied());
            runtime.progress.advance(1);
            likelihoods
        };
        let likelihoods: Vec<Vec<Vec<Lanes>>> = markers.segments.par_iter().map(score).collect();

        let mut mixture =
            Mixture::new(&targets, &groups, &markers.windows, &likelihoods, names.len(), &inbreeding);
        let (shares, mut generations) = mixture.fit(self.generations, runtime.progress);
        // Inbred references make the model see switches that are not there, which would pass for age.
        if self.generations.is_none() && markers.inbreeding.iter().any(|&f| f > MAX_INBREEDING_TO_DATE) {
            generations.fill(f64::NAN);
        }
        Ok(Painting {
            tracts: mixture.tracts(),
            sources: names,
            contigs: layout.contigs.clone(),
            samples: pick(genotypes.samples(), &targets.samples),
            groups,
            generations,
            shares,
            variants: markers.count(),
            resolution: calibration.resolution,
        })
    }
}

fn check_samples(sources: &[Members], groups: &[Members]) -> Result<()> {
    let cause = if !(2..=MAX_SOURCES).contains(&sources.len()) {
        format!("painting takes 2 to {MAX_SOURCES} sources, and has {}", sources.len())
    } else if let Some(small) = sources.iter().find(|source| source.samples.len() < MIN_REFERENCES) {
        let has = count(small.samples.len(), "sample");
        format!("a source needs {MIN_REFERENCES} samples or more, and {} has {has}", small.name)
    } else if groups.is_empty() || groups.iter().any(|group| group.samples.is_empty()) {
        "every sample belongs to a source, so none is left to paint".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::Unsuitable(cause))
}
