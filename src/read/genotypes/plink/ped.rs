//! A `.ped`: a line for each sample, with six columns about it and then two alleles for each variant.

use std::{cmp::Reverse, path::PathBuf};

use super::variants::VariantFile;
use crate::{
    Result,
    data::wording::count,
    read::genotypes::{
        alleles::{AlleleCalls, number_in},
        batch::Rows,
        lines::Lines,
        samples::{Samples, read_text},
        session::Session,
        source::Source,
    },
};

const FIXED: usize = 6;
const MISSING: u8 = u8::MAX;

pub(in crate::read::genotypes) fn read(files: &[PathBuf], session: &mut Session) -> Result<()> {
    let text = read_text(&files[1])?;
    let variants = VariantFile::map(&files[1], &text)?;
    let mut lines = Lines::new(Source::open(&files[0], session.progress)?, Vec::new());
    // Each variant's alleles in the order met, and each sample's calls as numbers among them.
    let mut alleles = vec![Vec::new(); variants.len()];
    let (mut ids, mut samples) = (Vec::new(), Vec::new());
    while let Some(line) = lines.next_line()? {
        if !line.starts_with('#') {
            let fields: Vec<&str> = line.split_ascii_whitespace().collect();
            samples.push(calls(&fields, &mut alleles).map_err(|cause| lines.error(cause))?);
            ids.push([fields[0], fields[1]].map(str::to_owned));
        }
    }
    let selection = session.begin(&files[0], &Samples::of_ids(ids))?;
    let mut rows = Rows::new(&selection, 0);
    for (variant, site) in variants.sites(0..variants.len(), selection.options).enumerate() {
        let site = site?;
        if rows.admits(&site) {
            let column: Vec<[u8; 2]> = samples.iter().map(|calls| calls[variant]).collect();
            let (names, calls) = commonest_first(&alleles[variant], &column);
            rows.push_alleles(&site, &names, &calls);
        }
        rows.hand_on_if_full(session)?;
    }
    session.take(rows.finish())
}

fn calls(fields: &[&str], alleles: &mut [Vec<String>]) -> std::result::Result<Vec<[u8; 2]>, String> {
    // Single letters may be written with no space between the two, as `AG`.
    let is_compound = fields.len() == FIXED + alleles.len();
    if !is_compound && fields.len() != FIXED + 2 * alleles.len() {
        return Err(format!(
            "it has {} where six and two for each of the .map's {} are needed",
            count(fields.len(), "field"),
            count(alleles.len(), "variant")
        ));
    }
    let call = |(cells, known): (&[&str], &mut Vec<String>)| {
        let pair = match *cells {
            [first, second] => Some((first, second)),
            _ => cells[0].split_at_checked(1).filter(|(_, second)| second.len() == 1),
        };
        let (first, second) = pair
            .ok_or_else(|| format!("`{}` is not two alleles; does the .map belong to another?", cells[0]))?;
        if [first, second].iter().any(|allele| matches!(*allele, "0" | "." | "N" | "NA" | "-9")) {
            return Ok([MISSING; 2]);
        }
        match [first, second].map(|allele| u8::try_from(number_in(known, allele))) {
            [Ok(first), Ok(second)] if first.max(second) < MISSING => Ok([first, second]),
            _ => Err(format!("a variant has more than {MISSING} alleles, so these are no genotypes")),
        }
    };
    fields[FIXED..].chunks(if is_compound { 1 } else { 2 }).zip(alleles).map(call).collect()
}

/// A `.ped` names no reference allele. Like PLINK, take the commonest.
fn commonest_first<'a>(alleles: &'a [String], column: &[[u8; 2]]) -> (Vec<&'a str>, AlleleCalls) {
    let mut copies = [0_usize; 256];
    column.as_flattened().iter().for_each(|&allele| copies[usize::from(allele)] += 1);
    let mut order: Vec<usize> = (0..alleles.len()).collect();
    order.sort_by_key(|&allele| Reverse(copies[allele]));
    let mut ranks = vec![0; order.len()];
    order.iter().enumerate().for_each(|(rank, &allele)| ranks[allele] = rank);
    let mut calls = AlleleCalls::default();
    for call in column {
        match call {
            [MISSING, _] => calls.push(&[]),
            _ => calls.push(&call.map(|allele| ranks[usize::from(allele)])),
        }
    }
    let names = order.iter().map(|&allele| alleles[allele].as_str());
    (if order.is_empty() { vec!["0"] } else { names.collect() }, calls)
}
