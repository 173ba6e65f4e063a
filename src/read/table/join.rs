//! Making ids unique, and several files one table.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use ndarray::Array2;

use super::Remarks;
use crate::{
    Error, Result,
    data::{Cells, Features, Table},
};

/// A sample name for each file: its name without extensions or a tool's suffix, else its folder's.
pub fn stems(paths: &[PathBuf]) -> Vec<String> {
    const ENDINGS: [&str; 15] = [
        ".gz",
        ".txt",
        ".tsv",
        ".csv",
        ".tab",
        ".xlsx",
        ".sf",
        ".out",
        "ReadsPerGene",
        ".genes.results",
        ".counts",
        ".count",
        ".htseq",
        "_",
        ".",
    ];
    let last = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let stem = |path: &PathBuf| {
        let name = last(path);
        let stem = ENDINGS.iter().fold(&*name, |name, ending| name.strip_suffix(ending).unwrap_or(name));
        if ["", "quant", "abundance"].contains(&stem) { None } else { Some(stem.to_owned()) }
    };
    let stems: Vec<Option<String>> = paths.iter().map(stem).collect();
    let differ = stems.iter().collect::<HashSet<_>>().len() == paths.len();
    let folder = |path: &PathBuf| {
        path.parent().map(last).filter(|name| !name.is_empty()).unwrap_or_else(|| last(path))
    };
    stems
        .into_iter()
        .zip(paths)
        .map(|(stem, path)| stem.filter(|_| differ).unwrap_or_else(|| folder(path)))
        .collect()
}

/// Puts `#2`, `#3`, ... behind the later copies of an id, and returns the ids that had copies.
pub fn tell_apart(ids: &mut [String]) -> Vec<String> {
    ids.iter_mut().filter(|id| id.is_empty()).for_each(|id| *id = "unnamed".into());
    let given: HashSet<&str> = ids.iter().map(String::as_str).collect();
    if given.len() == ids.len() {
        return Vec::new();
    }
    let mut copies: HashMap<&str, usize> = HashMap::new();
    let (mut repeated, mut renamed) = (Vec::new(), Vec::new());
    for (index, id) in ids.iter().enumerate() {
        let copy = copies.entry(id).and_modify(|copy| *copy += 1).or_insert(1);
        if *copy == 2 {
            repeated.push(id.clone());
        }
        if *copy > 1 {
            while given.contains(&*format!("{id}#{copy}")) {
                *copy += 1;
            }
            renamed.push((index, format!("{id}#{copy}")));
        }
    }
    renamed.into_iter().for_each(|(index, id)| ids[index] = id);
    repeated
}

/// Refuses a sample that stands twice.
pub fn check_samples(paths: &[PathBuf], tables: &[Features]) -> Result<()> {
    let mut seen = HashSet::new();
    for (path, table) in paths.iter().zip(tables) {
        if let Some(sample) = table.samples.iter().find(|sample| !seen.insert(*sample)) {
            let cause = format!("the sample `{sample}` stands twice; give each sample a name of its own");
            return Err(Error::in_file(path, cause));
        }
    }
    Ok(())
}

/// The samples of all the tables, on the genes of any. The first table annotates the genes.
pub fn join(mut tables: Vec<Features>, remarks: &mut Remarks) -> Features {
    if tables.len() == 1 {
        return tables.remove(0);
    }
    let mut genes = Vec::new();
    let mut places: HashMap<&String, (usize, usize)> = HashMap::new();
    for gene in tables.iter().flat_map(|table| &table.genes) {
        let (_, files) = places.entry(gene).or_insert_with(|| {
            genes.push(gene.clone());
            (genes.len() - 1, 0)
        });
        *files += 1;
    }
    remarks.unshared = places.values().filter(|(_, files)| *files < tables.len()).count();
    let samples: Vec<String> = tables.iter().flat_map(|table| table.samples.clone()).collect();
    let mut values = Array2::from_elem((samples.len(), genes.len()), f64::NAN);
    let mut rows = values.rows_mut().into_iter();
    for table in &tables {
        let columns: Vec<usize> = table.genes.iter().map(|gene| places[gene].0).collect();
        for (from, mut to) in table.values.rows().into_iter().zip(rows.by_ref()) {
            columns.iter().zip(from).for_each(|(&column, &value)| to[column] = value);
        }
    }
    let first = &tables[0];
    let known = (0..genes.len()).map(|gene| (gene < first.genes.len()).then_some(gene));
    let padded = first
        .gene_annotations
        .columns
        .iter()
        .map(|(name, cells)| (name.clone(), cells.gather(known.clone())));
    let weights =
        |table: &Features| table.sample_weights.clone().unwrap_or_else(|| vec![1.0; table.samples.len()]);
    let gene_weights =
        |weights: &Vec<f64>| known.clone().map(|gene| gene.map_or(1.0, |gene| weights[gene])).collect();
    Features {
        gene_annotations: Table { columns: padded.collect() },
        sample_annotations: stack_annotations(&tables),
        gene_weights: first.gene_weights.as_ref().map(gene_weights),
        sample_weights: tables
            .iter()
            .any(|t| t.sample_weights.is_some())
            .then(|| tables.iter().flat_map(weights).collect()),
        counted: tables.iter().all(|table| table.counted),
        coordinates: first.coordinates,
        ..Features::new(samples, genes, values)
    }
}

fn stack_annotations(tables: &[Features]) -> Table {
    let mut stacked = Table::default();
    for (name, _) in tables.iter().flat_map(|table| &table.sample_annotations.columns) {
        if stacked.column(name).is_none() {
            let cells = |table: &Features| {
                let cells = table.sample_annotations.column(name).and_then(Cells::as_text);
                cells.map_or_else(|| vec![None; table.samples.len()], <[_]>::to_vec)
            };
            stacked = stacked.optional_text(name, tables.iter().flat_map(cells));
        }
    }
    stacked
}
