//! `.eigenvec` and `.eigenval`, as plink2 writes them.

use std::io::{self, Write};

use super::tsv;
use crate::data::{Embedding, Families};

/// Writes the shown PCs as unit eigenvectors: each score over the root of its eigenvalue.
pub fn vectors(
    out: &mut dyn Write,
    pcs: &Embedding,
    families: &Families,
    eigenvalues: &[f64],
) -> io::Result<()> {
    let names: Vec<String> = (0..pcs.shown).map(|axis| pcs.space.axis_name(axis)).collect();
    let first = usize::from(families.is_empty());
    writeln!(out, "#{}\t{}", ["FID", "IID"][first..].join("\t"), names.join("\t"))?;
    tsv::write_lines(out, pcs.samples.len(), pcs.shown, |line, sample| {
        // PLINK splits on any white space.
        let [family, name] =
            families.ids(&pcs.samples[sample]).map(|id| id.replace(char::is_whitespace, "_"));
        if !families.is_empty() {
            tsv::push_guarded(line, &family);
            line.push(b'\t');
        }
        tsv::push_guarded(line, &name);
        for (score, eigenvalue) in pcs.coordinates.row(sample).iter().zip(&eigenvalues[..pcs.shown]) {
            line.push(b'\t');
            tsv::push_number(line, score / eigenvalue.sqrt());
        }
    })
}

/// Writes one eigenvalue a line.
pub fn values(out: &mut dyn Write, eigenvalues: &[f64]) -> io::Result<()> {
    tsv::write_lines(out, eigenvalues.len(), 1, |line, axis| tsv::push_number(line, eigenvalues[axis]))
}
