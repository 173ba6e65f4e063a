//! A PLINK 1 fileset. The `.bed` is mapped, not copied, unless samples are chosen.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;

use super::{
    Tally,
    batch::{Batch, Selection, Site},
    samples::{read_text, repeated},
    session::Session,
};
use crate::{
    Error, Result,
    data::{
        BED_MAGIC, Coding, Genotypes, Mapped, SpillPolicy, VariantsBuilder,
        wording::{count, thousands},
    },
};

/// The bytes of calls in a batch.
const BATCH_BYTES: usize = 1 << 22;

pub(super) fn read([bed, bim, fam]: &[PathBuf; 3], session: &mut Session) -> Result<()> {
    let calls = Arc::new(Mapped::open(bed)?);
    let names: Arc<[String]> = read_samples(fam)?.into();
    let selection = session.begin(fam, &names)?;
    let text = read_text(bim)?;
    let lines: Vec<(&str, u64)> = numbered(&text).collect();
    check_size(bed, &calls, names.len(), lines.len())?;
    let width = Coding::Packed.row_bytes(names.len());
    let step = (BATCH_BYTES / width).clamp(1, 1 << 14);
    let read_batch = |&(index, lines): &(usize, &[(&str, u64)])| -> Result<Batch> {
        let (variants, kept, tally) = read_variants(bim, lines, &selection)?;
        let start = BED_MAGIC.len() + index * step * width;
        let all = Genotypes::mapped(
            Arc::clone(&names),
            variants.variants,
            Coding::Packed,
            Arc::clone(&calls),
            start,
        );
        let mut genotypes = if kept.len() < lines.len() { all.select_variants(&kept) } else { all };
        if let Some(picker) = &selection.picker {
            let picked = genotypes.pick_samples(picker, &selection.samples, SpillPolicy::unlimited())?;
            genotypes.release(0..kept.len());
            genotypes = picked;
        }
        Ok(Batch { genotypes, tally })
    };
    let batches: Vec<_> = lines.chunks(step).enumerate().collect();
    for wave in batches.chunks(2 * rayon::current_num_threads()) {
        for batch in wave.par_iter().map(read_batch).collect::<Vec<_>>() {
            session.take(batch?)?;
        }
        session.progress.advance(wave.iter().map(|(_, lines)| (lines.len() * width) as u64).sum());
    }
    Ok(())
}

fn numbered(text: &str) -> impl Iterator<Item = (&str, u64)> {
    text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty())
}

/// The six fields of a line. With tabs between them, they may hold spaces.
fn six_fields<'a>(path: &Path, line: &'a str, number: u64) -> Result<[&'a str; 6]> {
    fn exactly<'a>(mut fields: impl Iterator<Item = &'a str>) -> Option<[&'a str; 6]> {
        let six = std::array::from_fn(|_| fields.next().map_or("", str::trim));
        (!six.contains(&"") && fields.next().is_none()).then_some(six)
    }
    exactly(line.split('\t')).or_else(|| exactly(line.split_whitespace())).ok_or_else(|| {
        let found = count(line.split_whitespace().count(), "field");
        Error::at_line(path, number, format!("it has {found} where PLINK has 6"))
    })
}

/// The IIDs, or `FID_IID` if those repeat.
fn read_samples(path: &Path) -> Result<Vec<String>> {
    let text = read_text(path)?;
    let rows: Vec<_> =
        numbered(&text).map(|(line, number)| six_fields(path, line, number)).collect::<Result<_>>()?;
    if rows.is_empty() {
        return Err(Error::in_file(path, "it has no samples"));
    }
    let ids: Vec<String> = rows.iter().map(|fields| fields[1].to_owned()).collect();
    Ok(match repeated(&ids) {
        Some(_) => rows.iter().map(|fields| fields[..2].join("_")).collect(),
        None => ids,
    })
}

/// All the variants of some `.bim` lines, and which of them are to be read.
fn read_variants(
    path: &Path,
    lines: &[(&str, u64)],
    selection: &Selection,
) -> Result<(VariantsBuilder, Vec<usize>, Tally)> {
    let (mut variants, mut kept, mut tally) = <(VariantsBuilder, Vec<usize>, Tally)>::default();
    for (index, &(line, number)) in lines.iter().enumerate() {
        let [contig, id, _, position, alternate, reference] = six_fields(path, line, number)?;
        // R writes 100000 as 1e+05.
        let whole = |x: &f64| *x >= 0.0 && x.fract() == 0.0;
        let position = position
            .parse()
            .ok()
            .or_else(|| position.parse().ok().filter(whole).map(|x| x as u64))
            .ok_or_else(|| {
                Error::at_line(path, number, format!("the position `{position}` is not a whole number"))
            })?;
        let site = Site { contig, position, id, reference, alternate, alternates: 1, passed: true };
        site.push_to(&mut variants);
        if selection.admits(&site, &mut tally) {
            kept.push(index);
        }
    }
    tally.variants = kept.len();
    Ok((variants, kept, tally))
}

fn check_size(path: &Path, calls: &[u8], samples: usize, variants: usize) -> Result<()> {
    let expected = BED_MAGIC.len() + variants * Coding::Packed.row_bytes(samples);
    let cause = if calls.starts_with(&[BED_MAGIC[0], BED_MAGIC[1], 0]) {
        "this old layout has one row a sample; rewrite it with plink --make-bed".to_owned()
    } else if !calls.starts_with(&BED_MAGIC) {
        "this is not a PLINK .bed file; a BED file of ranges goes with --region-file".to_owned()
    } else if calls.len() != expected {
        format!(
            "it has {} where {} and {} take {}; it is cut short, or the .bim or .fam belongs to another",
            count(calls.len(), "byte"),
            count(samples, "sample"),
            count(variants, "variant"),
            thousands(expected)
        )
    } else {
        return Ok(());
    };
    Err(Error::in_file(path, cause))
}
