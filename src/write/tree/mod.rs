//! Trees and distance matrices, in the formats that other programs read.

pub mod itol;
pub mod newick;
pub mod nexus;
pub mod phylip;

use crate::data::Groups;

/// One way to colour the leaves of a tree.
#[derive(Clone, Debug)]
pub struct Colouring {
    /// What the colours stand for: `group` or `cluster`.
    pub title: &'static str,
    /// Each leaf's group.
    pub groups: Groups,
    /// Each group's colour, as `#rrggbb`.
    pub colours: Vec<String>,
}

/// A name with a space for each tab or line break, which none of these formats can hold.
fn on_one_line(name: &str) -> String {
    name.replace(char::is_control, " ")
}
