//! Runs of numbers that were printed to a fixed number of decimals, as most large matrices are.
//!
//! Where each number ends is then known beforehand, so the processor works on several at once.

const ZEROS: u128 = u128::from_ne_bytes([b'0'; 16]);
const TOP_BITS: u128 = u128::from_ne_bytes([0x80; 16]);
/// Added to a byte, this sets the top bit of any above 9.
const PAST_NINE: u128 = u128::from_ne_bytes([0x76; 16]);

/// Appends the numbers from `at` on, as long as each is `length` bytes of the form `0.123456` with
/// one space or tab behind it, and returns where they end. The values are those of a general parser.
pub fn extend(values: &mut Vec<f32>, text: &[u8], mut at: usize, length: usize) -> usize {
    // With more decimals, the digits would not be exact in an `f64`.
    if !(3..=16).contains(&length) || at < 16 {
        return at;
    }
    let decimals = length - 2;
    let (wanted, scale) = (u128::MAX << (8 * (16 - decimals)), 10i64.pow(decimals as u32));
    while let Some(&[ref last @ .., space]) = text.get(at + length - 16..).and_then(<[u8]>::first_chunk::<17>)
    {
        let (units, digits) = (text[at].wrapping_sub(b'0'), (u128::from_le_bytes(*last) ^ ZEROS) & wanted);
        let has_other = (digits | digits.wrapping_add(PAST_NINE)) & TOP_BITS != 0;
        if has_other | (units > 9) | (text[at + 1] != b'.') | !matches!(space, b' ' | b'\t') {
            break;
        }
        let high = if decimals > 8 { eight_digits(digits as u64) * 100_000_000 } else { 0 };
        let whole = i64::from(units) * scale + high + eight_digits((digits >> 64) as u64);
        values.push((whole as f64 / scale as f64) as f32);
        at += length + 1;
    }
    at
}

/// The number whose digits are these bytes, the first lowest: neighbours combine into 2, 4, then 8.
fn eight_digits(digits: u64) -> i64 {
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::kernel::tree::seeded;

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn a_run_gives_what_the_standard_parser_does_and_stops_at_any_other_word(
            numbers in vec(0.0..9.4, 0..20),
            decimals in 1usize..15,
            other in prop::sample::select(&["-0.5", "12.5", "1e-3", "0.5x", "0.:", "0.é", "0.1234567890123456"][..]),
        ) {
            let words: Vec<String> = numbers.iter().map(|number| format!("{number:.decimals$}\t")).collect();
            let text = format!("{:16}{}{other} ", "name", words.concat());
            let mut values = Vec::new();
            let end = extend(&mut values, text.as_bytes(), 16, decimals + 2);
            prop_assert_eq!(text[end..].trim(), other);
            prop_assert!(words.iter().map(|word| word.trim().parse::<f64>().unwrap() as f32).eq(values));
        }
    }
}
