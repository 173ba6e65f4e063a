//! The cells of one column of a sheet.

use std::collections::HashSet;

use crate::read::table::Grid;

/// A column, with its numbers in plain notation.
pub struct Values<'a> {
    pub cells: Vec<Option<String>>,
    /// The cells that were taken as missing, though they are none of the usual words for that.
    pub faults: Vec<&'a str>,
    /// A word that keeps what looks like a quantity from being one.
    pub stray: Option<&'a str>,
}

/// A column of numbers reads the same whichever decimal and thousands marks the sheet had.
pub fn read<'a>(grid: &Grid, cells: &[Option<&'a str>]) -> Values<'a> {
    let is_error = |cell: &str| cell.starts_with('#') && cell.ends_with(['!', '?']);
    // Among labels, `Inf` may be the infected and `-` the negative.
    let is_gap = |cell: &str| {
        cell.starts_with('#')
            || cell.starts_with("Err:")
            || cell.parse().is_ok_and(f64::is_infinite)
            || ["-", ".", "?"].contains(&cell)
    };
    let (numbers, others): (Vec<&str>, Vec<&str>) =
        cells.iter().flatten().partition(|cell| grid.number(cell).is_some());
    let distinct = numbers.iter().collect::<HashSet<_>>().len();
    let word = others.iter().copied().find(|cell| !is_gap(cell));
    let is_numeric = word.is_none() && (distinct > 1 || others.is_empty());
    let is_fault = |cell: &&str| is_error(cell) || (is_numeric && is_gap(cell));
    let respell = |cell: &str| match grid.number(cell) {
        Some(number) if is_numeric && cell.parse() != Ok(number) => number.to_string(),
        _ => cell.to_owned(),
    };
    let has_doubtful_mark =
        |word: &&str| word.contains(['.', ',']) && word.replacen(['.', ','], "", 1).parse::<i64>().is_ok();
    Values {
        cells: cells.iter().map(|cell| cell.filter(|cell| !is_fault(cell)).map(respell)).collect(),
        stray: word.filter(|word| (distinct > 2 && numbers.len() > others.len()) || has_doubtful_mark(word)),
        faults: others.into_iter().filter(is_fault).collect(),
    }
}
