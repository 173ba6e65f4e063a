//! Parsing a table's cells, and telling its data columns from its annotations.

use std::collections::HashSet;

use ndarray::{Array2, Axis, parallel::prelude::*};

use super::{
    Grid,
    layout::Layout,
    number::{Notation, is_missing},
};
use crate::{Error, Result};

/// Stands for a cell that is not a number. No parsed number is infinite.
const WORD: f64 = f64::INFINITY;

/// Columns that describe a gene even when they hold numbers: in lower case, with only letters.
const ANNOTATIONS: [&str; 38] = [
    "chr",
    "chrom",
    "chromosome",
    "chromosomename",
    "seqnames",
    "start",
    "end",
    "stop",
    "startposition",
    "endposition",
    "strand",
    "length",
    "width",
    "genelength",
    "effectivelength",
    "transcriptlength",
    "gccontent",
    "id",
    "geneid",
    "entrez",
    "entrezid",
    "entrezgene",
    "entrezgeneid",
    "ncbitaxid",
    "name",
    "genename",
    "symbol",
    "genesymbol",
    "description",
    "gid",
    "gweight",
    "gorder",
    "total",
    "sum",
    "mean",
    "average",
    "basemean",
    "leaf",
];

/// The column of counts in the one-sample files of salmon, kallisto, RSEM and the GDC.
const QUANTITIES: [&str; 4] = ["NumReads", "est_counts", "expected_count", "unstranded"];

/// Rows × columns of the body, with NaN for missing cells and [`WORD`] for text.
pub fn parse(grid: &Grid, layout: &Layout) -> Result<Array2<f64>> {
    let ragged = |row: usize| {
        let cause = format!(
            "this line has {} cells where the table has {} columns; the file is cut short, or a cell is lost or split",
            grid.cells(row).count(),
            layout.width
        );
        grid.error(row, cause)
    };
    // A long header over short rows must not claim more memory than the file's size warrants.
    if layout.body.len() * layout.width > 2 * grid.bytes() {
        let short = layout.body.iter().find(|&&row| grid.cells(row).count() < layout.width);
        short.map_or(Ok(()), |&row| Err(ragged(row)))?;
    }
    let mut numbers = Array2::zeros((layout.body.len(), layout.width));
    let rows = numbers.axis_iter_mut(Axis(0)).into_par_iter().zip(&layout.body);
    let faulty = rows.with_min_len(16).find_map_first(|(mut numbers, &row)| {
        let mut cells = grid.cells(row);
        for number in &mut numbers {
            let Some(cell) = grid.next_number(&mut cells) else { return Some(row) };
            *number = cell.unwrap_or(WORD);
        }
        cells.any(|cell| !cell.is_empty()).then_some(row)
    });
    faulty.map_or(Ok(numbers), |row| Err(ragged(row)))
}

/// Whether the column of ids holds measurements instead, so that the rows have no names.
pub fn lacks_ids(layout: &Layout, numbers: &Array2<f64>) -> bool {
    let column = numbers.column(layout.ids);
    let is_named = layout.names.as_ref().is_some_and(|names| {
        ["", "sample", "gene", "time", "id"].iter().any(|name| names[0].eq_ignore_ascii_case(name))
    });
    !is_named && !column.iter().any(|&x| x == WORD) && column.iter().any(|x| x.fract().abs() > 0.0)
}

/// The columns from `first` on that hold data. `annotations` names columns that do not.
pub fn data_columns(
    grid: &Grid,
    layout: &Layout,
    numbers: &Array2<f64>,
    first: usize,
    is_annotation: impl Fn(&str) -> bool,
) -> Result<Vec<usize>> {
    let names = layout.names.as_deref().unwrap_or_default();
    let (mut words, mut present) = (vec![0_usize; layout.width], vec![0_usize; layout.width]);
    for row in numbers.rows() {
        for ((words, present), &x) in
            words.iter_mut().zip(&mut present).zip(row.to_slice().unwrap_or_default())
        {
            *words += usize::from(x == WORD);
            *present += usize::from(!x.is_nan());
        }
    }
    let mut data = Vec::new();
    for column in first.max(layout.declared)..layout.width {
        let name = names.get(column).map_or("", String::as_str);
        if is_annotation(name) || (name.is_empty() && present[column] == 0) {
            continue;
        }
        if words[column] > 0 {
            check_is_text(grid, layout, column, name)?;
        } else {
            data.push(column);
        }
    }
    Ok(data)
}

/// Whether a column of this name describes genes.
pub fn describes_genes(name: &str) -> bool {
    let letters: String = name.chars().filter(|letter| letter.is_alphanumeric()).collect();
    ANNOTATIONS.iter().any(|known| letters.eq_ignore_ascii_case(known))
}

/// The one column of counts, if this is a quantifier's file about one sample.
pub fn quantity(names: &[String]) -> Option<&str> {
    QUANTITIES.into_iter().find(|known| names.iter().any(|name| name == known))
}

/// The stem of the axes, if this is one of our own tables of coordinates.
pub fn axis_stem(names: &[String]) -> Option<&'static str> {
    ["PC", "mean", "vae", "tsne"].into_iter().find(|stem| names.contains(&format!("{stem}1")))
}

/// A column with words is text if it has more different words than numbers. Otherwise the words
/// are faults, however often they repeat.
fn check_is_text(grid: &Grid, layout: &Layout, column: usize, name: &str) -> Result<()> {
    let (mut words, mut numbers, mut first_word) = (HashSet::new(), HashSet::new(), None);
    for &row in &layout.body {
        let cell = grid.cell(row, column);
        if grid.number(&cell).is_none() {
            first_word.get_or_insert(row);
        }
        match Notation::Point.parse(&cell).or(Notation::Comma.parse(&cell)) {
            _ if is_missing(&cell) => false,
            None if !cell.starts_with('#') => words.insert(cell),
            _ => numbers.insert(cell),
        };
        if words.len() > 1000 + numbers.len() {
            break;
        }
    }
    match first_word {
        Some(row) if words.len() <= numbers.len() => Err(stray(grid, row, column, name)),
        _ => Ok(()),
    }
}

fn stray(grid: &Grid, row: usize, column: usize, name: &str) -> Error {
    let cell = grid.cell(row, column);
    let place = if name.is_empty() { format!("column {}", column + 1) } else { format!("column `{name}`") };
    let cause = match Notation::Point.parse(&cell).or(Notation::Comma.parse(&cell)) {
        Some(x) if x.is_infinite() => {
            "is infinite, as the logarithm of 0 is; write NA or a finite number".to_owned()
        }
        Some(_) => "has a mark that could be for decimals or for thousands; \
                    save the table with one decimal mark and no thousands separators"
            .to_owned(),
        None => format!(
            "is not a number; write NA for a missing value, or give --annotations '{name}' if the column is not data"
        ),
    };
    grid.error(row, format!("`{cell}` in {place} {cause}"))
}
