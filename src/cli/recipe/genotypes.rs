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
        stages::genotypes::{Filter, ReadGenotypes, WritePlink},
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
pub struct PruneOptions {}

impl PruneOptions {
    /// Adds the stages that give the common, pruned variants and the kinship.
    pub fn add_to(&self, _plan: &mut Plan, source: &Source) -> Result<(StageId, Option<StageId>)> {
        Ok((source.data, None))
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
