//! PHYLIP matrices: a count, then each item's name and distances, on one line or several.

use std::path::Path;

use super::{
    lines::{self, Line},
    matrix::{DistanceRow, Matrix, Shape},
};
use crate::{
    Error, Memory, Progress, Result,
    data::{Distances, wording::thousands},
    read::open::Stream,
};

pub fn read(path: &Path, stream: Stream, memory: Memory, progress: &dyn Progress) -> Result<Distances> {
    let mut state: Option<(Rows, Matrix)> = None;
    lines::for_each_batch(path, stream, |lines| {
        let mut lines = lines.into_iter();
        if state.is_none()
            && let Some(first) = lines.next()
        {
            let items = String::from_utf8_lossy(first.text).trim().parse().unwrap_or(usize::MAX);
            state = Some((Rows::new(path, items), Matrix::new(path, items, memory)?));
            progress.start(items as u64);
        }
        let Some((rows, matrix)) = &mut state else { return Ok(()) };
        let mut whole = Vec::new();
        lines.try_for_each(|line| rows.take(line, &mut whole))?;
        progress.advance(whole.len() as u64);
        matrix.add(whole, rows.shape)
    })?;
    let (rows, matrix) = state.ok_or_else(|| Error::in_file(path, "the file is empty"))?;
    rows.finish()?;
    matrix.finish()
}

/// Gathers lines into rows.
struct Rows<'a> {
    path: &'a Path,
    items: usize,
    shape: Shape,
    /// Whether a name may end in a number, as `Sample 7` does. In a triangle that could as well be
    /// a distance too many, so there the first name must do so too, or a tab or padding must follow.
    numbered_names: bool,
    done: usize,
    open: Option<DistanceRow>,
}

impl<'a> Rows<'a> {
    fn new(path: &'a Path, items: usize) -> Self {
        Self { path, items, shape: Shape::Square, numbered_names: true, done: 0, open: None }
    }

    fn width(&self) -> usize {
        self.shape.cells(self.done, self.items)
    }

    /// Takes a line, and adds the rows that it completes to `whole`.
    fn take(&mut self, line: Line, whole: &mut Vec<DistanceRow>) -> Result<()> {
        let row = match self.open.take() {
            None => self.begin(line)?,
            Some(mut row) if line.values_at == 0 && row.cells.len() + line.values.len() <= self.width() => {
                row.cells.extend(line.values);
                row
            }
            Some(row) => {
                self.shape = self.upper_triangle(&row).ok_or_else(|| self.wrong_width(&row))?;
                self.numbered_names = false;
                self.done += 1;
                whole.push(row);
                self.begin(line)?
            }
        };
        if row.cells.len() < self.width() {
            self.open = Some(row);
        } else {
            self.done += 1;
            whole.push(row);
        }
        Ok(())
    }

    /// An upper triangle begins like a square, until its first or second row ends one cell short.
    fn upper_triangle(&self, short: &DistanceRow) -> Option<Shape> {
        match (self.shape, self.done, short.cells.first()) {
            _ if short.cells.len() + 1 != self.items => None,
            (Shape::Square, 0, _) => Some(Shape::Upper),
            (Shape::Square, 1, Some(&own)) if own == 0.0 || own.is_nan() => Some(Shape::UpperWithDiagonal),
            _ => None,
        }
    }

    fn begin(&mut self, mut line: Line) -> Result<DistanceRow> {
        if self.done == self.items {
            let cause =
                format!("this comes after the {} rows that the first line announces", thousands(self.items));
            return Err(Error::at_line(self.path, line.number, cause));
        }
        if line.values_at == 0 {
            line.shift(1);
        }
        line.split_strict_name();
        if self.done == 0 {
            (self.shape, self.numbered_names) = match line.values[..] {
                [] => (Shape::Lower, false),
                [0.0] => (Shape::LowerWithDiagonal, false),
                [own] if own.is_nan() => (Shape::LowerWithDiagonal, false),
                [_] => (Shape::Lower, true),
                _ => (Shape::Square, true),
            };
        }
        let (name, found) = (line.name(), line.values.len());
        let surplus = line.shift(found.saturating_sub(self.width()));
        let is_set_off = surplus.starts_with(b" ")
            && matches!(line.text[line.values_at..], [b'\t', ..] | [b' ', b' ', ..]);
        if !surplus.is_empty() && (!(self.numbered_names || is_set_off) || surplus.contains(&b'.')) {
            let cause = format!("{name} has {found} distances where {} belong", self.width());
            return Err(Error::at_line(self.path, line.number, cause));
        }
        Ok(DistanceRow { name: line.name(), line: line.number, cells: line.values })
    }

    fn wrong_width(&self, row: &DistanceRow) -> Error {
        let mut words = row.name.split_whitespace();
        let (name, found, width) = (words.next().unwrap_or_default(), row.cells.len(), self.width());
        let after =
            words.last().map(|word| format!(" after `{word}`, which is not a number")).unwrap_or_default();
        Error::at_line(
            self.path,
            row.line,
            format!("the row of {name} has {found} of its {width} distances{after}"),
        )
    }

    fn finish(self) -> Result<()> {
        if let Some(row) = &self.open {
            return Err(self.wrong_width(row));
        }
        let cause =
            format!("the file ends after {} of its {} rows", thousands(self.done), thousands(self.items));
        if self.done == self.items { Ok(()) } else { Err(Error::in_file(self.path, cause)) }
    }
}
