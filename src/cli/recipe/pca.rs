//! The `pca` command, and the stages that every command built on PCs shares.

use clap::Args;

use super::{
    Recipe,
    genotypes::PruneOptions,
    input::{InputOptions, Source},
    model,
    report::FigureOptions,
    table::{VariableGeneOptions, add_association},
};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId, stages::pca::PrincipalComponents},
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
    #[command(flatten)]
    pca: PrincipalComponents,
}

impl PcaOptions {
    /// The defaults, but for the choice of genes.
    pub fn with_genes(genes: VariableGeneOptions) -> Self {
        Self { genes, ..crate::params::defaults() }
    }

    /// Adds the PCA, with spare axes for later stages, and the stages that lead up to it.
    pub fn add_to(&self, plan: &mut Plan, source: &Source) -> Result<Axes> {
        self.add(plan, source, true)
    }

    fn add(&self, plan: &mut Plan, source: &Source, spare_axes: bool) -> Result<Axes> {
        let (matrix, kinship) = match source.format {
            Format::Genotypes => self.prune.add_to(plan, source)?,
            Format::Table => (self.genes.add_to(plan, source)?, None),
            Format::Alignment | Format::Distances => {
                return Err(Error::Data(
                    "this needs genotypes or a table; for an alignment or distances, use `popscape tree`"
                        .into(),
                ));
            }
        };
        let mut stage = self.pca.clone();
        (stage.params.spare_axes, stage.params.untested) = (spare_axes, source.as_is);
        let pca = plan.add("pca", stage, [matrix].into_iter().chain(kinship));
        add_association(plan, source, matrix, pca);
        Ok(Axes { matrix, kinship, pca })
    }
}

#[derive(Args, Clone, Debug)]
pub struct PcaCommand {
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    pca: PcaOptions,
    #[command(flatten)]
    figures: FigureOptions,
}

impl Recipe for PcaCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let source = self.input.add_to(plan)?;
        self.pca.add(plan, &source, false)?;
        model::add_saving(plan);
        self.figures.add_to(plan);
        Ok(())
    }
}
