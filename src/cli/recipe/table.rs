//! Tables, sample sheets and the `heatmap` command.

use clap::Args;

use super::{
    Recipe,
    input::{Files, InputOptions, Source},
    report::FigureOptions,
};
use crate::{
    Error, Result,
    method::{prepare::table::GeneCount, profiles::Values},
    pipeline::{
        Kind, Plan, StageId,
        stages::table::{Associate, ClusterTable, JoinSheet, MarkOutliers, Normalise, ReadTable, TopGenes},
    },
    read::{format::Format, table::TableFormat},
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
    /// Whether the user named a sheet or a column of groups.
    pub fn is_asked_for(&self) -> bool {
        self.sheet.samples.is_some() || self.sheet.group_by.is_some()
    }

    /// Adds the stage that joins the sheet to the samples of `read`, if there is a sheet. A table
    /// can describe its own samples, so it always has one, which may have no columns.
    pub fn add_to(&self, plan: &mut Plan, read: StageId) -> Result<Option<StageId>> {
        let has_sheet = self.is_asked_for() || plan.output(read) == Kind::Features;
        Ok(has_sheet.then(|| plan.add("sheet", self.sheet.clone(), [read])))
    }
}

/// Adds the stages that relate the PCs to the sheet, and mark the outlying samples of a table.
pub fn add_association(plan: &mut Plan, source: &Source, matrix: StageId, pca: StageId) {
    if let Some(sheet) = source.sheet {
        plan.add("association", Associate {}, [pca, sheet]);
    }
    if source.format == Format::Table && !source.as_is {
        plan.add("outliers", MarkOutliers {}, [matrix]);
    }
}

#[derive(Args, Clone, Debug)]
pub struct HeatmapOptions {
    #[command(flatten)]
    stage: ClusterTable,
}

impl HeatmapOptions {
    /// Adds the stage that clusters a table both ways.
    pub fn add_to_run(&self, plan: &mut Plan, source: &Source) -> Result<()> {
        let mut stage = self.stage.clone();
        if source.as_is {
            stage.params.genes.get_or_insert(GeneCount::All);
            stage.params.values.get_or_insert(Values::Unchanged);
        }
        plan.add("heatmap", stage, [source.data].into_iter().chain((!source.as_is).then_some(source.read)));
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct HeatmapCommand {
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    heatmap: HeatmapOptions,
    #[command(flatten)]
    figures: FigureOptions,
}

impl Recipe for HeatmapCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let source = self.input.add_to(plan)?;
        if source.format != Format::Table {
            let cause = "a heatmap needs a table of measurements; if this is one, give --format table";
            return Err(Error::in_file(&self.input.files.paths[0], cause));
        }
        self.heatmap.add_to_run(plan, &source)?;
        self.figures.add_to(plan);
        Ok(())
    }
}
