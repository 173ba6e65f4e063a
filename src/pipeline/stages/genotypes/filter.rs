use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Parts;
use crate::{
    Result,
    data::{Genotypes, SpillPolicy, Table, wording::count},
    method::prepare::genotypes::{FilterParams, Quality, filter},
    pipeline::{Context, Inputs, Kind, Slot, Stage, Value},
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
    const INPUTS: &[Slot] = &[Slot::one(&[Kind::Genotypes])];
    const OUTPUT: Kind = Kind::Genotypes;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.parts.clone()
    }

    fn run(&self, inputs: &Inputs, context: &mut Context) -> Result<Value> {
        let genotypes: &Genotypes = inputs.get();
        let spill = SpillPolicy { memory: context.memory, scratch: context.scratch() };
        let (filtered, quality) = match self.parts[..] {
            [] => filter(genotypes, &self.params, spill, context.progress)?,
            _ => Parts::open(&self.parts)?.filtered(genotypes, &self.params, spill)?,
        };
        tell(context, genotypes, &filtered, quality)?;
        Ok(filtered.into())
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
    context.table("filters", filtered.removals.table())
}
