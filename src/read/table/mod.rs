//! Tables of measurements: delimited text, spreadsheets, and the formats of expression tools.

mod cells;
mod choice;
mod columns;
mod file;
mod formats;
mod grid;
mod join;
mod layout;
pub(super) mod market;
mod number;
mod profile;
mod samples;
#[cfg(test)]
mod tests;
mod tools;
pub(super) mod workbook;

use std::path::{Path, PathBuf};

pub use cells::RowCells;
pub use grid::Grid;
pub use number::is_missing;
use serde::{Deserialize, Serialize};

use crate::{
    Memory, Result,
    data::{Features, Table},
    params::{default_from_flags, require},
    read::open,
};

/// What a table's content cannot tell.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Tables")]
pub struct TableFormat {
    /// Where a table has its samples [default: columns, unless the first header is `sample`
    /// or the sheet names the rows]
    #[arg(long, value_name = "WHERE")]
    pub samples_in: Option<Orientation>,
    /// The columns that are data, and no others, separated by commas; `*` stands for any text
    /// [default: told from the format or the values]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub sample_columns: Vec<String>,
    /// Columns that hold numbers but are not data, separated by commas; `*` stands for any text
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub annotations: Vec<String>,
}
default_from_flags!(TableFormat);

/// Where a table has its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Orientation {
    /// One sample a row
    Rows,
    /// One sample a column
    Columns,
}

/// What the reader decided, left out or renamed.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    /// Whether the rows were taken for samples.
    pub samples_in_rows: bool,
    /// Whether a file had no header, so that its samples are named after it.
    pub headerless: bool,
    /// The columns that were kept as annotations.
    pub annotations: Vec<String>,
    /// The names given as annotations that no column has.
    pub unknown_annotations: Vec<String>,
    /// The programs whose columns were recognised.
    pub tools: Vec<&'static str>,
    /// How many rows MaxQuant marked as decoys or contaminants.
    pub decoys: usize,
    /// How many features of a 10x folder are not genes.
    pub other_features: usize,
    /// Whether a Matrix Market file lacked a file of names.
    pub unnamed: bool,
    /// The summary rows that were left out.
    pub summaries: Vec<String>,
    /// Which of its three columns was read from each of STAR's files.
    pub strandedness: Vec<&'static str>,
    /// Gene ids that stood more than once.
    pub repeated: Vec<String>,
    /// Gene ids that look like dates.
    pub dates: Vec<String>,
    /// How many genes some of the files lack.
    pub unshared: usize,
}

impl Remarks {
    fn note_layout(&mut self, layout: &layout::Layout, samples_in_rows: bool, annotations: &Table) {
        self.samples_in_rows |= samples_in_rows;
        self.headerless |= layout.names.is_empty();
        self.summaries.clone_from(&layout.summaries);
        self.annotations = annotations.columns.iter().map(|(name, _)| name.clone()).collect();
    }
}

/// Reads tables. Several files give the samples of all, with their genes matched by id.
///
/// ```
/// use popscape::read::table::{TableFormat, read};
///
/// let (counts, _) = read(&["test-data/expression/counts.tsv".into()], &TableFormat::default())?;
/// assert_eq!(counts.samples.len(), 24);
/// # Ok::<(), popscape::Error>(())
/// ```
pub fn read(paths: &[PathBuf], format: &TableFormat) -> Result<(Features, Remarks)> {
    read_within(paths, format, Memory::of_machine())
}

/// [`read`], with a limit on the memory that a sparse matrix may be spread over.
pub fn read_within(paths: &[PathBuf], format: &TableFormat, memory: Memory) -> Result<(Features, Remarks)> {
    require(!paths.is_empty(), "the input", "one file or more")?;
    let content = |path: &PathBuf| {
        let file = market::matrix_file(path)?;
        open::bytes(&file).map(|bytes| (file, bytes))
    };
    from_contents(paths, paths.iter().map(content), format, memory)
}

/// The files that are read for `path`, which may be a 10x folder.
pub fn files_of(path: &Path) -> Vec<PathBuf> {
    let file = market::matrix_file(path).unwrap_or_else(|_| path.to_owned());
    let names = market::name_files(&file);
    [file].into_iter().chain(names.into_iter().flatten()).collect()
}

fn from_contents(
    paths: &[PathBuf],
    contents: impl Iterator<Item = Result<(PathBuf, Vec<u8>)>>,
    format: &TableFormat,
    memory: Memory,
) -> Result<(Features, Remarks)> {
    let mut remarks = Remarks { unknown_annotations: format.annotations.clone(), ..Remarks::default() };
    let mut tables = Vec::new();
    for (content, stem) in contents.zip(join::stems(paths)) {
        let (path, bytes) = content?;
        let mut table = if bytes.starts_with(market::SIGNATURE.as_bytes()) {
            let by_sample = format.samples_in == Some(Orientation::Rows);
            market::read(&path, &open::into_string(bytes), by_sample, memory, &mut remarks)?
        } else {
            file::read(&Grid::parse(&path, bytes)?, format, &stem, &mut remarks)?
        };
        remarks.repeated = join::tell_apart(&mut table.genes);
        tables.push(table);
    }
    join::check_samples(paths, &tables)?;
    let features = join::join(tables, &mut remarks);
    remarks.dates = features.genes.iter().filter(|id| looks_like_date(id)).cloned().collect();
    Ok((features, remarks))
}

/// Whether a spreadsheet may have made this of a symbol such as SEPT2: `2-Sep`, `Sep-02`, `2024-09-02`.
fn looks_like_date(id: &str) -> bool {
    const MONTHS: [&str; 9] = ["feb", "mar", "mrz", "apr", "sep", "oct", "okt", "nov", "dec"];
    if id.len() > 19 || !id.contains(['-', '/', '.']) {
        return false;
    }
    let parts: Vec<&str> = id.split(['-', '/', '.', ' ']).filter(|part| !part.is_empty()).take(3).collect();
    let numbers = parts.iter().filter(|part| part.len() <= 4 && part.parse::<u16>().is_ok()).count();
    let months =
        parts.iter().filter(|part| MONTHS.iter().any(|month| part.eq_ignore_ascii_case(month))).count();
    numbers == 3 || (months == 1 && numbers > 0 && numbers + 1 == parts.len())
}
