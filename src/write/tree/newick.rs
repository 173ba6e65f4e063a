//! Newick, with bootstrap percentages as the labels of inner nodes.

use std::io::{self, Write};

use crate::data::Tree;

/// Writes a tree on one line.
///
/// ```
/// use popscape::{data::{Dendrogram, Leaves, Merge}, write::tree::newick};
///
/// let dendrogram = Dendrogram { merges: vec![Merge { left: 0, right: 1, height: 1.0 }] };
/// let mut text = Vec::new();
/// newick::write(&mut text, &dendrogram.to_tree(vec!["a".into(), "O'Hara 2".into()], Leaves::Samples))?;
/// assert_eq!(text, b"(a:0.5,'O''Hara 2':0.5);\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write(out: &mut dyn Write, tree: &Tree) -> io::Result<()> {
    write_labelled(out, tree, |node| match tree.names.get(node) {
        Some(name) => quoted(name),
        None => percent(tree, node).unwrap_or_default(),
    })
}

/// A branch's support, to a tenth of a percent.
pub(super) fn percent(tree: &Tree, node: usize) -> Option<String> {
    tree.nodes[node].support.map(|share| ((share * 1000.0).round() / 10.0).to_string())
}

/// A name, in quotes unless it is plain. Underscores stay bare: ape keeps the quotes of a quoted name.
fn quoted(name: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_.-+|/#@%*".contains(c);
    if !name.is_empty() && name.chars().all(is_plain) { name.to_owned() } else { in_quotes(name) }
}

pub(super) fn in_quotes(name: &str) -> String {
    format!("'{}'", super::on_one_line(name).replace('\'', "''"))
}

/// Writes a tree with `label(node)` before each node's branch length.
pub(super) fn write_labelled(
    out: &mut dyn Write,
    tree: &Tree,
    label: impl Fn(usize) -> String,
) -> io::Result<()> {
    // Each entry is a node and how many of its children have been written.
    let mut path = vec![(tree.root(), 0)];
    while let Some((node, written)) = path.pop() {
        if let Some(&child) = tree.nodes[node].children.get(written) {
            out.write_all(if written == 0 { b"(" } else { b"," })?;
            path.extend([(node, written + 1), (child, 0)]);
            continue;
        }
        write!(out, "{}{}", if written == 0 { "" } else { ")" }, label(node))?;
        if node != tree.root() {
            // Distances have single precision, so further digits would be noise.
            write!(out, ":{}", tree.nodes[node].length as f32 + 0.0)?;
        }
    }
    writeln!(out, ";")
}
