//! The flags for genotypes, and the commands that only prepare them.

use clap::Args;

use super::{
    Filter, FindRelatives, PartParams, Parts, Prune, ReadGenotypes, ReadParts, TakeCensus, WritePart,
    WritePlink,
};
use crate::{
    Error, Result,
    analysis::{
        recipe::{Ending, Files, Recipe, Source},
        sheet::JoinSheet,
    },
    method::prepare::genotypes::{FilterParams, PruneParams},
    params::defaults,
    pipeline::{Plan, StageId},
    read::{
        format::{Format, is_scattered},
        genotypes::ReadOptions,
    },
};

#[derive(Args, Clone, Debug)]
pub struct GenotypeOptions {
    #[command(flatten)]
    pub read: ReadOptions,
    #[command(flatten)]
    filter: FilterParams,
}

impl GenotypeOptions {
    /// Adds the stages that give the genotypes as read, and after the filters.
    pub fn add_to(&self, plan: &mut Plan, files: &Files) -> Result<Source> {
        self.add_sparing(plan, files, &[], &defaults())
    }

    /// As [`Self::add_to`], with filters that spare the `outgroup`. The sheet may name its samples.
    pub fn add_sparing(
        &self,
        plan: &mut Plan,
        files: &Files,
        outgroup: &[String],
        sheet: &JoinSheet,
    ) -> Result<Source> {
        let (mut params, mut parts, mut pruning) = (self.filter(files), Vec::new(), None);
        let read = if files.paths.iter().any(|path| is_scattered(path)) {
            let made = Parts::open(&files.paths)?;
            made.check_read_options(&reader(&self.read, files).options)?;
            (params, parts) = (given_or(params, made.filter_params()), files.paths.clone());
            pruning = Some((parts.clone(), made.prune_params().clone()));
            plan.add("read", ReadParts { parts: parts.clone() }, [])
        } else {
            plan.add("read", reader(&self.read, files), [])
        };
        let sheet = if outgroup.is_empty() { None } else { sheet.add_to(plan, read) };
        let data = plan.add(
            "filter",
            Filter { params, parts, outgroup: outgroup.to_vec() },
            [read].into_iter().chain(sheet),
        );
        Ok(Source { sheet, parts: pruning, ..Source::new(Format::Genotypes, files, read, data) })
    }

    fn filter(&self, files: &Files) -> FilterParams {
        if files.as_is { FilterParams::none() } else { self.filter.clone() }
    }
}

/// Where no flag was given, the parameters that the parts were made with hold.
fn given_or<T: Clone + Default + PartialEq>(given: T, made: &T) -> T {
    if given == T::default() { made.clone() } else { given }
}

fn reader(options: &ReadOptions, files: &Files) -> ReadGenotypes {
    let options = ReadOptions { keep_filtered: options.keep_filtered || files.as_is, ..options.clone() };
    ReadGenotypes { paths: files.paths.clone(), options }
}

fn require_genotypes(files: &Files) -> Result<()> {
    match files.format()? {
        Format::Genotypes => Ok(()),
        _ => {
            Err(Error::in_file(&files.paths[0], "this command takes genotypes: VCF, BCF or a PLINK fileset"))
        }
    }
}

#[derive(Args, Clone, Debug)]
pub struct PruneOptions {
    #[command(flatten)]
    prune: PruneParams,
    #[command(flatten)]
    relatives: FindRelatives,
    /// Do not look for relatives, and fit the axes on all samples
    #[arg(long, help_heading = "Relatives")]
    no_kinship: bool,
}

impl PruneOptions {
    /// Adds the stages that give the common, pruned variants and the kinship.
    pub fn add_to(&self, plan: &mut Plan, source: &Source) -> (StageId, Option<StageId>) {
        let pruned = add_pruning(plan, &self.prune, source);
        let wanted = !source.as_is && !self.no_kinship;
        (pruned, wanted.then(|| plan.add("relatives", self.relatives.clone(), [pruned])))
    }
}

fn add_pruning(plan: &mut Plan, params: &PruneParams, source: &Source) -> StageId {
    if source.as_is {
        return source.data;
    }
    let stage = match &source.parts {
        Some((parts, made)) => Prune { params: given_or(params.clone(), made), parts: parts.clone() },
        None => Prune { params: params.clone(), parts: Vec::new() },
    };
    plan.add("prune", stage, [source.data, source.read])
}

#[derive(Args, Clone, Debug)]
pub struct KinshipCommand {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    genotypes: GenotypeOptions,
    #[command(flatten)]
    prune: PruneParams,
    #[command(flatten)]
    relatives: FindRelatives,
}

impl Recipe for KinshipCommand {
    const NAME: &str = "kinship";
    const ABOUT: &str = "List duplicates and close relatives";
    const ENDING: Ending = Ending::Samples;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        require_genotypes(&self.files)?;
        let source = self.genotypes.add_to(plan, &self.files)?;
        let pruned = add_pruning(plan, &self.prune, &source);
        plan.add("relatives", self.relatives.clone(), [pruned]);
        Ok(())
    }
}

// A conversion filters only on request.
#[derive(Args, Clone, Debug)]
#[command(
    mut_arg("max_sample_missing", |flag| flag.default_value("1")),
    mut_arg("max_variant_missing", |flag| flag.default_value("1")),
    mut_arg("sex_contigs", |flag| flag.default_value("none"))
)]
pub struct ImportCommand {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    genotypes: GenotypeOptions,
}

impl Recipe for ImportCommand {
    const NAME: &str = "import";
    const ABOUT: &str = "Convert genotypes to a PLINK fileset";
    const ENDING: Ending = Ending::Nothing;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        require_genotypes(&self.files)?;
        let genotypes = match self.genotypes.filter(&self.files) == FilterParams::none() {
            true => plan.add("read", reader(&self.genotypes.read, &self.files), []),
            false => self.genotypes.add_to(plan, &self.files)?.data,
        };
        plan.add("genotypes", WritePlink {}, [genotypes]);
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct CensusCommand {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    genotypes: GenotypeOptions,
    // Only `part` prunes, but a workflow can give both commands the same flags.
    #[command(flatten)]
    prune: PruneParams,
}

impl CensusCommand {
    fn stage(&self) -> Result<TakeCensus> {
        require_genotypes(&self.files)?;
        Ok(TakeCensus {
            reader: reader(&self.genotypes.read, &self.files),
            filter: self.genotypes.filter(&self.files),
        })
    }
}

impl Recipe for CensusCommand {
    const NAME: &str = "census";
    const ABOUT: &str = "Count one chromosome's calls: the first step in spreading a genome over many jobs";
    const ENDING: Ending = Ending::Nothing;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        plan.add("genotypes", self.stage()?, []);
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct PartCommand {
    #[command(flatten)]
    part: CensusCommand,
    #[command(flatten)]
    whole: PartParams,
}

impl Recipe for PartCommand {
    const NAME: &str = "part";
    const ABOUT: &str =
        "Filter and prune one chromosome, given every census; the other commands take the parts as input";
    const ENDING: Ending = Ending::Nothing;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let stage = WritePart {
            params: self.whole.clone(),
            source: self.part.stage()?,
            prune: self.part.prune.clone(),
        };
        plan.add("genotypes", stage, []);
        Ok(())
    }
}
