use std::{collections::HashSet, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    data::{
        Features,
        wording::{count, some_of},
    },
    method::{genes::GeneIndex, prepare::table::with_genes_recorded},
    pipeline::{Context, Stage},
    read::genotypes::read_list,
};

/// Keeps the genes that a file names.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug, Default)]
pub struct ChooseGenes {
    /// The file: one id or symbol a line
    #[arg(skip)]
    pub path: PathBuf,
}

impl Stage for ChooseGenes {
    const KIND: &str = "choose-genes";
    const ABOUT: &str = "Keep the genes that a file names";
    type Inputs<'a> = (&'a Features,);
    type Output = Features;

    fn files(&self) -> Vec<PathBuf> {
        vec![self.path.clone()]
    }

    fn run(&self, (table,): Self::Inputs<'_>, context: &mut Context) -> Result<Features> {
        let index = GeneIndex::new(table);
        let known: HashSet<&str> =
            table.genes.iter().map(String::as_str).chain(table.gene_symbols()).collect();
        let names = read_list(&self.path, &known)?;
        let mut genes: Vec<usize> = names.iter().flat_map(|name| index.find(name)).copied().collect();
        genes.sort_unstable();
        genes.dedup();
        if genes.is_empty() {
            let cause = format!(
                "it names none of the table's genes, which are {}; to match symbols to ids, give --gene-annotations",
                some_of(&table.genes)
            );
            return Err(Error::in_file(&self.path, cause));
        }
        let unknown = some_of(names.iter().filter(|name| index.find(name).is_empty()));
        if !unknown.is_empty() {
            context.warning(format!(
                "--genes names genes that the table lacks or that were dropped: {unknown}."
            ));
        }
        let text = format!("Of the whole table, a list of {} was analysed.", count(genes.len(), "gene"));
        context.decision(&text, "--genes");
        context.method(text, &[]);
        Ok(with_genes_recorded(table.select_genes(&genes)))
    }
}
