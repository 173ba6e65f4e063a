//! PHYLIP alignments: sequential or interleaved, with names of one word or of ten columns.

use std::path::Path;

use crate::{Error, Result, data::Alignment};

/// The numbers of sequences and columns, which one-letter options may follow.
fn sizes(line: &str) -> Option<(usize, usize)> {
    let mut words = line.split_whitespace();
    let sizes = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
    words.all(|word| word.len() == 1 && word.contains(char::is_alphabetic)).then_some(sizes)
}

/// Whether these are the first lines of an alignment: two numbers, then letters.
pub fn is_phylip(lines: &[&str]) -> bool {
    let has_letters = |line: &&str| {
        line.trim_end().ends_with(|last: char| !last.is_ascii_digit()) && !line.trim_end().ends_with("NA")
    };
    lines.first().and_then(|line| sizes(line)).is_some() && lines.iter().skip(1).take(2).any(has_letters)
}

/// Nothing in a file says which of the four forms it has, so the one that fits its sizes is taken.
pub fn read(path: &Path, text: &str) -> Result<Alignment> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let Some((count @ 1.., length)) = lines.next().and_then(sizes) else {
        return Err(Error::in_file(
            path,
            "FASTA begins with `>`, and PHYLIP with its numbers of sequences and columns",
        ));
    };
    let lines: Vec<&str> = lines.collect();
    let forms = [(true, false), (true, true), (false, false), (false, true)];
    let mut readings =
        forms.into_iter().map(|(interleaved, strict)| gather(&lines, count, length, interleaved, strict));
    let fits =
        |read: &Alignment| read.names.len() == count && read.sequences.iter().all(|own| own.len() == length);
    let mut alignment = readings.find(fits).ok_or_else(|| {
        let read = gather(&lines, count, length, true, false);
        let odd = read.names.iter().zip(&read.sequences).find(|(_, own)| own.len() != length);
        let found = match odd.filter(|_| read.names.len() == count) {
            Some((name, own)) => format!("{name} has {}", own.len()),
            None => format!("the file has {}", read.names.len()),
        };
        let cause = format!("this promises {count} sequences of {length} columns, but {found}; the file is cut short, or this line needs correcting");
        Error::at_line(path, 1, cause)
    })?;
    // A full stop repeats the letter of the first sequence.
    let (first, others) = alignment.sequences.split_at_mut(1);
    for letters in others {
        letters
            .iter_mut()
            .zip(&first[0])
            .filter(|(own, _)| **own == b'.')
            .for_each(|(own, first)| *own = *first);
    }
    Ok(alignment)
}

fn gather(lines: &[&str], count: usize, length: usize, interleaved: bool, strict: bool) -> Alignment {
    let (mut names, mut sequences) = (Vec::new(), Vec::<Vec<u8>>::new());
    for (index, &line) in lines.iter().enumerate() {
        let is_new = if interleaved {
            index < count
        } else {
            sequences.last().is_none_or(|last| last.len() >= length)
        };
        let mut letters = line;
        if is_new {
            let line = if strict { line } else { line.trim_start() };
            let end = if strict {
                line.char_indices().nth(10).map(|(at, _)| at)
            } else {
                line.find(char::is_whitespace)
            };
            let (name, rest) = line.split_at(end.unwrap_or(line.len()));
            names.push(name.trim().to_owned());
            sequences.push(Vec::new());
            letters = rest;
        }
        let own = if interleaved { index % count } else { sequences.len() - 1 };
        sequences[own].extend(letters.bytes().filter(|letter| !letter.is_ascii_whitespace()));
    }
    Alignment { names, sequences }
}
