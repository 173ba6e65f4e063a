//! Runs of homozygosity.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{figures, map::lay_out};
use crate::{
    Error, Result,
    data::{
        Figure, GeneticMap, Genotypes, Sheet, Table,
        labels::members,
        stats::median,
        wording::{count, some_of},
    },
    method::tracts::{
        Layout,
        roh::{RohParams, Runs, populations},
    },
    pipeline::{Context, Output, Stage, Taken, View},
    report::{Drawn, Study},
};

const CITATION: &str = "Leutenegger AL, Prum B, Génin E, et al. (2003). Estimation of the inbreeding coefficient \
                        through use of genomic data. American Journal of Human Genetics 73:516-523.";
/// A sample with more than this share in runs is homozygous throughout.
const ALL_IN_RUNS: f64 = 0.95;

impl Taken for Runs {
    const NOUN: &str = "runs of homozygosity";
}

impl Output for Runs {
    fn views() -> Vec<View> {
        vec![View::new::<Self, dyn Drawn>(|result| result)]
    }
}

impl Drawn for Runs {
    fn samples(&self) -> &[String] {
        &self.samples
    }

    fn charts(&self, stage: &str, study: &Study) -> Vec<Figure> {
        vec![figures::run_lengths(stage, self, study)]
    }
}

/// Whose allele frequencies a sample is judged against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Frequencies {
    /// Those of the samples near it on the principal components
    Structure,
    /// Those of its group in the sheet
    Groups,
    /// Those of all samples
    All,
}

/// Finds runs of homozygosity.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Runs of homozygosity")]
pub struct FindRuns {
    /// Whose allele frequencies a sample is judged against
    #[arg(long, value_name = "WHOSE", default_value = "structure")]
    pub frequencies: Frequencies,
    /// The method's parameters
    #[command(flatten)]
    #[serde(flatten)]
    pub params: RohParams,
}

impl Stage for FindRuns {
    const KIND: &str = "roh";
    const ABOUT: &str = "Find runs of homozygosity";
    type Inputs<'a> = (&'a Genotypes, &'a GeneticMap, Option<&'a Sheet>);
    type Output = Runs;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn run(&self, (genotypes, map, sheet): Self::Inputs<'_>, context: &mut Context) -> Result<Runs> {
        let layout = lay_out(genotypes, map, context)?;
        let populations = match self.frequencies {
            Frequencies::Structure => populations(genotypes, &layout, context.runtime)?,
            Frequencies::Groups => of_groups(sheet, genotypes.samples())?,
            Frequencies::All => vec![(0..genotypes.samples().len()).collect()],
        };
        let found = self.params.find(genotypes, &layout, &populations, context.runtime)?;
        context.table("", &table(&found, &layout))?;
        let mut counts = vec![0; found.samples.len()];
        found.runs.iter().for_each(|run| counts[run.sample] += 1);
        context.sample_columns(
            Table::of_samples(&found.samples).numbers("f_roh", found.f_roh()).counts("roh_runs", counts),
        );
        self.tell(&found, populations.len(), context);
        Ok(found)
    }
}

impl FindRuns {
    fn tell(&self, found: &Runs, populations: usize, context: &mut Context) {
        let frequencies = match (self.frequencies, populations) {
            (_, 1) => "all samples".to_owned(),
            (Frequencies::Groups, _) => "each sample's group".to_owned(),
            _ => format!(
                "each sample's own population, one of {populations} that k-means found on the principal components"
            ),
        };
        if self.frequencies == Frequencies::Structure {
            context.decision(format!("Allele frequencies are those of {frequencies}."), "--frequencies");
        }
        let (f_roh, shortest) = (found.f_roh(), self.params.min_length);
        context.finding(format!(
            "Found {} of homozygosity in {:.0} Mb. The median f_roh is {:.3}, and the highest {:.3}.",
            count(found.runs.len(), "run"),
            found.searched,
            median(f_roh.iter().copied()),
            f_roh.iter().copied().fold(0.0, f64::max)
        ));
        if found.resolution > shortest {
            context.finding(format!(
                "With variants this far apart, most runs under {:.1} cM are missed.",
                found.resolution
            ));
        }
        let homozygous =
            some_of(found.samples.iter().zip(f_roh).filter(|(_, f)| *f > ALL_IN_RUNS).map(|(name, _)| name));
        if !homozygous.is_empty() {
            context.warning(format!(
                "Some samples are homozygous throughout, as inbred lines, haploids and calls from single reads are: {homozygous}."
            ));
        }
        let text = format!(
            "Runs of homozygosity of {shortest} Mb or more were taken from the likeliest path of a two-state hidden Markov \
             model (Leutenegger et al. 2003), with the allele frequencies of {frequencies}. No run crosses a gap of over \
             {:.1} Mb.",
            found.max_gap
        );
        context.method(text, &[CITATION]);
    }
}

/// The samples of each group, and then those that have none.
fn of_groups(sheet: Option<&Sheet>, samples: &[String]) -> Result<Vec<Vec<usize>>> {
    let groups = sheet.and_then(|sheet| sheet.groups(samples)).ok_or_else(|| {
        Error::Usage(
            "--frequencies groups needs a sheet with groups; give it with --samples and --group-by".into(),
        )
    })?;
    let labels: Vec<usize> = groups.labels.iter().map(|label| label.unwrap_or(groups.names.len())).collect();
    Ok(members(&labels, groups.names.len() + 1).into_iter().filter(|group| !group.is_empty()).collect())
}

fn table(found: &Runs, layout: &Layout) -> Table {
    let runs = || found.runs.iter();
    Table::default()
        .text("sample", runs().map(|run| &found.samples[run.sample]))
        .text("contig", runs().map(|run| &layout.contigs[run.contig].name))
        .numbers("start", runs().map(|run| run.start as f64))
        .numbers("end", runs().map(|run| run.end as f64))
        .counts("variants", runs().map(|run| run.variants))
}
