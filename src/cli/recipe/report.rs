#![allow(unused)]
use clap::Args;

use super::{Recipe, input::*, pca::*};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId},
    read::format::Format,
};

#[derive(Args, Clone, Debug)]
pub struct FigureOptions {}

impl FigureOptions {
    /// Ends a plan with `samples.tsv` and the figures of its stages.
    pub fn add_to(&self, plan: &mut Plan) {
        plan.add("samples", crate::pipeline::stages::Samples {}, []);
    }
    /// Ends a plan with `samples.tsv`, the figures and the report.
    pub fn add_with_report(&self, plan: &mut Plan) {
        self.add_to(plan)
    }
}
