//! A square table with the same names along its top and down its side.

use std::ops::Range;

use rayon::prelude::*;

use super::matrix::{DistanceRow, Matrix, Shape};
use crate::{
    Memory, Result,
    data::Distances,
    read::table::{Grid, is_missing},
};

const BATCH: usize = 128;

pub fn read(grid: &Grid, memory: Memory) -> Result<Distances> {
    let header = (0..grid.len()).find(|&row| !grid.is_remark(row)).unwrap_or(0);
    let items = grid.len() - header - 1;
    let mut matrix = Matrix::new(grid.path(), items, memory)?;
    let mut names: Vec<_> = grid.cells(header).collect();
    while names.pop_if(|name| name.is_empty()).is_some() {}
    // R leaves out the corner cell.
    if !(items..=items + 1).contains(&names.len()) {
        let cause = format!("{items} rows stand under a header of {} cells; a matrix is square", names.len());
        return Err(grid.error(header, cause));
    }
    let names = &names[names.len() - items..];
    let shape = if grid.cells(header + 1).skip(2).all(|cell| is_missing(&cell)) {
        Shape::Lower
    } else if grid.cells(header + items).take(items).skip(1).all(|cell| is_missing(&cell)) {
        Shape::UpperWithDiagonal
    } else {
        Shape::Square
    };

    for first in (0..items).step_by(BATCH) {
        let columns = |item: usize| if shape.is_upper() { item..items } else { 0..shape.cells(item, items) };
        let parse = |item: usize| row(grid, header + 1 + item, (item, &names[item]), columns(item));
        let rows: Vec<Result<DistanceRow>> =
            (first..items.min(first + BATCH)).into_par_iter().map(parse).collect();
        matrix.add(rows.into_iter().collect::<Result<_>>()?, shape)?;
    }
    matrix.finish()
}

fn row(grid: &Grid, row: usize, (item, name): (usize, &str), columns: Range<usize>) -> Result<DistanceRow> {
    let mut cells = grid.cells(row);
    let own = cells.next().unwrap_or_default();
    if own != name {
        return Err(grid.error(row, format!("this row is {own}, but the column in its place is {name}")));
    }
    cells.by_ref().take(columns.start).for_each(drop);
    let width = columns.end;
    let number = |column: usize| match grid.next_number(&mut cells) {
        Some(Some(distance)) => Ok(distance as f32),
        Some(None) if column == item && grid.cell(row, column + 1) == "-" => Ok(0.0),
        Some(None) => Err(grid.error(row, format!("`{}` is not a distance", grid.cell(row, column + 1)))),
        None => Err(grid.error(row, format!("{name} has {column} of its {width} distances"))),
    };
    Ok(DistanceRow {
        name: name.to_owned(),
        line: grid.line(row),
        cells: columns.map(number).collect::<Result<_>>()?,
    })
}
