//! Tab-separated tables: one header line, `NA` for missing.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::data::{Cells, Table, looks_like_formula};

/// Appends a number to about seven significant digits, or four decimals if that is more.
pub fn push_number(line: &mut Vec<u8>, x: f64) {
    if x.is_nan() {
        line.extend(b"NA");
    } else if x.fract() == 0.0 && x.abs() < 1e15 {
        line.extend(itoa::Buffer::new().format(x as i64).as_bytes());
    } else if (1e-30..1e3).contains(&x.abs()) {
        line.extend(ryu::Buffer::new().format(x as f32).as_bytes());
    } else if (1e3..1e15).contains(&x.abs()) {
        line.extend(ryu::Buffer::new().format((x * 1e4).round() / 1e4).as_bytes());
    } else {
        line.extend(format!("{x:.6e}").as_bytes());
    }
}

/// Appends text so that it stays one cell, and stays text in a spreadsheet.
pub fn push_text(line: &mut Vec<u8>, text: &str) {
    if text.contains(['\t', '\n', '\r', '"']) {
        line.push(b'"');
        push_guarded(line, &text.replace('"', "\"\""));
        line.push(b'"');
    } else {
        push_guarded(line, text);
    }
}

/// Appends text, behind an apostrophe if a spreadsheet would take it for a formula.
pub(super) fn push_guarded(line: &mut Vec<u8>, text: &str) {
    if looks_like_formula(text) {
        line.push(b'\'');
    }
    line.extend(text.as_bytes());
}

/// Writes `rows` lines of about `width` cells, which `push_line` formats on all threads.
pub fn write_lines(
    out: &mut dyn Write,
    rows: usize,
    width: usize,
    push_line: impl Fn(&mut Vec<u8>, usize) + Sync,
) -> io::Result<()> {
    let chunk = (16_384 / width.max(1)).max(1);
    let starts: Vec<usize> = (0..rows).step_by(chunk).collect();
    for batch in starts.chunks(16 * rayon::current_num_threads()) {
        let format_chunk = |&start: &usize| {
            let mut text = Vec::new();
            for row in start..rows.min(start + chunk) {
                push_line(&mut text, row);
                text.push(b'\n');
            }
            text
        };
        let texts: Vec<Vec<u8>> = batch.par_iter().map(format_chunk).collect();
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

/// Writes a table.
pub fn write(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    write_lines(out, table.rows() + 1, table.columns.len(), |line, row| {
        for (index, (name, cells)) in table.columns.iter().enumerate() {
            if index > 0 {
                line.push(b'\t');
            }
            match (row.checked_sub(1), cells) {
                (None, _) => push_text(line, name),
                (Some(row), Cells::Numbers(numbers)) => push_number(line, numbers[row]),
                (Some(row), Cells::Text(texts)) => push_text(line, texts[row].as_deref().unwrap_or("NA")),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_cells_stay_cells_and_text() {
        let table = Table::default()
            .text("sample", ["a\tb", "=1+1", "+/-", "say \"x\""])
            .numbers("x", [f64::NAN, -0.0, 0.125, -1_234_567.891_23]);
        let mut out = Vec::new();
        write(&mut out, &table).unwrap();
        let expected = "sample\tx\n\"a\tb\"\tNA\n'=1+1\t0\n'+/-\t0.125\n\"say \"\"x\"\"\"\t-1234567.8912\n";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
