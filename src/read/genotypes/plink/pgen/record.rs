//! One record: a main track of two bits a call, then any further alleles, phases and dosages.
//! Each step gives `None` if the record is damaged.

use super::bytes::{Array, Cursor};
use crate::{data::Coding, read::genotypes::alleles::AlleleCalls};

/// The codes of the main track are 0, 1 and 2 ALT alleles, and this.
const MISSING: usize = 3;
/// The low bit of each code in a byte.
const LOW: u8 = 0x55;
/// The dosage of a call that is all ALT.
const FULL_DOSAGE: u32 = 1 << 15;

/// The byte that says how a record is stored.
#[derive(Clone, Copy)]
pub(super) struct Kind(pub u8);

impl Kind {
    /// Whether it lists only how it differs from the last record that does not.
    pub fn is_relative(self) -> bool {
        self.0 & 6 == 2
    }

    pub fn has_more_alleles(self) -> bool {
        self.0 & 0x08 != 0
    }

    fn has_phases(self) -> bool {
        self.0 & 0x10 != 0
    }

    pub fn has_dosages(self) -> bool {
        self.0 & 0x60 != 0
    }
}

/// Scratch space for one record after another.
pub(super) struct Decoder {
    samples: usize,
    /// The main track of the last record.
    codes: Vec<u8>,
    /// That of the last record that was not relative, and its number.
    base: Vec<u8>,
    pub base_variant: Option<usize>,
    row: Vec<u8>,
}

impl Decoder {
    pub fn new(samples: usize) -> Self {
        let codes = vec![0; samples.div_ceil(4)];
        Self { samples, base: codes.clone(), codes, base_variant: None, row: Vec::new() }
    }

    /// Decodes the main track, and returns what follows it.
    pub fn main_track<'a>(&mut self, variant: usize, kind: Kind, bytes: &'a [u8]) -> Option<Cursor<'a>> {
        let (mut cursor, codes, compression) = (Cursor(bytes), &mut self.codes[..], kind.0 & 7);
        match compression {
            0 => codes.copy_from_slice(cursor.take(codes.len())?),
            1 => two_codes(&mut cursor, codes)?,
            2 | 3 => codes.copy_from_slice(&self.base),
            5 => return None,
            _ => codes.fill(LOW * (compression - 4)),
        }
        if compression > 0 {
            cursor.differences(self.samples, 2, |sample, code| {
                let (byte, shift) = (&mut codes[sample / 4], sample % 4 * 2);
                *byte = *byte & !(3 << shift) | (code as u8) << shift;
            })?;
        }
        if compression == 3 {
            // 0 and 2 change places.
            codes.iter_mut().for_each(|byte| *byte ^= (!*byte & LOW) << 1);
        } else if !kind.is_relative() {
            self.base.copy_from_slice(codes);
            self.base_variant = Some(variant);
        }
        Some(cursor)
    }

    /// The main track in the codes of a `.bed`.
    pub fn packed(&mut self) -> &[u8] {
        self.row.clear();
        self.row.extend(self.codes.iter().map(|&byte| !(byte ^ (byte >> 1 & LOW))));
        &self.row
    }

    fn codes(&self) -> impl Iterator<Item = usize> {
        (0..self.samples).map(|sample| Array { bytes: &self.codes, width: 2 }.get(sample))
    }

    /// A byte for each sample at a site with two alleles: its dosage, or else its call.
    pub fn dosages(&mut self, kind: Kind, mut cursor: Cursor) -> Option<&[u8]> {
        const BYTES: [u8; 4] = [0, Coding::BYTE_SCALE / 2, Coding::BYTE_SCALE, Coding::BYTE_MISSING];
        if kind.has_phases() {
            skip_phases(&mut cursor, self.codes().filter(|&code| code == 1).count())?;
        }
        self.row.clear();
        self.row.extend(
            self.codes
                .iter()
                .flat_map(|byte| [0, 2, 4, 6].map(|shift| BYTES[usize::from(byte >> shift & 3)])),
        );
        self.row.truncate(self.samples);
        let dosed = match kind.0 & 0x60 {
            0x20 => listed(&mut cursor, self.samples)?,
            0x40 => (0..self.samples).collect(),
            _ => flagged(&mut cursor, 0..self.samples)?,
        };
        for (&sample, &value) in dosed.iter().zip(cursor.take(2 * dosed.len())?.as_chunks().0) {
            self.row[sample] = match u32::from(u16::from_le_bytes(value)) {
                dosage @ ..=FULL_DOSAGE => {
                    ((dosage * u32::from(Coding::BYTE_SCALE) + FULL_DOSAGE / 2) / FULL_DOSAGE) as u8
                }
                _ => Coding::BYTE_MISSING,
            };
        }
        Some(&self.row)
    }

    /// The calls at a site with several `alternates`. The main track takes each for the first, and
    /// two sets of patches mend the calls with one and with two of them.
    pub fn alleles(&self, kind: Kind, mut cursor: Cursor, alternates: usize) -> Option<AlleleCalls> {
        let mut pairs: Vec<[usize; 2]> = self.codes().map(|code| [code / 2, code.min(1)]).collect();
        let formats = if kind.has_more_alleles() { cursor.number(1)? } else { 0xff };
        let singles = self.patched(&mut cursor, formats & 15, 1)?;
        let values = cursor.array(singles.len(), bits_for(alternates - 1))?;
        singles.iter().enumerate().for_each(|(index, &sample)| pairs[sample][1] = values.get(index) + 2);
        let doubles = self.patched(&mut cursor, formats >> 4, 2)?;
        let values = match alternates {
            2 => cursor.array(doubles.len(), 1)?,
            _ => cursor.array(2 * doubles.len(), bits_for(alternates))?,
        };
        for (index, &sample) in doubles.iter().enumerate() {
            pairs[sample] = match alternates {
                2 => [values.get(index) + 1, 2],
                _ => [values.get(2 * index) + 1, values.get(2 * index + 1) + 1],
            };
        }
        let mut calls = AlleleCalls::default();
        self.codes()
            .zip(&pairs)
            .for_each(|(code, pair)| calls.push(if code == MISSING { &[] } else { pair }));
        pairs.as_flattened().iter().all(|&allele| allele <= alternates).then_some(calls)
    }

    /// The samples with `code` whose calls are to be mended.
    fn patched(&self, cursor: &mut Cursor, format: usize, code: usize) -> Option<Vec<usize>> {
        match format {
            0 => {
                let samples: Vec<usize> =
                    (0..).zip(self.codes()).filter(|found| found.1 == code).map(|found| found.0).collect();
                flagged(cursor, samples.into_iter())
            }
            1 => listed(cursor, self.samples),
            15 => Some(Vec::new()),
            _ => None,
        }
    }
}

/// A byte names the two commonest codes, and a bit for each sample chooses between them.
fn two_codes(cursor: &mut Cursor, codes: &mut [u8]) -> Option<()> {
    let named = cursor.number(1)? as u8;
    let (lower, step) = (named >> 2, named & 3);
    if lower + step > 3 {
        return None;
    }
    let spread = |bits: u8| {
        let bits = u16::from(bits);
        let bits = (bits | bits << 4) & 0x0f0f;
        let bits = (bits | bits << 2) & 0x3333;
        (((bits | bits << 1) & 0x5555) * u16::from(step) + 0x5555 * u16::from(lower)).to_le_bytes()
    };
    let bits = cursor.take(codes.len().div_ceil(2))?;
    let (whole, rest) = codes.as_chunks_mut::<2>();
    whole.iter_mut().zip(bits).for_each(|(codes, &bits)| *codes = spread(bits));
    rest.fill(spread(*bits.last()?)[0]);
    Some(())
}

/// The first bit says whether flags follow for the calls that are phased; then each of those has a bit.
fn skip_phases(cursor: &mut Cursor, heterozygous: usize) -> Option<()> {
    let flags = cursor.array(1 + heterozygous, 1)?;
    let phased = if flags.get(0) == 1 { (1..=heterozygous).map(|call| flags.get(call)).sum() } else { 0 };
    cursor.array(phased, 1).map(drop)
}

fn listed(cursor: &mut Cursor, samples: usize) -> Option<Vec<usize>> {
    let mut found = Vec::new();
    cursor.differences(samples, 0, |sample, _| found.push(sample))?;
    Some(found)
}

/// Those of `samples` whose bit is set.
fn flagged(cursor: &mut Cursor, samples: impl ExactSizeIterator<Item = usize>) -> Option<Vec<usize>> {
    let flags = cursor.array(samples.len(), 1)?;
    // Keeping every sample, and then moving on or not, needs no branch.
    let (mut found, mut length) = (vec![0; samples.len()], 0);
    for (index, sample) in samples.enumerate() {
        found[length] = sample;
        length += flags.get(index);
    }
    found.truncate(length);
    Some(found)
}

/// The width in which one of so many `values` is stored.
fn bits_for(values: usize) -> usize {
    [0, 1, 2, 4, 8, 16].into_iter().find(|bits| values <= 1 << bits).unwrap_or(24)
}
