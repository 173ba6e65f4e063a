//! Typed values (VCF specification, 6.3.3).

/// Vectors of one type and length, laid end to end.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    kind: u8,
    /// The values in each vector.
    pub length: usize,
    pub bytes: &'a [u8],
}

/// One place in a vector.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value {
    Integer(i32),
    Float(f32),
    Missing,
    /// Padding after a shorter vector.
    End,
}

const INT8: u8 = 1;
const INT16: u8 = 2;
const INT32: u8 = 3;
const FLOAT: u8 = 5;

impl<'a> Values<'a> {
    /// Takes a type and `vectors` vectors of it off the front of `bytes`.
    pub fn take(bytes: &mut &'a [u8], vectors: usize) -> Option<Self> {
        let descriptor = *bytes.split_off_first()?;
        let length = match descriptor >> 4 {
            15 => Self::take_index(bytes)?,
            length => length.into(),
        };
        Self::take_as(bytes, descriptor & 15, length, vectors)
    }

    /// Takes a single number that is not negative.
    pub fn take_index(bytes: &mut &'a [u8]) -> Option<usize> {
        let kind = *bytes.split_off_first()? & 15;
        match Self::take_as(bytes, kind, 1, 1)?.get(0, 0) {
            Value::Integer(index) => index.try_into().ok(),
            _ => None,
        }
    }

    fn take_as(bytes: &mut &'a [u8], kind: u8, length: usize, vectors: usize) -> Option<Self> {
        let size = match kind {
            INT16 => 2,
            INT32 | FLOAT => 4,
            _ => 1,
        };
        Some(Self { kind, length, bytes: bytes.split_off(..length.checked_mul(size * vectors)?)? })
    }

    /// Whether each vector is two bytes, as diploid genotypes are.
    pub fn are_byte_pairs(&self) -> bool {
        (self.kind, self.length) == (INT8, 2)
    }

    #[inline]
    pub fn get(&self, vector: usize, place: usize) -> Value {
        let index = vector * self.length + place;
        // The lowest number of each type means missing, and the next one the end.
        let integer = |value: i32, lowest: i32| match value.wrapping_sub(lowest) {
            0 => Value::Missing,
            1 => Value::End,
            _ => Value::Integer(value),
        };
        match self.kind {
            _ if place >= self.length => Value::End,
            INT8 => integer((self.bytes[index] as i8).into(), i8::MIN.into()),
            INT16 => integer(i16::from_le_bytes(self.bytes.as_chunks().0[index]).into(), i16::MIN.into()),
            INT32 => integer(i32::from_le_bytes(self.bytes.as_chunks().0[index]), i32::MIN),
            FLOAT => match f32::from_le_bytes(self.bytes.as_chunks().0[index]) {
                value if value.is_nan() => Value::Missing,
                value => Value::Float(value),
            },
            _ => Value::Missing,
        }
    }

    /// The values of a vector, as far as they are numbers.
    pub fn numbers(self, vector: usize) -> impl Iterator<Item = f32> + Clone {
        (0..self.length).map_while(move |place| self.number_at(vector, place))
    }

    /// The first value of a vector, if it is a number.
    #[inline]
    pub fn number(&self, vector: usize) -> Option<f32> {
        self.number_at(vector, 0)
    }

    #[inline]
    fn number_at(&self, vector: usize, place: usize) -> Option<f32> {
        match self.get(vector, place) {
            Value::Integer(value) => Some(value as f32),
            Value::Float(value) => Some(value),
            Value::Missing | Value::End => None,
        }
    }
}
