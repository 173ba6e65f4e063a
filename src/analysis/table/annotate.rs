//! Adding the user's annotations to a table's genes.

use std::path::Path;

use crate::{
    Error, Result,
    data::{
        Features, Table,
        wording::{count, some_of, thousands},
    },
    method::genes::GeneIndex,
    pipeline::Context,
    read,
};

/// Puts the columns of the file at `path` before the table's own annotations, so that they label the genes.
pub(super) fn annotate(table: &mut Features, path: &Path, context: &mut Context) -> Result<()> {
    // Only ids join the two: a file that also has the table's own symbols may add better ones.
    let own = std::mem::take(&mut table.gene_annotations);
    let index = GeneIndex::new(table);
    let Some((ids, added)) = read::genes::annotations(path, |id| !index.find(id).is_empty())? else {
        return Err(Error::in_file(
            path,
            format!("no column holds the table's gene ids, which are {}", some_of(&table.genes)),
        ));
    };
    if added.columns.is_empty() {
        return Err(Error::in_file(
            path,
            "this has gene ids and no annotation; to choose genes, give it with --genes",
        ));
    }
    let mut rows = vec![None; table.genes.len()];
    for (row, id) in ids.iter().enumerate().rev() {
        index.find(id).iter().for_each(|&gene| rows[gene] = Some(row));
    }
    let gathered = added.columns.into_iter().map(|(name, cells)| (name, cells.gather(rows.iter().copied())));
    table.gene_annotations = Table { columns: gathered.collect() };
    if table.label_column().is_none() {
        table.gene_annotations.columns[0].0 += "_symbol";
    }
    context.finding(format!(
        "Annotated {} of the {} with {}.",
        thousands(rows.iter().flatten().count()),
        count(rows.len(), "gene"),
        some_of(table.gene_annotations.columns.iter().map(|(name, _)| format!("`{name}`")))
    ));
    for (name, cells) in own.columns {
        table.gene_annotations.columns.push((table.gene_annotations.unused_name(&name), cells));
    }
    Ok(())
}
