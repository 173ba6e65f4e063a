//! Reading gene sets, and writing what lists of genes are enriched in.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    analysis::recipe::Source,
    data::{
        Features, Table, pick,
        wording::{count, some_of, thousands},
    },
    method::genes::{GeneIndex, GeneSets, best_set},
    pipeline::{Context, Output, Plan, Stage, StageId, Taken},
    read::genes::for_each_set,
    write::tsv,
};

const BENJAMINI: &str = "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and \
                         powerful approach to multiple testing. Journal of the Royal Statistical Society B 57:289-300.";

impl Taken for GeneSets {
    const NOUN: &str = "gene sets";
}

impl Output for GeneSets {}

#[derive(clap::Args, Clone, Debug)]
pub struct GeneSetOptions {
    /// Test modules and markers for enrichment in the gene sets of this file, and name them after the best
    #[arg(long, value_name = "GMT", help_heading = "Gene sets and markers")]
    gene_sets: Vec<PathBuf>,
}

impl GeneSetOptions {
    /// Adds the stage that reads the sets, if any were given.
    pub fn add_to(&self, plan: &mut Plan, source: &Source) -> Option<StageId> {
        let stage = ReadGeneSets { paths: self.gene_sets.clone() };
        (!stage.paths.is_empty()).then(|| plan.add("gene-sets", stage, [source.read]))
    }
}

/// Reads GMT files, and finds their genes in a table.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug, Default)]
pub struct ReadGeneSets {
    /// The files
    #[arg(skip)]
    pub paths: Vec<PathBuf>,
}

impl Stage for ReadGeneSets {
    const KIND: &str = "gene-sets";
    const ABOUT: &str = "Read gene sets from GMT files, and find their genes in a table";
    const CHECKS_INPUT: bool = true;
    type Inputs<'a> = (&'a Features,);
    type Output = GeneSets;

    fn files(&self) -> Vec<PathBuf> {
        self.paths.clone()
    }

    fn run(&self, (table,): Self::Inputs<'_>, context: &mut Context) -> Result<GeneSets> {
        let index = GeneIndex::new(table);
        let (mut names, mut sets_of) = (Vec::new(), vec![Vec::new(); table.genes.len()]);
        for path in &self.paths {
            let (mut is_matched, mut examples) = (false, Vec::new());
            for_each_set(path, |name, members| {
                let set = names.len() as u32;
                names.push(name.to_owned());
                for member in members {
                    examples.extend((examples.len() < 3).then(|| member.to_owned()));
                    for &gene in index.find(member) {
                        is_matched = true;
                        if sets_of[gene].last() != Some(&set) {
                            sets_of[gene].push(set);
                        }
                    }
                }
            })?;
            if !is_matched {
                return Err(no_match(path, &examples, table));
            }
        }
        let of_gene: Vec<_> =
            table.genes.iter().cloned().zip(sets_of).filter(|(_, sets)| !sets.is_empty()).collect();
        context.finding(format!(
            "Read {}, which hold {} of the table's {}.",
            count(names.len(), "gene set"),
            thousands(of_gene.len()),
            count(table.genes.len(), "gene")
        ));
        context.method(
            "Enrichment in gene sets was tested by the hypergeometric distribution, against the genes that were \
             analysed, with false discovery rates over all sets and lists (Benjamini and Hochberg 1995).",
            &[BENJAMINI],
        );
        Ok(GeneSets { names, of_gene })
    }
}

fn no_match(path: &std::path::Path, examples: &[String], table: &Features) -> Error {
    let cause = match examples {
        [] => "this holds no gene set; each line needs a name, a description and genes, separated by tabs"
            .to_owned(),
        _ => format!(
            "the table has none of these sets' genes. The sets have {}, and the table has {}; to match symbols to \
             ids, give --gene-annotations",
            examples.join(", "),
            some_of(&table.genes)
        ),
    };
    Error::in_file(path, cause)
}

/// Writes to `path` the enrichment of `lists` of a table's genes, each named in a first column. Gives
/// each list's best set, with its false discovery rate.
pub fn write_enrichment(
    sets: &GeneSets,
    table: &Features,
    (column, names): (&str, &[String]),
    lists: &[Vec<usize>],
    path: &str,
    context: &mut Context,
) -> Result<Vec<Option<(String, f64)>>> {
    let (found, symbols) = (sets.enrichment(&table.genes, lists), table.gene_symbols());
    let rows = Table::default()
        .text(column, found.iter().map(|test| &names[test.list]))
        .text("set", found.iter().map(|test| &sets.names[test.set]))
        .counts("overlap", found.iter().map(|test| test.genes.len()))
        .numbers("expected", found.iter().map(|test| test.expected))
        .numbers("p_value", found.iter().map(|test| test.p_value))
        .numbers("fdr", found.iter().map(|test| test.fdr))
        .text("genes", found.iter().map(|test| pick(&symbols, &test.genes).join(",")));
    context.file_at(path, |out| tsv::write(out, &rows))?;
    let best = |list: usize| best_set(&found, list).map(|test| (sets.names[test.set].clone(), test.fdr));
    Ok((0..lists.len()).map(best).collect())
}
