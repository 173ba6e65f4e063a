//! EIGENSOFT's `.geno`, `.snp` and `.ind`. A call counts the first allele of the `.snp`, which is REF.

use std::path::{Path, PathBuf};

use super::{
    batch::{Rows, Site},
    lines::{Lines, numbered, position},
    samples::{Samples, read_text},
    session::Session,
    source::Source,
};
use crate::{
    Error, Result,
    data::{Coding, Mapped, wording::count},
};

/// The byte of each code. Text writes the last as 9.
const BYTES: [u8; 4] = [Coding::BYTE_SCALE, Coding::BYTE_SCALE / 2, 0, Coding::BYTE_MISSING];
/// No record of a packed file is shorter than this.
const MIN_RECORD: usize = 48;
const MISMATCH: &str = "it is cut short, or the .snp or .ind belongs to another";

pub(super) fn read(files: &[PathBuf], session: &mut Session) -> Result<()> {
    let (geno, snp, ind) = (&files[0], &files[1], &files[2]);
    let samples = read_samples(ind)?;
    let selection = session.begin(ind, &samples)?;
    let text = read_text(snp)?;
    let variants = numbered(&text).count();
    let stored = Mapped::open(geno)?;
    let mut calls = match Packed::of(&stored, samples.names.len(), variants) {
        Some(packed) => Calls::Packed(packed.map_err(|cause| Error::in_file(geno, cause))?),
        None => Calls::Text(Box::new(Lines::new(Source::open(geno, session.progress)?, Vec::new()))),
    };
    let (mut rows, mut row) = (Rows::new(&selection, 0), vec![0; samples.names.len()]);
    for (variant, (line, number)) in numbered(&text).enumerate() {
        let site = site(line).map_err(|cause| Error::at_line(snp, number, cause))?;
        match &mut calls {
            Calls::Packed(packed) => packed.fill(variant, &mut row),
            Calls::Text(lines) => fill_from_text(lines, &mut row)?,
        }
        if rows.admits(&site) {
            rows.push_bytes(&site, &row);
        }
        rows.hand_on_if_full(session)?;
    }
    if let Calls::Text(lines) = &mut calls
        && lines.next_line()?.is_some()
    {
        return Err(
            lines.error(format!("the .snp has only {}; it belongs to another", count(variants, "variant")))
        );
    }
    session.take(rows.finish())
}

/// A line has an id, a sex and a population, which serves as the family.
pub(super) fn read_samples(path: &Path) -> Result<Samples> {
    let text = read_text(path)?;
    let ids = numbered(&text).map(|(line, number)| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [id, _, population, ..] => Ok([population, id].map(str::to_owned)),
        _ => Err(Error::at_line(path, number, "a line of a .ind needs an id, a sex and a population")),
    });
    ids.collect::<Result<_>>().map(Samples::of_ids)
}

fn site(line: &str) -> std::result::Result<Site<'_>, String> {
    let fields: Vec<&str> = line.split_whitespace().collect();
    let [id, contig, _, at, ref alleles @ ..] = fields[..] else {
        return Err(
            "a line of a .snp needs an id, a chromosome, and a genetic and a physical position".into()
        );
    };
    let contig = match contig {
        "90" => "MT",
        "91" => "XY",
        _ => contig,
    };
    // X is an allele that is not known.
    let allele = |index: usize| alleles.get(index).copied().filter(|&allele| allele != "X").unwrap_or("0");
    Ok(Site {
        reference: allele(0),
        alternate: allele(1),
        ..Site::at(contig, position(at)?.max(0) as u64, id)
    })
}

enum Calls<'a> {
    Text(Box<Lines<'a>>),
    Packed(Packed<'a>),
}

fn fill_from_text(lines: &mut Lines, row: &mut [u8]) -> Result<()> {
    let line = lines.next_line()?.ok_or_else(|| lines.error(format!("the calls end here; {MISMATCH}")))?;
    if line.trim_start_matches('T').starts_with("GENO") {
        return Err(Error::in_file(
            lines.path(),
            "packed calls cannot be read compressed; unpack them with gunzip",
        ));
    } else if line.len() != row.len() {
        let (found, wanted) = (count(line.len(), "character"), count(row.len(), "sample"));
        return Err(lines.error(format!("it has {found} for {wanted}; {MISMATCH}")));
    }
    for (digit, byte) in line.bytes().zip(row) {
        *byte = match digit {
            b'0'..=b'2' => BYTES[usize::from(digit - b'0')],
            b'9' => Coding::BYTE_MISSING,
            _ => {
                return Err(
                    lines.error(format!("`{}` is not one of the calls 0, 1, 2 and 9", digit.escape_ascii()))
                );
            }
        };
    }
    Ok(())
}

/// Records of two bits a call, highest first: one for each variant or, transposed, for each sample.
struct Packed<'a> {
    records: &'a [u8],
    width: usize,
    is_transposed: bool,
}

impl<'a> Packed<'a> {
    /// `None` if the file is not packed. Its header is `GENO` or `TGENO`, the two counts and two hashes.
    fn of(bytes: &'a [u8], samples: usize, variants: usize) -> Option<std::result::Result<Self, String>> {
        let header = String::from_utf8_lossy(&bytes[..bytes.len().min(MIN_RECORD)]);
        let mut words = header.split([' ', '\0']).filter(|word| !word.is_empty());
        let is_transposed = words.next().filter(|word| matches!(*word, "GENO" | "TGENO"))? == "TGENO";
        let (records, calls) = if is_transposed { (samples, variants) } else { (variants, samples) };
        let width = calls.div_ceil(4).max(MIN_RECORD);
        let start = if is_transposed { MIN_RECORD } else { width };
        let agrees =
            [samples, variants].iter().all(|&wanted| words.next().map(str::parse) == Some(Ok(wanted)));
        Some(if agrees && bytes.len() == start + records * width {
            Ok(Self { records: &bytes[start..], width, is_transposed })
        } else {
            Err(format!(
                "it does not hold {} at {}; {MISMATCH}",
                count(samples, "sample"),
                count(variants, "variant")
            ))
        })
    }

    fn fill(&self, variant: usize, row: &mut [u8]) {
        for (sample, byte) in row.iter_mut().enumerate() {
            let (record, place) = if self.is_transposed { (sample, variant) } else { (variant, sample) };
            *byte =
                BYTES[usize::from(self.records[record * self.width + place / 4] >> (6 - place % 4 * 2) & 3)];
        }
    }
}
