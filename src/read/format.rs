//! Telling what kind of data a file holds, from its content.

use std::{io::Read, path::Path};

use super::{genotypes, open};
use crate::{Error, Result};

/// The kinds of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// VCF, BCF or a PLINK fileset.
    Genotypes,
    /// A table of measurements, such as gene expression.
    Table,
    /// Aligned FASTA.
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

/// The kind of data in a file. A pipe cannot be looked into, and is taken for genotypes.
pub fn detect(path: &Path) -> Result<Format> {
    if open::is_stream(path) || genotypes::is_fileset(path) || is_scattered(path) {
        return Ok(Format::Genotypes);
    }
    let mut head = Vec::new();
    let outcome = open::text(path)?.take(1 << 16).read_to_end(&mut head);
    // Damage further on is left to the format's reader, which can say where it is.
    if head.trim_ascii().is_empty() {
        outcome.map_err(Error::io(path))?;
        return Err(Error::in_file(path, "the file is empty"));
    }
    if genotypes::holds_genotypes(path, &head)? {
        return Ok(Format::Genotypes);
    }
    Ok(of_text(&String::from_utf8_lossy(&head)))
}

fn of_text(head: &str) -> Format {
    let lines: Vec<&str> = head.split(['\n', '\r']).filter(|line| !line.trim().is_empty()).collect();
    let first = lines.first().map_or("", |line| line.trim());
    if first.starts_with('>') {
        Format::Alignment
    } else if first.parse::<u64>().is_ok() || is_labelled_square(&lines) {
        Format::Distances
    } else {
        Format::Table
    }
}

/// Whether the first row is named like the first column, with a zero where they meet.
fn is_labelled_square(lines: &[&str]) -> bool {
    let cells = |line: &str| -> Vec<String> {
        line.split(['\t', ',', ';']).take(2).map(|cell| cell.trim().trim_matches('"').to_owned()).collect()
    };
    let [header, row, ..] = lines else { return false };
    matches!(&cells(row)[..], [name, diagonal] if cells(header).contains(name) && diagonal.parse() == Ok(0.0))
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
