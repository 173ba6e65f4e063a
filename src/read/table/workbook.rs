//! Spreadsheet files, as tab-separated text.

use std::io::Cursor;

use calamine::{Data, Reader};

use crate::write::tsv;

/// Whether `bytes` begin like an xlsx, ods or xls file.
pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

/// The first worksheet that holds anything, with one line a row.
pub fn to_text(bytes: &[u8]) -> Result<Vec<u8>, calamine::Error> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?;
    for name in workbook.sheet_names() {
        let range = workbook.worksheet_range(&name)?;
        let Some((first_row, _)) = range.start() else { continue };
        let mut text = vec![b'\n'; first_row as usize];
        for row in range.rows() {
            for cell in row {
                tsv::push_text(&mut text, &spell(cell));
                text.push(b'\t');
            }
            text.pop();
            text.push(b'\n');
        }
        return Ok(text);
    }
    Ok(Vec::new())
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
