use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Parts;
use crate::{
    Result,
    data::{
        Genotypes, Sheet, Table,
        wording::{count, some_of, thousands},
    },
    method::prepare::genotypes::{FilterParams, Quality, filter_sparing},
    pipeline::{Context, Stage},
};

/// Losing more than this share of the samples is worth a warning.
const MAX_QUIET_LOSS: f64 = 0.1;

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
    /// Samples, or groups of the sheet, that stay however many calls they lack
    #[arg(skip)]
    pub outgroup: Vec<String>,
}

impl Stage for Filter {
    const KIND: &str = "filter";
    const ABOUT: &str = "Drop sex chromosomes and poorly called samples and variants";
    type Inputs<'a> = (&'a Genotypes, Option<&'a Sheet>);
    type Output = Genotypes;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.parts.clone()
    }

    fn run(&self, (genotypes, sheet): Self::Inputs<'_>, context: &mut Context) -> Result<Genotypes> {
        let spill = context.spill_policy();
        let names = genotypes.samples();
        let groups = sheet.and_then(|sheet| sheet.cells(sheet.group_by.as_ref()?, names));
        let is_named = |name: &str| self.outgroup.iter().any(|outgroup| outgroup == name);
        let is_spared = |&sample: &usize| {
            is_named(&names[sample])
                || groups.as_ref().and_then(|groups| groups[sample]).is_some_and(is_named)
        };
        let spared: Vec<usize> = (0..names.len()).filter(is_spared).collect();
        let (filtered, quality) = match self.parts[..] {
            [] => filter_sparing(genotypes, &self.params, &spared, spill, context.runtime.progress)?,
            _ => Parts::shared(&self.parts, context)?.filtered(genotypes, &self.params, spill)?,
        };
        let is_sparse = |&&sample: &&usize| {
            quality.kept[sample] && quality.missing_rate[sample] > self.params.max_sample_missing
        };
        let sparse = some_of(spared.iter().filter(is_sparse).map(|&sample| &names[sample]));
        if !sparse.is_empty() {
            context.decision(
                format!("Kept as the outgroup, for all their missing calls: {sparse}."),
                "--outgroup",
            );
        }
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
    let lost = read.samples().len() - samples;
    if lost as f64 > MAX_QUIET_LOSS * read.samples().len() as f64 {
        context.warning(format!(
            "Missing calls cost {} of the {}, which can remove a whole population or batch. samples.tsv names them; \
             raise --max-sample-missing to keep them.",
            thousands(lost), count(read.samples().len(), "sample")
        ));
    }
    let left = format!("{} and {}", count(samples, "sample"), count(variants, "biallelic variant"));
    let sentence = match super::phrases(&filtered.removals.0)[..] {
        [] => format!("The genotypes comprised {left}."),
        ref taken => format!("Filtering removed {}, leaving {left}.", taken.join(", then ")),
    };
    context.method(sentence, &[]);
    super::write_filters(context, &filtered.removals)
}
