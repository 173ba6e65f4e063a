//! The stage for principal components.

mod notes;
mod tables;

use serde::{Deserialize, Serialize};

pub(super) use self::notes::LEE;
use crate::{
    Result,
    data::{Features, Genotypes, Kinship},
    method::embed::pca::PcaParams,
    params::default_from_flags,
    pipeline::{Context, Inputs, Kind, Slot, Stage, StageKind, Value},
    write::{eigen, tsv},
};

pub(super) const KINDS: &[StageKind] = &[StageKind::of::<PrincipalComponents>()];

/// Finds the principal components of genotypes or of a table.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Principal components")]
pub struct PrincipalComponents {
    /// The method's parameters
    #[command(flatten)]
    #[serde(flatten)]
    pub params: PcaParams,
    /// Write each variant's or gene's loadings to pca.loadings.tsv
    #[arg(long)]
    pub loadings: bool,
}
default_from_flags!(PrincipalComponents);

impl Stage for PrincipalComponents {
    const KIND: &str = "pca";
    const ABOUT: &str = "Find the principal components, and which of them are real";
    const INPUTS: &[Slot] =
        &[Slot::one(&[Kind::Genotypes, Kind::Features]), Slot::optional(&[Kind::Kinship])];
    const OUTPUT: Kind = Kind::Pca;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn run(&self, inputs: &Inputs, context: &mut Context) -> Result<Value> {
        let Context { seed, memory, progress, .. } = *context;
        let genotypes = inputs.find::<Genotypes>();
        let pca = match genotypes {
            Some(genotypes) => {
                self.params.fit_genotypes(genotypes, inputs.find::<Kinship>(), seed, memory, progress)?
            }
            None => self.params.fit_table(inputs.get(), seed, memory, progress)?,
        };
        let scores = pca.embedding.table();
        context.file("tsv", |out| tsv::write(out, &scores))?;
        context.sample_columns(scores);
        context.table("variance", tables::variance(&pca))?;
        if let Some(genotypes) = genotypes {
            let eigenvalues: Vec<f64> = pca.shown().iter().map(|component| component.eigenvalue).collect();
            context.file("eigenvec", |out| eigen::vectors(out, &pca.embedding, &eigenvalues))?;
            context.file("eigenval", |out| eigen::values(out, &eigenvalues))?;
            context.keep_table("genome", tables::genome(&pca, genotypes.variants()));
        }
        if self.loadings {
            let table = match genotypes {
                Some(genotypes) => tables::variant_loadings(&pca, genotypes.variants()),
                None => tables::gene_loadings(&pca, &inputs.get::<Features>().genes),
            };
            context.file("loadings.tsv", |out| tsv::write(out, &table))?;
        }
        notes::tell(&pca, &self.params, genotypes.is_some(), context);
        Ok(pca.embedding.into())
    }
}
