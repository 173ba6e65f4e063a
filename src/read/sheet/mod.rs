//! Sample sheets, joined to the samples by name.

mod names;
mod spelling;
mod values;

use std::{borrow::Cow, path::Path};

use self::names::{Matcher, Matches};
pub use self::spelling::{lookalikes, with_near_matches};
use super::{
    open,
    table::{Grid, is_missing},
};
use crate::{
    Error, Result,
    data::{Sheet, Table, wording::some_of},
};

/// A sheet's columns, in the order of the data's samples.
#[derive(Clone, Debug, Default)]
pub struct Joined {
    /// Every column but that of the names, as text.
    pub columns: Table,
    /// The samples that the sheet lacks.
    pub absent: Vec<String>,
    /// The sheet's names that are no sample.
    pub strays: Vec<String>,
    /// The samples that the sheet spells otherwise, each with that spelling.
    pub respelled: Vec<[String; 2]>,
    /// The columns in which a sample's repeated rows disagree, so that it has no value there.
    pub disagreeing: Vec<String>,
    /// The column and text of each error value or infinity, which was taken as missing.
    pub faults: Vec<[String; 2]>,
    /// The columns of numbers that a word has turned into labels, each with that word.
    pub not_quantities: Vec<[String; 2]>,
}

/// Joins a sheet to `samples` by whichever of its columns names most of them.
pub fn join(grid: &Grid, samples: &[String]) -> Result<Joined> {
    let first = grid.header_row();
    let rows = (first..grid.len()).filter(|&row| row == first || !grid.is_remark(row));
    let rows: Vec<(usize, Vec<Cow<str>>)> = rows.map(|row| (row, grid.cells(row).collect())).collect();
    // Where ids repeat between PLINK's families, a sample is named by both.
    let pairs: Vec<String> =
        rows.iter().map(|(_, cells)| format!("{}_{}", cell(cells, 0), cell(cells, 1))).collect();
    let key = Key::find(&rows, &pairs, samples).ok_or_else(|| no_match(grid, &rows, samples))?;
    let has_header = key.has_header(&rows);
    let names = if has_header { grid.names(first) } else { key.default_names(&rows) };

    let mut joined = Joined::default();
    let mut sources: Vec<Vec<&Row>> = vec![Vec::new(); samples.len()];
    for (row, &name) in rows.iter().zip(&key.names).skip(usize::from(has_header)) {
        if row.1.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
            let cause = format!(
                "this line has more cells than the header's {}; quote any cell that holds the delimiter",
                names.len()
            );
            return Err(grid.error(row.0, cause));
        }
        match key.matches.get(name) {
            Some(&sample) => {
                if sources[sample].is_empty() && name != samples[sample] {
                    joined.respelled.push([samples[sample].clone(), name.to_owned()]);
                }
                sources[sample].push(row);
            }
            None => joined.strays.extend((!name.is_empty()).then(|| name.to_owned())),
        }
    }
    let absent = samples.iter().zip(&sources).filter(|(_, rows)| rows.is_empty());
    joined.absent = absent.map(|(sample, _)| sample.clone()).collect();

    let mut conflict = None;
    for (column, name) in names.iter().enumerate().filter(|&(column, _)| column != key.column) {
        let agreed: Vec<_> = sources.iter().map(|rows| agreed_cell(rows, column)).collect();
        let differing = agreed.iter().zip(samples).find_map(|(cell, sample)| Some((cell.err()?, sample)));
        let cells: Vec<Option<&str>> = agreed.into_iter().map(|cell| cell.unwrap_or_default()).collect();
        let is_filled = cells.iter().any(Option::is_some);
        joined.disagreeing.extend(differing.map(|_| name.clone()));
        conflict = conflict.or(differing.filter(|_| !is_filled));
        let is_kept =
            if name.is_empty() { column > key.column && is_filled } else { is_filled || differing.is_none() };
        if is_kept {
            joined.add(if name.is_empty() { "note" } else { name }, values::read(grid, &cells));
        }
    }
    match conflict.filter(|_| joined.columns.columns.is_empty()) {
        Some((row, name)) => {
            Err(grid.error(row, format!("the sample `{name}` has an earlier row that differs; keep one")))
        }
        None => Ok(joined),
    }
}

impl Joined {
    fn add(&mut self, name: &str, values: values::Values) {
        let name = self.columns.unused_name(name);
        let with_name = |cell: &str| [name.clone(), cell.to_owned()];
        self.faults.extend(values.faults.into_iter().map(with_name));
        self.not_quantities.extend(values.stray.map(with_name));
        self.columns = std::mem::take(&mut self.columns).optional_text(name, values.cells);
    }
}

/// Whether a sheet names the rows of a table rather than its columns, to judge by the table's start.
pub fn names_rows(sheet: &Path, table: &Path) -> bool {
    const HEAD: u64 = 1 << 20;
    let compare = || {
        let sheet = Grid::read(Some(sheet).filter(|sheet| !open::is_stream(sheet))?).ok()?;
        let named =
            |names: &[String]| join(&sheet, names).map_or(0, |joined| names.len() - joined.absent.len());
        let table = Grid::parse(table, open::head(table, HEAD).ok()?).ok()?;
        let header = table.header_row();
        let ids: Vec<String> = (header + 1..table.len()).map(|row| table.cell(row, 0).into_owned()).collect();
        let columns = named(table.names(header).get(1..)?);
        // One name may be that of a column which both have.
        Some(columns < 2 && named(&ids) >= ids.len().div_ceil(2).max(2))
    };
    compare().unwrap_or(false)
}

/// Whether a sheet seems to have a column of groups, as far as can be told without the samples.
pub fn gives_groups(sheet: &Path) -> bool {
    let column = || {
        let grid = Grid::read(Some(sheet).filter(|sheet| !open::is_stream(sheet))?).ok()?;
        let samples: Vec<String> =
            (grid.header_row() + 1..grid.len()).map(|row| grid.cell(row, 0).into_owned()).collect();
        let columns = join(&grid, &samples).ok()?.columns;
        Sheet { samples, columns, group_by: None }.likely_group_column().map(str::to_owned)
    };
    column().is_some()
}

/// A row's place in the grid, and its cells.
type Row<'a> = (usize, Vec<Cow<'a, str>>);

fn cell<'a>(cells: &'a [Cow<str>], column: usize) -> &'a str {
    cells.get(column).map_or("", |cell| cell)
}

/// The value that all of a sample's rows have in a column, or the first row that has another.
fn agreed_cell<'a>(rows: &[&'a Row], column: usize) -> std::result::Result<Option<&'a str>, usize> {
    let mut filled =
        rows.iter().map(|(row, cells)| (*row, cell(cells, column))).filter(|(_, cell)| !is_missing(cell));
    let first = filled.next().map(|(_, cell)| cell);
    filled.find(|&(_, cell)| Some(cell) != first).map_or(Ok(first), |(row, _)| Err(row))
}

/// The column that names the samples.
struct Key<'a> {
    column: usize,
    /// Each row's name.
    names: Vec<&'a str>,
    matches: Matches<'a>,
}

impl<'a> Key<'a> {
    /// The column that names most samples, the first on a tie. Looser matches are tried only as needed.
    fn find(rows: &'a [Row], pairs: &'a [String], samples: &[String]) -> Option<Self> {
        let width = rows.iter().map(|(_, cells)| cells.len()).max()?;
        let best = |matcher: Matcher, with_pairs: bool| {
            let columns = (0..width)
                .map(|column| (column, rows.iter().map(|(_, cells)| cell(cells, column)).collect()));
            let pairs = (with_pairs && width > 2).then(|| (1, pairs.iter().map(String::as_str).collect()));
            let keys = columns.chain(pairs).map(|(column, names): (usize, Vec<&str>)| Self {
                column,
                matches: matcher(&names, samples),
                names,
            });
            keys.filter(|key| !key.matches.is_empty()).min_by_key(|key| std::cmp::Reverse(key.matches.len()))
        };
        let is_complete = |key: &Self| key.matches.len() >= samples.len().min(rows.len());
        best(names::exact, true)
            .filter(is_complete)
            .or_else(|| best(names::mangled, true))
            .or_else(|| best(names::decorated, false))
    }

    /// The first row is data if it names a sample, or if its other cells recur below, as groups do.
    fn has_header(&self, rows: &[Row]) -> bool {
        let first = &rows[0].1;
        let recurs = |column| rows[1..].iter().any(|(_, cells)| cell(cells, column) == cell(first, column));
        // PLINK often has a sample's name as its family's too.
        let names_twice = first.len() > 2 && !first[0].is_empty() && first[0] == first[1];
        let others_recur =
            first.len() > 1 && (0..first.len()).filter(|&column| column != self.column).all(recurs);
        !self.matches.contains_key(self.names[0]) && !others_recur && !names_twice
    }

    /// With no header, the columns are groups, but for the first two of PLINK's FID, IID and cluster.
    fn default_names(&self, rows: &[Row]) -> Vec<String> {
        let width = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
        let is_plink =
            width > 2 && (self.column == 1 || rows.iter().all(|(_, cells)| cell(cells, 0) == cell(cells, 1)));
        (0..width).map(|column| if is_plink && column < 2 { "FID" } else { "group" }.to_owned()).collect()
    }
}

fn no_match(grid: &Grid, rows: &[Row], samples: &[String]) -> Error {
    let names: Vec<String> = rows.iter().map(|(_, cells)| cell(cells, 0).to_owned()).collect();
    let cause = format!(
        "no name in this sheet is a sample of the data. The sheet has {}; the data has {}. The names must be spelled alike",
        some_of(&names),
        with_near_matches(samples, &names)
    );
    Error::in_file(grid.path(), cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(text: &str) -> Result<Joined> {
        join(&Grid::parse("sheet".as_ref(), text.into())?, &["s1", "s2", "s_3"].map(String::from))
    }

    #[test]
    fn every_dress_of_a_sheet_reads_the_same() {
        let expected = Table::default().optional_text("group", [Some("A"), Some("B"), None]);
        for dress in [
            "id,group\ns2,B\ns9,A\ns1,A\n",
            "s1  A\ns2\tB\ns9 A\n",
            "s9\tA\ns1\tA\ns2\tB\ns1\tA\n",
            "My samples;\n\ngroup;name\nA; s1\nB;s2\nA;s9\n",
            "\"\",\"id\",\"group\"\n\"1\",\"s1\",\"A\"\n\"2\",\"s2\",\"B\"\n\"3\",\"s9\",NA\n",
        ] {
            let Joined { columns, absent, strays, .. } = joined(dress).unwrap();
            assert_eq!(
                (&columns, absent, strays),
                (&expected, vec!["s_3".into()], vec!["s9".into()]),
                "{dress}"
            );
        }
    }

    #[test]
    fn numbers_lose_their_regional_marks_and_codes_keep_their_zeros() {
        let columns = joined("id;dose;code\ns1;0,5;007\ns2;1.234,5;1\ns_3;2;2\n").unwrap().columns;
        assert_eq!(
            columns,
            Table::default().text("dose", ["0.5", "1234.5", "2"]).text("code", ["007", "1", "2"])
        );
    }

    #[test]
    fn a_sheet_that_does_not_fit_is_refused_with_the_cause() {
        assert!(joined("id,group\nS-3,A\n").unwrap_err().to_string().contains("s_3 (S-3?)"));
        assert!(joined("id,group\ns1,A\ns1,B\n").unwrap_err().to_string().contains("line 3"));
    }
}
