//! The plain tables of known programs, each known by the columns in its header.

use super::{Grid, layout::Layout};

/// What a program's table says of its columns.
pub struct Tool {
    pub name: &'static str,
    /// The columns that its header must have.
    signature: &'static [&'static str],
    pub columns: Columns,
}

/// Which columns of a [`Tool`] are data.
pub enum Columns {
    /// The file is about one sample, whose counts stand in the last column of the signature.
    OneSample,
    /// Those that fit the first of these patterns that any fit; `*` is the sample.
    Matching(&'static [&'static str]),
    /// Neither those of the signature nor these.
    Except(&'static [&'static str]),
}

const fn tool(name: &'static str, signature: &'static [&'static str], columns: Columns) -> Tool {
    Tool { name, signature, columns }
}

const MAXQUANT: &str = "MaxQuant";

const TOOLS: [Tool; 17] = {
    use Columns::{Except, Matching, OneSample};
    [
        tool("salmon", &["EffectiveLength", "NumReads"], OneSample),
        tool("kallisto", &["eff_length", "est_counts"], OneSample),
        tool("RSEM", &["effective_length", "expected_count"], OneSample),
        tool("the GDC", &["stranded_first", "unstranded"], OneSample),
        tool(MAXQUANT, &["LFQ intensity *"], Matching(&["LFQ intensity *"])),
        tool(MAXQUANT, &["Reporter intensity corrected *"], Matching(&["Reporter intensity corrected *"])),
        tool(MAXQUANT, &["Intensity", "Intensity *"], Matching(&["Intensity *"])),
        tool("FragPipe", &["Protein", "* Spectral Count"], Matching(&["* MaxLFQ Intensity", "* Intensity"])),
        tool(
            "Proteome Discoverer",
            &["Accession"],
            Matching(&["Abundances (Normalized): *", "Abundance: *"]),
        ),
        tool("Spectronaut", &["*.PG.Quantity"], Matching(&["*.PG.Quantity"])),
        tool("GenomeStudio", &["*AVG_Signal*"], Matching(&["*.AVG_Signal", "AVG_Signal-*"])),
        tool("Cuffdiff", &["tracking_id"], Matching(&["*_FPKM"])),
        tool("featureCounts", &["Geneid", "Length"], Except(&[])),
        tool("genomic ranges", &["Chr*", "Start", "End"], Except(&["Strand", "Length", "Width"])),
        tool("DESeq2", &["log2FoldChange"], Except(&["baseMean", "lfcSE", "stat", "pvalue", "padj"])),
        tool("edgeR", &["logFC", "PValue"], Except(&["logCPM", "LR", "F", "FDR"])),
        tool("limma", &["logFC", "P.Value"], Except(&["AveExpr", "t", "adj.P.Val", "B"])),
    ]
};

/// The tools whose signature a header has. A table may be merged from those of several.
pub fn recognise(names: &[String]) -> impl Iterator<Item = &'static Tool> {
    let has = |pattern: &&str| names.iter().any(|name| fit(pattern, name).is_some());
    TOOLS.iter().filter(move |tool| match tool.columns {
        Columns::Matching(patterns) => tool.signature.iter().all(has) && patterns.iter().any(has),
        _ => tool.signature.iter().all(has),
    })
}

impl Tool {
    /// Whether the columns that it takes for data hold read counts, whole or not.
    pub fn gives_counts(&self) -> bool {
        matches!(self.columns, Columns::OneSample)
    }

    /// Whether the format has a column of this name that is not data.
    pub fn excludes(&self, name: &str) -> bool {
        let is_among = |patterns: &[&str]| patterns.iter().any(|pattern| fit(pattern, name).is_some());
        matches!(self.columns, Columns::Except(others) if is_among(self.signature) || is_among(others))
    }

    /// The columns of data and their samples, if the format names them. One sample alone is `stem`.
    pub fn samples(&self, names: &[String], stem: &str) -> Option<Vec<(usize, String)>> {
        let patterns = match self.columns {
            Columns::OneSample => &self.signature[self.signature.len() - 1..],
            Columns::Matching(patterns) => patterns,
            Columns::Except(_) => return None,
        };
        let sample = |found: &str| if found.is_empty() { stem } else { found }.to_owned();
        let fitting = |pattern: &&str| -> Vec<(usize, String)> {
            names
                .iter()
                .enumerate()
                .filter_map(|(column, name)| Some((column, sample(fit(pattern, name)?))))
                .collect()
        };
        patterns.iter().map(fitting).find(|columns| !columns.is_empty())
    }

    /// Takes out the rows that MaxQuant marks as decoys or contaminants, and counts them.
    pub fn drop_marked_rows(&self, grid: &Grid, layout: &mut Layout) -> usize {
        const MARKS: [&str; 4] = ["Reverse", "Decoy", "Potential contaminant", "Contaminant"];
        let is_mark = |&column: &usize| MARKS.iter().any(|mark| fit(mark, layout.name(column)).is_some());
        let marks: Vec<usize> =
            (0..layout.width).filter(|column| self.name == MAXQUANT && is_mark(column)).collect();
        let before = layout.body.len();
        layout.body.retain(|&row| !grid.cells_at(row, &marks).any(|cell| cell == "+"));
        before - layout.body.len()
    }
}

/// What the first `*` of a pattern stands for, if `name` fits it. Case does not count, and a mark in
/// the pattern fits any mark, since R turns them all into full stops.
pub fn fit<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    let same = |a: &str, b: &str| {
        let is_mark = |byte: u8| byte == b' ' || byte.is_ascii_punctuation();
        a.len() == b.len()
            && a.bytes().zip(b.bytes()).all(|(a, b)| a.eq_ignore_ascii_case(&b) || (is_mark(a) && is_mark(b)))
    };
    let Some((start, rest)) = pattern.split_once('*') else { return same(pattern, name).then_some("") };
    let name = name.split_at_checked(start.len()).filter(|(own, _)| same(own, start))?.1;
    let earliest = if rest.contains('*') { 0 } else { name.len().checked_sub(rest.len())? };
    (earliest..=name.len())
        .filter_map(|at| name.split_at_checked(at))
        .find(|(_, end)| fit(rest, end).is_some())
        .map(|(own, _)| own)
}
