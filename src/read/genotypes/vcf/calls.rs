//! The sample fields of a line with any FORMAT and ploidy.

use crate::{
    data::Coding,
    kernel::{Width, genotypes::find_fields},
    read::genotypes::{
        ReadOptions, Tally,
        batch::{byte_of_alleles, byte_of_dosage, screened},
    },
};

/// Which subfields to read.
pub(super) struct Keys {
    call: usize,
    is_dosage: bool,
    imputed: bool,
    depth: Option<usize>,
    quality: Option<usize>,
}

impl Keys {
    /// `None` if FORMAT has neither GT nor DS.
    pub fn of(format: &[u8], options: &ReadOptions) -> Option<Self> {
        let find = |wanted: &[u8]| format.split(|&byte| byte == b':').position(|key| key == wanted);
        let (genotype, dosage) = (find(b"GT"), find(b"DS"));
        let is_dosage = dosage.is_some() && (options.dosages || genotype.is_none());
        Some(Self {
            call: if is_dosage { dosage } else { genotype }?,
            is_dosage,
            imputed: dosage.or(find(b"GP")).is_some(),
            depth: find(b"DP"),
            quality: options.min_quality.and(find(b"GQ")),
        })
    }

    /// The call of a field, and its depth and quality.
    fn parse(&self, field: &[u8]) -> Result<(u8, [Option<f32>; 2]), String> {
        if field.is_empty() {
            return Err("the field is empty; a missing call is written ./.".into());
        }
        let last = self.call.max(self.depth.max(self.quality).unwrap_or(0));
        let (mut call, mut support) = (Coding::BYTE_MISSING, [None; 2]);
        for (index, subfield) in field.split(|&byte| byte == b':').enumerate().take(last + 1) {
            if index == self.call {
                call = if self.is_dosage { dosage(subfield) } else { genotype(subfield) }?;
            } else if Some(index) == self.depth {
                support[0] = number(subfield);
            } else if Some(index) == self.quality {
                support[1] = number(subfield);
            }
        }
        Ok((call, support))
    }
}

/// Scratch space for the fields of one line after another.
#[derive(Default)]
pub(super) struct CallParser {
    starts: Vec<usize>,
    zeros: Vec<usize>,
    row: Vec<u8>,
}

/// Marks a call that needs the general parser.
const UNREAD: u8 = 254;

impl CallParser {
    /// Finds the fields, and returns their number.
    pub fn split(&mut self, text: &[u8]) -> usize {
        find_fields(Width::widest(), text, &mut self.starts, &mut self.zeros);
        self.starts.len()
    }

    /// A byte for each field that was found; or the sample at fault and the cause.
    pub fn parse(
        &mut self,
        text: &[u8],
        keys: &Keys,
        options: &ReadOptions,
        tally: &mut Tally,
    ) -> Result<&[u8], (usize, String)> {
        self.row.clear();
        tally.dosage_variants += usize::from(keys.is_dosage);
        if keys.call == 0 && !keys.is_dosage && !options.masks_calls() {
            self.row.extend(self.starts.iter().map(|&start| leading_diploid(&text[start..])));
            if keys.depth.is_some() && !keys.imputed {
                self.unread_zeros();
            }
        } else {
            self.row.resize(self.starts.len(), UNREAD);
        }
        let mut sample = 0;
        while sample < self.row.len() {
            if self.row[sample] != UNREAD {
                let Some(ahead) = memchr::memchr(UNREAD, &self.row[sample..]) else { break };
                sample += ahead;
            }
            let end = self.starts.get(sample + 1).map_or(text.len(), |next| next - 1);
            let parsed = keys.parse(text[self.starts[sample]..end].trim_ascii());
            let (call, support) = parsed.map_err(|cause| (sample, cause))?;
            self.row[sample] = screened(call, support, keys.imputed, options, tally);
            sample += 1;
        }
        Ok(&self.row)
    }

    /// Only a `0/0` with a subfield that is `0` can be a call with no reads, which counts as missing.
    fn unread_zeros(&mut self) {
        let mut sample = 0;
        for &zero in &self.zeros {
            while self.starts.get(sample + 1).is_some_and(|&next| next <= zero) {
                sample += 1;
            }
            if self.row[sample] == 0 {
                self.row[sample] = UNREAD;
            }
        }
    }
}

/// The call that a field begins with, if it is diploid and as short as can be. It has no branch,
/// since genotypes cannot be predicted.
#[inline]
fn leading_diploid(field: &[u8]) -> u8 {
    let Some(&[first, separator, second, after]) = field.first_chunk() else { return UNREAD };
    const ALLELES: [u8; 256] = {
        let mut table = [7; 256];
        (table[b'0' as usize], table[b'1' as usize], table[b'.' as usize]) = (0, 1, 3);
        table
    };
    const CALLS: [u8; 16] = {
        let (mut table, missing) = ([UNREAD; 16], Coding::BYTE_MISSING);
        (table[0], table[1], table[2]) = (0, Coding::BYTE_SCALE / 2, Coding::BYTE_SCALE);
        (table[3], table[4], table[6]) = (missing, missing, missing);
        table
    };
    let separated = ((separator == b'/') | (separator == b'|')) & ((after == b':') | (after == b'\t'));
    let sum = ALLELES[usize::from(first)] + ALLELES[usize::from(second)];
    CALLS[usize::from((sum | (15 * u8::from(!separated))) & 15)]
}

fn genotype(text: &[u8]) -> Result<u8, String> {
    let is_separator = |byte: &u8| matches!(byte, b'/' | b'|');
    // Since VCF 4.4 the first allele may have a phase mark too.
    let alleles = if text.first().is_some_and(is_separator) { &text[1..] } else { text };
    let (mut ploidy, mut alternates, mut missing) = (0, 0, false);
    for allele in alleles.split(is_separator) {
        ploidy += 1;
        match allele {
            [digit @ (b'0' | b'1')] => alternates += usize::from(digit - b'0'),
            b"." => missing = true,
            [b'1'..=b'9', ..] if allele.iter().all(u8::is_ascii_digit) => {
                return Err(format!("the call `{}` has an allele that ALT lacks", text.escape_ascii()));
            }
            _ => {
                return Err(format!(
                    "`{}` is not a genotype; a missing one is written ./.",
                    text.escape_ascii()
                ));
            }
        }
    }
    Ok(if missing { Coding::BYTE_MISSING } else { byte_of_alleles(alternates, ploidy) })
}

fn dosage(text: &[u8]) -> Result<u8, String> {
    match number(text) {
        Some(dosage) => byte_of_dosage(dosage),
        None if text == b"." => Ok(Coding::BYTE_MISSING),
        None => Err(format!("the dosage `{}` is not a number", text.escape_ascii())),
    }
}

fn number(text: &[u8]) -> Option<f32> {
    match *text {
        [units @ b'0'..=b'9'] => Some(f32::from(units - b'0')),
        [tens @ b'0'..=b'9', units @ b'0'..=b'9'] => Some(f32::from((tens - b'0') * 10 + (units - b'0'))),
        _ => fast_float2::parse(text).ok(),
    }
}
