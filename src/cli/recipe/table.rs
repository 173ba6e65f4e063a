//! Tables, sample sheets and the `heatmap` command.

use clap::Args;

use super::{
    Recipe,
    input::{Files, InputOptions, Source},
};
use crate::{
    Result,
    pipeline::{
        Kind, Plan, StageId,
        stages::table::{JoinSheet, Normalise, ReadTable, TopGenes},
    },
    read::table::TableFormat,
};

#[derive(Args, Clone, Debug)]
pub struct TableOptions {
    #[command(flatten)]
    pub format: TableFormat,
    #[command(flatten)]
    normalise: Normalise,
}

impl TableOptions {
    /// Adds the stages that give the table as read, and normalised.
    pub fn add_to(&self, plan: &mut Plan, files: &Files) -> Result<(StageId, StageId)> {
        let read = self.add_reader(plan, files)?;
        Ok((read, if files.as_is { read } else { plan.add("normalised", self.normalise.clone(), [read]) }))
    }

    /// Adds the stage that reads, for a command that normalises nothing.
    pub fn add_reader(&self, plan: &mut Plan, files: &Files) -> Result<StageId> {
        Ok(plan.add("table", ReadTable { paths: files.paths.clone(), format: self.format.clone() }, []))
    }
}

#[derive(Args, Clone, Debug)]
pub struct VariableGeneOptions {
    #[command(flatten)]
    top: TopGenes,
}

impl VariableGeneOptions {
    /// Adds the stage that keeps the genes on which samples are compared.
    pub fn add_to(&self, plan: &mut Plan, source: &Source) -> Result<StageId> {
        let selects = !source.as_is && plan.output(source.data) == Kind::Features;
        Ok(if selects { plan.add("top-genes", self.top.clone(), [source.data]) } else { source.data })
    }
}

#[derive(Args, Clone, Debug)]
pub struct SheetOptions {
    #[command(flatten)]
    sheet: JoinSheet,
}

impl SheetOptions {
    /// Adds the stage that joins the sheet to the samples of `read`, if there is a sheet. A table
    /// can describe its own samples, so it always has one, which may have no columns.
    pub fn add_to(&self, plan: &mut Plan, read: StageId) -> Result<Option<StageId>> {
        let is_asked_for = self.sheet.samples.is_some() || self.sheet.group_by.is_some();
        let has_sheet = is_asked_for || plan.output(read) == Kind::Features;
        Ok(has_sheet.then(|| plan.add("sheet", self.sheet.clone(), [read])))
    }
}

#[derive(Args, Clone, Debug)]
pub struct HeatmapOptions {}

impl HeatmapOptions {
    pub fn add_to_run(&self, _plan: &mut Plan, _source: &Source) -> Result<()> {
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
