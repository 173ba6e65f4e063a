//! The numbers, arrays and lists that a `.pgen` is made of. Each gives `None` if the bytes run out.

/// The entries of a list of differences come in groups of this many.
const GROUP: usize = 64;

/// The bytes that are still to be read.
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    /// An array of `count` values of `width` bits.
    pub fn array(&mut self, count: usize, width: usize) -> Option<Array<'a>> {
        Some(Array { bytes: self.take(count.checked_mul(width)?.div_ceil(8))?, width })
    }

    /// A little-endian number of `length` bytes.
    pub fn number(&mut self, length: usize) -> Option<usize> {
        self.take(length).map(little_endian)
    }

    #[inline]
    fn varint(&mut self) -> Option<usize> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = *self.0.split_off_first()?;
            value |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    /// Gives `each` the entries of a "difflist": one of the `samples`, and a value of `width` bits.
    #[inline]
    pub fn differences(
        &mut self,
        samples: usize,
        width: usize,
        mut each: impl FnMut(usize, usize),
    ) -> Option<()> {
        let length = self.varint().filter(|&length| length <= samples)?;
        let (groups, id_bytes) = (length.div_ceil(GROUP), samples.ilog2() as usize / 8 + 1);
        let mut firsts = Cursor(self.take(groups * id_bytes)?);
        // The sizes of the groups serve only to skip some.
        self.take(groups.saturating_sub(1))?;
        let values = self.array(length, width)?;
        let mut sample = 0;
        for entry in 0..length {
            sample = if entry % GROUP == 0 { firsts.number(id_bytes)? } else { sample + self.varint()? };
            if sample >= samples {
                return None;
            }
            each(sample, values.get(entry));
        }
        Some(())
    }
}

fn little_endian(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte))
}

/// Values of 0, 1, 2 or 4 bits, lowest first, or of whole bytes.
#[derive(Clone, Copy)]
pub(super) struct Array<'a> {
    pub bytes: &'a [u8],
    pub width: usize,
}

impl Array<'_> {
    #[inline]
    pub fn get(self, index: usize) -> usize {
        let bit = index * self.width;
        match self.width {
            0 => 0,
            1..8 => usize::from(self.bytes[bit / 8] >> (bit % 8)) & ((1 << self.width) - 1),
            _ => little_endian(&self.bytes[bit / 8..][..self.width / 8]),
        }
    }
}
