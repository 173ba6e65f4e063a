use clap::Args;

use super::{
    Recipe,
    input::{Files, Source},
};
use crate::{
    Error, Result,
    method::prepare::genotypes::FilterParams,
    pipeline::{
        Plan, StageId,
        stages::{
            Samples,
            genotypes::{Filter, FindRelatives, Prune, ReadGenotypes, WritePlink},
        },
    },
    read::{format::Format, genotypes::ReadOptions},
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
        let read = self.add_reader(plan, files)?;
        let params = if files.as_is { FilterParams::none() } else { self.filter.clone() };
        Ok((read, plan.add("filter", Filter { params }, [read])))
    }

    /// Adds the stage that reads, for a command that filters nothing.
    pub fn add_reader(&self, plan: &mut Plan, files: &Files) -> Result<StageId> {
        Ok(plan.add("read", reader(&self.read, files), []))
    }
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
    prune: Prune,
    #[command(flatten)]
    relatives: FindRelatives,
    /// Do not look for relatives, and fit the axes on all samples
    #[arg(long, help_heading = "Relatives")]
    no_kinship: bool,
}

impl PruneOptions {
    /// Adds the stages that give the common, pruned variants and the kinship.
    pub fn add_to(&self, plan: &mut Plan, source: &Source) -> Result<(StageId, Option<StageId>)> {
        let pruned = add_pruning(plan, &self.prune, source);
        let wanted = !source.as_is && !self.no_kinship;
        Ok((pruned, wanted.then(|| plan.add("relatives", self.relatives.clone(), [pruned]))))
    }
}

fn add_pruning(plan: &mut Plan, prune: &Prune, source: &Source) -> StageId {
    if source.as_is { source.data } else { plan.add("prune", prune.clone(), [source.data, source.read]) }
}

#[derive(Args, Clone, Debug)]
pub struct KinshipCommand {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    genotypes: GenotypeOptions,
    #[command(flatten)]
    prune: Prune,
    #[command(flatten)]
    relatives: FindRelatives,
}

impl Recipe for KinshipCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        require_genotypes(&self.files)?;
        let (read, data) = self.genotypes.add_to(plan, &self.files)?;
        let source = Source { format: Format::Genotypes, as_is: self.files.as_is, read, data, sheet: None };
        let pruned = add_pruning(plan, &self.prune, &source);
        plan.add("relatives", self.relatives.clone(), [pruned]);
        plan.add("samples", Samples {}, []);
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct ImportCommand {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    read: ReadOptions,
}

impl Recipe for ImportCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        require_genotypes(&self.files)?;
        let read = plan.add("read", reader(&self.read, &self.files), []);
        plan.add("genotypes", WritePlink {}, [read]);
        Ok(())
    }
}
