//! The SNP report of Diversity Arrays Technology, as CSV. Each tag is taken for a contig.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::{
    batch::{Rows, Site},
    call::byte_of_alleles,
    samples::Samples,
    session::Session,
    source::Source,
};
use crate::{Error, Result, data::Coding};

/// Where the header has what.
struct Columns {
    snp: usize,
    /// The SNP's place in its tag, from 0.
    offset: Option<usize>,
    first_sample: usize,
}

/// Reads the file of which `head` is the beginning.
pub(super) fn read(mut source: Source, mut bytes: Vec<u8>, session: &mut Session) -> Result<()> {
    while source.append_to(&mut bytes)? {}
    let (path, text) = (source.path, String::from_utf8_lossy(&bytes));
    let error = |record: &StringRecord, cause| {
        Error::at_line(path, record.position().map_or(1, |at| at.line()), cause)
    };
    let delimiter = bytes.iter().copied().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    let mut records = reader
        .into_records()
        .flatten()
        .filter(|record| record.iter().any(|cell| !cell.is_empty()))
        .peekable();
    // The rows above the header describe the plates, and have stars in the other columns.
    let mut stars = None;
    while let Some(plates) = records.next_if(|record| matches!(&record[0], "*" | "")) {
        let blank = plates.iter().take_while(|cell| matches!(*cell, "*" | ""));
        stars = stars.or(blank.zip(1..).filter(|(cell, _)| *cell == "*").last().map(|(_, count)| count));
    }
    let header = records.next().unwrap_or_default();
    let columns = Columns::of(&header, stars).map_err(|cause| error(&header, cause.to_owned()))?;
    let samples = Samples::named(header.iter().skip(columns.first_sample).map(str::to_owned).collect());
    let selection = session.begin(path, &samples)?;
    let mut rows = Rows::new(&selection, 0);
    let first: Vec<StringRecord> = records.by_ref().take(2).collect();
    let height = if columns.are_one_snp(&first) { 2 } else { 1 };
    let mut marker = Vec::new();
    for record in first.into_iter().chain(records) {
        if record.len() != header.len() {
            return Err(error(
                &record,
                format!("it has {} cells where the header has {}", record.len(), header.len()),
            ));
        }
        marker.push(record);
        if marker.len() == height {
            columns.push(&marker, &samples.names, &mut rows).map_err(|cause| error(&marker[0], cause))?;
            marker.clear();
            rows.hand_on_if_full(session)?;
        }
    }
    match marker.first() {
        Some(lone) => Err(error(lone, "this SNP lacks its second row; the file may be cut short".into())),
        None => session.take(rows.finish()),
    }
}

/// The tag of a row: its first cell, up to any `|`.
fn tag(record: &StringRecord) -> &str {
    record[0].split('|').next().unwrap_or_default()
}

impl Columns {
    fn of(header: &StringRecord, stars: Option<usize>) -> std::result::Result<Self, &'static str> {
        let find = |name: &str| header.iter().position(|cell| cell.eq_ignore_ascii_case(name));
        let snp = find("SNP").or(find("Variant")).ok_or(
            "this DArT report has no column SNP; give the SNP report, since SilicoDArT's markers are no genotypes",
        )?;
        let first_sample = stars.or(find("RepAvg").map(|last| last + 1)).ok_or(
            "nothing shows where the samples of this DArT report begin; keep its rows of stars, or its column RepAvg",
        )?;
        Ok(Self { snp, offset: find("SnpPosition"), first_sample })
    }

    /// Whether two rows are the reference and the other allele of one SNP.
    fn are_one_snp(&self, rows: &[StringRecord]) -> bool {
        let [one, other] = rows else { return false };
        tag(one) == tag(other)
            && (one.get(self.snp) == Some("") || one.get(self.snp) == other.get(self.snp))
            && self.offset.is_none_or(|column| one.get(column) == other.get(column))
    }

    /// Adds a SNP from its one or two rows.
    fn push(
        &self,
        marker: &[StringRecord],
        samples: &[String],
        rows: &mut Rows,
    ) -> std::result::Result<(), String> {
        let last = &marker[marker.len() - 1];
        if marker.len() == 2 && !self.are_one_snp(marker) {
            return Err("this row and the next are not of one SNP; keep the two rows of each together".into());
        }
        // Such as `19:C>T`.
        let (offset, change) = last[self.snp].rsplit_once(':').unwrap_or(("", &last[self.snp]));
        let (reference, alternate) = change
            .split_once('>')
            .ok_or_else(|| format!("`{}` is not a SNP such as 19:C>T", &last[self.snp]))?;
        let offset = self.offset.map_or(offset, |column| &last[column]).parse::<u32>();
        let position = offset.map_or(0, |offset| u64::from(offset) + 1);
        let site = Site { reference, alternate, ..Site::at(tag(last), position, &last[0]) };
        if !rows.admits(&site) {
            return Ok(());
        }
        let call = |(sample, column): (&String, usize)| {
            let cells = (&marker[0][column], marker.get(1).map(|second| &second[column]));
            byte(cells).ok_or_else(|| {
                let found = marker.iter().map(|row| &row[column]).collect::<Vec<_>>().join("/");
                format!(
                    "sample {sample}: `{found}` is not a DArT score; give the report of scores, not of counts"
                )
            })
        };
        let row: Vec<u8> =
            samples.iter().zip(self.first_sample..).map(call).collect::<std::result::Result<_, _>>()?;
        rows.push_bytes(&site, &row);
        Ok(())
    }
}

/// In one row, 2 is the heterozygote. In two, each says whether its allele is there.
fn byte(cells: (&str, Option<&str>)) -> Option<u8> {
    let alternates = match cells {
        ("0", None) | ("1", Some("0")) => 0,
        ("2", None) | ("1", Some("1")) => 1,
        ("1", None) | ("0", Some("1")) => 2,
        ("-" | "" | "NA", _) | (_, Some("-" | "" | "NA")) | ("0", Some("0")) => {
            return Some(Coding::BYTE_MISSING);
        }
        _ => return None,
    };
    Some(byte_of_alleles(alternates, 2))
}
