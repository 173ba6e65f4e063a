//! One sample's field, with any FORMAT and ploidy.

use crate::{
    data::Coding,
    read::genotypes::{
        ReadOptions,
        call::{READ_KEYS, Support, byte_of_alleles, byte_of_dosage, byte_of_probabilities},
    },
};

/// The subfields that are read.
const KEYS: [&str; 8] = ["GT", "DS", "GP", "DP", "GQ", READ_KEYS[0], READ_KEYS[1], READ_KEYS[2]];
const GT: usize = 0;
const DS: usize = 1;
const GP: usize = 2;
const DP: usize = 3;
const GQ: usize = 4;
const READS: usize = 5;

/// Which subfields to read.
pub(super) struct Keys {
    /// For each subfield up to the last that is wanted, which of [`KEYS`] it is.
    wanted: Vec<Option<usize>>,
    /// The place of GT.
    pub genotype: Option<usize>,
    /// DS or GP, if it is to be read.
    dosage: Option<usize>,
    pub is_imputed: bool,
    pub has_depth: bool,
    /// Whether there is one of [`READ_KEYS`].
    pub shows_reads: bool,
}

impl Keys {
    /// `None` if FORMAT has no GT, DS or GP.
    pub fn of(format: &[u8], options: &ReadOptions) -> Option<Self> {
        let known = |name: &[u8]| KEYS.iter().position(|key| key.as_bytes() == name);
        let mut wanted: Vec<Option<usize>> = format.split(|&byte| byte == b':').map(known).collect();
        let place = |key| wanted.iter().position(|&found| found == Some(key));
        let (genotype, imputed) = (place(GT), [DS, GP].into_iter().find(|&key| place(key).is_some()));
        let dosage = imputed.filter(|_| options.dosages || genotype.is_none());
        let has_depth = place(DP).is_some();
        let is_needed = |key: &Option<usize>| match *key {
            None => false,
            Some(GT | DP) => true,
            Some(DS | GP) => *key == dosage,
            Some(GQ) => options.min_quality.is_some(),
            Some(key) => imputed.is_none() && (key == READS || !has_depth),
        };
        wanted.iter_mut().for_each(|key| *key = key.filter(|_| is_needed(key)));
        wanted.truncate(wanted.iter().rposition(Option::is_some)? + 1);
        let shows_reads = wanted.iter().any(|&key| key >= Some(READS));
        genotype.or(dosage)?;
        Some(Self { wanted, genotype, dosage, is_imputed: imputed.is_some(), has_depth, shows_reads })
    }

    pub fn is_dosage(&self) -> bool {
        self.dosage.is_some()
    }

    pub fn split<'a>(&'a self, text: &'a [u8]) -> Field<'a> {
        // Trailing subfields may be left out, which is the same as `.`.
        let mut subfields: [&[u8]; KEYS.len()] = [b"."; KEYS.len()];
        for (key, subfield) in self.wanted.iter().zip(text.split(|&byte| byte == b':')) {
            if let Some(key) = *key {
                subfields[key] = subfield;
            }
        }
        Field { keys: self, subfields, is_empty: text.is_empty() }
    }
}

/// A field taken apart.
pub(super) struct Field<'a> {
    keys: &'a Keys,
    subfields: [&'a [u8]; KEYS.len()],
    is_empty: bool,
}

impl Field<'_> {
    /// The call at a site with two alleles. GT stands in for a dosage that is left out.
    pub fn byte(&self) -> Result<u8, String> {
        let is_given =
            |&key: &usize| !self.is_empty && self.subfields[key].iter().any(|byte| !b".,".contains(byte));
        match self.keys.dosage.filter(is_given) {
            Some(DS) => byte_of_dosage(required_number(self.subfields[DS])?, self.ploidy()),
            Some(_) => {
                let values = self.subfields[GP].split(|&byte| byte == b',');
                byte_of_probabilities(values.map(|value| number(value).unwrap_or(f32::NAN)))
            }
            None => {
                let (mut ploidy, mut alternates) = (0, 0);
                let is_whole =
                    self.alleles(2, |allele| (ploidy, alternates) = (ploidy + 1, alternates + allele))?;
                Ok(if is_whole { byte_of_alleles(alternates, ploidy) } else { Coding::BYTE_MISSING })
            }
        }
    }

    /// That of GT, or two where it tells nothing.
    fn ploidy(&self) -> usize {
        match self.subfields[GT] {
            [] | b"." | [_, b'/' | b'|', _] => 2,
            [_, rest @ ..] => 1 + rest.iter().filter(|byte| is_separator(byte)).count(),
        }
    }

    /// Gives each allele of GT, among the record's `alleles`, to `take`. Returns whether none is missing.
    pub fn alleles(&self, alleles: usize, mut take: impl FnMut(usize)) -> Result<bool, String> {
        if self.is_empty {
            return Err("the field is empty; a missing call is written ./.".into());
        }
        let text = self.subfields[GT];
        // Since VCF 4.4 the first allele may have a phase mark too.
        let unmarked = if text.first().is_some_and(is_separator) { &text[1..] } else { text };
        let mut is_whole = true;
        for allele in unmarked.split(is_separator) {
            let allele = match allele {
                [digit @ b'0'..=b'9'] => usize::from(digit - b'0'),
                b"." => {
                    is_whole = false;
                    continue;
                }
                _ => str::from_utf8(allele).ok().and_then(|digits| digits.parse().ok()).ok_or_else(|| {
                    format!("`{}` is not a genotype; a missing one is written ./.", text.escape_ascii())
                })?,
            };
            if allele >= alleles {
                return Err(format!("the call `{}` has an allele that ALT lacks", text.escape_ascii()));
            }
            take(allele);
        }
        Ok(is_whole)
    }

    pub fn support(&self) -> Support {
        let given = |key: usize| Some(self.subfields[key]).filter(|&text| text != b".");
        let depth = given(DP).and_then(number);
        let is_zeros = |text: &[u8]| text.split(|&byte| byte == b',').all(|value| value == b"0");
        let has_no_reads = || match depth {
            Some(depth) => depth == 0.0,
            None => (READS..KEYS.len()).find_map(given).is_some_and(is_zeros),
        };
        Support {
            depth,
            quality: given(GQ).and_then(number),
            is_unfounded: !self.keys.is_imputed && has_no_reads(),
        }
    }
}

fn is_separator(byte: &u8) -> bool {
    matches!(byte, b'/' | b'|')
}

fn required_number(text: &[u8]) -> Result<f32, String> {
    number(text).ok_or_else(|| format!("the dosage `{}` is not a number", text.escape_ascii()))
}

fn number(text: &[u8]) -> Option<f32> {
    match *text {
        [units @ b'0'..=b'9'] => Some(f32::from(units - b'0')),
        [tens @ b'0'..=b'9', units @ b'0'..=b'9'] => Some(f32::from((tens - b'0') * 10 + (units - b'0'))),
        _ => fast_float2::parse(text).ok(),
    }
}
