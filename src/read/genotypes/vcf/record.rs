//! One line of a VCF.

use std::borrow::Cow;

use super::{calls::CallParser, field::Keys, header::FIXED, piece::Lines};
use crate::{
    data::Coding,
    kernel::{Width, genotypes::diploid_calls},
    read::genotypes::{
        batch::{Rows, Selection, Site, flaw, passes},
        tally::Skip,
    },
};

/// Parses consecutive lines into a batch.
pub(super) struct Parser<'a> {
    rows: Rows<'a>,
    names: &'a [String],
    lines: u64,
    packed: Vec<u8>,
    calls: CallParser,
}

impl<'a> Parser<'a> {
    /// A parser for about `text` bytes of lines.
    pub fn new(selection: &'a Selection, names: &'a [String], text: usize) -> Self {
        let packed = vec![0; Coding::Packed.row_bytes(names.len())];
        Self { rows: Rows::new(selection, text / 16), names, lines: 0, packed, calls: CallParser::default() }
    }

    pub fn line(&mut self, line: &[u8]) -> Result<(), String> {
        let line = line.trim_ascii_end();
        if line.starts_with(b"#CHROM") {
            return Err(
                "a second header begins here; give the files one by one instead of joining them".into()
            );
        }
        if !line.is_empty() && !line.starts_with(b"##") {
            self.record(line)?;
        }
        self.lines += 1;
        Ok(())
    }

    pub fn finish(self, fault: Option<String>) -> Lines {
        Lines { batch: self.rows.finish(), count: self.lines, fault }
    }

    fn record(&mut self, line: &[u8]) -> Result<(), String> {
        let (fixed, calls) = split_fixed(line).ok_or_else(|| self.miscounted(line))?;
        let [contig, position, id, reference, alternate, _, filter, _, format] = fixed;
        let [contig, id, reference, alternate] = [contig, id, reference, alternate].map(text);
        let selection = self.rows.selection;
        let site = Site {
            contig: &contig,
            position: text(position)
                .parse()
                .map_err(|_| format!("POS `{}` is not a whole number", text(position)))?,
            id: &id,
            reference: &reference,
            alternate: &alternate,
            flaw: flaw(passes(filter), &alternate, selection.options),
        };
        if self.rows.admits(&site) {
            let is_biallelic = site.is_biallelic();
            let is_plain = is_biallelic && format == b"GT" && calls.len() + 1 == 4 * selection.columns;
            if is_plain && diploid_calls(Width::widest(), calls, &mut self.packed) {
                self.rows.push_packed(&site, &self.packed);
                return Ok(());
            }
            match Keys::of(format, selection.options) {
                Some(keys) if is_biallelic || keys.genotype.is_some() => {
                    return self.any_calls(&site, &keys, calls, line);
                }
                Some(_) => self.rows.skip(&site, site.flaw.unwrap_or(Skip::Multiallelic)),
                None => self.rows.skip(&site, Skip::NoCalls),
            }
        }
        let fields = memchr::memchr_iter(b'\t', calls).count() + 1;
        if fields == selection.columns { Ok(()) } else { Err(self.miscounted(line)) }
    }

    fn any_calls(&mut self, site: &Site, keys: &Keys, calls: &[u8], line: &[u8]) -> Result<(), String> {
        if self.calls.split(calls) != self.names.len() {
            return Err(self.miscounted(line));
        }
        let (options, names) = (self.rows.selection.options, self.names);
        let locate = |(sample, cause): (usize, String)| {
            format!("sample {} at {}:{}: {cause}", names[sample], site.contig, site.position)
        };
        if site.is_biallelic() {
            let row = self.calls.parse(calls, keys, options, &mut self.rows.tally).map_err(locate)?;
            self.rows.push_bytes(site, row);
        } else {
            let alleles = site.alleles();
            let parsed = self.calls.parse_alleles(calls, keys, alleles.len(), options, &mut self.rows.tally);
            self.rows.push_alleles(site, &alleles, parsed.map_err(locate)?);
        }
        Ok(())
    }

    fn miscounted(&self, line: &[u8]) -> String {
        let fields = memchr::memchr_iter(b'\t', line).count() + 1;
        format!("it has {fields} tab-separated fields where the #CHROM line has {}", FIXED + self.names.len())
    }
}

fn text(field: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(field)
}

/// The fixed fields of a line, and the rest of it.
fn split_fixed(line: &[u8]) -> Option<([&[u8]; FIXED], &[u8])> {
    let (mut fixed, mut start) = ([line; FIXED], 0);
    let mut tabs = memchr::memchr_iter(b'\t', line);
    for field in &mut fixed {
        let end = tabs.next()?;
        *field = line[start..end].trim_ascii();
        start = end + 1;
    }
    Some((fixed, &line[start..]))
}

/// Whether the last call of a line has as many parts as the one before it, and so was not cut.
pub(super) fn ends_whole(line: &[u8]) -> bool {
    let Some((_, calls)) = split_fixed(line.trim_ascii_end()) else { return true };
    let is_separator = |byte: &&u8| b"/|:,".contains(byte);
    let mut fields = calls.rsplit(|&byte| byte == b'\t');
    let last = fields.next().unwrap_or_default();
    let parts = |field: &[u8]| field.iter().filter(is_separator).count();
    let is_no_call = matches!(last, b"./." | b".|.");
    is_no_call
        || (last.last().is_some_and(|byte| !is_separator(&byte))
            && parts(last) >= fields.next().map_or(1, parts))
}
