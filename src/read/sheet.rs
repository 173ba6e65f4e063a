//! Sample sheets, joined to the samples by name.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use unicode_normalization::UnicodeNormalization;

use super::table::{Grid, is_missing};
use crate::{
    Error, Result,
    data::{Table, wording::some_of},
};

/// A sheet's columns, in the order of the data's samples.
#[derive(Clone, Debug)]
pub struct Joined {
    /// Every column but that of the names, as text.
    pub columns: Table,
    /// The samples that the sheet lacks.
    pub absent: Vec<String>,
    /// The sheet's names that are no sample.
    pub strays: Vec<String>,
}

/// Joins a sheet to `samples` by whichever of its columns names most of them.
pub fn join(grid: &Grid, samples: &[String]) -> Result<Joined> {
    let places: HashMap<&str, usize> = samples.iter().map(String::as_str).zip(0..).collect();
    let first = grid.header_row();
    let rows = (first..grid.len()).filter(|&row| row == first || !grid.is_remark(row));
    let mut rows: Vec<(usize, Vec<Cow<str>>)> = rows.map(|row| (row, grid.cells(row).collect())).collect();
    let key = key_column(&rows, &places).ok_or_else(|| no_match(grid, &rows, samples))?;
    let names = if is_header(&rows, key, &places) {
        rows.remove(0);
        grid.names(first)
    } else {
        let width = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
        (0..width).map(|column| if column == key { "sample" } else { "group" }.to_owned()).collect()
    };

    let mut sources: Vec<Option<&[Cow<str>]>> = vec![None; samples.len()];
    let mut strays = Vec::new();
    for (row, cells) in &rows {
        if cells.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
            let cause = format!(
                "this line has more cells than the header's {}; quote any cell that holds the delimiter",
                names.len()
            );
            return Err(grid.error(*row, cause));
        }
        let name = cell(cells, key);
        match places.get(name).map(|&sample| sources[sample].replace(cells)) {
            Some(Some(earlier)) if earlier != cells => {
                return Err(grid
                    .error(*row, format!("the sample `{name}` has an earlier row that differs; keep one")));
            }
            None if !name.is_empty() => strays.push(name.to_owned()),
            _ => {}
        }
    }

    let mut columns = Table::default();
    for (column, name) in names.iter().enumerate().filter(|&(column, _)| column != key) {
        let cells: Vec<Option<&str>> = sources
            .iter()
            .map(|cells| Some(cell((*cells)?, column)).filter(|cell| !is_missing(cell)))
            .collect();
        if !name.is_empty() || (column > key && cells.iter().any(Option::is_some)) {
            let name = columns.unused_name(if name.is_empty() { "note" } else { name });
            columns = columns.optional_text(name, in_plain_notation(grid, &cells));
        }
    }
    let absent = samples.iter().zip(&sources).filter(|(_, source)| source.is_none());
    Ok(Joined { columns, absent: absent.map(|(sample, _)| sample.clone()).collect(), strays })
}

type Rows<'a> = [(usize, Vec<Cow<'a, str>>)];

fn cell<'a>(cells: &'a [Cow<str>], column: usize) -> &'a str {
    cells.get(column).map_or("", |cell| cell)
}

/// The column that names most samples; the first on a tie.
fn key_column(rows: &Rows, places: &HashMap<&str, usize>) -> Option<usize> {
    let cells = rows.iter().flat_map(|(_, cells)| cells.iter().enumerate());
    let matches: HashSet<(usize, usize)> =
        cells.filter_map(|(column, cell)| Some((column, *places.get(&**cell)?))).collect();
    let mut counts = vec![0; matches.iter().map(|(column, _)| column + 1).max()?];
    matches.iter().for_each(|&(column, _)| counts[column] += 1);
    (0..counts.len()).rev().max_by_key(|&column| counts[column])
}

/// The first row is data if it names a sample, or if its other cells all recur below, as groups do.
fn is_header(rows: &Rows, key: usize, places: &HashMap<&str, usize>) -> bool {
    let first = &rows[0].1;
    let recurs = |column| rows[1..].iter().any(|(_, cells)| cell(cells, column) == cell(first, column));
    let others_recur = first.len() > 1 && (0..first.len()).filter(|&column| column != key).all(recurs);
    !places.contains_key(cell(first, key)) && !others_recur
}

/// A column of numbers reads the same whichever decimal and thousands marks the sheet had.
fn in_plain_notation(grid: &Grid, cells: &[Option<&str>]) -> Vec<Option<String>> {
    let is_numeric = cells.iter().flatten().all(|cell| grid.number(cell).is_some());
    let respell = |cell: &str| match grid.number(cell) {
        Some(number) if is_numeric && cell.parse() != Ok(number) => number.to_string(),
        _ => cell.to_owned(),
    };
    cells.iter().map(|cell| cell.map(respell)).collect()
}

fn no_match(grid: &Grid, rows: &Rows, samples: &[String]) -> Error {
    let names: Vec<String> = rows.iter().map(|(_, cells)| cell(cells, 0).to_owned()).collect();
    let cause = format!(
        "no name in this sheet is a sample of the data. The sheet has {}; the data has {}. The names must be spelled alike",
        some_of(&names),
        with_near_matches(samples, &names)
    );
    Error::in_file(grid.path(), cause)
}

/// The first few of `names`, each with the candidate that it most resembles: `s_1 (S-1?), s_2`.
pub fn with_near_matches(names: &[String], candidates: &[String]) -> String {
    let simplified = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let likeness =
        |a: &str, b: &str| match (a.trim_start_matches(['x', '0']), b.trim_start_matches(['x', '0'])) {
            (a, b) if a == b => 1.0,
            (a, b) if a.len().min(b.len()) >= 2 && (a.contains(b) || b.contains(a)) => 0.9,
            (a, b) if a.len().max(b.len()) <= 200 => strsim::normalized_damerau_levenshtein(a, b),
            _ => 0.0,
        };
    let describe = |(index, name): (usize, &String)| {
        let simple = simplified(name);
        let scored = candidates.iter().rev().map(|other| (likeness(&simple, &simplified(other)), other));
        match (index < 5).then(|| scored.max_by(|a, b| a.0.total_cmp(&b.0))).flatten() {
            Some((score, other)) if score >= 0.7 => format!("{name} ({other}?)"),
            _ => name.clone(),
        }
    };
    some_of(names.iter().enumerate().map(describe))
}

/// Two values that differ only in case, spacing, a final full stop or Unicode form, if there are any.
pub fn lookalikes(cells: &[Option<String>]) -> Option<[&str; 2]> {
    let mut spellings: HashMap<String, &str> = HashMap::new();
    cells.iter().flatten().find_map(|cell| {
        let letters = cell.trim_end_matches('.').nfkc().filter(|c| !c.is_whitespace() && !c.is_control());
        let first = *spellings.entry(letters.flat_map(char::to_lowercase).collect()).or_insert(cell);
        (first != cell).then_some([first, cell])
    })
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
            let Joined { columns, absent, strays } = joined(dress).unwrap();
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
