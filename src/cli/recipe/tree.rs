#![allow(unused)]
use clap::Args;

use super::{Recipe, input::*, pca::*};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId},
    read::format::Format,
};
/// Adds the stage that reads an alignment or a distance matrix.
pub fn add_reader(plan: &mut Plan, format: Format, files: &Files) -> Result<StageId> {
    todo!()
}

#[derive(Args, Clone, Debug)]
pub struct TreeOptions {}

impl TreeOptions {
    /// Adds the trees of `run`. `matrix` is what the PCA was fitted on.
    pub fn add_to_run(
        &self,
        plan: &mut Plan,
        source: &Source,
        matrix: StageId,
        clusters: Option<StageId>,
    ) -> Result<()> {
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct DistanceCommand {
    #[command(flatten)]
    input: InputOptions,
}

impl Recipe for DistanceCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.input.add_to(plan).map(drop)
    }
}

#[derive(Args, Clone, Debug)]
pub struct TreeCommand {
    #[command(flatten)]
    input: InputOptions,
}

impl Recipe for TreeCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.input.add_to(plan).map(drop)
    }
}
