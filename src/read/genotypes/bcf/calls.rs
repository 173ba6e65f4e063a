//! The sample data of a record.

use super::values::{Value, Values};
use crate::{
    data::Coding,
    kernel::{Width, genotypes::bcf_diploid_calls},
    read::genotypes::{
        alleles::AlleleCalls,
        batch::{Rows, Site},
        call::{READ_KEYS, Support, byte_of_alleles, byte_of_dosage, byte_of_probabilities},
        tally::Skip,
    },
};

/// The FORMAT keys that are read.
pub(super) const KEYS: [&str; 8] = ["GT", "DS", "GP", "DP", "GQ", READ_KEYS[0], READ_KEYS[1], READ_KEYS[2]];

/// The sample at fault, and the cause.
type Fault = (usize, String);

/// The values of each of [`KEYS`] that a record has.
pub(super) struct Fields<'a> {
    genotypes: Option<Values<'a>>,
    dosages: Option<Values<'a>>,
    probabilities: Option<Values<'a>>,
    depths: Option<Values<'a>>,
    qualities: Option<Values<'a>>,
    reads: [Option<Values<'a>>; READ_KEYS.len()],
}

impl<'a> Fields<'a> {
    pub fn decode(
        mut bytes: &'a [u8],
        count: usize,
        samples: usize,
        keys: [Option<usize>; KEYS.len()],
    ) -> Option<Self> {
        let mut fields = [None; KEYS.len()];
        for _ in 0..count {
            let key = Values::take_index(&mut bytes)?;
            let values = Values::take(&mut bytes, samples)?;
            if let Some(index) = keys.iter().position(|&wanted| wanted == Some(key)) {
                fields[index] = Some(values);
            }
        }
        let [genotypes, dosages, probabilities, depths, qualities, reads @ ..] = fields;
        Some(Self { genotypes, dosages, probabilities, depths, qualities, reads })
    }

    /// Adds the record to `rows`, or counts it as skipped. `row` has room for a byte a sample.
    pub fn push_to(&self, rows: &mut Rows, site: &Site, row: &mut [u8]) -> Result<(), Fault> {
        match (self.genotypes, self.is_imputed()) {
            (None, false) => rows.skip(site, Skip::NoCalls),
            _ if site.is_biallelic() => {
                self.fill(row, rows)?;
                rows.push_bytes(site, row);
            }
            (None, true) => rows.skip(site, site.flaw.unwrap_or(Skip::Multiallelic)),
            (Some(genotypes), _) => {
                let (names, mut calls, mut call) = (site.alleles(), AlleleCalls::default(), Vec::new());
                for sample in 0..row.len() {
                    call.clear();
                    let is_whole = alleles(&genotypes, sample, names.len(), |allele| call.push(allele));
                    let is_called = is_whole.map_err(|cause| (sample, cause))?
                        && !self.support(sample).rejects(rows.selection.options, &mut rows.tally);
                    calls.push(if is_called { &call } else { &[] });
                }
                rows.push_alleles(site, &names, &calls);
            }
        }
        Ok(())
    }

    fn is_imputed(&self) -> bool {
        self.dosages.is_some() || self.probabilities.is_some()
    }

    /// Fills `row` with the calls at a site with two alleles.
    fn fill(&self, row: &mut [u8], rows: &mut Rows) -> Result<(), Fault> {
        let options = rows.selection.options;
        let is_dosage = self.is_imputed() && (options.dosages || self.genotypes.is_none());
        rows.tally.dosage_variants += usize::from(is_dosage);
        let pairs = self.genotypes.filter(|genotypes| !is_dosage && genotypes.are_byte_pairs());
        if !pairs.is_some_and(|pairs| bcf_diploid_calls(Width::widest(), pairs.bytes, row)) {
            for (sample, byte) in row.iter_mut().enumerate() {
                let dosage = if is_dosage { self.dosage(sample) } else { None };
                *byte = dosage.unwrap_or_else(|| self.genotype(sample)).map_err(|cause| (sample, cause))?;
            }
        }
        if options.masks_calls() || self.depths.is_some() || self.reads.iter().any(Option::is_some) {
            for (sample, call) in row.iter_mut().enumerate() {
                if *call != Coding::BYTE_MISSING && self.support(sample).rejects(options, &mut rows.tally) {
                    *call = Coding::BYTE_MISSING;
                }
            }
        }
        Ok(())
    }

    /// `None` where it is left out.
    fn dosage(&self, sample: usize) -> Option<Result<u8, String>> {
        if let Some(dosages) = self.dosages {
            return Some(byte_of_dosage(dosages.number(sample)?, self.ploidy(sample)));
        }
        let probabilities = self.probabilities.filter(|values| values.number(sample).is_some())?;
        Some(byte_of_probabilities(probabilities.numbers(sample)))
    }

    /// That of GT, or two where it tells nothing.
    fn ploidy(&self, sample: usize) -> usize {
        match self.genotypes.map(|genotypes| (genotypes.numbers(sample).count(), genotypes.get(sample, 0))) {
            None | Some((0, _) | (1, Value::Integer(0 | 1))) => 2,
            Some((ploidy, _)) => ploidy,
        }
    }

    fn genotype(&self, sample: usize) -> Result<u8, String> {
        let Some(genotypes) = &self.genotypes else { return Ok(Coding::BYTE_MISSING) };
        let (mut ploidy, mut alternates) = (0, 0);
        let is_whole =
            alleles(genotypes, sample, 2, |allele| (ploidy, alternates) = (ploidy + 1, alternates + allele))?;
        Ok(if is_whole { byte_of_alleles(alternates, ploidy) } else { Coding::BYTE_MISSING })
    }

    #[inline]
    fn support(&self, sample: usize) -> Support {
        let [depth, quality] = [self.depths, self.qualities].map(|values| values?.number(sample));
        let stand_ins = if self.depths.is_some() { &self.reads[..1] } else { &self.reads[..] };
        let shown = || stand_ins.iter().flatten().find(|values| values.number(sample).is_some());
        let has_no_reads = match depth {
            Some(depth) => depth == 0.0,
            None => shown().is_some_and(|values| values.numbers(sample).all(|value| value == 0.0)),
        };
        Support { depth, quality, is_unfounded: has_no_reads && !self.is_imputed() }
    }
}

/// Gives each allele of a call, among the record's `alleles`, to `take`. Returns whether none is missing.
///
/// An allele is stored as twice its number plus two, and its phase in the lowest bit; 0 is missing.
fn alleles(
    values: &Values,
    sample: usize,
    alleles: usize,
    mut take: impl FnMut(usize),
) -> Result<bool, String> {
    let mut place = 0;
    loop {
        match values.get(sample, place) {
            Value::Integer(code @ 2..) if (code as usize) / 2 <= alleles => take(code as usize / 2 - 1),
            Value::Integer(2..) => return Err("the call has an allele that ALT lacks".into()),
            // BCF 2.1 pads a shorter call with the missing value.
            Value::End | Value::Missing => return Ok(place > 0),
            _ => return Ok(false),
        }
        place += 1;
    }
}
