//! The header, of which only the `#CHROM` line is needed.

use crate::{Error, Result, read::genotypes::source::Source};

/// The fixed columns, up to and including FORMAT.
pub(super) const FIXED: usize = 9;

/// Reads up to the first record. Returns the samples, the declared contigs and the number of lines.
pub(super) fn read(source: &mut Source, mut text: Vec<u8>) -> Result<(Vec<String>, Vec<String>, u64)> {
    let mut contigs = Vec::new();
    let (mut start, mut searched, mut lines) = (0, 0, 0);
    loop {
        let end = match memchr::memchr(b'\n', &text[searched..]) {
            Some(length) => searched + length + 1,
            None => {
                searched = text.len();
                if source.append_to(&mut text)? {
                    continue;
                }
                text.len()
            }
        };
        lines += 1;
        let line = &text[start..end];
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_start();
        if line.starts_with(b"#CHROM") {
            let names = sample_names(line).map_err(|cause| Error::at_line(source.path, lines, cause))?;
            source.put_back(text.split_off(end));
            return Ok((names, contigs, lines));
        }
        if let Some(fields) = line.strip_prefix(b"##contig=<") {
            let id = fields.split(|byte| b",>".contains(byte)).find_map(|field| field.strip_prefix(b"ID="));
            contigs.extend(id.map(|id| String::from_utf8_lossy(id).into_owned()));
        }
        let is_record = !line.starts_with(b"#") && memchr::memchr_iter(b'\t', line).count() >= FIXED;
        if is_record || start == end {
            return Err(Error::in_file(
                source.path,
                "it has no #CHROM line, so it is not a VCF or its header is lost",
            ));
        }
        (start, searched) = (end, end);
    }
}

/// The samples of a `#CHROM` line.
pub(in crate::read::genotypes) fn sample_names(line: &[u8]) -> std::result::Result<Vec<String>, String> {
    let line = String::from_utf8_lossy(line);
    let columns: Vec<&str> = line.trim_end().split('\t').map(str::trim).collect();
    if columns.len() < FIXED - 1 {
        return Err("the columns of the #CHROM line must be separated by tabs".into());
    }
    if let Some(column) = columns.iter().position(|name| name.is_empty()) {
        return Err(format!("column {} of the #CHROM line has no name", column + 1));
    }
    match columns.get(FIXED..) {
        None | Some([]) => Err("it has no samples, only sites; use a file with genotype columns".into()),
        Some(names) => Ok(names.iter().map(|&name| name.to_owned()).collect()),
    }
}
