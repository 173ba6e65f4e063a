use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Parts;
use crate::{
    Result,
    data::{Genotypes, Table, wording::count},
    method::prepare::genotypes::{FilterParams, Quality, filter},
    pipeline::{Context, Stage},
};

/// Drops sex chromosomes and poorly called samples and variants.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct Filter {
    /// The limits.
    #[command(flatten)]
    #[serde(flatten)]
    pub params: FilterParams,
    /// The files in which `popscape part` has already done the work
    #[arg(skip)]
    pub parts: Vec<PathBuf>,
}

impl Stage for Filter {
    const KIND: &str = "filter";
    const ABOUT: &str = "Drop sex chromosomes and poorly called samples and variants";
    type Inputs<'a> = (&'a Genotypes,);
    type Output = Genotypes;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.parts.clone()
    }

    fn run(&self, (genotypes,): Self::Inputs<'_>, context: &mut Context) -> Result<Genotypes> {
        let spill = context.spill_policy();
        let (filtered, quality) = match self.parts[..] {
            [] => filter(genotypes, &self.params, spill, context.runtime.progress)?,
            _ => Parts::shared(&self.parts, context)?.filtered(genotypes, &self.params, spill)?,
        };
        tell(context, genotypes, &filtered, quality)?;
        Ok(filtered)
    }
}

/// Tells what the filters did to `read`.
fn tell(context: &mut Context, read: &Genotypes, filtered: &Genotypes, quality: Quality) -> Result<()> {
    context.sample_columns(
        Table::of_samples(read.samples())
            .optional_text(
                "status",
                quality.kept.iter().map(|kept| (!kept).then_some("too many missing calls")),
            )
            .numbers("missing_rate", quality.missing_rate)
            .numbers("heterozygosity", quality.heterozygosity),
    );
    let steps = &filtered.removals.0[read.removals.0.len()..];
    super::tell_removals(context, steps);
    let (samples, variants) = (filtered.samples().len(), filtered.variants().len());
    let left = format!("{} and {}", count(samples, "sample"), count(variants, "biallelic variant"));
    let sentence = match super::phrases(&filtered.removals.0)[..] {
        [] => format!("The genotypes comprised {left}."),
        ref taken => format!("Filtering removed {}, leaving {left}.", taken.join(", then ")),
    };
    context.method(sentence, &[]);
    super::write_filters(context, &filtered.removals)
}
