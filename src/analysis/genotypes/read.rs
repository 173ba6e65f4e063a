use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    Result,
    data::{
        Coding, Genotypes, Table,
        wording::{count, some_of},
    },
    pipeline::{Context, Stage},
    read::genotypes::{ReadOptions, Tally, read},
};

/// Reads VCF, BCF or PLINK files.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct ReadGenotypes {
    /// The files, each with different variants of the same samples
    #[arg(skip)]
    pub paths: Vec<PathBuf>,
    /// What to read of them.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: ReadOptions,
}

impl Stage for ReadGenotypes {
    const KIND: &str = "read-genotypes";
    const ABOUT: &str = "Read VCF, BCF or PLINK files";
    type Inputs<'a> = ();
    type Output = Genotypes;

    fn check(&self) -> Result<()> {
        crate::params::require(!self.paths.is_empty(), "paths", "one file or more")?;
        self.options.check()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.options.files(&self.paths)
    }

    fn run(&self, (): Self::Inputs<'_>, context: &mut Context) -> Result<Genotypes> {
        let spill = context.spill_policy();
        let (genotypes, tally) = read(&self.paths, &self.options, spill, context.runtime.progress)?;
        tell(context, &tally, genotypes.coding());
        Ok(genotypes)
    }
}

/// Tells what reading met.
pub fn tell(context: &mut Context, tally: &Tally, coding: Coding) {
    let (samples, variants) = (count(tally.samples.len(), "sample"), count(tally.records(), "variant"));
    context.finding(format!("Read genotypes of {samples} at {variants}."));
    super::tell_removals(context, &tally.removals().0);
    if !tally.strays.is_empty() {
        context
            .warning(format!("The sample lists name ids that the input lacks: {}.", some_of(&tally.strays)));
    }
    if tally.dosage_variants > 0 {
        context.finding(format!("Used the DS dosages of {}.", count(tally.dosage_variants, "variant")));
    } else if coding == Coding::Bytes {
        context.finding("Some samples are polyploid; each call is taken as its share of ALT alleles.");
    }
    if tally.zero_depth_calls > 0 {
        let calls = count(tally.zero_depth_calls, "call");
        context.decision(format!("Took {calls} of 0/0 with no reads (DP=0) as missing."), "--min-depth 0");
    }
    if tally.masked_calls > 0 {
        let text =
            format!("Took {} as missing for their depth or quality.", count(tally.masked_calls, "call"));
        context.decision(text, "--min-depth, --max-depth, --min-quality");
    }
    let names = Table::default().text("sample", tally.samples.iter().map(|(name, _)| name));
    let reasons = tally.samples.iter().map(|(_, kept)| (!kept).then_some("left out by list"));
    context.sample_columns(names.optional_text("status", reasons));
}
