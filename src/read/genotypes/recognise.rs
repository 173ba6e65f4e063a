//! Telling a file of genotypes, and its format, from how it begins.

use std::path::Path;

use super::{bcf, foreign};
use crate::{Error, Result};

/// The formats that take one file.
#[derive(Clone, Copy)]
pub(super) enum Content {
    Vcf,
    Bcf,
    Raw,
    HapMap,
    Dart,
}

/// Whether the file that begins with `head`, once inflated, holds genotypes. Those in a format that
/// is not read give an error with the way to convert them.
pub fn holds_genotypes(path: &Path, head: &[u8]) -> Result<bool> {
    content(path, head).map(|content| content.is_some())
}

pub(super) fn content(path: &Path, head: &[u8]) -> Result<Option<Content>> {
    if head.starts_with(bcf::MAGIC) {
        return Ok(Some(Content::Bcf));
    }
    let text = String::from_utf8_lossy(head);
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    let is_vcf_line = |line: &&str| {
        ["##fileformat=VCF", "#CHROM", "##contig=", "##INFO=", "##FORMAT="]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let first = lines.iter().find(|line| !line.starts_with("##")).copied().unwrap_or_default();
    Ok(Some(if lines.iter().any(is_vcf_line) {
        Content::Vcf
    } else if begins(first, &["FID", "IID", "PAT", "MAT", "SEX"]) {
        Content::Raw
    } else if cells(first).nth(1).is_some_and(|cell| cell.eq_ignore_ascii_case("alleles"))
        && cells(first).nth(4).is_some_and(|cell| cell.eq_ignore_ascii_case("strand"))
    {
        Content::HapMap
    } else if begins(first, &["*"; 3]) || lines.iter().take(10).any(|line| is_dart_header(line)) {
        Content::Dart
    } else {
        return foreign::refusal(path, head, &lines)
            .map_or(Ok(None), |cause| Err(Error::in_file(path, cause)));
    }))
}

fn is_dart_header(line: &str) -> bool {
    let has = |names: &[&str]| cells(line).take(100).any(|cell| names.contains(&cell));
    has(&["AlleleID", "CloneID", "MarkerName"]) && has(&["CallRate", "RepAvg", "SnpPosition"])
}

/// The cells of a line, whatever separates them.
pub(super) fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ',', ';']).map(|cell| cell.trim_matches('"')).filter(|cell| !cell.is_empty())
}

/// Whether the first cells of a line are `names`, in any case.
pub(super) fn begins(line: &str, names: &[&str]) -> bool {
    let mut cells = cells(line.trim_start_matches('#'));
    names.iter().all(|name| cells.next().is_some_and(|cell| cell.eq_ignore_ascii_case(name)))
}
