//! A tree as the page's script draws it; see `js/branches.js`.

use serde::Serialize;

use crate::report::layout::tree::{Branch, TreeLayout};

/// A [`TreeLayout`] by column. Each number is given relative to another, which leaves most of them
/// small or alike, and a third of the size once compressed.
#[derive(Serialize)]
pub struct PackedBranches {
    height: f64,
    size: Vec<usize>,
    /// How many places before it its parent is.
    back: Vec<usize>,
    /// In ten-thousandths of the height.
    depth: Vec<i64>,
    /// Its reach less its depth, likewise.
    beyond: Vec<i64>,
    /// Its position less its first leaf's place, in tenths.
    offset: Vec<i64>,
    support: Vec<Option<f64>>,
}

impl PackedBranches {
    pub fn of(TreeLayout { branches, height, .. }: TreeLayout) -> Self {
        let whole =
            |field: &dyn Fn(&Branch) -> f64| branches.iter().map(|b| field(b).round() as i64).collect();
        let level = |depth: f64| (1e4 * depth / height).round();
        Self {
            height,
            size: branches.iter().map(|branch| branch.size).collect(),
            back: branches.iter().enumerate().map(|(index, branch)| index - branch.parent).collect(),
            depth: whole(&|branch| level(branch.depth)),
            beyond: whole(&|branch| level(branch.reach) - level(branch.depth)),
            offset: whole(&|branch| 10.0 * (branch.position - branch.first as f64)),
            support: branches.iter().map(|branch| branch.support).collect(),
        }
    }
}
