//! Cutting delimited text into rows and cells.
//!
//! The csv crate reads on one thread and lets a stray opening quote swallow the rest of a file.
//! Here rows are found first, so that they can be parsed side by side, and a quote counts only
//! where it encloses a whole cell.

use std::{borrow::Cow, ops::Range};

use memchr::{memchr, memchr_iter, memchr3};

use crate::data::looks_like_formula;

/// A row's line, from 1, and its place in the text.
pub type RowSpan = (u64, Range<usize>);

/// The place of the quote that closes the cell which `text` opens with a quote.
fn closing_quote(text: &[u8], delimiter: u8) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr(b'"', &text[at..])?;
        if text.get(at + 1) != Some(&b'"') {
            let next = text[at + 1..].iter().find(|&&byte| byte != b' ' || delimiter == b' ');
            return next.is_none_or(|byte| [delimiter, b'\n', b'\r'].contains(byte)).then_some(at);
        }
        at += 2;
    }
}

/// The rows of `text` that hold anything. A line ends with LF, CRLF or CR.
pub fn rows(text: &str, delimiter: u8) -> Vec<RowSpan> {
    let bytes = text.as_bytes();
    let mut rows = Vec::new();
    let (mut start, mut at, mut line, mut quoted_lines) = (0, 0, 1, 0);
    while start < bytes.len() {
        let stop = memchr3(b'\n', b'\r', b'"', &bytes[at..]).map_or(bytes.len(), |found| at + found);
        at = stop + 1;
        if bytes.get(stop) == Some(&b'"') {
            let opens = stop == start || bytes[stop - 1] == delimiter;
            if let Some(length) = opens.then(|| closing_quote(&bytes[stop..], delimiter)).flatten() {
                quoted_lines += memchr_iter(b'\n', &bytes[stop..stop + length]).count() as u64;
                at += length;
            }
            continue;
        }
        if RowCells::new(&text[start..stop], delimiter).any(|cell| !cell.is_empty()) {
            rows.push((line, start..stop));
        }
        at += usize::from(bytes[stop..].starts_with(b"\r\n"));
        line += 1 + std::mem::take(&mut quoted_lines);
        start = at;
    }
    rows
}

/// The cells of one row, without their quotes and surrounding spaces.
#[derive(Clone)]
pub struct RowCells<'a> {
    rest: Option<&'a str>,
    delimiter: u8,
}

impl<'a> RowCells<'a> {
    /// A space as the delimiter stands for any run of spaces and tabs.
    pub(super) fn new(row: &'a str, delimiter: u8) -> Self {
        Self { rest: Some(if delimiter == b' ' { row.trim() } else { row }), delimiter }
    }

    /// Takes the next cell if it is a plain finite number, as nearly all in a large table are.
    #[inline]
    pub(super) fn next_plain_number(&mut self) -> Option<f64> {
        let rest = self.rest?;
        let (number, length) = fast_float2::parse_partial::<f64, _>(rest).ok()?;
        let ends = rest.as_bytes().get(length).is_none_or(|&byte| byte == self.delimiter);
        (ends && number.is_finite()).then(|| {
            self.rest = rest.get(length + 1..);
            number
        })
    }

    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.delimiter || (self.delimiter == b' ' && byte == b'\t')
    }
}

impl<'a> Iterator for RowCells<'a> {
    type Item = Cow<'a, str>;

    fn next(&mut self) -> Option<Self::Item> {
        let rest = self.rest?;
        let rest = if self.delimiter == b' ' { rest.trim_start() } else { rest.trim_start_matches(' ') };
        let quote = rest.starts_with('"').then(|| closing_quote(rest.as_bytes(), self.delimiter)).flatten();
        let from = quote.unwrap_or(0);
        let end = rest[from..].bytes().position(|byte| self.ends_cell(byte)).map(|found| from + found);
        self.rest = end.map(|end| &rest[end + 1..]);
        let cell = quote.map_or(&rest[..end.unwrap_or(rest.len())], |quote| &rest[1..quote]).trim();
        let cell = cell.strip_prefix('\'').filter(|guarded| looks_like_formula(guarded)).unwrap_or(cell);
        Some(if quote.is_some() && cell.contains('"') {
            cell.replace("\"\"", "\"").into()
        } else {
            cell.into()
        })
    }
}

/// The commonest of `values`; the largest on a tie.
pub fn mode(values: impl Iterator<Item = usize>) -> usize {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}

/// The delimiter that cuts the first lines most evenly.
pub fn delimiter(text: &str) -> u8 {
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let lines: Vec<&str> = lines.take(100).collect();
    let widths = |delimiter| -> Vec<usize> {
        let widths = lines.iter().map(|line| RowCells::new(line, delimiter).take(10_000).count());
        widths.filter(|&width| width > 1).collect()
    };
    let evenness = |delimiter| {
        let widths = widths(delimiter);
        let usual = mode(widths.iter().copied());
        // R's header is one cell short.
        let header = usize::from(widths.first() == Some(&(usual.max(1) - 1)));
        (2 * widths.len() >= lines.len()).then(|| header + widths.iter().filter(|&&w| w == usual).count())
    };
    match [b'\t', b';', b',', b' '].map(evenness) {
        [Some(_), ..] => b'\t',
        [_, semicolon @ Some(_), comma, _] if semicolon >= comma => b';',
        [_, _, Some(_), _] => b',',
        [.., Some(_)] => b' ',
        _ => b'\t',
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> Vec<(u64, Vec<String>)> {
        let delimiter = delimiter(text);
        let cells = |span| RowCells::new(&text[span], delimiter).map(Cow::into_owned).collect();
        rows(text, delimiter).into_iter().map(|(line, span)| (line, cells(span))).collect()
    }

    #[test]
    fn quotes_hold_delimiters_and_line_ends() {
        let rows = cut("a,b\r\n,\r\n\"x,\n\"\"y\"\"\" , '=1\r\nc,d");
        assert_eq!(rows[1], (3, vec!["x,\n\"y\"".into(), "=1".into()]));
        assert_eq!(rows[2].0, 5);
    }

    #[test]
    fn a_stray_quote_swallows_nothing() {
        let rows = cut("g1\t\"5 prime\t1\ng2\t\"odd\" name\t2\n");
        assert_eq!(rows[0].1, ["g1", "\"5 prime", "1"]);
        assert_eq!(rows[1].1, ["g2", "\"odd\" name", "2"]);
    }

    #[test]
    fn decimal_commas_and_lists_are_not_delimiters() {
        assert_eq!(delimiter("gene;a;b\ng1;1,5;2,5\ng2;0,1;3,5\n"), b';');
        assert_eq!(delimiter("gene,chr,a\ng1,1;1,2\ng2,2;2;2,3\n"), b',');
        assert_eq!(delimiter("s1  CEU\ns2 YRI\n"), b' ');
    }
}
