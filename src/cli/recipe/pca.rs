#![allow(unused)]
use clap::Args;

use super::{Recipe, genotypes::PruneOptions, input::*, table::VariableGeneOptions};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId},
    read::format::Format,
};

/// The stages around a PCA.
#[derive(Clone, Copy, Debug)]
pub struct Axes {
    /// What the PCA was fitted on: pruned genotypes, or the variable genes.
    pub matrix: StageId,
    pub kinship: Option<StageId>,
    pub pca: StageId,
}

#[derive(Args, Clone, Debug)]
pub struct PcaOptions {
    #[command(flatten)]
    prune: PruneOptions,
    #[command(flatten)]
    genes: VariableGeneOptions,
}

impl PcaOptions {
    /// Adds the PCA and the stages that lead up to it.
    pub fn add_to(&self, plan: &mut Plan, source: &Source) -> Result<Axes> {
        let (matrix, kinship) = match source.format {
            Format::Genotypes => self.prune.add_to(plan, source)?,
            _ => (self.genes.add_to(plan, source)?, None),
        };
        Ok(Axes { matrix, kinship, pca: matrix })
    }
}

#[derive(Args, Clone, Debug)]
pub struct PcaCommand {
    #[command(flatten)]
    input: InputOptions,
}

impl Recipe for PcaCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        self.input.add_to(plan).map(drop)
    }
}
