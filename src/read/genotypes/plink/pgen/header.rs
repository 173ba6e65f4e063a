//! The header, which gives each record's kind and place.

use std::ops::Range;

use super::{DAMAGED, bytes::Cursor, record::Kind};
use crate::data::wording::count;

/// The variants that share one entry of the header's first table.
const BLOCK: usize = 1 << 16;
/// The magic number, the storage mode, the two counts and the byte that describes the rest.
const PREAMBLE: usize = 12;

#[derive(Default)]
pub(super) struct Index {
    pub kinds: Vec<Kind>,
    /// Where each record is in the file.
    pub records: Vec<Range<usize>>,
}

impl Index {
    pub fn read(bytes: &[u8], samples: usize, variants: usize) -> Result<Self, String> {
        let mode = bytes[2];
        if !matches!(mode, 2..=4 | 0x10 | 0x11) {
            return Err(format!(
                "its storage mode {mode:#04x} is not read; rewrite it with plink2 --make-pgen"
            ));
        }
        let mut cursor = Cursor(&bytes[3..]);
        let [Some(rows), Some(columns), Some(layout)] = [4, 4, 1].map(|length| cursor.number(length)) else {
            return Err(DAMAGED.into());
        };
        if (rows, columns) != (variants, samples) {
            let [found, listed] = [(columns, rows), (samples, variants)].map(|(samples, variants)| {
                format!("{} at {}", count(samples, "sample"), count(variants, "variant"))
            });
            return Err(format!(
                "it holds {found}, and the .psam and .pvar list {listed}; one belongs to another"
            ));
        }
        let index = match mode {
            2..=4 => Some(Self::of_fixed_width(mode, layout, samples, variants)),
            _ => Self::of_variable_width(cursor, layout, variants),
        };
        index
            .filter(|index| index.records.iter().all(|record| record.end <= bytes.len()))
            .ok_or(DAMAGED.into())
    }

    /// Modes 3 and 4 add one and two numbers of 16 bits for each sample.
    fn of_fixed_width(mode: u8, layout: usize, samples: usize, variants: usize) -> Self {
        let extras = usize::from(mode - 2);
        let (first, width) =
            (PREAMBLE + flag_bytes(layout, variants), samples.div_ceil(4) + 2 * extras * samples);
        Self {
            kinds: vec![Kind([0, 0x40, 0xc0][extras]); variants],
            records: (0..variants)
                .map(|variant| first + variant * width..first + (variant + 1) * width)
                .collect(),
        }
    }

    fn of_variable_width(mut cursor: Cursor, layout: usize, variants: usize) -> Option<Self> {
        let kind_bits = *[4, 8].get(layout >> 2 & 3)?;
        let (length_bytes, allele_count_bytes) = ((layout & 3) + 1, layout >> 4 & 3);
        let offsets = cursor.array(variants.div_ceil(BLOCK), 64)?;
        let mut index = Self::default();
        for (block, first) in (0..variants).step_by(BLOCK).enumerate() {
            let size = BLOCK.min(variants - first);
            let (kinds, lengths) = (cursor.array(size, kind_bits)?, cursor.array(size, 8 * length_bytes)?);
            cursor.take(size * allele_count_bytes + flag_bytes(layout, size))?;
            let mut start = offsets.get(block);
            for variant in 0..size {
                let end = start.checked_add(lengths.get(variant))?;
                index.kinds.push(Kind(kinds.get(variant) as u8));
                index.records.push(start..end);
                start = end;
            }
        }
        Some(index)
    }
}

/// The size of the flags that mark REF alleles as provisional, if there are any.
fn flag_bytes(layout: usize, variants: usize) -> usize {
    if layout >> 6 == 3 { variants.div_ceil(8) } else { 0 }
}
