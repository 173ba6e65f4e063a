//! A `.fam` or a `.psam`.

use std::path::Path;

use crate::{
    Error, Result,
    data::wording::count,
    read::genotypes::{
        lines::{numbered, split_fields},
        samples::{Samples, read_text},
    },
};

/// The columns of a file with no header, which need not have a phenotype.
const FAM_COLUMNS: usize = 5;

pub(in crate::read::genotypes) fn read(path: &Path) -> Result<Samples> {
    let text = read_text(path)?;
    let header = text.lines().take_while(|line| line.starts_with('#')).last();
    let names: Vec<&str> = header.unwrap_or_default().split_whitespace().collect();
    let (has_family, wanted) = match names.first() {
        Some(&"#IID") => (false, names.len()),
        Some(&"#FID") => (true, names.len().max(2)),
        _ => (true, FAM_COLUMNS),
    };
    let source = names.iter().position(|&name| name == "SID");
    let mut fields = Vec::new();
    let ids = numbered(&text).map(|(line, number)| {
        split_fields(line, wanted, &mut fields);
        if fields.len() < wanted {
            let cause = format!("it has {} where PLINK needs {wanted}", count(fields.len(), "field"));
            return Err(Error::at_line(path, number, cause));
        }
        let (family, individual) = if has_family { (fields[0], fields[1]) } else { ("0", fields[0]) };
        // A source id tells the samples of one individual apart.
        let source = source.map(|column| fields[column]).filter(|&source| source != "0");
        Ok([
            family.to_owned(),
            source.map_or(individual.to_owned(), |source| format!("{individual}_{source}")),
        ])
    });
    ids.collect::<Result<_>>().map(Samples::of_ids)
}
