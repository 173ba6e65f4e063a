//! The lines of a text file that is too large to hold, one at a time.

use std::path::Path;

use super::source::Source;
use crate::{Error, Result};

pub(super) struct Lines<'a> {
    source: Source<'a>,
    text: Vec<u8>,
    /// Where the next line starts.
    start: usize,
    number: u64,
    after_return: bool,
}

impl<'a> Lines<'a> {
    /// The lines of the file of which `head` is the beginning.
    pub fn new(source: Source<'a>, head: Vec<u8>) -> Self {
        Self { source, text: head, start: 0, number: 0, after_return: false }
    }

    pub fn path(&self) -> &'a Path {
        self.source.path
    }

    /// An error on the line that was given last.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::at_line(self.source.path, self.number, cause)
    }

    /// The next line that is not blank, whatever ends it.
    pub fn next_line(&mut self) -> Result<Option<String>> {
        let mut searched = self.start;
        loop {
            let end = match memchr::memchr2(b'\n', b'\r', &self.text[searched..]) {
                Some(length) => searched + length,
                None => {
                    self.text.drain(..std::mem::take(&mut self.start));
                    searched = self.text.len();
                    if self.source.append_to(&mut self.text)? {
                        continue;
                    } else if self.text.is_empty() {
                        return Ok(None);
                    }
                    self.text.push(b'\n');
                    searched
                }
            };
            let line = &self.text[self.start..end];
            let completes_crlf = self.after_return && line.is_empty() && self.text[end] == b'\n';
            self.number += u64::from(!completes_crlf);
            (self.start, searched, self.after_return) = (end + 1, end + 1, self.text[end] == b'\r');
            if !line.trim_ascii().is_empty() {
                return Ok(Some(String::from_utf8_lossy(line.trim_ascii()).into_owned()));
            }
        }
    }
}

/// The lines of a small file that are neither blank nor comments, each with its number.
pub(super) fn numbered(text: &str) -> impl Iterator<Item = (&str, u64)> {
    text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
}

/// The fields of a line that should have `wanted` of them or more. With tabs between them, they may
/// hold spaces.
pub(super) fn split_fields<'a>(line: &'a str, wanted: usize, fields: &mut Vec<&'a str>) {
    fields.clear();
    fields.extend(line.split('\t').map(str::trim));
    if fields.len() < wanted || fields.contains(&"") {
        fields.clear();
        fields.extend(line.split_ascii_whitespace());
    }
}

/// A position, which may be negative.
pub(super) fn position(text: &str) -> std::result::Result<i64, String> {
    // R writes 100000 as 1e+05.
    let scientific = || text.parse::<f64>().ok().filter(|x| x.fract() == 0.0).map(|x| x as i64);
    text.parse()
        .ok()
        .or_else(scientific)
        .ok_or_else(|| format!("the position `{text}` is not a whole number"))
}
