//! Saving a model, and the `project` command.

use std::path::PathBuf;

use clap::Args;

use super::{Recipe, input::Files, report::FigureOptions, table::SheetOptions};
use crate::{
    Error, Result,
    pipeline::{
        Kind, Plan,
        stages::{
            model::{Project, SaveModel},
            table::ReadTable,
        },
    },
    read::{format::Format, table::TableFormat},
};

/// Adds the stage that saves what the plan has fitted.
pub fn add_saving(plan: &mut Plan) {
    let fitted = plan.giving(&[Kind::Pca, Kind::Vae, Kind::Clustering, Kind::Sheet]);
    plan.add("model", SaveModel {}, fitted);
}

#[derive(Args, Clone, Debug)]
pub struct ProjectCommand {
    /// The model.safetensors that `run`, `pca`, `vae` or `cluster` wrote, or its folder
    #[arg(long, value_name = "FILE", help_heading = "Projection")]
    model: PathBuf,
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    sheet: SheetOptions,
    #[command(flatten)]
    project: Project,
    #[command(flatten)]
    table: TableFormat,
    #[command(flatten)]
    figures: FigureOptions,
}

impl Recipe for ProjectCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let model =
            if self.model.is_dir() { self.model.join("model.safetensors") } else { self.model.clone() };
        let (mut stage, paths) = (Project { model, ..self.project.clone() }, self.files.paths.clone());
        let with_samples = match self.files.format()? {
            Format::Genotypes => {
                stage.options.keep_filtered |= self.files.as_is;
                plan.add("projected", Project { paths, ..stage }, [])
            }
            Format::Table => {
                let table = plan.add("table", ReadTable { paths, format: self.table.clone() }, []);
                plan.add("projected", stage, [table]);
                table
            }
            Format::Alignment | Format::Distances => {
                return Err(Error::in_file(&paths[0], "`project` takes genotypes or a table"));
            }
        };
        self.sheet.add_to(plan, with_samples)?;
        self.figures.add_to(plan);
        Ok(())
    }
}
