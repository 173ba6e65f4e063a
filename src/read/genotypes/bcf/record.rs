//! One record of a BCF.

use std::borrow::Cow;

use super::{
    header::Header,
    values::{Value, Values},
};
use crate::{
    data::Coding,
    kernel::{Width, genotypes::bcf_diploid_calls},
    read::genotypes::{
        batch::{Batch, Rows, Selection, Site, byte_of_alleles, byte_of_dosage, screened},
        tally::Skip,
    },
};

/// The FORMAT keys that are read.
const KEYS: [&str; 5] = ["GT", "DS", "GP", "DP", "GQ"];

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
        let site = shared.site();
        if !selection.admits(&site, &mut rows.tally) {
            continue;
        }
        let fields = fields(samples, shared.fields, row.len(), keys).ok_or_else(damaged)?;
        let found = calls(fields, &mut row, &mut rows).map_err(|(sample, cause)| {
            format!("sample {} at {}:{}: {cause}", header.samples[sample], site.contig, site.position)
        })?;
        if found { rows.push_bytes(&site, &row) } else { rows.tally.skip(Skip::NoCalls) }
    }
    Ok(rows.finish())
}

/// The part of a record before its samples.
struct Shared<'a> {
    contig: &'a str,
    position: u64,
    /// ID, REF and the first ALT.
    texts: [Cow<'a, str>; 3],
    alleles: usize,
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
            if index < texts.len() && !text.is_empty() {
                texts[index] = String::from_utf8_lossy(text);
            }
        }
        let filters = Values::take(&mut bytes, 1)?;
        ((sizes & 0xff_ffff) as usize == header.samples.len()).then_some(Self {
            contig: header.contigs.get(contig as usize)?,
            position: position.wrapping_add(1).into(),
            texts,
            alleles,
            passed: (0..filters.length).all(|place| filters.get(0, place) == Value::Integer(0)),
            fields: (sizes >> 24) as usize,
        })
    }

    fn site(&self) -> Site<'_> {
        let [id, reference, alternate] = &self.texts;
        let &Self { contig, position, passed, .. } = self;
        Site {
            contig,
            position,
            id,
            reference,
            alternate,
            alternates: self.alleles.saturating_sub(1),
            passed,
        }
    }
}

type Fields<'a> = [Option<Values<'a>>; KEYS.len()];

/// The values of each of [`KEYS`] that a record has.
fn fields(
    mut bytes: &[u8],
    count: usize,
    samples: usize,
    keys: [Option<usize>; KEYS.len()],
) -> Option<Fields<'_>> {
    let mut fields = [None; KEYS.len()];
    for _ in 0..count {
        let key = Values::take_index(&mut bytes)?;
        let values = Values::take(&mut bytes, samples)?;
        if let Some(index) = keys.iter().position(|&wanted| wanted == Some(key)) {
            fields[index] = Some(values);
        }
    }
    Some(fields)
}

/// Fills `row`. Returns whether the record has calls; or the sample at fault and the cause.
fn calls(fields: Fields, row: &mut [u8], rows: &mut Rows) -> Result<bool, (usize, String)> {
    let [genotypes, dosages, probabilities, depths, qualities] = fields;
    let options = rows.selection.options;
    match (genotypes, dosages) {
        (_, Some(dosages)) if options.dosages || genotypes.is_none() => {
            for (sample, byte) in row.iter_mut().enumerate() {
                let call = dosages.number(sample).map_or(Ok(Coding::BYTE_MISSING), byte_of_dosage);
                *byte = call.map_err(|cause| (sample, cause))?;
            }
            rows.tally.dosage_variants += 1;
        }
        (Some(genotypes), _) => {
            if !(genotypes.are_byte_pairs() && bcf_diploid_calls(Width::widest(), genotypes.bytes, row)) {
                for (sample, byte) in row.iter_mut().enumerate() {
                    *byte = genotype(&genotypes, sample).map_err(|cause| (sample, cause))?;
                }
            }
        }
        (None, _) => return Ok(false),
    }
    if depths.is_some() || options.masks_calls() {
        let imputed = dosages.or(probabilities).is_some();
        for (sample, call) in row.iter_mut().enumerate() {
            let support = [depths, qualities].map(|values| values?.number(sample));
            *call = screened(*call, support, imputed, options, &mut rows.tally);
        }
    }
    Ok(true)
}

/// An allele is stored as twice its number plus two, and its phase in the lowest bit; 0 is missing.
fn genotype(values: &Values, sample: usize) -> Result<u8, String> {
    let (mut ploidy, mut alternates) = (0, 0);
    loop {
        match values.get(sample, ploidy) {
            Value::Integer(allele @ 2..=5) => alternates += usize::from(allele >= 4),
            Value::Integer(6..) => return Err("the call has an allele that ALT lacks".into()),
            Value::End if ploidy > 0 => return Ok(byte_of_alleles(alternates, ploidy)),
            _ => return Ok(Coding::BYTE_MISSING),
        }
        ploidy += 1;
    }
}
