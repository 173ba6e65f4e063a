//! Square PHYLIP distance matrices.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::{data::Distances, write::tsv};

/// Writes a matrix with whole names, and six decimals or as many as give its greatest distance
/// seven digits.
pub fn write(out: &mut dyn Write, distances: &Distances) -> io::Result<()> {
    let items = distances.names.len();
    let greatest_of = |chunk: &[f32]| chunk.iter().map(|d| d.abs().to_bits()).max();
    let greatest =
        f32::from_bits(distances.lower.par_chunks(1 << 16).filter_map(greatest_of).max().unwrap_or(0));
    let decimals =
        if greatest > 0.0 { (6.0 - greatest.log10().floor()).clamp(6.0, 18.0) as usize } else { 6 };
    let scale = 10f64.powi(decimals as i32);
    writeln!(out, "{items}")?;
    tsv::write_lines(out, items, items, |line, i| {
        line.extend(format!("{:10}", super::on_one_line(&distances.names[i])).as_bytes());
        // Gathered first, so that the reads down the column overlap.
        let row: Vec<f32> = (0..items).map(|j| distances.get(i, j)).collect();
        row.into_iter().for_each(|distance| push_fixed(line, distance.into(), decimals, scale));
    })
}

/// Appends a space and `format!("{x:.decimals$}")`, many times faster than `format!`.
fn push_fixed(line: &mut Vec<u8>, x: f64, decimals: usize, scale: f64) {
    if !(0.0..1e12).contains(&x) {
        return line.extend(format!(" {x:.decimals$}").as_bytes());
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format((x * scale + 0.5) as i64).as_bytes();
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
    match whole {
        [] => line.extend(b" 0."),
        _ => line.extend(b" ".iter().chain(whole).chain(b".")),
    }
    (fraction.len()..decimals).for_each(|_| line.push(b'0'));
    line.extend(fraction);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_out_as_the_standard_library_writes_them() {
        for x in [0.0, 4e-7, 6e-7, 0.012_345_678, 0.999_999_9, 1.0, 12_345.678_901_2, 3e20, -0.25] {
            let mut line = Vec::new();
            push_fixed(&mut line, x, 6, 1e6);
            assert_eq!(String::from_utf8(line).unwrap(), format!(" {x:.6}"));
        }
    }
}
