//! Alignments: FASTA or PHYLIP.

mod phylip;

use std::{collections::HashSet, path::Path};

use bio::io::fasta;

pub(super) use self::phylip::is_phylip;
use super::open;
use crate::{
    Error, Result,
    data::{Alignment, wording::count},
};

/// Reads an alignment. A sequence's name is the first word of its header, or the whole header if
/// `whole_names` is set or first words repeat. Also says whether any header was cut short.
pub fn read(path: &Path, whole_names: bool) -> Result<(Alignment, bool)> {
    let mut bytes = open::bytes(path)?;
    bytes.iter_mut().for_each(|byte| *byte = if *byte == b'\r' { b'\n' } else { *byte });
    let text = open::into_string(bytes);
    let (alignment, shortened) = match text.trim_start() {
        text if text.starts_with('>') => fasta(path, text, whole_names)?,
        text => (phylip::read(path, text)?, false),
    };
    check(&alignment).map_err(|cause| Error::in_file(path, cause))?;
    Ok((alignment, shortened))
}

fn fasta(path: &Path, text: &str, whole_names: bool) -> Result<(Alignment, bool)> {
    let (mut headers, mut sequences) = (Vec::new(), Vec::new());
    for record in fasta::Reader::from_bufread(text.as_bytes()).records() {
        let record = record.map_err(|cause| Error::in_file(path, format!("this is not FASTA: {cause}")))?;
        headers.push(format!("{} {}", record.id(), record.desc().unwrap_or_default()).trim().to_owned());
        let mut letters = record.seq().to_vec();
        if letters.contains(&b' ') || letters.contains(&b'\t') {
            letters.retain(|letter| !letter.is_ascii_whitespace());
        }
        sequences.push(letters);
    }
    // bio takes a record with neither name nor letters for the end of the file.
    if headers.len() < memchr::memmem::find_iter(text.as_bytes(), b"\n>").count() + 1 {
        return Err(Error::in_file(path, format!("sequence {} has no name or letters", headers.len() + 1)));
    }

    let first_word = |header: &String| header.split_whitespace().next().unwrap_or_default().to_owned();
    let words: Vec<String> = headers.iter().map(first_word).collect();
    let shortened = !whole_names && words != headers && repeated(&words).is_none();
    Ok((Alignment { names: if shortened { words } else { headers }, sequences }, shortened))
}

/// The first name that stands twice.
pub(super) fn repeated(names: &[String]) -> Option<&String> {
    let mut seen = HashSet::new();
    names.iter().find(|&name| !seen.insert(name))
}

fn check(Alignment { names, sequences }: &Alignment) -> std::result::Result<(), String> {
    if let Some(index) = names.iter().position(String::is_empty) {
        return Err(format!("sequence {} has no name", index + 1));
    }
    if let Some(name) = repeated(names) {
        return Err(format!("two sequences are named {name}; rename one"));
    }
    let is_known =
        |letter: &u8| letter.is_ascii_alphabetic() | matches!(letter, b'-' | b'?' | b'*' | b'.' | b'~');
    for (name, letters) in names.iter().zip(sequences) {
        if letters.len() != sequences[0].len() {
            let (own, first) = (count(letters.len(), "column"), count(sequences[0].len(), "column"));
            return Err(format!(
                "{name} has {own} and {} has {first}; align the sequences first, with MAFFT or MUSCLE",
                names[0]
            ));
        }
        // Without a short circuit, the test of a sequence is vectorised.
        if !letters.iter().fold(true, |known, letter| known & is_known(letter)) {
            let column = letters.iter().take_while(|letter| is_known(letter)).count();
            let sign = letters[column].escape_ascii();
            return Err(format!("{name} has `{sign}` in column {}, which is no letter or gap", column + 1));
        }
    }
    Ok(())
}
