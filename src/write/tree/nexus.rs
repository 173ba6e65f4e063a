//! Nexus, with the comments from which FigTree takes colours and labels.

use std::io::{self, Write};

use super::{Colouring, newick};
use crate::data::Tree;

/// Writes a tree. The first of `colourings` colours the names and the last the branches, where all
/// the leaves under a branch agree. Each also becomes an attribute of the leaves.
pub fn write(out: &mut dyn Write, tree: &Tree, colourings: &[Colouring]) -> io::Result<()> {
    writeln!(out, "#NEXUS\nbegin taxa;\n\tdimensions ntax={};\n\ttaxlabels", tree.names.len())?;
    for (leaf, name) in tree.names.iter().enumerate() {
        let colour = colourings.first().and_then(|by| Some(colour(by, by.groups.labels[leaf]?)));
        writeln!(out, "\t{}{}", word(name), comment(colour))?;
    }
    writeln!(out, ";\nend;\n\nbegin trees;\n\ttranslate")?;
    for (leaf, name) in tree.names.iter().enumerate() {
        let comma = if leaf + 1 < tree.names.len() { "," } else { "" };
        writeln!(out, "\t\t{} {}{comma}", leaf + 1, word(name))?;
    }
    write!(out, "\t;\n\ttree tree1 = [&{}] ", if tree.rooted { 'R' } else { 'U' })?;

    let branches = colourings
        .last()
        .map(|by| (by, tree.fold_up(|leaf| by.groups.labels[leaf], |a, b| a.filter(|_| a == b))));
    newick::write_labelled(out, tree, |node| {
        let colour = branches.as_ref().and_then(|(by, groups)| Some(colour(by, groups[node]?)));
        if node < tree.names.len() {
            let attributes = colourings.iter().filter_map(|by| attribute(by, node));
            format!("{}{}", node + 1, comment(attributes.chain(colour)))
        } else {
            let support = newick::percent(tree, node).map(|percent| format!("support={percent}"));
            comment(support.into_iter().chain(colour))
        }
    })?;
    writeln!(out, "end;")
}

/// Nexus takes more signs for punctuation than Newick does, and a bare underscore for a space.
fn word(name: &str) -> String {
    let is_plain = name.starts_with(char::is_alphabetic) && name.chars().all(char::is_alphanumeric);
    if is_plain { name.to_owned() } else { newick::in_quotes(name) }
}

fn colour(by: &Colouring, group: usize) -> String {
    format!("!color={}", by.colours[group])
}

/// A comment has no way to escape the signs that end it or its values, so those become spaces.
fn attribute(by: &Colouring, leaf: usize) -> Option<String> {
    let name = &by.groups.names[by.groups.labels[leaf]?];
    Some(format!("{}=\"{}\"", by.title, super::on_one_line(name).replace(['"', '[', ']', ',', ';'], " ")))
}

fn comment(attributes: impl IntoIterator<Item = String>) -> String {
    let attributes: Vec<String> = attributes.into_iter().collect();
    if attributes.is_empty() { String::new() } else { format!("[&{}]", attributes.join(",")) }
}
