//! Saving a model, and placing new samples on one.

mod notes;
mod project;
mod save;

use std::path::PathBuf;

use clap::Args;

use self::{project::Project, save::SaveModel};
use super::{
    pca::Pcs,
    recipe::{Analysis, Command, Ending, Files, InRun, ModelPart, Recipe, RunPart, Source},
    sheet::JoinSheet,
    table::ReadTable,
};
use crate::{
    Error, Result,
    data::Sheet,
    pipeline::{Plan, StageKind},
    read::{self, format::Format, table::TableFormat},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[StageKind::of::<SaveModel>(), StageKind::of::<Project>()],
    commands: &[Command::of::<ProjectCommand>()],
    in_run: RunPart::of::<SaveModel>(),
    columns: &[
        ("projected", &["fid", "PC#", "vae#", "q#", "cluster", "cluster_probability", "outlier"]),
        ("projected", &["group", "group_probability", "variants_used"]),
    ],
    ..Analysis::NONE
};

/// Adds the stage that saves what the plan has fitted.
pub fn add_saving(plan: &mut Plan) {
    let fitted = plan.giving::<Sheet>().chain(plan.giving::<Pcs>()).chain(plan.giving::<dyn ModelPart>());
    plan.add("model", SaveModel {}, fitted.collect::<Vec<_>>());
}

impl InRun for SaveModel {
    fn add_to_run(&self, plan: &mut Plan, source: &Source) -> Result<()> {
        if source.is_matrix() {
            add_saving(plan);
        }
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct ProjectCommand {
    /// The model.safetensors that `run`, `pca`, `vae` or `cluster` wrote, or its folder
    #[arg(long, value_name = "FILE", help_heading = "Projection")]
    model: PathBuf,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    sheet: JoinSheet,
    #[command(flatten)]
    project: Project,
    #[command(flatten)]
    table: TableFormat,
}

impl Recipe for ProjectCommand {
    const NAME: &str = "project";
    const ABOUT: &str = "Place new samples on a saved model";
    const ENDING: Ending = Ending::Figures;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let model = read::model::locate(&self.model);
        let (mut stage, paths) = (Project { model, ..self.project.clone() }, self.files.paths.clone());
        match self.files.format()? {
            Format::Genotypes => {
                stage.options.keep_filtered |= self.files.as_is;
                let projected = plan.add("projected", Project { paths, ..stage }, []);
                self.sheet.add_to(plan, projected);
            }
            Format::Table => {
                let format = self.sheet.orient(&self.table, &paths);
                let table = plan.add("table", ReadTable::new(&paths, format, &stage.options), []);
                let sheet = self.sheet.add_to(plan, table);
                plan.add("projected", stage, [table].into_iter().chain(sheet));
            }
            Format::Alignment | Format::Distances => {
                return Err(Error::in_file(&paths[0], "`project` takes genotypes or a table"));
            }
        }
        Ok(())
    }
}
