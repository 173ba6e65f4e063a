//! Checking the rows of a distance matrix and folding them into a lower triangle.

use std::path::Path;

use rayon::prelude::*;

use crate::{
    Error, Memory, Result,
    data::{Distances, wording::thousands},
    read::alignment::repeated,
};

/// Two cells that differ by less than this share of their row's greatest were rounded differently.
const ROUNDING: f32 = 1e-5;
/// A zero that was computed, as one minus a correlation, can be this far off.
const ZERO: f32 = 1e-12;

/// Which cells of the matrix a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Square,
    Lower,
    LowerWithDiagonal,
    Upper,
    UpperWithDiagonal,
}

impl Shape {
    /// The number of cells in a row.
    pub fn cells(self, row: usize, items: usize) -> usize {
        match self {
            Self::Square => items,
            Self::Lower => row,
            Self::LowerWithDiagonal => row + 1,
            Self::Upper => items.saturating_sub(row + 1),
            Self::UpperWithDiagonal => items - row,
        }
    }

    pub fn is_upper(self) -> bool {
        matches!(self, Self::Upper | Self::UpperWithDiagonal)
    }
}

pub struct DistanceRow {
    pub name: String,
    pub line: u64,
    pub cells: Vec<f32>,
}

/// A matrix that is being filled, a batch of rows at a time.
pub struct Matrix<'a> {
    path: &'a Path,
    distances: Distances,
    filled: usize,
    /// The first invalid cell. It is reported once the names of both its items are known.
    fault: Option<Fault>,
}

struct Fault {
    line: u64,
    pair: [usize; 2],
    cause: String,
}

impl<'a> Matrix<'a> {
    pub fn new(path: &'a Path, items: usize, memory: Memory) -> Result<Self> {
        if !(2..=Distances::MAX_ITEMS).contains(&items) {
            let (items, most) = (thousands(items), thousands(Distances::MAX_ITEMS));
            return Err(Error::in_file(
                path,
                format!("a matrix has 2 to {most} rows, and this claims {items}"),
            ));
        }
        memory.require(Distances::bytes_for(items), format!("a matrix of {} rows", thousands(items)))?;
        Ok(Self { path, distances: Distances::zeros(vec![String::new(); items]), filled: 0, fault: None })
    }

    /// Adds the next rows, each of which has the number of cells that its shape asks for.
    pub fn add(&mut self, mut rows: Vec<DistanceRow>, shape: Shape) -> Result<()> {
        let first = self.filled;
        for (row, index) in rows.iter_mut().zip(first..) {
            if shape.is_upper() {
                let lacking = self.distances.names.len() - row.cells.len();
                row.cells.splice(..0, std::iter::repeat_n(0.0, lacking));
            }
            if let Some(own) = row.cells.get_mut(index).filter(|own| own.is_nan()) {
                *own = 0.0;
            }
        }
        if self.fault.is_none() {
            let mut lower = self.distances.rows_mut();
            if shape == Shape::Square || shape.is_upper() {
                mirror(&rows, first, &mut lower);
            }
            let batch = lower[first..].par_iter_mut().zip(&rows);
            self.fault = batch.find_map_first(|(cells, row)| store(row, cells, shape).err());
        }
        for row in rows {
            self.distances.names[self.filled] = row.name;
            self.filled += 1;
        }
        let Some(Fault { line, pair, cause }) = self.fault.take_if(|fault| fault.pair[1] < self.filled)
        else {
            return Ok(());
        };
        let [own, other] = pair.map(|item| &self.distances.names[item]);
        let other = if pair[0] == pair[1] { "itself" } else { other };
        Err(Error::at_line(self.path, line, format!("the distance from {own} to {other} {cause}")))
    }

    pub fn finish(self) -> Result<Distances> {
        match repeated(&self.distances.names) {
            Some(name) => Err(Error::in_file(self.path, format!("two rows are named {name}; rename one"))),
            None => Ok(self.distances),
        }
    }
}

/// Copies the cells above the diagonal to their places below it, to be compared with the later rows.
fn mirror(rows: &[DistanceRow], first: usize, lower: &mut [&mut [f32]]) {
    let rows: Vec<&[f32]> = rows.iter().map(|row| &row.cells[..]).collect();
    lower.par_iter_mut().enumerate().skip(first).with_min_len(256).for_each(|(column, cells)| {
        cells[first..].iter_mut().zip(&rows).for_each(|(cell, row)| *cell = row[column]);
    });
}

/// Checks a row, and copies its cells before the diagonal to `stored`.
fn store(row: &DistanceRow, stored: &mut [f32], shape: Shape) -> std::result::Result<(), Fault> {
    let (index, cells) = (stored.len(), &row.cells);
    let fault = |column, cause| Err(Fault { line: row.line, pair: [index, column], cause });
    if let Some(column) = first_unless(cells.iter().map(|d| (*d >= -ZERO) & (*d <= Distances::GREATEST))) {
        return match cells[column] {
            d if d.is_nan() => fault(column, "is missing; remove one of the two".into()),
            d if d < 0.0 => {
                fault(column, format!("is negative ({d}); set it to 0 if it is an estimate of that"))
            }
            d => fault(column, format!("is too great ({d:e})")),
        };
    }
    let greatest = f32::from_bits(cells.iter().map(|d| d.abs().to_bits()).max().unwrap_or(0));
    let tolerance = (ROUNDING * greatest).max(ZERO);
    if let Some(own) = cells.get(index).filter(|&&own| own > tolerance) {
        return fault(index, format!("is {own}, not 0; give distances, not similarities"));
    }
    let agree = cells.iter().zip(&*stored).map(|(a, b)| (a - b).abs() <= tolerance);
    if let Some(column) = (shape == Shape::Square).then(|| first_unless(agree)).flatten() {
        let (one, other) = (cells[column], stored[column]);
        return fault(column, format!("is {one}, but {other} the other way; the matrix must be symmetric"));
    }
    let positive = |d: f32| if d > 0.0 { d } else { 0.0 };
    if shape.is_upper() {
        stored.iter_mut().for_each(|stored| *stored = positive(*stored));
    } else {
        stored.iter_mut().zip(cells).for_each(|(stored, &d)| *stored = positive(d));
    }
    Ok(())
}

/// The place of the first test that fails. The first pass has no short circuit, and is vectorised.
fn first_unless(mut tests: impl Iterator<Item = bool> + Clone) -> Option<usize> {
    let all_hold = tests.clone().fold(true, |all, holds| all & holds);
    if all_hold { None } else { tests.position(|holds| !holds) }
}
