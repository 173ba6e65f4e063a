use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use super::{
    cells::{self, RowCells, RowSpan, mode},
    number::{Notation, is_missing},
    workbook,
};
use crate::{
    Error, Result,
    read::{foreign, open},
};

/// The cells of a delimited file or a spreadsheet. Empty rows are left out.
pub struct Grid {
    path: PathBuf,
    text: String,
    delimiter: u8,
    rows: Vec<RowSpan>,
    /// How many columns at the left are empty throughout.
    margin: usize,
    notation: Notation,
}

impl Grid {
    /// Reads a file, whatever its delimiter, decimal mark, line ends and compression.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, open::bytes(path)?)
    }

    /// Cuts up the content of a file; `path` is only for messages.
    pub fn parse(path: &Path, mut bytes: Vec<u8>) -> Result<Self> {
        if workbook::is_workbook(&bytes) {
            bytes = workbook::to_text(&bytes).map_err(|error| {
                let cause = format!("this is no readable workbook ({error}); unpack an archive, or copy a damaged workbook again");
                Error::in_file(path, cause)
            })?;
        }
        foreign::refuse(path, &bytes)?;
        let text = open::into_string(bytes);
        let delimiter = cells::delimiter(&text);
        let rows = cells::rows(&text, delimiter);
        let mut grid =
            Self { path: path.to_owned(), text, delimiter, rows, margin: 0, notation: Notation::Point };
        let indent = |row| grid.cells(row).take_while(|cell| cell.is_empty()).count();
        let margin = (0..grid.len()).map(indent).min();
        grid.margin = margin.ok_or_else(|| Error::in_file(path, "the file is empty"))?;
        // The first row may be a header whose names are numbers.
        let cells = grid.spread_rows().skip(1).flat_map(|row| grid.cells(row).skip(1).take(200).enumerate());
        grid.notation = Notation::of(cells, delimiter == b';');
        Ok(grid)
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of rows, which is never 0.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// A row's line in the file, from 1.
    pub fn line(&self, row: usize) -> u64 {
        self.rows[row].0
    }

    /// An error that names a row's line.
    pub fn error(&self, row: usize, cause: impl Into<String>) -> Error {
        Error::at_line(&self.path, self.line(row), cause)
    }

    /// A row's cells.
    pub fn cells(&self, row: usize) -> RowCells<'_> {
        let mut cells = RowCells::new(&self.text[self.rows[row].1.clone()], self.delimiter);
        cells.by_ref().take(self.margin).for_each(drop);
        cells
    }

    /// A row's cells in the given columns, which ascend.
    pub(super) fn cells_at<'a>(
        &'a self,
        row: usize,
        columns: &[usize],
    ) -> impl Iterator<Item = Cow<'a, str>> {
        let (mut cells, mut next) = (self.cells(row), 0);
        columns.iter().map(move |&column| {
            cells.nth(column - std::mem::replace(&mut next, column + 1)).unwrap_or_default()
        })
    }

    /// One cell; empty past the end of its row.
    pub fn cell(&self, row: usize, column: usize) -> Cow<'_, str> {
        self.cells(row).nth(column).unwrap_or_default()
    }

    /// The finite number in a cell, NaN if it is missing, and `None` for anything else.
    pub fn number(&self, cell: &str) -> Option<f64> {
        if is_missing(cell) { Some(f64::NAN) } else { self.notation.parse(cell).filter(|x| x.is_finite()) }
    }

    /// [`Grid::number`] of the next cell, if there is one.
    #[inline]
    pub fn next_number(&self, cells: &mut RowCells) -> Option<Option<f64>> {
        let plain = if self.notation == Notation::Point { cells.next_plain_number() } else { None };
        plain.map(Some).or_else(|| cells.next().map(|cell| self.number(&cell)))
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len()
    }

    /// Whether a row is a `#` line or a sentence, rather than part of the table.
    pub fn is_remark(&self, row: usize) -> bool {
        let mut cells = self.cells(row);
        let first = cells.next().unwrap_or_default();
        first.starts_with("# ") || (first.starts_with(['#', '!', '`']) && cells.all(|cell| cell.is_empty()))
    }

    /// The table's first row, below any title and `#` lines. It is the header, if there is one.
    pub fn header_row(&self) -> usize {
        let usual = mode(self.spread_rows().map(|row| self.used_width(row)));
        let begins_table = |&row: &usize| {
            let filled = self.cells(row).filter(|cell| !cell.is_empty()).count();
            let (first, used) = (self.cell(row, 0), self.used_width(row));
            if first.starts_with('#') {
                used == usual
                    && !first.starts_with("##")
                    && (self.delimiter == b'\t' || !self.is_remark(row) && first != "#")
            } else {
                let is_short = used < usual && self.cells(row).count() >= usual && used <= 2;
                used + 1 >= usual && (2 * filled > usual || used == usual) && !is_short
            }
        };
        (0..self.len()).find(begins_table).unwrap_or(0)
    }

    /// A header's names. R's header, which is one cell short, gets an empty name in front.
    pub fn names(&self, row: usize) -> Vec<String> {
        let below = || (row + 1..self.len()).take(50);
        let mut names: Vec<String> = self.cells(row).map(Cow::into_owned).collect();
        if mode(below().map(|row| self.cells(row).count())) == names.len() + 1
            && mode(below().map(|row| self.used_width(row))) > self.used_width(row)
        {
            names.insert(0, String::new());
        }
        if let Some(first) = names.first_mut() {
            *first = first.trim_start_matches(['#', ' ']).to_owned();
        }
        names
    }

    /// The number of cells up to the last that is not empty.
    pub fn used_width(&self, row: usize) -> usize {
        self.cells(row).zip(1..).filter(|(cell, _)| !cell.is_empty()).last().map_or(0, |(_, width)| width)
    }

    /// Rows from all over the file that hold some 100,000 cells, less `#` lines.
    fn spread_rows(&self) -> impl Iterator<Item = usize> {
        let step = (self.text.len() >> 19).clamp(1, (self.len() / 20).max(1));
        (0..self.len()).step_by(step).filter(|&row| !self.cell(row, 0).starts_with('#'))
    }
}
