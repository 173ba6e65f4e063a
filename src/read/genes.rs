//! What is known of genes: sets of them in GMT files, and tables of annotations.

use std::path::Path;

use super::{
    open,
    table::{Grid, is_missing},
};
use crate::{Error, Result, data::Table};

/// Reads a GMT file, and hands each set's name and genes to `take`. A line holds the name, a
/// description and the genes, with tabs between them.
pub fn for_each_set(path: &Path, mut take: impl FnMut(&str, &mut dyn Iterator<Item = &str>)) -> Result<()> {
    let text = open::into_string(open::bytes(path)?);
    let lines = text.split(if text.contains('\n') { '\n' } else { '\r' }).zip(1..);
    for (line, number) in lines.filter(|(line, _)| !line.trim().is_empty() && !line.starts_with('#')) {
        let mut cells = line.split('\t').map(|cell| cell.trim().trim_matches('"'));
        let (Some(name), Some(_description)) = (cells.next(), cells.next()) else {
            let cause =
                "a line of a GMT file holds a set's name, a description and its genes, separated by tabs";
            return Err(Error::at_line(path, number, cause));
        };
        // Enrichr's libraries put a weight behind each gene.
        let genes = cells.map(|cell| cell.split_once(',').map_or(cell, |(gene, _weight)| gene));
        take(name, &mut genes.filter(|gene| !gene.is_empty()));
    }
    Ok(())
}

/// Reads a table of annotations: the ids in the column that names most genes, and the other columns.
/// With no header, the first of those is called `symbol`. `None` if no column names a gene.
pub fn annotations(path: &Path, is_gene: impl Fn(&str) -> bool) -> Result<Option<(Vec<String>, Table)>> {
    let grid = Grid::read(path)?;
    let first = grid.header_row();
    let mut names = grid.names(first);
    let mut columns = vec![Vec::new(); names.len()];
    let has_header = !names.iter().any(|name| is_gene(name));
    for row in (first + usize::from(has_header)..grid.len()).filter(|&row| !grid.is_remark(row)) {
        let mut cells = grid.cells(row);
        columns.iter_mut().for_each(|column| column.push(cells.next().filter(|cell| !is_missing(cell))));
    }
    let named = columns.iter().map(|column| column.iter().flatten().filter(|cell| is_gene(cell)).count());
    let best = named.enumerate().rev().max_by_key(|&(_, named)| named).filter(|&(_, named)| named > 0);
    let Some((key, _)) = best else { return Ok(None) };
    names.remove(key);
    let ids = columns.remove(key).into_iter().map(|id| id.unwrap_or_default().into_owned()).collect();
    let mut table = Table::default();
    for (index, (name, cells)) in names.iter().zip(columns).enumerate() {
        let name = match (has_header, index) {
            // R writes its row numbers under an empty name.
            (true, _) if name.is_empty() => continue,
            (true, _) => name,
            (false, 0) => "symbol",
            (false, _) => "note",
        };
        let name = table.unused_name(name);
        table = table.optional_text(name, cells);
    }
    Ok(Some((ids, table)))
}
