use serde::{Deserialize, Serialize};

/// A tree as a flat list of nodes: the leaves first, each node before its parent, the root last.
/// So one loop over `nodes` goes from the leaves up, and no code need recurse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    /// The name of each leaf; leaf `i` is node `i`.
    pub names: Vec<String>,
    /// The nodes.
    pub nodes: Vec<Node>,
    /// Whether the root means anything; neighbour joining gives none.
    pub rooted: bool,
    /// What the leaves are.
    pub leaves: Leaves,
}

/// A leaf or a branching point of a [`Tree`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// Its children, in order of display; none for a leaf.
    pub children: Vec<usize>,
    /// The length of the branch to its parent.
    pub length: f64,
    /// The share of bootstrap replicates that have that branch.
    pub support: Option<f64>,
}

/// What the leaves of a tree stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Leaves {
    /// Samples or sequences.
    #[default]
    Samples,
    /// Genes.
    Genes,
    /// Groups of samples.
    Groups,
}

impl Leaves {
    /// What one of them is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Samples => "sample",
            Self::Genes => "gene",
            Self::Groups => "group",
        }
    }
}

impl Tree {
    /// The index of the root.
    pub fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The parent of each node but the root.
    pub fn parents(&self) -> Vec<usize> {
        let mut parents = vec![0; self.root()];
        for (parent, node) in self.nodes.iter().enumerate() {
            node.children.iter().for_each(|&child| parents[child] = parent);
        }
        parents
    }

    /// A value for each node: a leaf's own, or those of its children combined.
    pub fn fold_up<T: Copy>(&self, of_leaf: impl Fn(usize) -> T, combine: impl Fn(T, T) -> T) -> Vec<T> {
        let mut values: Vec<T> = Vec::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            let combined = node.children.iter().map(|&child| values[child]).reduce(&combine);
            values.push(combined.unwrap_or_else(|| of_leaf(index)));
        }
        values
    }

    /// The leaves from first to last, as they are drawn and written.
    pub fn leaf_order(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.names.len());
        let mut pending = vec![self.root()];
        while let Some(node) = pending.pop() {
            match &self.nodes[node].children[..] {
                [] => order.push(node),
                children => pending.extend(children.iter().rev()),
            }
        }
        order
    }
}
