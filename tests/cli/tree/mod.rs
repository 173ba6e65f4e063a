mod alignments;
mod genotypes;
mod matrices;
mod methods;

use std::collections::BTreeMap;

use crate::support::Workspace;

/// The clades of a Newick file with plain names, each as its sorted leaves, with its branch's label.
fn clades(space: &Workspace, file: &str) -> BTreeMap<String, String> {
    let text = space.text(file);
    let (mut open, mut clades) = (vec![Vec::new()], BTreeMap::new());
    for (at, sign) in text.match_indices(['(', ',', ')']) {
        let label = text[at + 1..].split(['(', ',', ')', ':', ';']).next().unwrap();
        match sign {
            "(" => open.push(Vec::from_iter((!label.is_empty()).then_some(label))),
            "," => open.last_mut().unwrap().extend((!label.is_empty()).then_some(label)),
            _ => {
                let mut leaves = open.pop().unwrap();
                leaves.sort_unstable();
                clades.insert(leaves.join(" "), label.to_owned());
                open.last_mut().unwrap().extend(leaves);
            }
        }
    }
    clades
}

/// The cell of a PHYLIP file with plain names.
fn distance(space: &Workspace, file: &str, row: usize, column: usize) -> f64 {
    space
        .text(file)
        .lines()
        .nth(row + 1)
        .unwrap()
        .split_whitespace()
        .nth(column + 1)
        .unwrap()
        .parse()
        .unwrap()
}

#[track_caller]
fn assert_says(messages: &str, expected: &str) {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words(messages).contains(expected), "no `{expected}` in:\n{messages}");
}
