//! Parts of a genome to read or leave out.

use std::{
    collections::HashMap,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use super::samples::read_text;
use crate::{Error, Result, data::without_chr};

/// A contig or a range of one, counted from 1.
pub(super) struct Region {
    contig: String,
    range: RangeInclusive<u64>,
}

impl Region {
    /// Reads what tabix does: `chr1`, `chr1:100-200`, `chr1:100-` or `chr1:100`, and `chr1:-200`.
    /// Any other colon is part of the contig's name.
    fn parse(text: &str) -> Result<Self> {
        let with_range = || {
            let (contig, range) = text.rsplit_once(':')?;
            let (start, end) = range.split_once('-').unwrap_or((range, ""));
            let bound = |text: &str, open| if text.is_empty() { Some(open) } else { position(text) };
            Some((contig, bound(start, 0)?..=bound(end, u64::MAX)?))
        };
        let (contig, range) = with_range().unwrap_or((text, 0..=u64::MAX));
        if contig.is_empty() || range.is_empty() {
            return Err(Error::Usage(format!("`{text}` is not a region such as chr1 or chr1:1000-2000")));
        }
        Ok(Self { contig: contig.trim_matches(['{', '}']).to_owned(), range })
    }
}

/// Reads `25000000`, `25,000,000`, `25M` or `2.5e7`.
fn position(text: &str) -> Option<u64> {
    let text = text.replace(',', "").to_ascii_lowercase();
    let text = text.strip_suffix('b').unwrap_or(&text);
    let scaled = [('k', 1e3), ('m', 1e6), ('g', 1e9)]
        .into_iter()
        .find_map(|(suffix, unit)| Some((text.strip_suffix(suffix)?, unit)));
    let (number, unit) = scaled.unwrap_or((text, 1.0));
    number
        .parse::<f64>()
        .ok()
        .filter(|number| number.is_finite())
        .map(|number| (number * unit).round() as u64)
}

/// The regions of a list that was split at every comma, also those between thousands.
fn rejoined(list: &[String]) -> Vec<String> {
    let mut regions: Vec<String> = Vec::new();
    for piece in list.iter().map(|piece| piece.trim()) {
        let group = piece.split('-').next().unwrap_or_default();
        let is_group = group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
        let is_open = |region: &&mut String| {
            let digits = region.bytes().rev().take_while(u8::is_ascii_digit).count();
            is_group && region.contains(':') && (1..=3).contains(&digits)
        };
        match regions.last_mut().filter(is_open) {
            Some(region) => region.extend([",", piece]),
            None => regions.push(piece.to_owned()),
        }
    }
    regions
}

#[derive(Debug, Default)]
struct Contig {
    /// Sorted, and with no overlap.
    ranges: Vec<RangeInclusive<u64>>,
    /// Whether the input has it.
    is_met: AtomicBool,
}

/// Ranges by contig. `chr6` and `6` are one contig.
#[derive(Debug)]
pub(super) struct Regions {
    contigs: HashMap<String, Contig>,
    /// Each region of the list as it was written, and its contig.
    listed: Vec<[String; 2]>,
}

impl Regions {
    /// The union of a list and a BED file; `None` if neither is given.
    pub fn new(list: &[String], bed: Option<&PathBuf>) -> Result<Option<Self>> {
        if list.is_empty() && bed.is_none() {
            return Ok(None);
        }
        let (mut regions, mut listed) = (Vec::new(), Vec::new());
        for text in rejoined(list) {
            let region = Region::parse(&text)?;
            listed.push([text.clone(), region.contig.clone()]);
            // What looks like a range may be part of a name, as in HLA-A*01:01.
            regions.extend([region, Region { contig: text, range: 0..=u64::MAX }]);
        }
        if let Some(path) = bed {
            regions.extend(read_bed(path)?);
        }
        regions.sort_unstable_by_key(|region| *region.range.start());
        let mut contigs: HashMap<String, Contig> = HashMap::new();
        for Region { contig, range } in regions.into_iter().filter(|region| !region.range.is_empty()) {
            let ranges = &mut contigs.entry(without_chr(&contig).to_owned()).or_default().ranges;
            match ranges.last_mut() {
                Some(last) if range.start() <= last.end() => {
                    *last = *last.start()..=*range.end().max(last.end())
                }
                _ => ranges.push(range),
            }
        }
        Ok(Some(Self { contigs, listed }))
    }

    /// The ranges on a contig of the input, which is noted as met.
    pub fn on(&self, contig: &str) -> &[RangeInclusive<u64>] {
        let Some(contig) = self.contigs.get(without_chr(contig)) else { return &[] };
        // Threads that only read the flag do not contend for it.
        if !contig.is_met.load(Relaxed) {
            contig.is_met.store(true, Relaxed);
        }
        &contig.ranges
    }

    /// Refuses a region, listed with `flag`, whose contig was never met.
    pub fn require_met(&self, flag: &str) -> Result<()> {
        let is_met = |name: &String| self.contigs[without_chr(name)].is_met.load(Relaxed);
        match self.listed.iter().find(|names| !names.iter().any(is_met)) {
            Some([text, contig]) => Err(Error::Data(format!(
                "no variant lies in `{text}`, since the input has no contig `{contig}`; check {flag}"
            ))),
            None => Ok(()),
        }
    }

    pub fn contains(&self, contig: &str, position: u64) -> bool {
        let ranges = self.on(contig);
        let first_not_before = ranges.partition_point(|range| *range.end() < position);
        ranges.get(first_not_before).is_some_and(|range| range.contains(&position))
    }
}

fn read_bed(path: &Path) -> Result<Vec<Region>> {
    let text = read_text(path)?;
    // Genome browsers add lines of their own, and BED allows spaces and any further columns.
    let is_range = |line: &str| {
        line.split_whitespace()
            .next()
            .is_some_and(|word| !word.starts_with('#') && word != "track" && word != "browser")
    };
    let lines = || text.lines().zip(1..).filter(|(line, _)| is_range(line));
    let plain: String = lines()
        .map(|(line, _)| line.split_whitespace().take(3).collect::<Vec<_>>().join("\t") + "\n")
        .collect();
    let mut reader = bio::io::bed::Reader::new(plain.as_bytes());
    let regions = reader.records().zip(lines()).map(|(record, (_, line))| match record {
        Ok(record) if record.start() <= record.end() => Ok(Region {
            contig: record.chrom().to_owned(),
            range: record.start().saturating_add(1)..=record.end(),
        }),
        _ => Err(Error::at_line(
            path,
            line,
            "a BED line needs a contig, a start and an end that is no smaller",
        )),
    });
    regions.collect()
}
