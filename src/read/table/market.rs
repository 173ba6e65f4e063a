//! Matrix Market files, and the 10x folders that hold one beside its names.

use std::path::{Path, PathBuf};

use ndarray::Array2;

use super::Remarks;
use crate::{
    Error, Memory, Result,
    data::{Features, Table, wording::thousands},
    read::open,
};

/// How a Matrix Market file begins.
pub const SIGNATURE: &str = "%%MatrixMarket";

const GENE_FILES: [&str; 3] = ["features", "genes", "rows"];
const SAMPLE_FILES: [&str; 3] = ["barcodes", "samples", "cols"];

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| folder.join(entry.file_name())).collect();
    files.sort();
    files
}

/// The file to read for `path`: itself, or the one matrix in a folder.
pub fn matrix_file(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let mut files = files_in(path);
    files.retain(|file| file_name(file).trim_end_matches(".gz").ends_with(".mtx"));
    files.dedup_by_key(|file| file_name(file).trim_end_matches(".gz").to_owned());
    let cause = "this is a folder, but not a 10x folder with one matrix.mtx; name the file to read";
    files.pop().filter(|_| files.is_empty()).ok_or_else(|| Error::in_file(path, cause))
}

/// The files of gene and sample names beside a matrix: `a_matrix.mtx` has `a_features.tsv`, and
/// `b.mtx` has `b.genes.txt` or plain `genes.tsv`.
pub fn name_files(matrix: &Path) -> [Option<PathBuf>; 2] {
    let name = file_name(matrix);
    let Some((stem, _)) = name.rsplit_once(".mtx") else { return [None, None] };
    let files = files_in(matrix.parent().unwrap_or(Path::new("")));
    let find = |prefix: &str, word: &str| {
        files.iter().find(|file| {
            let name = file_name(file);
            let rest = name.strip_prefix(prefix).unwrap_or_default().trim_start_matches(".mtx");
            let rest = rest.trim_start_matches(['.', '_', '-']).trim_end_matches(".gz").strip_prefix(word);
            rest.is_some_and(|extension| ["", ".tsv", ".txt"].contains(&extension))
        })
    };
    let prefixes = [stem.trim_end_matches("matrix"), ""];
    [GENE_FILES, SAMPLE_FILES].map(|words| {
        prefixes.iter().find_map(|prefix| words.iter().find_map(|word| find(prefix, word))).cloned()
    })
}

/// The table in a matrix, whose text is `text`. Its genes are its rows, unless `by_sample` or the
/// numbers of names say otherwise.
pub fn read(
    path: &Path,
    text: &str,
    by_sample: bool,
    memory: Memory,
    remarks: &mut Remarks,
) -> Result<Features> {
    let [genes, samples] = name_files(path).map(|file| file.map(Names::read).transpose());
    let (genes, samples) = (genes?, samples?);
    let matrix = Matrix::new(path, text)?;
    let fits = |names: &Option<Names>, size| names.as_ref().is_none_or(|names| names.lines.len() == size);
    let by_sample = by_sample || (!fits(&genes, matrix.rows) && fits(&genes, matrix.columns));
    let shape = if by_sample { (matrix.rows, matrix.columns) } else { (matrix.columns, matrix.rows) };
    let bytes =
        (shape.0 as u64).saturating_mul(shape.1 as u64).saturating_add(8 * (shape.0 + shape.1) as u64);
    memory.require(
        bytes.saturating_mul(8),
        format!("a table of {} by {}", thousands(shape.1), thousands(shape.0)),
    )?;

    remarks.samples_in_rows |= by_sample;
    remarks.unnamed |= genes.is_none() || samples.is_none();
    let (sample_ids, gene_ids) = (ids(&samples, shape.0)?, ids(&genes, shape.1)?);
    let mut values = Array2::zeros(shape);
    matrix.for_each(|row, column, x| values[if by_sample { [row, column] } else { [column, row] }] += x)?;
    let mut table = Features::new(sample_ids, gene_ids, values);
    if let Some(genes) = genes {
        let symbols: Vec<Option<&str>> = genes.column(1).collect();
        if symbols.iter().zip(&table.genes).any(|(symbol, id)| symbol.is_some_and(|symbol| symbol != id)) {
            table.gene_annotations = Table::default().optional_text("symbol", symbols);
        }
        // Antibody tags, guides and peaks are counted on other scales.
        let kinds = genes.column(2).enumerate();
        let kept: Vec<usize> =
            kinds.filter(|(_, kind)| *kind == Some("Gene Expression")).map(|(gene, _)| gene).collect();
        if (1..shape.1).contains(&kept.len()) {
            remarks.other_features += shape.1 - kept.len();
            table = table.select_genes(&kept);
        }
    }
    Ok(table)
}

/// A file with a line for each gene or sample.
struct Names {
    path: PathBuf,
    lines: Vec<String>,
}

impl Names {
    fn read(path: PathBuf) -> Result<Self> {
        let text = open::into_string(open::bytes(&path)?);
        Ok(Self {
            path,
            lines: text.lines().filter(|line| !line.trim().is_empty()).map(str::to_owned).collect(),
        })
    }

    fn column(&self, column: usize) -> impl Iterator<Item = Option<&str>> {
        self.lines
            .iter()
            .map(move |line| line.split('\t').nth(column).map(|cell| cell.trim().trim_matches('"')))
    }
}

fn ids(names: &Option<Names>, size: usize) -> Result<Vec<String>> {
    match names {
        None => Ok((1..=size).map(|number| number.to_string()).collect()),
        Some(names) if names.lines.len() == size => {
            Ok(names.column(0).flatten().map(str::to_owned).collect())
        }
        Some(Names { path, lines }) => {
            let (found, size) = (thousands(lines.len()), thousands(size));
            let cause = format!(
                "this has {found} names where the matrix needs {size}; give one a line, with no header"
            );
            Err(Error::in_file(path, cause))
        }
    }
}

/// A matrix whose banner and sizes have been read.
struct Matrix<'a> {
    path: &'a Path,
    text: &'a str,
    rows: usize,
    columns: usize,
    /// `None` for an array, which lists every cell, column by column.
    entries: Option<usize>,
    /// Whether the entries have places but no values.
    is_pattern: bool,
}

/// The lines that are no comments, each with its number.
fn lines(text: &str) -> impl Iterator<Item = (&str, u64)> {
    text.lines().zip(1..).filter(|(line, _)| !line.starts_with('%') && !line.trim_ascii().is_empty())
}

impl<'a> Matrix<'a> {
    fn new(path: &'a Path, text: &'a str) -> Result<Self> {
        let banner = text.lines().next().unwrap_or_default().to_lowercase();
        if !banner.contains("general") || banner.contains("complex") {
            let cause = "only a `general` matrix of real numbers is a table of measurements; write it as one";
            return Err(Error::at_line(path, 1, cause));
        }
        let (line, number) = lines(text).next().unwrap_or(("", 1));
        let sizes: Option<Vec<usize>> =
            line.split_whitespace().map(|size| Some(size.parse::<u32>().ok()? as usize)).collect();
        let (rows, columns, entries) = match (sizes.as_deref(), banner.contains("array")) {
            (Some(&[rows @ (1..), columns @ (1..)]), true) => (rows, columns, None),
            (Some(&[rows @ (1..), columns @ (1..), entries]), false) => (rows, columns, Some(entries)),
            _ => {
                return Err(Error::at_line(
                    path,
                    number,
                    "the numbers of rows, columns and entries belong here",
                ));
            }
        };
        Ok(Self { path, text, rows, columns, entries, is_pattern: banner.contains("pattern") })
    }

    /// Hands each entry's row, column and value to `add`.
    fn for_each(&self, mut add: impl FnMut(usize, usize, f64)) -> Result<()> {
        let mut found = 0;
        for (line, number) in lines(self.text).skip(1) {
            let (row, column, value) = self.entry(line, found).ok_or_else(|| {
                let cause = format!(
                    "this is no finite entry of a matrix of {} by {}; write the file again",
                    self.rows, self.columns
                );
                Error::at_line(self.path, number, cause)
            })?;
            add(row, column, value);
            found += 1;
        }
        let promised = self.entries.unwrap_or(self.rows * self.columns);
        let cause = format!(
            "this promises {promised} entries and has {found}; it may be cut short, so copy it again"
        );
        if found == promised { Ok(()) } else { Err(Error::in_file(self.path, cause)) }
    }

    fn entry(&self, line: &str, index: usize) -> Option<(usize, usize, f64)> {
        let mut words = line.split_ascii_whitespace();
        let mut place = || words.next()?.parse::<usize>().ok()?.checked_sub(1);
        let (row, column) = if self.entries.is_some() {
            (place()?, place()?)
        } else {
            (index % self.rows, index / self.rows)
        };
        let value: f64 = if self.is_pattern { 1.0 } else { fast_float2::parse(words.next()?).ok()? };
        // Repeated entries add up, and their sum must stay finite too.
        let is_sound = row < self.rows && column < self.columns && (value.is_nan() || value.abs() < 1e290);
        (is_sound && words.next().is_none()).then_some((row, column, value))
    }
}
