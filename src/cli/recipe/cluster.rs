#![allow(unused)]
use clap::Args;

use super::{Recipe, input::*, pca::*};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId},
    read::format::Format,
};

#[derive(Args, Clone, Debug)]
pub struct ClusterOptions {}

impl ClusterOptions {
    pub fn add_to(
        &self,
        plan: &mut Plan,
        source: &Source,
        axes: &Axes,
        vae: Option<StageId>,
    ) -> Result<StageId> {
        Ok(axes.pca)
    }
}

#[derive(Args, Clone, Debug)]
pub struct ClusterCommand {
    #[command(flatten)]
    input: InputOptions,
}

impl Recipe for ClusterCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.input.add_to(plan).map(drop)
    }
}
