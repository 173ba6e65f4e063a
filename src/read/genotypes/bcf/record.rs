//! One record of a BCF.

use std::borrow::Cow;

use super::{
    calls::{Fields, KEYS},
    header::Header,
    values::{Value, Values},
};
use crate::read::genotypes::{
    ReadOptions,
    batch::{Batch, Rows, Selection, Site, flaw},
};

/// Takes a record off the front of `bytes` if it is all there: its site and its sample data.
pub(super) fn split<'a>(bytes: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    let mut rest = *bytes;
    let [site, samples] = integers(&mut rest)?;
    let parts = (rest.split_off(..site as usize)?, rest.split_off(..samples as usize)?);
    *bytes = rest;
    Some(parts)
}

fn integers<const N: usize>(bytes: &mut &[u8]) -> Option<[u32; N]> {
    let (words, _) = bytes.split_off(..4 * N)?.as_chunks();
    Some(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
}

/// Decodes whole records.
pub(super) fn decode_all(mut bytes: &[u8], header: &Header, selection: &Selection) -> Result<Batch, String> {
    let damaged = || "a record is damaged; fetch or make the file again".to_owned();
    let keys = KEYS.map(|key| header.key(key));
    let mut rows = Rows::new(selection, bytes.len() / 8);
    let mut row = vec![0; selection.columns];
    while let Some((shared, samples)) = split(&mut bytes) {
        let shared = Shared::decode(shared, header).ok_or_else(damaged)?;
        let site = shared.site(selection.options);
        if !rows.admits(&site) {
            continue;
        }
        let fields = Fields::decode(samples, shared.fields, row.len(), keys).ok_or_else(damaged)?;
        fields.push_to(&mut rows, &site, &mut row).map_err(|(sample, cause)| {
            format!("sample {} at {}:{}: {cause}", header.samples[sample], site.contig, site.position)
        })?;
    }
    Ok(rows.finish())
}

/// The part of a record before its samples.
struct Shared<'a> {
    contig: &'a str,
    position: u64,
    /// ID, REF and the list of ALTs.
    texts: [Cow<'a, str>; 3],
    passed: bool,
    fields: usize,
}

impl<'a> Shared<'a> {
    fn decode(mut bytes: &'a [u8], header: &'a Header) -> Option<Self> {
        let [contig, position, _length, _quality, counts, sizes] = integers(&mut bytes)?;
        let alleles = (counts >> 16) as usize;
        let mut texts = [".", ".", "."].map(Cow::from);
        for index in 0..=alleles {
            let text = Values::take(&mut bytes, 1)?.bytes;
            if index >= texts.len() {
                texts[2].to_mut().extend([",", &String::from_utf8_lossy(text)]);
            } else if !text.is_empty() {
                texts[index] = String::from_utf8_lossy(text);
            }
        }
        let filters = Values::take(&mut bytes, 1)?;
        ((sizes & 0xff_ffff) as usize == header.samples.len()).then_some(Self {
            contig: header.contigs.get(contig as usize)?,
            position: position.wrapping_add(1).into(),
            texts,
            passed: filters.length == 0
                || (0..filters.length).any(|place| filters.get(0, place) == Value::Integer(0)),
            fields: (sizes >> 24) as usize,
        })
    }

    fn site(&self, options: &ReadOptions) -> Site<'_> {
        let [id, reference, alternate] = &self.texts;
        let &Self { contig, position, passed, .. } = self;
        Site { contig, position, id, reference, alternate, flaw: flaw(passed, alternate, options) }
    }
}
