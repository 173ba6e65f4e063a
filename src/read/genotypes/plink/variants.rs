//! A `.bim`, a `.pvar` or a `.map`.

use std::{ops::Range, path::Path};

use crate::{
    Error, Result,
    data::wording::count,
    read::genotypes::{
        ReadOptions,
        batch::{Site, passes},
        lines::{numbered, position, split_fields},
        tally::Skip,
    },
};

pub(super) struct VariantFile<'a> {
    path: &'a Path,
    lines: Vec<(&'a str, u64)>,
    /// The number of columns that a line must have.
    width: usize,
    position: usize,
    id: Option<usize>,
    reference: Option<usize>,
    alternate: Option<usize>,
    filter: Option<usize>,
}

impl<'a> VariantFile<'a> {
    /// A file with alleles. With no header it is a `.bim`, whose centimorgans may be left out.
    pub fn new(path: &'a Path, text: &'a str) -> Result<Self> {
        let file = Self::with_default(path, text, &["#CHROM", "ID", "CM", "POS", "ALT", "REF"])?;
        match file.reference.and(file.alternate) {
            Some(_) => Ok(file),
            None => Err(Error::in_file(path, "its #CHROM line must name REF and ALT")),
        }
    }

    /// A `.map`, which has no alleles.
    pub fn map(path: &'a Path, text: &'a str) -> Result<Self> {
        Self::with_default(path, text, &["#CHROM", "ID", "CM", "POS"])
    }

    fn with_default(path: &'a Path, text: &'a str, default: &[&str]) -> Result<Self> {
        let lines: Vec<(&str, u64)> = numbered(text).collect();
        let is_short = lines.first().is_some_and(|(line, _)| line.split_whitespace().count() < default.len());
        let mut header = text.lines().take_while(|line| line.starts_with('#'));
        let names: Vec<&str> = match header.find(|line| line.starts_with("#CHROM")) {
            Some(line) => line.split_whitespace().take_while(|&name| name != "FORMAT").collect(),
            None => default.iter().copied().filter(|&name| !(is_short && name == "CM")).collect(),
        };
        let find = |wanted| names.iter().position(|&name| name == wanted);
        let position = find("POS").ok_or_else(|| Error::in_file(path, "its #CHROM line must name POS"))?;
        let [id, reference, alternate, filter] = ["ID", "REF", "ALT", "FILTER"].map(find);
        Ok(Self { path, lines, width: names.len(), position, id, reference, alternate, filter })
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn sites(&self, span: Range<usize>, options: &ReadOptions) -> impl Iterator<Item = Result<Site<'a>>> {
        let (mut fields, keep_filtered) = (Vec::new(), options.keep_filtered);
        self.lines[span].iter().map(move |&(line, number)| {
            split_fields(line, self.width, &mut fields);
            self.site(&fields, keep_filtered).map_err(|cause| Error::at_line(self.path, number, cause))
        })
    }

    fn site(&self, fields: &[&'a str], keep_filtered: bool) -> std::result::Result<Site<'a>, String> {
        if fields.len() < self.width {
            return Err(format!("it has {} where PLINK needs {}", count(fields.len(), "field"), self.width));
        }
        let field = |column: Option<usize>| column.map_or(".", |column| fields[column]);
        let position = position(fields[self.position])?;
        let flaw = match position {
            ..0 => Some(Skip::NegativePosition),
            _ => (!keep_filtered && !passes(field(self.filter).as_bytes())).then_some(Skip::Filtered),
        };
        let (reference, alternate) = (field(self.reference), field(self.alternate));
        Ok(Site {
            contig: fields[0],
            position: position.unsigned_abs(),
            id: field(self.id),
            reference,
            alternate,
            flaw,
        })
    }
}
