use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    data::{
        Coding, Genotypes, Table,
        wording::{count, some_of},
    },
    pipeline::{Context, Stage},
    read::genotypes::{ReadOptions, Tally, read},
};

/// So many missing calls, and no call of 0/0, do not come about by chance.
const MIN_MERGE_GAPS: usize = 50;

/// Reads files of genotypes.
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
        if is_merge_of_single_samples(&genotypes) {
            return Err(Error::in_file(
                &self.paths[0],
                "no call is 0/0 and many are missing, so this is a merge of single-sample files that list only \
                 where each differs from the reference; call the samples jointly or from gVCFs, or, if all are \
                 well covered, merge them with bcftools merge --missing-to-ref",
            ));
        }
        tell(context, &tally, genotypes.coding());
        Ok(genotypes)
    }
}

/// Whether missing calls stand where those of 0/0 should. Any other input shows a 0/0 at once.
fn is_merge_of_single_samples(genotypes: &Genotypes) -> bool {
    let (samples, variants) = (genotypes.samples().len(), genotypes.variants().len());
    let calls = || (0..variants).flat_map(|variant| genotypes.dosages(variant));
    samples > 1
        && !calls().any(|dosage| dosage < 0.25)
        && calls().filter(|dosage| dosage.is_nan()).count() >= MIN_MERGE_GAPS.max(samples * variants / 20)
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
        context.finding(format!("Used the dosages of {}.", count(tally.dosage_variants, "variant")));
    } else if coding == Coding::Bytes {
        context.finding("Some samples are polyploid; each call is taken as its share of ALT alleles.");
    }
    if tally.zero_depth_calls > 0 {
        let calls = count(tally.zero_depth_calls, "call");
        context.decision(format!("Took {calls} with no reads as missing."), "--min-depth 0");
    }
    if tally.third_allele_calls > 0 {
        let calls = count(tally.third_allele_calls, "call");
        context.finding(format!("Took {calls} with a rare third allele as missing."));
    }
    if tally.masked_calls > 0 {
        let text =
            format!("Took {} as missing for their depth or quality.", count(tally.masked_calls, "call"));
        context.decision(text, "--min-depth, --max-depth, --min-quality");
    }
    let mut names = Table::default().text("sample", tally.samples.iter().map(|(name, _)| name));
    if !tally.families.is_empty() {
        names = names.optional_text("fid", tally.samples.iter().map(|(name, _)| tally.families.of(name)));
    }
    let reasons = tally.samples.iter().map(|(_, kept)| (!kept).then_some("left out by list"));
    context.sample_columns(names.optional_text("status", reasons));
}
