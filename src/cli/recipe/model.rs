#![allow(unused)]
use clap::Args;

use super::{Recipe, input::*, pca::*};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId},
    read::format::Format,
};
/// Adds the stage that saves what the plan has fitted.
pub fn add_saving(plan: &mut Plan) {}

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
