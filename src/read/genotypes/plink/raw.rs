//! A `.raw`: a line for each sample, with six columns about it and then a count of one allele of each
//! variant. It has no positions, so its variants are unplaced.

use crate::{
    Result,
    data::Coding,
    read::genotypes::{
        batch::{Rows, Site},
        call::byte_of_dosage,
        lines::Lines,
        samples::Samples,
        session::Session,
    },
};

const FIXED: usize = 6;

pub(in crate::read::genotypes) fn read(mut lines: Lines, session: &mut Session) -> Result<()> {
    let header = lines.next_line()?.unwrap_or_default();
    let separators: &[char] = if header.contains([' ', '\t']) { &[' ', '\t'] } else { &[','] };
    let header = fields(&header, separators);
    // `--export AD` adds a column that marks heterozygotes.
    let columns: Vec<usize> =
        (FIXED..header.len()).filter(|&column| !header[column].ends_with("_HET")).collect();
    let (mut ids, mut samples) = (Vec::new(), Vec::new());
    while let Some(line) = lines.next_line()? {
        let fields = fields(&line, separators);
        if fields.len() != header.len() || fields.len() < FIXED {
            return Err(lines.error(format!(
                "it has {} fields where the header has {}",
                fields.len(),
                header.len()
            )));
        }
        let call = |&column: &usize| {
            byte(fields[column])
                .map_err(|cause| lines.error(format!("sample {} at {}: {cause}", fields[1], header[column])))
        };
        samples.push(columns.iter().map(call).collect::<Result<Vec<u8>>>()?);
        ids.push([fields[0], fields[1]].map(str::to_owned));
    }
    let selection = session.begin(lines.path(), &Samples::of_ids(ids))?;
    let mut rows = Rows::new(&selection, 0);
    for (variant, &column) in columns.iter().enumerate() {
        let site = site(header[column]);
        if rows.admits(&site) {
            let row: Vec<u8> = samples.iter().map(|calls| calls[variant]).collect();
            let is_fraction =
                |&byte: &u8| byte != Coding::BYTE_MISSING && !byte.is_multiple_of(Coding::BYTE_SCALE / 2);
            rows.tally.dosage_variants += usize::from(row.iter().any(is_fraction));
            rows.push_bytes(&site, &row);
        }
        rows.hand_on_if_full(session)?;
    }
    session.take(rows.finish())
}

fn fields<'a>(line: &'a str, separators: &[char]) -> Vec<&'a str> {
    line.split(separators).filter(|field| !field.is_empty()).map(|field| field.trim_matches('"')).collect()
}

/// A column is named `rs1_A`, or `rs1_A(/G)` with the allele that is not counted.
fn site(name: &str) -> Site<'_> {
    let (name, reference) =
        name.strip_suffix(')').and_then(|name| name.rsplit_once("(/")).unwrap_or((name, "0"));
    let (id, alternate) = name.rsplit_once('_').unwrap_or((name, "0"));
    Site { reference, alternate, ..Site::at("0", 0, id) }
}

fn byte(field: &str) -> std::result::Result<u8, String> {
    match field {
        "NA" => Ok(Coding::BYTE_MISSING),
        _ => byte_of_dosage(
            fast_float2::parse(field).map_err(|_| format!("`{field}` is not a number or NA"))?,
            2,
        ),
    }
}
