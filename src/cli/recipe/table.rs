#![allow(unused)]
use clap::Args;

use super::{Recipe, input::*, pca::*};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId},
    read::format::Format,
};

#[derive(Args, Clone, Debug)]
pub struct TableOptions {}

impl TableOptions {
    /// Adds the stages that give the table as read, and normalised.
    pub fn add_to(&self, plan: &mut Plan, files: &Files) -> Result<(StageId, StageId)> {
        todo!()
    }
    /// Adds the stage that reads, for a command that normalises nothing.
    pub fn add_reader(&self, plan: &mut Plan, files: &Files) -> Result<StageId> {
        todo!()
    }
}

#[derive(Args, Clone, Debug)]
pub struct VariableGeneOptions {}

impl VariableGeneOptions {
    /// Adds the stage that keeps the genes on which samples are compared.
    pub fn add_to(&self, plan: &mut Plan, source: &Source) -> Result<StageId> {
        Ok(source.data)
    }
}

#[derive(Args, Clone, Debug)]
pub struct SheetOptions {}

impl SheetOptions {
    /// Adds the stage that joins the sheet to the samples of `read`, if there is a sheet.
    pub fn add_to(&self, plan: &mut Plan, read: StageId) -> Result<Option<StageId>> {
        Ok(None)
    }
}

#[derive(Args, Clone, Debug)]
pub struct HeatmapOptions {}

impl HeatmapOptions {
    pub fn add_to_run(&self, plan: &mut Plan, source: &Source) -> Result<()> {
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct HeatmapCommand {
    #[command(flatten)]
    input: InputOptions,
}

impl Recipe for HeatmapCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.input.add_to(plan).map(drop)
    }
}
