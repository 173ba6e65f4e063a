//! Which rows of a file are the header, the data, and text about the columns.

use super::Grid;
use crate::{Error, Result, data::wording::count};

/// The parts of a table.
pub struct Layout {
    /// The name of each column; `None` if there is no header.
    pub names: Option<Vec<String>>,
    /// The number of columns.
    pub width: usize,
    /// The column of ids.
    pub ids: usize,
    /// How many leading columns the format declares not to be data.
    pub declared: usize,
    /// The rows of data.
    pub body: Vec<usize>,
    /// Rows that describe the columns, such as `EWEIGHT`.
    pub descriptions: Vec<usize>,
    /// The names of the summary rows that were left out.
    pub summaries: Vec<String>,
}

impl Layout {
    pub fn of(grid: &Grid) -> Result<Self> {
        let layout = if ["#1.2", "#1.3"].contains(&&*grid.cell(0, 0).replace(',', ".")) {
            Self::gct(grid)?
        } else if let Some(begin) = find_row(grid, "!series_matrix_table_begin") {
            Self::series_matrix(grid, begin)?
        } else {
            Self::plain(grid)
        };
        if layout.body.is_empty() {
            return Err(Error::in_file(grid.path(), "the table has no rows of data"));
        }
        Ok(layout)
    }

    fn plain(grid: &Grid) -> Self {
        let first = grid.header_row();
        if is_header(grid, first) {
            Self::with_rows(grid, Some(first), first + 1..grid.len())
        } else {
            Self::with_rows(grid, None, first..grid.len())
        }
    }

    /// The second line gives the numbers of genes and samples and, from 1.3 on, of their annotations.
    fn gct(grid: &Grid) -> Result<Self> {
        let sizes = (grid.len() > 2).then(|| grid.cells(1).map_while(|cell| cell.parse::<u32>().ok()));
        let sizes: Vec<usize> = sizes.into_iter().flatten().map(|size| size as usize).collect();
        let (genes, samples, about_genes, about_samples) = match sizes[..] {
            [genes, samples] => (genes, samples, 1, 0),
            [genes, samples, about_genes, about_samples] => (genes, samples, about_genes, about_samples),
            _ => {
                return Err(Error::at_line(
                    grid.path(),
                    2,
                    "a GCT file gives its numbers of rows and columns here",
                ));
            }
        };
        let body = grid.len().min(3 + about_samples);
        let found = (grid.len() - body, grid.used_width(2).saturating_sub(1 + about_genes));
        if found != (genes, samples) {
            let cause = format!(
                "this promises {} and {}, but the file has {} and {}; it is cut short, or this line needs correcting",
                count(genes, "gene"),
                count(samples, "sample"),
                found.0,
                found.1
            );
            return Err(grid.error(1, cause));
        }
        let layout = Self::with_rows(grid, Some(2), body..grid.len());
        Ok(Self { declared: 1 + about_genes, descriptions: (3..body).collect(), ..layout })
    }

    fn series_matrix(grid: &Grid, begin: usize) -> Result<Self> {
        let end = find_row(grid, "!series_matrix_table_end").filter(|&end| end > begin).ok_or_else(|| {
            grid.error(
                grid.len() - 1,
                "the series matrix is cut short before its end line; download it again",
            )
        })?;
        if end <= begin + 2 {
            let cause = "the table of this GEO series matrix is empty, as is usual for sequencing; \
                         use the counts among the series' supplementary files";
            return Err(grid.error(begin, cause));
        }
        let wanted = ["!Sample_title", "!Sample_source_name", "!Sample_characteristics"];
        let describes = |&row: &usize| wanted.iter().any(|start| grid.cell(row, 0).starts_with(start));
        let layout = Self::with_rows(grid, Some(begin + 1), begin + 2..end);
        Ok(Self { descriptions: (0..begin).filter(describes).collect(), ..layout })
    }

    fn with_rows(grid: &Grid, header: Option<usize>, rows: std::ops::Range<usize>) -> Self {
        let mut names = header.map(|row| grid.names(row));
        let filled = rows.clone().take(50).map(|row| grid.used_width(row)).max().unwrap_or(0);
        let mut width = filled;
        if let Some(names) = &mut names {
            let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
            names.truncate(named.max(filled));
            width = names.len();
        }
        let position =
            |wanted: &str| names.iter().flatten().position(|name| name.eq_ignore_ascii_case(wanted));
        let ids = usize::from(position("GID") == Some(0) && position("GWEIGHT").is_some());
        let declared = position("GWEIGHT")
            .filter(|&column| column <= 8 && column + 1 < width)
            .map_or(0, |column| column + 1);
        let (mut body, mut descriptions, mut summaries) = (Vec::new(), Vec::new(), Vec::new());
        for row in rows {
            let first = grid.cell(row, 0);
            if ["EWEIGHT", "EORDER"].iter().any(|name| first.eq_ignore_ascii_case(name)) {
                descriptions.push(row);
            } else if is_summary(&first) {
                summaries.push(first.into_owned());
            } else if !(grid.is_remark(row) || (ids == 1 && TREEVIEW_ROWS.contains(&&*first))) {
                body.push(row);
            }
        }
        while body.pop_if(|row| is_footnote(grid, *row)).is_some() {}
        Self { names, width, ids, declared, body, descriptions, summaries }
    }
}

const TREEVIEW_ROWS: [&str; 3] = ["AID", "FGCOLOR", "BGCOLOR"];

fn find_row(grid: &Grid, first: &str) -> Option<usize> {
    grid.cell(0, 0).starts_with('!').then(|| (0..grid.len()).find(|&row| grid.cell(row, 0) == first))?
}

fn is_footnote(grid: &Grid, row: usize) -> bool {
    grid.cell(row, 0).contains(' ') && grid.used_width(row) == 1
}

/// The rows in which HTSeq and STAR count unassigned reads, and a spreadsheet's sums.
fn is_summary(id: &str) -> bool {
    const NAMES: [&str; 12] = [
        "N_unmapped",
        "N_multimapping",
        "N_noFeature",
        "N_ambiguous",
        "no_feature",
        "ambiguous",
        "too_low_aQual",
        "not_aligned",
        "alignment_not_unique",
        "total",
        "totals",
        "grand total",
    ];
    id.starts_with("__") || NAMES.iter().any(|name| id.eq_ignore_ascii_case(name))
}

/// Whether the first row names the columns. Names can be numbers, such as times or sample numbers.
fn is_header(grid: &Grid, row: usize) -> bool {
    let numbers = |row| -> Vec<Option<f64>> { grid.cells(row).map(|cell| grid.number(&cell)).collect() };
    let Some(below) = (row + 1 < grid.len()).then(|| numbers(row + 1)) else { return true };
    let cells = numbers(row);
    let is_number = |cell: &Option<f64>| cell.is_some_and(|x| !x.is_nan());
    let has_word_over_number =
        cells.iter().zip(&below).any(|(cell, below)| cell.is_none() && is_number(below));
    let is_all_words = cells.iter().skip(1).all(Option::is_none);
    let counts_up =
        cells.len() > 4 && cells[1..].is_sorted_by(|a, b| a < b && b.is_some_and(|b| b.fract() == 0.0));
    let is_one_short = cells.len() + 1 == below.len();
    let has_names = has_word_over_number || is_all_words || counts_up || is_one_short;
    !is_summary(&grid.cell(row, 0)) && (has_names || heads_ids(grid, row))
}

/// Whether a row's first cell is a heading for the ids below it, rather than one of them.
fn heads_ids(grid: &Grid, row: usize) -> bool {
    const WORDS: [&str; 13] = [
        "",
        "gene",
        "genes",
        "geneid",
        "id",
        "name",
        "probe",
        "sample",
        "orf",
        "symbol",
        "feature",
        "time",
        "transcript",
    ];
    let corner = grid.cell(row, 0).to_lowercase();
    let has_digit = |row| grid.cell(row, 0).contains(|letter: char| letter.is_ascii_digit());
    let is_unlike_ids = row + 20 < grid.len() && (row + 1..=row + 20).all(has_digit);
    !has_digit(row) && (is_unlike_ids || corner.split(['_', '.', ' ', '#']).any(|word| WORDS.contains(&word)))
}
