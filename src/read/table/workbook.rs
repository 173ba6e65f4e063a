//! Spreadsheet files, as tab-separated text.

use std::{io::Cursor, iter::repeat_n, mem::replace};

use calamine::{Data, Reader, Sheets};

use crate::write::tsv;

/// Whether `bytes` begin like an xlsx, ods or xls file.
pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// A filled cell's row and column, and its text.
type Filled = ((u32, u32), String);

/// The first worksheet that holds anything, with one line a row.
pub fn to_text(bytes: &[u8]) -> Result<Vec<u8>, calamine::Error> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?;
    for name in workbook.sheet_names() {
        let mut cells = filled_cells(&mut workbook, &name)?;
        if !cells.is_empty() {
            cells.sort_by_key(|cell| cell.0);
            return lay_out(&cells);
        }
    }
    Ok(Vec::new())
}

fn filled_cells(workbook: &mut Sheets<Cursor<&[u8]>>, name: &str) -> Result<Vec<Filled>, calamine::Error> {
    let Sheets::Xlsx(workbook) = workbook else {
        let range = workbook.worksheet_range(name)?;
        let (top, left) = range.start().unwrap_or_default();
        let place = |row: usize, column: usize| (top + row as u32, left + column as u32);
        return Ok(range.used_cells().map(|(row, column, cell)| (place(row, column), spell(cell))).collect());
    };
    // Cell by cell, since a range is dense, and one stray cell in a far corner would make it vast.
    let (mut reader, mut cells) = (workbook.worksheet_cells_reader(name)?, Vec::new());
    while let Some(cell) = reader.next_cell()? {
        let text = spell(&cell.get_value().clone().into());
        cells.extend((!text.is_empty()).then(|| (cell.get_position(), text)));
    }
    Ok(cells)
}

fn lay_out(cells: &[Filled]) -> Result<Vec<u8>, calamine::Error> {
    let rows = || cells.chunk_by(|a, b| a.0.0 == b.0.0);
    let (height, last) =
        cells.iter().fold((0, 0), |(y, x), ((row, column), _)| (y.max(*row), x.max(*column)));
    if u64::from(height) + rows().count() as u64 * u64::from(last) > 10_000_000 + 100 * cells.len() as u64 {
        return Err("a few cells lie far outside the table".into());
    }
    let (mut text, mut line) = (Vec::new(), 0);
    for row in rows() {
        text.extend(repeat_n(b'\n', (row[0].0.0 - replace(&mut line, row[0].0.0)) as usize));
        let mut reached = 0;
        for ((_, column), cell) in row {
            text.extend(repeat_n(b'\t', (column - replace(&mut reached, *column)) as usize));
            tsv::push_text(&mut text, cell);
        }
        text.extend(repeat_n(b'\t', (last - reached) as usize));
    }
    Ok(text)
}

fn spell(cell: &Data) -> String {
    match cell {
        Data::DateTime(date) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}")
        }
        Data::Bool(truth) => truth.to_string().to_uppercase(),
        cell => cell.to_string(),
    }
}
