use std::path::PathBuf;

use clap::Args;

use super::{
    Recipe,
    input::{Files, Source},
};
use crate::{
    Error, Result,
    method::prepare::genotypes::{FilterParams, PruneParams},
    pipeline::{
        Plan, StageId,
        stages::{
            Samples,
            genotypes::{
                Filter, FindRelatives, PartParams, Parts, Prune, ReadGenotypes, ReadParts, TakeCensus,
                WritePart, WritePlink,
            },
        },
    },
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
    pub fn add_to(&self, plan: &mut Plan, files: &Files) -> Result<(StageId, StageId)> {
        let (mut params, parts) = (self.filter(files), parts_among(files));
        let read = if parts.is_empty() {
            self.add_reader(plan, files)?
        } else {
            let made = Parts::open(&parts)?;
            made.check_read_options(&reader(&self.read, files).options)?;
            params = given_or(params, made.filter_params());
            plan.add("read", ReadParts { parts: parts.clone() }, [])
        };
        Ok((read, plan.add("filter", Filter { params, parts }, [read])))
    }

    fn filter(&self, files: &Files) -> FilterParams {
        if files.as_is { FilterParams::none() } else { self.filter.clone() }
    }

    /// Adds the stage that reads, for a command that filters nothing.
    pub fn add_reader(&self, plan: &mut Plan, files: &Files) -> Result<StageId> {
        Ok(plan.add("read", reader(&self.read, files), []))
    }
}

/// The input files, if `popscape part` wrote them.
pub fn parts_among(files: &Files) -> Vec<PathBuf> {
    if files.paths.iter().any(|path| is_scattered(path)) { files.paths.clone() } else { Vec::new() }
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
    pub fn add_to(&self, plan: &mut Plan, source: &Source) -> Result<(StageId, Option<StageId>)> {
        let pruned = add_pruning(plan, &self.prune, source)?;
        let wanted = !source.as_is && !self.no_kinship;
        Ok((pruned, wanted.then(|| plan.add("relatives", self.relatives.clone(), [pruned]))))
    }
}

fn add_pruning(plan: &mut Plan, params: &PruneParams, source: &Source) -> Result<StageId> {
    if source.as_is {
        return Ok(source.data);
    }
    let params = match source.parts[..] {
        [] => params.clone(),
        _ => given_or(params.clone(), Parts::open(&source.parts)?.prune_params()),
    };
    Ok(plan.add("prune", Prune { params, parts: source.parts.clone() }, [source.data, source.read]))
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
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        require_genotypes(&self.files)?;
        let (read, data) = self.genotypes.add_to(plan, &self.files)?;
        let source = Source {
            format: Format::Genotypes,
            as_is: self.files.as_is,
            read,
            data,
            sheet: None,
            parts: parts_among(&self.files),
        };
        let pruned = add_pruning(plan, &self.prune, &source)?;
        plan.add("relatives", self.relatives.clone(), [pruned]);
        plan.add("samples", Samples {}, []);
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
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        require_genotypes(&self.files)?;
        let genotypes = match self.genotypes.filter(&self.files) == FilterParams::none() {
            true => self.genotypes.add_reader(plan, &self.files)?,
            false => self.genotypes.add_to(plan, &self.files)?.1,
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
