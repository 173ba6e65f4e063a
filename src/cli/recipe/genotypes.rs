#![allow(unused)]
use clap::Args;

use super::{Recipe, input::*, pca::*};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId},
    read::format::Format,
};

#[derive(Args, Clone, Debug)]
pub struct GenotypeOptions {}

impl GenotypeOptions {
    /// Adds the stages that give the genotypes as read, and after the filters.
    pub fn add_to(&self, plan: &mut Plan, files: &Files) -> Result<(StageId, StageId)> {
        todo!()
    }
    /// Adds the stage that reads, for a command that filters nothing.
    pub fn add_reader(&self, plan: &mut Plan, files: &Files) -> Result<StageId> {
        todo!()
    }
}

#[derive(Args, Clone, Debug)]
pub struct PruneOptions {}

impl PruneOptions {
    /// Adds the stages that give the common, pruned variants and the kinship.
    pub fn add_to(&self, plan: &mut Plan, source: &Source) -> Result<(StageId, Option<StageId>)> {
        Ok((source.data, None))
    }
}

#[derive(Args, Clone, Debug)]
pub struct ImportCommand {
    #[command(flatten)]
    input: InputOptions,
}

impl Recipe for ImportCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.input.add_to(plan).map(drop)
    }
}
