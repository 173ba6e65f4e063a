//! A table of measurements, laid out so that it reads back the same.

use std::io::{self, Write};

use super::tsv::{push_number, push_text, write_lines};
use crate::data::Features;

/// Writes `gene`, then one column a sample.
pub fn write(out: &mut dyn Write, table: &Features) -> io::Result<()> {
    write_lines(out, table.genes.len() + 1, table.samples.len(), |line, row| match row.checked_sub(1) {
        None => {
            line.extend(b"gene");
            for sample in &table.samples {
                line.push(b'\t');
                push_text(line, sample);
            }
        }
        Some(gene) => {
            push_text(line, &table.genes[gene]);
            for &value in table.values.column(gene) {
                line.push(b'\t');
                push_number(line, value);
            }
        }
    })
}
