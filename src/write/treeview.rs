//! The files of Cluster 3.0 that Java TreeView opens. They have no quoting.

use std::io::{self, Write};

use super::tsv::{push_number, push_text, write_lines};
use crate::data::{Dendrogram, Features};

/// One side of a table.
#[derive(Clone, Copy, Debug)]
pub struct Side<'a> {
    /// The items, in the order of display.
    pub order: &'a [usize],
    /// The number by which its tree knows each item; `None` if there is no tree.
    pub numbers: Option<&'a [usize]>,
}

/// The prefix of a gene's id in a tree.
pub const GENE: &str = "GENE";
/// The prefix of a sample's.
pub const SAMPLE: &str = "ARRY";

fn push_plain(line: &mut Vec<u8>, text: &str) {
    push_text(line, &text.replace(['\t', '\n', '\r'], " ").replace('"', "'"));
}

/// Writes a `.cdt`: the table in order, with the genes' `labels` as their names.
pub fn table(
    out: &mut dyn Write,
    table: &Features,
    labels: &[String],
    genes: Side,
    samples: Side,
) -> io::Result<()> {
    let weight =
        |weights: &Option<Vec<f64>>, index: usize| weights.as_ref().map_or(1.0, |weights| weights[index]);
    let (corner, gap) = if genes.numbers.is_some() { ("GID\t", "\t\t\t") } else { ("", "\t\t") };
    let mut head = Vec::new();
    let mut push_row = |start: String, push_cell: &dyn Fn(&mut Vec<u8>, usize)| {
        head.extend(start.as_bytes());
        for &sample in samples.order {
            head.push(b'\t');
            push_cell(&mut head, sample);
        }
        head.push(b'\n');
    };
    push_row(format!("{corner}UNIQID\tNAME\tGWEIGHT"), &|line, sample| {
        push_plain(line, &table.samples[sample])
    });
    if let Some(numbers) = samples.numbers {
        push_row(format!("AID{gap}"), &|line, sample| {
            line.extend(format!("{SAMPLE}{}X", numbers[sample]).as_bytes())
        });
    }
    push_row(format!("EWEIGHT{gap}"), &|line, sample| {
        push_number(line, weight(&table.sample_weights, sample))
    });
    out.write_all(&head)?;
    write_lines(out, genes.order.len(), samples.order.len(), |line, row| {
        let gene = genes.order[row];
        if let Some(numbers) = genes.numbers {
            line.extend(format!("{GENE}{}X\t", numbers[gene]).as_bytes());
        }
        for text in [&table.genes[gene], &labels[gene]] {
            push_plain(line, text);
            line.push(b'\t');
        }
        push_number(line, weight(&table.gene_weights, gene));
        for value in samples.order.iter().map(|&sample| table.values[[sample, gene]]) {
            line.push(b'\t');
            if !value.is_nan() {
                push_number(line, value);
            }
        }
    })
}

/// Writes a `.gtr` or `.atr`. A node's similarity is 1 less its height over `full_height`, and is
/// never more than a child's, which TreeView could not draw.
pub fn tree(
    out: &mut dyn Write,
    tree: &Dendrogram,
    leaf: &str,
    numbers: &[usize],
    full_height: f64,
) -> io::Result<()> {
    let name = |node: usize| match node.checked_sub(tree.items()) {
        None => format!("{leaf}{}X", numbers[node]),
        Some(merge) => format!("NODE{}X", merge + 1),
    };
    for ((merge, peak), number) in tree.merges.iter().zip(tree.peaks()).zip(1..) {
        let [left, right] = [merge.left, merge.right].map(name);
        writeln!(out, "NODE{number}X\t{left}\t{right}\t{:.6}", 1.0 - peak / full_height)?;
    }
    Ok(())
}

/// Writes a `.kgg` or `.kag`: each item's id and group.
pub fn groups(out: &mut dyn Write, heading: &str, ids: &[String], groups: &[usize]) -> io::Result<()> {
    writeln!(out, "{heading}\tGROUP")?;
    write_lines(out, ids.len(), 2, |line, row| {
        push_plain(line, &ids[row]);
        line.extend(format!("\t{}", groups[row]).as_bytes());
    })
}
