//! Annotation files for the Interactive Tree Of Life.

use std::io::{self, Write};

use super::{Colouring, on_one_line};

/// Writes a colour strip for the leaves `names`, with its legend.
pub fn write_strip(out: &mut dyn Write, names: &[String], by: &Colouring) -> io::Result<()> {
    let labels: Vec<String> = by.groups.names.iter().map(|name| on_one_line(name)).collect();
    writeln!(out, "DATASET_COLORSTRIP\nSEPARATOR TAB\nDATASET_LABEL\t{}\nCOLOR\t#000000", by.title)?;
    writeln!(out, "COLOR_BRANCHES\t1\nLEGEND_TITLE\t{}", by.title)?;
    writeln!(out, "LEGEND_SHAPES\t{}", vec!["1"; labels.len()].join("\t"))?;
    writeln!(out, "LEGEND_COLORS\t{}\nLEGEND_LABELS\t{}\nDATA", by.colours.join("\t"), labels.join("\t"))?;
    for (name, label) in names.iter().zip(&by.groups.labels) {
        if let &Some(group) = label {
            writeln!(out, "{}\t{}\t{}", on_one_line(name), by.colours[group], labels[group])?;
        }
    }
    Ok(())
}
