//! Parsing a table's cells, and telling its data columns from its annotations.

use std::{borrow::Cow, collections::HashSet};

use ndarray::{Array2, Axis, parallel::prelude::*};

use super::{
    Grid,
    layout::Layout,
    number::{Notation, is_missing},
};
use crate::{Error, Result, data::wording::count};

/// Stands for a cell that is not a number. No parsed number is infinite.
const WORD: f64 = f64::INFINITY;

const MAX_ANNOTATIONS: usize = 1000;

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
            "this line has {} where the table has {} columns; the file is cut short, or a cell is lost or split",
            count(grid.cells(row).count(), "cell"),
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
    let names = layout.names.as_deref().unwrap_or_default();
    let is_named = names.first().is_some_and(|name| {
        name.is_empty()
            || describes_genes(name)
            || ["sample", "gene", "time"].contains(&&*name.to_lowercase())
    });
    let stem = |name: &str| name.trim_end_matches(|letter: char| letter.is_ascii_digit()).to_owned();
    let is_like_the_next = matches!(names, [first, second, ..] if stem(first) == stem(second));
    !is_named
        && !column.iter().any(|&x| x == WORD)
        && (is_like_the_next || column.iter().any(|x| x.fract().abs() > 0.0))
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
    let name = |column: usize| names.get(column).map_or("", String::as_str);
    let is_candidate =
        |&column: &usize| !is_annotation(name(column)) && (present[column] > 0 || !name(column).is_empty());
    let candidates = (first.max(layout.declared)..layout.width).filter(is_candidate);
    let (data, wordy): (Vec<usize>, Vec<usize>) = candidates.partition(|&column| words[column] == 0);
    if let Some((row, column)) = first_stray(grid, layout, &wordy[..wordy.len().min(MAX_ANNOTATIONS)]) {
        return Err(stray(grid, row, column, name(column)));
    }
    if wordy.len().max(layout.declared).max(layout.descriptions.len()) > MAX_ANNOTATIONS {
        let cause = format!(
            "more than {MAX_ANNOTATIONS} columns or rows are text, so this is not a table of measurements"
        );
        return Err(Error::in_file(grid.path(), cause));
    }
    Ok(data)
}

/// Whether a column of this name describes genes.
pub fn describes_genes(name: &str) -> bool {
    let letters: String = name.chars().filter(|letter| letter.is_alphanumeric()).collect();
    let last_word = name.rsplit(['_', '.', ' ']).next().unwrap_or_default();
    last_word.eq_ignore_ascii_case("id")
        || ANNOTATIONS.iter().any(|known| letters.eq_ignore_ascii_case(known))
}

/// The one column of counts, if this is a quantifier's file about one sample.
pub fn quantity(names: &[String]) -> Option<&str> {
    QUANTITIES.into_iter().find(|known| names.iter().any(|name| name == known))
}

/// The stem of the axes, if this is one of our own tables of coordinates.
pub fn axis_stem(names: &[String]) -> Option<&'static str> {
    ["PC", "mean", "vae", "tsne"].into_iter().find(|stem| names.contains(&format!("{stem}1")))
}

/// The different cells met in one column.
#[derive(Clone, Default)]
struct Variety<'a> {
    words: HashSet<Cow<'a, str>>,
    /// With them go infinities, numbers in another notation and a spreadsheet's errors.
    numbers: HashSet<Cow<'a, str>>,
    first_word: Option<usize>,
}

/// The row and column of the first word that stands among numbers. A column with words is text if
/// it has more different words than numbers; otherwise they are faults, however often they repeat.
fn first_stray(grid: &Grid, layout: &Layout, columns: &[usize]) -> Option<(usize, usize)> {
    const ENOUGH: usize = 1000;
    let mut varieties = vec![Variety::default(); columns.len()];
    for &row in &layout.body {
        for (variety, cell) in
            varieties.iter_mut().zip(grid.cells_at(row, columns)).filter(|(_, cell)| !is_missing(cell))
        {
            if variety.first_word.is_none() && grid.number(&cell).is_none() {
                variety.first_word = Some(row);
            }
            if variety.words.len().max(variety.numbers.len()) < ENOUGH {
                let is_word = !(cell.starts_with('#') && cell.ends_with(['!', '?']))
                    && in_any_notation(&cell).is_none();
                (if is_word { &mut variety.words } else { &mut variety.numbers }).insert(cell);
            }
        }
    }
    let faulty =
        varieties.iter().zip(columns).filter(|(variety, _)| variety.words.len() <= variety.numbers.len());
    faulty.filter_map(|(variety, &column)| Some((variety.first_word?, column))).min()
}

fn in_any_notation(cell: &str) -> Option<f64> {
    Notation::Point.parse(cell).or_else(|| Notation::Comma.parse(cell))
}

fn stray(grid: &Grid, row: usize, column: usize, name: &str) -> Error {
    let cell = grid.cell(row, column);
    let place = if name.is_empty() { format!("column {}", column + 1) } else { format!("column `{name}`") };
    let cause = match in_any_notation(&cell) {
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
