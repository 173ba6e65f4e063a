//! Painted chromosomes.

use std::collections::HashSet;

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use super::{figures, map::lay_out, sources};
use crate::{
    Result,
    data::{
        Ancestry, Figure, GeneticMap, Genotypes, Sheet, Table,
        wording::{count, some_of},
    },
    method::tracts::paint::{PaintParams, Painting, Tract},
    params::require,
    pipeline::{Context, Output, Stage, Taken, View},
    report::{Drawn, Study},
};

/// A tract with this probability or more counts as sure.
const SURE: f64 = 0.9;
/// Tracts cannot be seen if their mean length is under this share of the resolution.
const BLURRED: f64 = 0.2;

impl Taken for Painting {
    const NOUN: &str = "painted chromosomes";
}

impl Output for Painting {
    fn views() -> Vec<View> {
        vec![View::new::<Self, dyn Drawn>(|result| result)]
    }
}

impl Drawn for Painting {
    fn samples(&self) -> &[String] {
        &self.samples
    }

    fn charts(&self, stage: &str, study: &Study) -> Vec<Figure> {
        vec![figures::chromosomes(stage, self, study)]
    }
}

/// Finds the sources of each sample's chromosomes, tract by tract.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Painting")]
pub struct Paint {
    /// The groups of the sheet that stand for the sources [default: the nearly unadmixed samples of each ancestry]
    #[arg(long, value_name = "LIST", value_delimiter = ',', action = clap::ArgAction::Set)]
    pub sources: Vec<String>,
    /// The method's parameters
    #[command(flatten)]
    #[serde(flatten)]
    pub params: PaintParams,
}

impl Stage for Paint {
    const KIND: &str = "paint";
    const ABOUT: &str = "Paint chromosomes by the source of each tract";
    type Inputs<'a> = (&'a Genotypes, &'a GeneticMap, Option<&'a Sheet>, Option<&'a Ancestry>);
    type Output = Painting;

    fn check(&self) -> Result<()> {
        let different = self.sources.iter().collect::<HashSet<_>>().len();
        require(
            different == self.sources.len() && different != 1,
            "--sources",
            "two different groups or more",
        )?;
        self.params.check()
    }

    fn run(
        &self,
        (genotypes, map, sheet, ancestry): Self::Inputs<'_>,
        context: &mut Context,
    ) -> Result<Painting> {
        let samples = genotypes.samples();
        let layout = lay_out(genotypes, map, context)?;
        let sources = match ancestry.filter(|_| self.sources.is_empty()) {
            Some(ancestry) => {
                let sources = sources::unadmixed(ancestry, samples)?;
                let sizes = some_of(
                    sources.iter().map(|source| format!("{} for {}", source.samples.len(), source.name)),
                );
                let text = format!(
                    "Samples with {} or more of one ancestry stand for it: {sizes}.",
                    sources::MIN_PURITY
                );
                context.decision(text, "--sources, -k");
                sources
            }
            None => sources::named(&self.sources, sheet, samples)?,
        };
        let groups = sources::to_paint(&sources, sheet, samples);
        let painting = self.params.paint(genotypes, &layout, &sources, &groups, context.runtime)?;

        let share = |source: usize| format!("share_{}", painting.sources[source]);
        context.table("", &tracts(&painting))?;
        context.table("groups", &groups_table(&painting, share))?;
        context.sample_columns(
            Table::of_samples(samples)
                .optional_text("source", sources::source_of_each(&sources, samples.len())),
        );
        context.sample_columns(Table::of_samples(&painting.samples).matrix(painting.shares.view(), share));
        self.tell(&painting, context);
        Ok(painting)
    }
}

impl Paint {
    fn tell(&self, painting: &Painting, context: &mut Context) {
        let bases = |keep: fn(&&Tract) -> bool| -> f64 {
            painting
                .tracts
                .iter()
                .flatten()
                .filter(keep)
                .map(|tract| (tract.end - tract.start + 1) as f64)
                .sum()
        };
        let sure = bases(|tract| tract.probability >= SURE) / bases(|_| true);
        let (sources, variants) = (painting.sources.join(", "), count(painting.variants, "variant"));
        context.finding(format!(
            "Painted {} from {sources}, on {variants}. Tracts with a probability of {SURE} or more cover {:.0}% of them.",
            count(painting.samples.len(), "sample"),
            100.0 * sure
        ));
        context.finding(format!(
            "On references that were held out, the closest sources were told apart in {:.1} cM; shorter tracts are often missed.",
            painting.resolution
        ));
        if sure < 0.5 {
            context.warning("Most tracts are unsure, so look at their probabilities; more references or variants would help.");
        }
        let groups = || painting.groups.iter().map(|group| &group.name).zip(&painting.generations);
        let is_blurred = |generations: f64| 100.0 / generations < BLURRED * painting.resolution;
        let blurred = some_of(groups().filter(|(_, n)| is_blurred(**n)).map(|(name, _)| name));
        if !blurred.is_empty() {
            let whose = if painting.groups.len() == 1 {
                "The painted samples".into()
            } else {
                format!("Some groups ({blurred})")
            };
            context.warning(format!(
                "{whose} show no tracts long enough to see. They descend from a source that is not among those \
                 given, or mixed too long ago for these data."
            ));
        }
        let dated = groups().filter(|(_, n)| n.is_finite() && !is_blurred(**n));
        let dates = some_of(dated.map(|(name, generations)| format!("{generations:.0} for {name}")));
        if self.params.generations.is_none() && !dates.is_empty() {
            context
                .decision(format!("The generations since admixture were fitted: {dates}."), "--generations");
        }
        let generations = self
            .params
            .generations
            .map_or("fitted by maximum likelihood".to_owned(), |n| format!("set to {n}"));
        let text = format!(
            "Local ancestry from {sources} was inferred on {variants}, unphased, by a hidden Markov model whose states are pairs \
             of sources. Its emissions were multivariate Gaussians of neighbouring dosages, calibrated on held-out references. \
             The generations since admixture were {generations}."
        );
        context.method(text, &[]);
    }
}

fn tracts(painting: &Painting) -> Table {
    let tracts = || painting.tracts.iter().flatten();
    let names =
        painting.samples.iter().zip(&painting.tracts).flat_map(|(name, own)| own.iter().map(move |_| name));
    Table::default()
        .text("sample", names)
        .text("contig", tracts().map(|tract| &painting.contigs[tract.contig].name))
        .numbers("start", tracts().map(|tract| tract.start as f64))
        .numbers("end", tracts().map(|tract| tract.end as f64))
        .text("source1", tracts().map(|tract| &painting.sources[tract.sources[0]]))
        .text("source2", tracts().map(|tract| &painting.sources[tract.sources[1]]))
        .numbers("probability", tracts().map(|tract| (tract.probability * 1e4).round() / 1e4))
}

fn groups_table(painting: &Painting, share: impl Fn(usize) -> String) -> Table {
    let mut means = Array2::zeros((painting.groups.len(), painting.sources.len()));
    for (mut mean, group) in means.rows_mut().into_iter().zip(&painting.groups) {
        mean.assign(
            &(painting.shares.select(Axis(0), &group.samples).sum_axis(Axis(0)) / group.samples.len() as f64),
        );
    }
    Table::default()
        .text("group", painting.groups.iter().map(|group| &group.name))
        .counts("samples", painting.groups.iter().map(|group| group.samples.len()))
        .numbers("generations", painting.generations.iter().map(|n| (n * 10.0).round() / 10.0))
        .matrix(means.view(), share)
}
