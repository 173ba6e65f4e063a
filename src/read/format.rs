//! Telling what kind of data a file holds, from its content.

use std::{io::IsTerminal, path::Path};

use super::{
    alignment, foreign, genotypes, open,
    table::{self, market, workbook},
};
use crate::{Error, Result};

/// The kinds of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// VCF, BCF or a PLINK fileset.
    Genotypes,
    /// A table of measurements, such as gene expression.
    Table,
    /// An alignment in FASTA or PHYLIP.
    Alignment,
    /// A PHYLIP matrix or a labelled square table.
    Distances,
}

/// How the files of `popscape census` and `popscape part` begin.
pub const SCATTER_MAGIC: &str = "\0popscape ";

/// Whether `popscape census` or `popscape part` wrote this file.
pub fn is_scattered(path: &Path) -> bool {
    let head = || open::peek(open::raw(path).ok()?, SCATTER_MAGIC.len() as u64).ok();
    !open::is_stream(path) && head().is_some_and(|(head, _)| head == SCATTER_MAGIC.as_bytes())
}

/// The kind of data in a file, a pipe or a 10x folder.
pub fn detect(path: &Path) -> Result<Format> {
    if genotypes::is_fileset(path) || is_scattered(path) {
        return Ok(Format::Genotypes);
    }
    // `popscape plan -` has no input yet, and must not wait for a keyboard.
    let is_typed = path == Path::new("-") && std::io::stdin().is_terminal();
    let head = if is_typed { Vec::new() } else { open::head(&market::matrix_file(path)?, 1 << 16)? };
    if head.trim_ascii().is_empty() {
        let empty = Error::in_file(path, "the file is empty");
        return if open::is_stream(path) { Ok(Format::Genotypes) } else { Err(empty) };
    }
    if genotypes::holds_genotypes(path, &head)? {
        return Ok(Format::Genotypes);
    }
    if !workbook::is_workbook(&head) {
        foreign::refuse(path, &head)?;
    }
    Ok(of_text(&String::from_utf8_lossy(&head)))
}

fn of_text(head: &str) -> Format {
    let lines: Vec<&str> = head.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect();
    let first = lines.first().map_or("", |line| line.trim());
    if first.starts_with('>') || alignment::is_phylip(&lines) {
        Format::Alignment
    } else if first.parse::<u64>().is_ok() || is_labelled_square(&lines) {
        Format::Distances
    } else {
        Format::Table
    }
}

/// Whether the first row is named like the first column, with a zero or a gap where they meet.
fn is_labelled_square(lines: &[&str]) -> bool {
    let cells = |line: &str| -> Vec<String> {
        line.split(['\t', ',', ';']).take(2).map(|cell| cell.trim().trim_matches('"').to_owned()).collect()
    };
    let [header, row, ..] = lines else { return false };
    let is_zero =
        |cell: &String| cell.replace(',', ".").parse() == Ok(0.0) || cell == "-" || table::is_missing(cell);
    let first_row = cells(row);
    first_row[0].contains(char::is_alphanumeric)
        && cells(header).len() > 1
        && cells(header).contains(&first_row[0])
        && first_row[1..].iter().all(is_zero)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_tells_the_format() {
        assert_eq!(of_text("\n>a\nACGT\n"), Format::Alignment);
        assert_eq!(of_text("  2\r\na\r\nb 1\r\n"), Format::Distances);
        assert_eq!(of_text("\ta\tb\na\t0\t1\nb\t1\t0\n"), Format::Distances);
        assert_eq!(of_text("gene\ta\tb\ng1\t0\t1\n"), Format::Table);
    }
}
