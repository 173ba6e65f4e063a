//! Putting samples in the order of their times, doses or the like.

use std::cmp::Ordering;

use crate::{
    Result,
    data::{SampleOrder, Sheet, stats::distinct},
};

/// The words for lengths of time, with their seconds.
const UNITS: [(&[&str], f64); 5] = [
    (&["s", "sec", "second"], 1.0),
    (&["min", "minute"], 60.0),
    (&["h", "hr", "hour", "hpi"], 3600.0),
    (&["d", "day", "dpi"], 86_400.0),
    (&["w", "wk", "week"], 604_800.0),
];

/// Sorts `samples` by the sheet's `columns`, and then by their groups.
///
/// Numbers ascend, also within words: `30min` comes before `2h`, and `day2` before `day10`. Values
/// without a number come first, in the order of `samples`, and missing ones last.
pub fn sample_order(sheet: &Sheet, columns: &[String], samples: &[String]) -> Result<SampleOrder> {
    let column = |name: &String| sheet.column_for("--order-by", name).map(str::to_owned);
    let columns: Vec<String> = columns.iter().map(column).collect::<Result<_>>()?;
    let cells = columns.iter().chain(&sheet.group_by).filter_map(|column| sheet.cells(column, samples));
    let keys: Vec<Vec<Key>> = cells.map(|cells| keys(&cells)).collect();
    let mut order: Vec<usize> = (0..samples.len()).collect();
    order.sort_by(|&a, &b| {
        let by_column = keys.iter().map(|keys| keys[a].partial_cmp(&keys[b]).unwrap_or(Ordering::Equal));
        by_column.fold(Ordering::Equal, Ordering::then)
    });
    Ok(SampleOrder { columns, samples: order })
}

#[derive(PartialEq, PartialOrd)]
struct Key {
    is_missing: bool,
    has_number: bool,
    /// The place of its words among those of the column, by first appearance.
    words: usize,
    number: Option<f64>,
}

fn keys(cells: &[Option<&str>]) -> Vec<Key> {
    let parts: Vec<(String, Option<f64>)> =
        cells.iter().map(|cell| split(cell.unwrap_or_default())).collect();
    let words = distinct(parts.iter().map(|(words, _)| words)).1;
    let key = |at: usize| Key {
        is_missing: cells[at].is_none(),
        has_number: parts[at].1.is_some(),
        words: words[at],
        number: parts[at].1,
    };
    (0..cells.len()).map(key).collect()
}

/// A cell's words, less any unit of time, and its first number, times that unit.
fn split(cell: &str) -> (String, Option<f64>) {
    if let Some(number) = cell.parse().ok().filter(|x: &f64| x.is_finite()) {
        return (String::new(), Some(number));
    }
    let start = cell.find(|c: char| c.is_ascii_digit()).unwrap_or(cell.len());
    let digits = cell[start..].split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
    let sign = if &cell[..start] == "-" { -1.0 } else { 1.0 };
    let mut number = digits.parse().ok().map(|x: f64| sign * x);
    let around = format!("{} {}", &cell[..start], &cell[start + digits.len()..]).to_lowercase();
    let mut words = String::new();
    for word in around.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let singular = word.strip_suffix('s').unwrap_or(word);
        match (
            UNITS.iter().find(|(names, _)| names.contains(&word) || names.contains(&singular)),
            &mut number,
        ) {
            (Some((_, seconds)), Some(number)) => *number *= seconds,
            _ => words += word,
        }
    }
    // Without a number, `CD+` and `CD-` are two values.
    (if number.is_some() { words } else { cell.to_owned() }, number)
}
