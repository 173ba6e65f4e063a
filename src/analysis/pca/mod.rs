//! Principal components, and the stages that every command built on them shares.

mod association;
mod figures;
mod notes;
mod stage;
mod tables;

use clap::Args;
use serde::{Deserialize, Serialize};

use self::association::Associate;
pub use self::{association::association_table, notes::LEE, stage::PrincipalComponents};
use super::{
    genotypes::PruneOptions,
    input::InputOptions,
    recipe::{Analysis, Command, Ending, InRun, Recipe, RunPart, Source},
    table::{MarkOutliers, TopGenes},
};
use crate::{
    Error, Result,
    data::Embedding,
    pipeline::{Output, Plan, StageId, StageKind, Taken, View},
    read::format::Format,
    report::{Drawn, layout::cloud::Cloud},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[StageKind::of::<PrincipalComponents>(), StageKind::of::<Associate>()],
    commands: &[Command::of::<PcaCommand>()],
    in_run: RunPart::of::<PcaOptions>(),
    columns: &[("pca", &["PC#"])],
    ..Analysis::NONE
};

impl Taken for Embedding {
    const NOUN: &str = "any coordinates";
}

/// Samples on their principal components.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pcs(pub Embedding);

impl Taken for Pcs {
    const NOUN: &str = "PCs";
}

impl Output for Pcs {
    fn views() -> Vec<View> {
        vec![
            View::new(|result: &Self| &result.0),
            View::new::<Self, [String]>(Drawn::samples),
            View::new::<Self, dyn Drawn>(|result| result),
        ]
    }
}

impl Drawn for Pcs {
    fn samples(&self) -> &[String] {
        &self.0.samples
    }

    fn cloud<'a>(&'a self, stage: &'a str) -> Option<Cloud<'a>> {
        Some(Cloud::new(stage, &self.0))
    }
}

/// The stages around a PCA.
#[derive(Clone, Copy, Debug)]
pub struct Axes {
    /// What the PCA was fitted on: pruned genotypes, or the variable genes.
    pub matrix: StageId,
    pub kinship: Option<StageId>,
    pub pca: StageId,
}

impl Axes {
    /// Those of the plan's first PCA, if it has one.
    pub fn in_plan(plan: &Plan) -> Option<Self> {
        let pca = plan.giving::<Pcs>().next()?;
        let mut inputs = plan.inputs(pca);
        Some(Self { matrix: inputs.next()?, kinship: inputs.next(), pca })
    }
}

#[derive(Args, Clone, Debug)]
pub struct PcaOptions {
    #[command(flatten)]
    prune: PruneOptions,
    #[command(flatten)]
    genes: TopGenes,
    #[command(flatten)]
    pca: PrincipalComponents,
}

impl PcaOptions {
    /// The defaults, but for the choice of genes.
    pub fn with_genes(genes: TopGenes) -> Self {
        Self { genes, ..crate::params::defaults() }
    }

    /// Adds the PCA, with spare axes for later stages, and the stages that lead up to it.
    pub fn add_to(&self, plan: &mut Plan, source: &Source) -> Result<Axes> {
        self.add(plan, source, true)
    }

    /// Adds the PCA and the stages that lead up to it.
    pub fn add(&self, plan: &mut Plan, source: &Source, spare_axes: bool) -> Result<Axes> {
        let (matrix, kinship) = match source.format {
            Format::Genotypes => self.prune.add_to(plan, source),
            Format::Table => (self.genes.add_to(plan, source), None),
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
        if let Some(sheet) = source.sheet {
            plan.add("association", Associate {}, [pca, sheet]);
        }
        if source.format == Format::Table && !source.as_is {
            plan.add("outliers", MarkOutliers {}, [matrix]);
        }
        Ok(Axes { matrix, kinship, pca })
    }
}

impl InRun for PcaOptions {
    fn add_to_run(&self, plan: &mut Plan, source: &Source) -> Result<()> {
        if source.is_matrix() { self.add_to(plan, source).map(drop) } else { Ok(()) }
    }
}

#[derive(Args, Clone, Debug)]
pub struct PcaCommand {
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    pca: PcaOptions,
}

impl Recipe for PcaCommand {
    const NAME: &str = "pca";
    const ABOUT: &str = "Find the principal components";
    const ENDING: Ending = Ending::Model;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let source = self.input.add_to(plan)?;
        self.pca.add(plan, &source, false)?;
        Ok(())
    }
}
