//! Parts of a genome to read or leave out.

use std::{
    collections::HashMap,
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use super::samples::read_text;
use crate::{Error, Result, data::without_chr};

/// A contig or a range of one, counted from 1.
pub(super) struct Region {
    contig: String,
    range: RangeInclusive<u64>,
}

impl Region {
    /// Reads `chr1`, `chr1:100-200` or `chr1:100-`. Any other colon is part of the contig's name.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let with_range = || {
            let (contig, range) = text.rsplit_once(':')?;
            let (start, end) = range.split_once('-')?;
            Some((contig, start.parse().ok()?..=if end.is_empty() { u64::MAX } else { end.parse().ok()? }))
        };
        let (contig, range) = with_range().unwrap_or((text, 0..=u64::MAX));
        if contig.is_empty() || range.is_empty() {
            return Err(Error::Usage(format!("`{text}` is not a region such as chr1 or chr1:1000-2000")));
        }
        Ok(Self { contig: contig.to_owned(), range })
    }
}

/// Sorted ranges that do not overlap, by contig. `chr6` and `6` are one contig.
#[derive(Debug)]
pub(super) struct Regions(HashMap<String, Vec<RangeInclusive<u64>>>);

impl Regions {
    /// The union of a list and a BED file; `None` if neither is given.
    pub fn new(list: &[String], bed: Option<&PathBuf>) -> Result<Option<Self>> {
        if list.is_empty() && bed.is_none() {
            return Ok(None);
        }
        let mut regions: Vec<Region> = list.iter().map(|text| Region::parse(text)).collect::<Result<_>>()?;
        if let Some(path) = bed {
            regions.extend(read_bed(path)?);
        }
        regions.sort_unstable_by_key(|region| *region.range.start());
        let mut by_contig: HashMap<String, Vec<RangeInclusive<u64>>> = HashMap::new();
        for Region { contig, range } in regions.into_iter().filter(|region| !region.range.is_empty()) {
            let ranges = by_contig.entry(without_chr(&contig).to_owned()).or_default();
            match ranges.last_mut() {
                Some(last) if range.start() <= last.end() => {
                    *last = *last.start()..=*range.end().max(last.end())
                }
                _ => ranges.push(range),
            }
        }
        Ok(Some(Self(by_contig)))
    }

    pub fn on(&self, contig: &str) -> &[RangeInclusive<u64>] {
        self.0.get(without_chr(contig)).map_or(&[], Vec::as_slice)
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
