#![allow(unused)]
use clap::Args;

use super::{Recipe, input::*, pca::*};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId},
    read::format::Format,
};

#[derive(Args, Clone, Debug)]
pub struct VaeOptions {}

impl VaeOptions {
    pub fn add_to(&self, plan: &mut Plan, axes: &Axes) -> Result<StageId> {
        Ok(axes.pca)
    }
}

#[derive(Args, Clone, Debug)]
pub struct VaeCommand {
    #[command(flatten)]
    input: InputOptions,
}

impl Recipe for VaeCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.input.add_to(plan).map(drop)
    }
}

#[derive(Args, Clone, Debug)]
pub struct GenerateCommand {
    #[command(flatten)]
    input: InputOptions,
}

impl Recipe for GenerateCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.input.add_to(plan).map(drop)
    }
}
