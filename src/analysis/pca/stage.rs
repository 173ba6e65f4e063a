use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Pcs, figures, notes, tables};
use crate::{
    Error, Result, Runtime,
    analysis::{genotypes::listed, recipe::Matrix},
    data::{Kinship, wording::count},
    method::embed::pca::PcaParams,
    params::default_from_flags,
    pipeline::{Context, Stage},
    write::eigen,
};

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
    /// Fit the PCs, the VAE and the clusters on the samples named in this file, and place the others
    /// [default: the unrelated samples]
    #[arg(long, value_name = "FILE")]
    pub fit_on: Option<PathBuf>,
}
default_from_flags!(PrincipalComponents);

impl Stage for PrincipalComponents {
    const KIND: &str = "pca";
    const ABOUT: &str = "Find the principal components, and which of them are real";
    type Inputs<'a> = (Matrix<'a>, Option<&'a Kinship>);
    type Output = Pcs;

    fn check(&self) -> Result<()> {
        self.params.check()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.fit_on.iter().cloned().collect()
    }

    fn run(&self, (matrix, kinship): Self::Inputs<'_>, context: &mut Context) -> Result<Pcs> {
        let Runtime { seed, memory, progress } = context.runtime;
        let chosen = match (&self.fit_on, matrix) {
            (None, _) => None,
            (Some(_), Matrix::Table(_)) => {
                return Err(Error::Usage("--fit-on is for genotypes, and the input is a table".into()));
            }
            (Some(path), Matrix::Genotypes(genotypes)) => {
                let listed = listed(path, "--fit-on", genotypes.samples(), context)?;
                let fitted = listed.iter().filter(|&&is_listed| is_listed).count();
                context.finding(format!(
                    "Fitted on the {} of --fit-on, and placed the others.",
                    count(fitted, "sample")
                ));
                Some(Kinship::fitting(kinship, genotypes.samples(), listed))
            }
        };
        let kinship = chosen.as_ref().or(kinship);
        let pca = match matrix {
            Matrix::Genotypes(genotypes) => {
                self.params.fit_genotypes(genotypes, kinship, seed, memory, progress)?
            }
            Matrix::Table(table) => self.params.fit_table(table, seed, memory, progress)?,
        };
        let scores = pca.embedding.table();
        context.table("", &scores)?;
        context.sample_columns(scores);
        context.table("variance", &tables::variance(&pca))?;
        context.chart(|stage| figures::scree(stage, &pca));
        if let Matrix::Genotypes(genotypes) = matrix {
            let eigenvalues: Vec<f64> = pca.shown().iter().map(|component| component.eigenvalue).collect();
            context.file("eigenvec", |out| {
                eigen::vectors(out, &pca.embedding, &genotypes.families, &eigenvalues)
            })?;
            context.file("eigenval", |out| eigen::values(out, &eigenvalues))?;
            context.chart(|stage| figures::genome(stage, &pca, genotypes.variants()));
        }
        if self.loadings {
            let table = match matrix {
                Matrix::Genotypes(genotypes) => tables::variant_loadings(&pca, genotypes.variants()),
                Matrix::Table(table) => tables::gene_loadings(&pca, table),
            };
            context.table("loadings", &table)?;
        }
        notes::tell(&pca, &self.params, matrix, context);
        Ok(Pcs(pca.embedding))
    }
}
