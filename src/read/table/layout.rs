//! Which rows of a file are the header, the data, and text about the columns.

use std::ops::Range;

use super::Grid;

/// The parts of a table.
#[derive(Default)]
pub struct Layout {
    /// The name of each column; empty if there is no header.
    pub names: Vec<String>,
    /// The number of columns.
    pub width: usize,
    /// The column of ids, if the format fixes it.
    pub ids: Option<usize>,
    /// The first column of data, if the format declares that all from there on are data.
    pub first_data: Option<usize>,
    /// The rows of data.
    pub body: Vec<usize>,
    /// Rows that describe the columns, such as `EWEIGHT`.
    pub descriptions: Vec<usize>,
    /// The names of the summary rows that were left out.
    pub summaries: Vec<String>,
}

impl Layout {
    /// A table in no particular format.
    pub fn plain(grid: &Grid) -> Self {
        let first = grid.header_row();
        if is_header(grid, first) {
            Self::with_rows(grid, Some(first), first + 1..grid.len())
        } else {
            Self::with_rows(grid, None, first..grid.len())
        }
    }

    pub fn with_rows(grid: &Grid, header: Option<usize>, rows: Range<usize>) -> Self {
        let mut names = header.map(|row| grid.names(row)).unwrap_or_default();
        let filled = rows.clone().take(50).map(|row| grid.used_width(row)).max().unwrap_or(0);
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        names.truncate(named.max(filled));
        let width = if header.is_some() { names.len() } else { filled };
        let (mut body, mut summaries) = (Vec::new(), Vec::new());
        for row in rows {
            let first = grid.cell(row, 0);
            if is_summary(&first) {
                summaries.push(first.into_owned());
            } else if !grid.is_remark(row) {
                body.push(row);
            }
        }
        while body.pop_if(|row| is_footnote(grid, *row)).is_some() {}
        Self { names, width, body, summaries, ..Self::default() }
    }

    /// A column's name; empty if it has none.
    pub fn name(&self, column: usize) -> &str {
        self.names.get(column).map_or("", String::as_str)
    }
}

fn is_footnote(grid: &Grid, row: usize) -> bool {
    grid.cell(row, 0).contains(' ') && grid.used_width(row) == 1
}

/// The rows in which HTSeq and STAR count unassigned reads, and a spreadsheet's sums. They are looked
/// for in any table, since they outlive the merging of files.
fn is_summary(id: &str) -> bool {
    const STAR: [&str; 4] = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"];
    const OLD_HTSEQ: [&str; 5] =
        ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"];
    const SUMS: [&str; 3] = ["total", "totals", "grand total"];
    id.starts_with("__")
        || STAR.iter().chain(&OLD_HTSEQ).chain(&SUMS).any(|name| id.eq_ignore_ascii_case(name))
}

/// The first row is the header unless it could be one of the rows below it.
fn is_header(grid: &Grid, row: usize) -> bool {
    let numbers = |row| -> Vec<Option<f64>> { grid.cells(row).map(|cell| grid.number(&cell)).collect() };
    let Some(below) = (row + 1 < grid.len()).then(|| numbers(row + 1)) else { return true };
    let cells = numbers(row);
    let has_word_over_number =
        cells.iter().zip(&below).any(|(cell, below)| cell.is_none() && below.is_some_and(|x| !x.is_nan()));
    let has_words = has_word_over_number || cells.iter().skip(1).all(Option::is_none);
    let corner = grid.cell(row, 0);
    let lacks_corner = corner.is_empty() || cells.len() + 1 == below.len();
    let labels = || cells.iter().skip(1).flatten().copied().filter(|x| !x.is_nan()).collect();
    !is_summary(&corner) && (has_words || lacks_corner || has_numbers_for_names(grid, row, labels()))
}

/// Whether a row of numbers holds names, such as times. That takes two of three signs: its first cell
/// has no digit, that cell is spelled unlike the ids below, and the numbers are too tidy for measurements.
fn has_numbers_for_names(grid: &Grid, row: usize, mut labels: Vec<f64>) -> bool {
    let spelling = |row| {
        [char::is_numeric, char::is_lowercase, char::is_uppercase].map(|is| grid.cell(row, 0).contains(is))
    };
    let below: Vec<usize> =
        (row + 1..grid.len()).take(100).filter(|&row| !is_summary(&grid.cell(row, 0))).collect();
    let corner @ [has_digit, has_lower_case, _] = spelling(row);
    let alike = below.iter().filter(|&&row| spelling(row) == corner).count();
    // Among a few symbols, one in capitals is no exception.
    let is_unlike_ids = 20 * alike < below.len() && (has_lower_case || below.len() >= 20);

    let is_fraction = |x: f64| x.fract().abs() > 0.0;
    let has_fraction =
        |&row: &usize| grid.cells(row).skip(1).filter_map(|cell| grid.number(&cell)).any(is_fraction);
    let ascend =
        labels.is_sorted() && (labels.len() > 3 || matches!(labels[..], [a, b, c] if b - a == c - b));
    let are_tidy =
        ascend || (!labels.iter().copied().any(is_fraction) && below.iter().take(5).all(has_fraction));
    labels.sort_by(f64::total_cmp);
    let are_distinct = labels.is_sorted_by(|a, b| a < b);
    are_distinct && [!has_digit, is_unlike_ids, are_tidy].into_iter().filter(|&sign| sign).count() >= 2
}
