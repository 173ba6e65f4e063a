#![allow(unused)]
use clap::Args;

use super::{Recipe, input::*, pca::*};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId},
    read::format::Format,
};

#[derive(Args, Clone, Debug)]
pub struct TsneCommand {
    #[command(flatten)]
    input: InputOptions,
}

impl Recipe for TsneCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.input.add_to(plan).map(drop)
    }
}
