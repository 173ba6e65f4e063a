//! HapMap text, as TASSEL and GAPIT use it: eleven columns about the variant, then a call for each sample.

use super::{
    alleles::AlleleCalls,
    batch::{Rows, Site},
    lines::{Lines, position, split_fields},
    samples::Samples,
    session::Session,
};
use crate::Result;

const FIXED: usize = 11;

pub(super) fn read(mut lines: Lines, session: &mut Session) -> Result<()> {
    let mut header = String::from("##");
    while header.starts_with("##") {
        header = lines.next_line()?.unwrap_or_default();
    }
    let names: Vec<String> = fields(&header, FIXED).into_iter().skip(FIXED).map(str::to_owned).collect();
    let samples = Samples::named(names);
    let selection = session.begin(lines.path(), &samples)?;
    let mut rows = Rows::new(&selection, 0);
    while let Some(line) = lines.next_line()? {
        push_line(&line, &samples.names, &mut rows).map_err(|cause| lines.error(cause))?;
        rows.hand_on_if_full(session)?;
    }
    session.take(rows.finish())
}

/// A spreadsheet or R may have saved it with commas, quotes or empty cells.
fn fields(line: &str, wanted: usize) -> Vec<&str> {
    let mut fields: Vec<&str> = line.split(if line.contains('\t') { '\t' } else { ',' }).collect();
    if fields.len() < wanted {
        split_fields(line, wanted, &mut fields);
    }
    fields.into_iter().map(|field| field.trim_ascii().trim_matches('"')).collect()
}

fn push_line(line: &str, samples: &[String], rows: &mut Rows) -> std::result::Result<(), String> {
    let (wanted, fields) = (FIXED + samples.len(), fields(line, FIXED + samples.len()));
    if fields.len() != wanted {
        return Err(format!("it has {} fields where the header has {wanted}", fields.len()));
    }
    let site = Site::at(fields[2], position(fields[3])?.max(0) as u64, fields[0]);
    if !rows.admits(&site) {
        return Ok(());
    }
    let mut alleles: Vec<u8> = Vec::new();
    let mut number = |allele: u8| {
        alleles.iter().position(|&known| known == allele).unwrap_or_else(|| {
            alleles.push(allele);
            alleles.len() - 1
        })
    };
    // The first allele that is declared serves as REF.
    for declared in fields[1].split('/') {
        if let &[allele @ (b'A' | b'C' | b'G' | b'T' | b'+' | b'-')] = declared.as_bytes() {
            number(allele);
        }
    }
    let (mut calls, has_deletion) = (AlleleCalls::default(), fields[1].contains('-'));
    for (cell, sample) in fields[FIXED..].iter().zip(samples) {
        match call(cell, has_deletion) {
            Some(pair) if pair.contains(&b'N') => calls.push(&[]),
            Some(pair) => calls.push(&pair.map(&mut number)),
            None => return Err(format!("sample {sample}: `{cell}` is not a call such as AG, R or NN")),
        }
    }
    let names: Vec<String> = alleles.iter().map(|&allele| char::from(allele).to_string()).collect();
    let names: Vec<&str> =
        if names.is_empty() { vec!["0"] } else { names.iter().map(String::as_str).collect() };
    rows.push_alleles(&site, &names, &calls);
    Ok(())
}

/// The two alleles of a cell, with `N` for one that is missing. A single letter is an IUPAC code.
fn call(cell: &str, has_deletion: bool) -> Option<[u8; 2]> {
    let pair = match *cell.as_bytes() {
        [] => *b"NN",
        [first, second] | [first, b'/' | b'|', second] => [first, second],
        [code] => match code.to_ascii_uppercase() {
            b'R' => *b"AG",
            b'Y' => *b"CT",
            b'S' => *b"CG",
            b'W' => *b"AT",
            b'K' => *b"GT",
            b'M' => *b"AC",
            b'0' => *b"+-",
            _ => [code; 2],
        },
        _ => return None,
    };
    let allele = |letter: u8| match letter.to_ascii_uppercase() {
        b'-' if !has_deletion => Some(b'N'),
        b'.' | b'?' | b'X' | b'0' => Some(b'N'),
        letter => b"ACGTDIN+-".contains(&letter).then_some(letter),
    };
    Some([allele(pair[0])?, allele(pair[1])?])
}
