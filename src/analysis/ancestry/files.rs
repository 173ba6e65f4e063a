//! The tables, and the files that ADMIXTURE would have written.

use std::io::{self, Write};

use ndarray::{Array1, ArrayView2};

use crate::{
    Result,
    data::{Genotypes, Groups, Table},
    method::ancestry::Fits,
    pipeline::Context,
    write::tsv,
};

pub fn write(
    fits: &Fits,
    genotypes: &Genotypes,
    groups: Option<&Groups>,
    context: &mut Context,
) -> Result<()> {
    context.table("selection", &selection(fits))?;
    context.table("variants", &genotypes.variants().select(&fits.variants).table())?;
    let mut filemap = String::new();
    for fit in &fits.by_k {
        let k = fit.k();
        context.file(&format!("{k}.Q"), |out| write_shares(out, fit.fractions.view()))?;
        context.file(&format!("{k}.P"), |out| write_shares(out, (1.0 - &fit.frequencies).view()))?;
        filemap += &format!("K{k}\t{k}\t{}\n", context.file_name(&format!("{k}.Q")));
    }
    context.file("filemap", |out| out.write_all(filemap.as_bytes()))?;
    let Some(Groups { names, labels }) = groups else { return Ok(()) };
    // pong splits on white space, and takes `#` for the start of a comment.
    let is_special = |c: char| c.is_whitespace() || c == '#';
    let names: Vec<String> = names.iter().map(|name| name.replace(is_special, "_")).collect();
    context.file("ind2pop", |out| {
        tsv::write_lines(out, labels.len(), 1, |line, sample| {
            tsv::push_text(line, labels[sample].map_or("NA", |group| &names[group]))
        })
    })
}

/// Numbers from 0 to 1 with six decimals, and spaces between them.
fn write_shares(out: &mut dyn Write, shares: ArrayView2<f32>) -> io::Result<()> {
    tsv::write_lines(out, shares.nrows(), shares.ncols(), |line, row| {
        for &share in shares.row(row) {
            // The leading 1 keeps the zeros.
            let mut digits = itoa::Buffer::new();
            let digits = digits.format(10_000_000 + (f64::from(share) * 1e6 + 0.5) as u32).as_bytes();
            line.extend([digits[1], b'.'].iter().chain(&digits[2..]).chain(b" "));
        }
        line.pop();
    })
}

fn selection(fits: &Fits) -> Table {
    let each = || fits.by_k.iter();
    Table::default()
        .counts("k", each().map(|fit| fit.k()))
        .numbers("log_likelihood", each().map(|fit| fit.log_likelihood))
        .numbers("cv_error", each().map(|fit| fit.held_out_error))
        .text("chosen", (0..fits.by_k.len()).map(|index| index == fits.chosen))
        .counts("starts", each().map(|fit| fit.restarts.len() + 1))
        .counts(
            "starts_agreeing",
            each().map(|fit| fit.restarts.iter().filter(|start| !start.differs).count() + 1),
        )
}

pub fn residuals(samples: &[String], correlations: &Array1<f64>) -> Table {
    Table::of_samples(samples).numbers("residual_correlation", correlations.iter().copied())
}
