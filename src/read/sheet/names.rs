//! Matching a sheet's names to samples whose names a program has changed.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// The sample, by its index, that each name stands for.
pub type Matches<'a> = HashMap<&'a str, usize>;

/// A way to match `names` to `samples`.
pub type Matcher = for<'a> fn(&[&'a str], &[String]) -> Matches<'a>;

/// The names that are spelled as a sample is.
pub fn exact<'a>(names: &[&'a str], samples: &[String]) -> Matches<'a> {
    let places: HashMap<&str, usize> = samples.iter().map(String::as_str).zip(0..).collect();
    names.iter().filter_map(|&name| Some((name, *places.get(name)?))).collect()
}

/// The exact names, and those that R or a spreadsheet has mangled: `ctl-1` to `ctl.1`, `0h` to `X0h`, `007` to `7`.
pub fn mangled<'a>(names: &[&'a str], samples: &[String]) -> Matches<'a> {
    let key = |name: &str| -> String {
        let name =
            name.strip_prefix('X').filter(|rest| !rest.starts_with(char::is_alphabetic)).unwrap_or(name);
        let name =
            if name.bytes().all(|byte| byte.is_ascii_digit()) { name.trim_start_matches('0') } else { name };
        name.nfc().map(|letter| if letter.is_alphanumeric() { letter } else { '.' }).collect()
    };
    // Mangling makes full stops or underscores; `CD4+` and `CD4-` are two samples.
    let marks = |name: &str| -> Vec<char> { name.nfc().filter(|letter| !letter.is_alphanumeric()).collect() };
    let could_be =
        |a: &str, b: &str| marks(a).into_iter().zip(marks(b)).all(|(a, b)| a == b || "._".contains([a, b]));
    let mut matches = exact(names, samples);
    let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
    let mut is_taken = vec![false; samples.len()];
    matches.values().for_each(|&sample| is_taken[sample] = true);
    (0..samples.len())
        .filter(|&sample| !is_taken[sample])
        .for_each(|sample| by_key.entry(key(&samples[sample])).or_default().push(sample));
    let left = names.iter().filter(|name| !name.is_empty() && !matches.contains_key(*name));
    let pairs = left
        .flat_map(|&name| by_key.get(&key(name)).into_iter().flatten().map(move |&sample| (name, sample)));
    let found = one_to_one(pairs.filter(|&(name, sample)| could_be(name, &samples[sample])).collect());
    matches.extend(found);
    matches
}

/// Names of which one holds the other as whole words, as `aln/ctl_1.sorted.bam` holds `ctl_1`.
pub fn decorated<'a>(names: &[&'a str], samples: &[String]) -> Matches<'a> {
    let own: Vec<&str> = samples.iter().map(String::as_str).collect();
    let mut pairs: Vec<(&str, usize)> =
        held(&own, names).into_iter().map(|(sample, name)| (names[name], sample)).collect();
    pairs.extend(held(names, &own).into_iter().map(|(name, sample)| (names[name], sample)));
    let matches = one_to_one(pairs);
    // A program decorates every name, so a few matches are chance.
    if 2 * matches.len() >= samples.len().min(names.len()) { matches } else { Matches::new() }
}

/// For each of `long`, by index, the longest of `short` that it holds.
fn held(long: &[&str], short: &[&str]) -> Vec<(usize, usize)> {
    // A small number is a replicate or a row number, and is found in any name.
    let is_telling = |(_, name): &(usize, &&str)| name.len() > 3 || name.contains(char::is_alphabetic);
    let mut known: HashMap<Vec<&str>, Vec<usize>> = HashMap::new();
    short
        .iter()
        .enumerate()
        .filter(is_telling)
        .for_each(|(index, name)| known.entry(words(name)).or_default().push(index));
    let longest = |(index, name): (usize, &&str)| {
        let words = words(name);
        let of_length = |length| -> Vec<(usize, usize)> {
            words
                .windows(length)
                .filter_map(|run| known.get(run))
                .flatten()
                .take(8)
                .map(|&other| (index, other))
                .collect()
        };
        (1..=words.len().min(12)).rev().map(of_length).find(|found| !found.is_empty())
    };
    long.iter().enumerate().filter_map(longest).flatten().collect()
}

/// The runs of letters and digits. STAR puts no mark before its suffix.
fn words(name: &str) -> Vec<&str> {
    let name = name.split_once("Aligned").map_or(name, |(own, _)| own);
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words
        .map(|word| word.strip_prefix('X').filter(|rest| rest.starts_with(char::is_numeric)).unwrap_or(word))
        .collect()
}

/// The pairs whose name and sample are in no other pair.
fn one_to_one(mut pairs: Vec<(&str, usize)>) -> Matches<'_> {
    pairs.sort_unstable();
    pairs.dedup();
    let mut claims: HashMap<usize, usize> = HashMap::new();
    pairs.iter().for_each(|&(_, sample)| *claims.entry(sample).or_default() += 1);
    let single = pairs.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() == 1 && claims[&run[0].1] == 1);
    single.map(|run| run[0]).collect()
}
