//! The lines of a PHYLIP matrix, parsed on all threads while the next stretch is read.

use std::{io::Read, path::Path};

use rayon::prelude::*;

use crate::{
    Error, Result,
    read::open::{self, Stream},
};

/// Stretches begin small, for small files, and grow to the larger size.
const FIRST_STRETCH: usize = 8 << 10;
const STRETCH: usize = 8 << 20;

/// A line that is not blank.
pub struct Line<'a> {
    /// From 1.
    pub number: u64,
    pub text: &'a [u8],
    /// The words at its end that are numbers.
    pub values: Vec<f32>,
    /// Where those words begin.
    pub values_at: usize,
}

impl<'a> Line<'a> {
    fn parse(number: u64, text: &'a [u8]) -> Self {
        let (mut values, mut values_at, mut at) = (Vec::with_capacity(text.len() / 8), 0, 0);
        while at < text.len() {
            if text[at].is_ascii_whitespace() {
                at += 1;
            } else if let Some((value, length)) = number_at_start(&text[at..]) {
                values.push(value);
                at = super::decimals::extend(&mut values, text, at + length + 1, length);
            } else {
                at += word_length(&text[at..]);
                values.clear();
                values_at = at;
            }
        }
        Self { number, text, values, values_at }
    }

    /// Takes the first `count` values for words of a name, and returns their text.
    pub fn shift(&mut self, count: usize) -> &'a [u8] {
        let start = self.values_at;
        for _ in self.values.drain(..count) {
            let rest = self.text[self.values_at..].trim_ascii_start();
            self.values_at = self.text.len() - rest.len() + word_length(rest);
        }
        &self.text[start..self.values_at]
    }

    /// Strict PHYLIP gives a name ten columns, and the first distance may touch it. That is told from
    /// a long name such as `GCF_000005845.2` by having several decimals, as many as the next distance.
    pub fn split_strict_name(&mut self) {
        const WIDTH: usize = 10;
        let decimals = |word: &[u8]| word.iter().rev().position(|&byte| byte == b'.');
        let Some(word) = self.text.get(WIDTH..self.values_at) else { return };
        let next = self.text[self.values_at..].trim_ascii_start();
        let is_like_next = next.is_empty() || decimals(word) == decimals(&next[..word_length(next)]);
        let is_long = decimals(word) > Some(1) || (word.len() == 3 && !self.text[WIDTH - 1].is_ascii_digit());
        let touches = !self.text[WIDTH - 1].is_ascii_whitespace() && decimals(word).is_some();
        if let Some((value, _)) = number_at_start(word).filter(|&(_, length)| length == word.len())
            && touches
            && is_like_next
            && is_long
        {
            self.values.insert(0, value);
            self.values_at = WIDTH;
        }
    }

    /// What stands before the values.
    pub fn name(&self) -> String {
        open::into_string(self.text[..self.values_at].trim_ascii().to_vec())
    }
}

fn word_length(text: &[u8]) -> usize {
    text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len())
}

/// The first word's value and length, if it is a number.
#[inline]
fn number_at_start(text: &[u8]) -> Option<(f32, usize)> {
    let missing = || text.starts_with(b"NA").then_some((f32::NAN, 2));
    let number =
        fast_float2::parse_partial::<f64, _>(text).ok().map(|(value, length)| (value as f32, length));
    number.or_else(missing).filter(|&(_, length)| text.get(length).is_none_or(u8::is_ascii_whitespace))
}

/// Hands the lines of `stream` to `each`, in order, some megabytes at a time.
pub fn for_each_batch(
    path: &Path,
    mut stream: Stream,
    mut each: impl FnMut(Vec<Line>) -> Result<()> + Send,
) -> Result<()> {
    let (mut current, mut next, mut lines_before) = (Vec::new(), Vec::new(), 0);
    let mut ended = refill(&mut stream, &mut current, &[]).map_err(Error::io(path))?;
    while !ended {
        // A CR at the very end may be half of a CRLF.
        let whole = memchr::memrchr(b'\n', &current)
            .or_else(|| memchr::memrchr(b'\r', &current[..current.len() - 1]));
        let (lines, rest) = current.split_at(whole.map_or(0, |end| end + 1));
        let (read, parsed) =
            rayon::join(|| refill(&mut stream, &mut next, rest), || each(parse(lines, &mut lines_before)));
        parsed?;
        ended = read.map_err(Error::io(path))?;
        std::mem::swap(&mut current, &mut next);
    }
    each(parse(&current, &mut lines_before))
}

/// Fills `buffer` with `rest` and then more of the stream, and says whether the stream has ended.
fn refill(stream: &mut Stream, buffer: &mut Vec<u8>, rest: &[u8]) -> std::io::Result<bool> {
    buffer.resize((32 * buffer.len()).clamp(FIRST_STRETCH, STRETCH).max(2 * rest.len()), 0);
    buffer[..rest.len()].copy_from_slice(rest);
    let mut filled = rest.len();
    while filled < buffer.len() {
        match stream.read(&mut buffer[filled..])? {
            0 => {
                buffer.truncate(filled);
                return Ok(true);
            }
            more => filled += more,
        }
    }
    Ok(false)
}

fn parse<'a>(text: &'a [u8], lines_before: &mut u64) -> Vec<Line<'a>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for end in memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]) {
        if !text[start..end].trim_ascii_start().is_empty() {
            lines.push((*lines_before + 1, &text[start..end]));
        }
        *lines_before += u64::from(end < text.len() && !text[end..].starts_with(b"\r\n"));
        start = end + 1;
    }
    lines.into_par_iter().map(|(number, text)| Line::parse(number, text)).collect()
}
