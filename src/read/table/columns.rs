//! Parsing a table's cells, and telling columns of numbers from columns of text.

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

pub const MAX_ANNOTATIONS: usize = 1000;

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

/// Whether the first column holds measurements, so that the rows have no names. Whole numbers are
/// ids unless the column is named like the next; fractions are ids only if they ascend, as times do.
pub fn lacks_ids(layout: &Layout, numbers: &Array2<f64>) -> bool {
    let column = numbers.column(0);
    let stem = |column| {
        let name = layout.name(column).strip_suffix(|letter: char| letter.is_ascii_digit())?;
        Some(name.trim_end_matches(|letter: char| letter.is_ascii_digit()))
    };
    let are_times = column.len() > 3 && column.iter().is_sorted_by(|a, b| a < b && (*b * 4.0).fract() == 0.0);
    let has_empty_name = layout.names.first().is_some_and(String::is_empty);
    !has_empty_name
        && !column.iter().any(|&x| x == WORD)
        && ((stem(0).is_some() && stem(0) == stem(1))
            || (!are_times && column.iter().any(|x| x.fract().abs() > 0.0)))
}

/// Those of `columns` that hold numbers. A word among numbers is an error.
pub fn numeric(
    grid: &Grid,
    layout: &Layout,
    numbers: &Array2<f64>,
    columns: Vec<usize>,
) -> Result<Vec<usize>> {
    let (mut words, mut present) = (vec![0_usize; layout.width], vec![0_usize; layout.width]);
    for row in numbers.rows() {
        for ((words, present), &x) in
            words.iter_mut().zip(&mut present).zip(row.to_slice().unwrap_or_default())
        {
            *words += usize::from(x == WORD);
            *present += usize::from(!x.is_nan());
        }
    }
    let used = columns.into_iter().filter(|&column| present[column] > 0 || !layout.name(column).is_empty());
    let (numeric, wordy): (Vec<usize>, Vec<usize>) = used.partition(|&column| words[column] == 0);
    if let Some((row, column)) = first_stray(grid, layout, &wordy[..wordy.len().min(MAX_ANNOTATIONS)]) {
        return Err(stray(grid, row, column, layout.name(column)));
    }
    check_annotations(grid, wordy.len()).map(|()| numeric)
}

/// Refuses a word in a column that a flag or the format declared to be data.
pub fn check_data(grid: &Grid, layout: &Layout, numbers: &Array2<f64>, data: &[usize]) -> Result<()> {
    let rows = numbers.axis_iter(Axis(0)).into_par_iter().zip(&layout.body).with_min_len(16);
    let word = rows
        .find_map_first(|(cells, &row)| Some((row, *data.iter().find(|&&column| cells[column] == WORD)?)));
    word.map_or(Ok(()), |(row, column)| Err(stray(grid, row, column, layout.name(column))))
}

/// Refuses more annotations than a table of measurements has.
pub fn check_annotations(grid: &Grid, annotations: usize) -> Result<()> {
    let cause = format!(
        "more than {MAX_ANNOTATIONS} columns or rows are not data, so this is not a table of measurements"
    );
    if annotations > MAX_ANNOTATIONS { Err(Error::in_file(grid.path(), cause)) } else { Ok(()) }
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
