//! Pointing out names and labels that are nearly the same.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::data::wording::some_of;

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
