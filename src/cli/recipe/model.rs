#![allow(unused)]
use clap::Args;

use super::{Recipe, input::*, pca::*};
use crate::{
    Error, Result,
    pipeline::{Kind, Plan, StageId, stages::model::SaveModel},
    read::format::Format,
};
/// Adds the stage that saves what the plan has fitted.
pub fn add_saving(plan: &mut Plan) {
    if !plan.giving(&[Kind::Pca]).is_empty() {
        let fitted = plan.giving(&[Kind::Pca, Kind::Vae, Kind::Clustering, Kind::Sheet]);
        plan.add("model", SaveModel {}, fitted);
    }
}

#[derive(Args, Clone, Debug)]
pub struct ProjectCommand {
    #[command(flatten)]
    input: InputOptions,
}

impl Recipe for ProjectCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.input.add_to(plan).map(drop)
    }
}
