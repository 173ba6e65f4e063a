//! From data to a finished tree: the method, the root, the support and the cut.

use std::{collections::HashSet, ops::Range};

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::{
    DistanceSource, Joining, Linkage, WORKING_SHARE, diana, neighbour_joining,
    root::{by_diameter, hang_from_centre, root_at_midpoint, root_at_outgroup},
    support::{Bootstrap, negligible_length},
};
use crate::{
    Error, Progress, Result, Silent,
    data::{Dendrogram, Leaves, Tree},
    params::{default_from_flags, require},
};

/// The replicates behind a tree of groups, where they cost next to nothing.
const GROUP_REPLICATES: usize = 100;

/// A way to build a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum TreeMethod {
    /// Neighbour joining
    Nj,
    /// Neighbour joining that weights distances by their variance
    Bionj,
    /// Average linkage
    #[value(alias = "average")]
    Upgma,
    /// Average linkage that ignores the sizes of clusters
    Wpgma,
    /// Single linkage
    Single,
    /// Complete linkage
    Complete,
    /// Ward's least variance
    Ward,
    /// Centroid linkage; Eisen's, for a table
    Centroid,
    /// Divisive analysis, from the top down
    Diana,
}

impl TreeMethod {
    /// The most memory that it holds, as a multiple of the size of its distances.
    pub fn matrices(self) -> f64 {
        1.0 + WORKING_SHARE * if self == Self::Bionj { 2.0 } else { 1.0 }
    }

    /// The tree as the method leaves it, and the merges of a method that has heights.
    fn apply(
        self,
        source: &DistanceSource,
        drawn: Option<&[usize]>,
        progress: &dyn Progress,
    ) -> Result<(Tree, Option<Dendrogram>)> {
        let join = |joining| {
            source.require(self.matrices())?;
            let tree = neighbour_joining(&*source.distances_on(drawn, progress)?, joining, progress)?;
            Ok((Tree { leaves: source.leaves, ..tree }, None))
        };
        let agglomerate = |linkage| source.agglomerate(drawn, linkage, progress);
        let merges = match self {
            Self::Nj => return join(Joining::Nj),
            Self::Bionj => return join(Joining::Bionj),
            Self::Upgma => agglomerate(Linkage::Average),
            Self::Wpgma => agglomerate(Linkage::Weighted),
            Self::Single => agglomerate(Linkage::Single),
            Self::Complete => agglomerate(Linkage::Complete),
            Self::Ward => agglomerate(Linkage::Ward),
            Self::Centroid => agglomerate(Linkage::Centroid),
            Self::Diana => diana(&*source.distances_on(drawn, progress)?, progress),
        }?;
        Ok((merges.to_tree(source.names.to_vec(), source.leaves), Some(merges)))
    }

    /// What builds each replicate of a `batch`, given its number.
    fn replicates(
        self,
        source: &DistanceSource,
        bootstrap: &Bootstrap,
        batch: Range<usize>,
    ) -> impl Fn(usize) -> Result<Tree> + Sync {
        let measured = source.measure_together(batch.clone().map(|replicate| bootstrap.draw(replicate)));
        move |replicate| {
            let (tree, _) = match &measured {
                Some(all) => self.apply(&source.with(&all[replicate - batch.start])?, None, &Silent),
                None => self.apply(source, Some(&bootstrap.draw(replicate)), &Silent),
            }?;
            Ok(tree)
        }
    }
}

/// What is done with a tree, whatever its method.
#[derive(Args, Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Trees")]
pub struct TreeParams {
    /// Replicates for the support of each branch [default: 100 for a tree of groups, else none]
    #[arg(long, value_name = "N")]
    pub bootstrap: Option<usize>,
    /// Resample genotypes in this many blocks of neighbouring variants; take fewer if linkage
    /// reaches further than one block
    #[arg(long, value_name = "N", default_value_t = 200)]
    pub bootstrap_blocks: usize,
    /// Root the tree halfway along its longest path
    #[arg(long)]
    pub midpoint: bool,
    /// Root the tree on these samples or groups, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', action = clap::ArgAction::Set)]
    pub outgroup: Vec<String>,
    /// Keep negative branch lengths, rather than set them to 0
    #[arg(long)]
    pub keep_negative: bool,
    /// Cut the tree into this many clusters
    #[arg(long, value_name = "K")]
    pub cut_k: Option<usize>,
    /// Cut the tree at this merge distance; for nj and bionj, the longest path within a cluster
    #[arg(long, value_name = "DISTANCE")]
    pub cut_height: Option<f64>,
}
default_from_flags!(TreeParams);

/// A tree, and what happened on the way to it.
#[derive(Clone, Debug)]
pub struct Built {
    /// The tree.
    pub tree: Tree,
    /// Each leaf's cluster, from 0 and largest first, if the tree was cut.
    pub clusters: Option<Vec<usize>>,
    /// The branches that came out negative.
    pub negative: usize,
    /// The leaves on the wrong side of the root, where the outgroup is no clade.
    pub misplaced: usize,
    /// The bootstrap replicates that were drawn.
    pub replicates: usize,
    /// Those of them that were left out because a distance was undefined.
    pub failed: usize,
}

impl TreeParams {
    /// Checks the ranges.
    pub fn check(&self) -> Result<()> {
        require(self.bootstrap.is_none_or(|n| n <= 1_000_000), "--bootstrap", "at most 1,000,000")?;
        require(self.bootstrap_blocks >= 2, "--bootstrap-blocks", "2 or more")?;
        require(!self.midpoint || self.outgroup.is_empty(), "--midpoint", "given without --outgroup")?;
        require(self.cut_k != Some(0), "--cut-k", "1 or more")?;
        require(self.cut_height.is_none_or(|h| h >= 0.0 && h.is_finite()), "--cut-height", "0 or more")?;
        require(self.cut_k.is_none() || self.cut_height.is_none(), "--cut-k", "given without --cut-height")
    }

    /// Builds a tree. Here the outgroup must name leaves.
    ///
    /// ```
    /// use popscape::{Memory, Silent, data::Alignment, method::tree::*};
    ///
    /// let sequences = ["ACGTACGTAC", "ACGTACGTAT", "ACGCACATAC", "ACGCACATGC"];
    /// let names = ["a", "b", "c", "d"].map(String::from).to_vec();
    /// let alignment = Alignment { names, sequences: sequences.map(Vec::from).to_vec() };
    /// let input = Input::Alignment(&alignment);
    /// let source = DistanceSource::new(input, None, &MeasureParams::default(), Memory::UNLIMITED, &Silent)?;
    /// let params = TreeParams { cut_k: Some(2), ..TreeParams::default() };
    /// assert_eq!(params.build(TreeMethod::Nj, &source, 1, &Silent)?.clusters, Some(vec![0, 0, 1, 1]));
    /// # Ok::<(), popscape::Error>(())
    /// ```
    pub fn build(
        &self,
        method: TreeMethod,
        source: &DistanceSource,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Built> {
        self.check()?;
        if source.names.len() < 2 {
            return Err(Error::Unsuitable(format!("a tree needs at least two {}s", source.leaves.noun())));
        }
        let (replicates, outgroup) = (self.replicates(source)?, self.marked_outgroup(source.names)?);
        let (mut tree, merges) = method.apply(source, None, progress)?;
        let negative = self.settle_negative_branches(&mut tree);
        let (mut tree, misplaced) = match outgroup {
            Some(outgroup) => root_at_outgroup(&tree, &outgroup),
            None if self.midpoint => (root_at_midpoint(&tree), 0),
            None if tree.rooted => (tree, 0),
            None => (hang_from_centre(&tree), 0),
        };
        let is_rerooted = self.midpoint || !self.outgroup.is_empty();
        let merges = merges.filter(|_| !is_rerooted);

        let mut failed = 0;
        if replicates > 0 {
            let bootstrap = Bootstrap::new(source, replicates, method.matrices(), merges.is_some(), seed);
            let quicker = source.for_resampling()?;
            let source = quicker.as_ref().unwrap_or(source);
            failed = bootstrap.add_support(
                &mut tree,
                |batch| method.replicates(source, &bootstrap, batch),
                progress,
            )?;
        }
        Ok(Built { clusters: self.cut(&tree, merges), tree, negative, misplaced, replicates, failed })
    }

    fn replicates(&self, source: &DistanceSource) -> Result<usize> {
        match (self.bootstrap, source.unit) {
            (Some(1..), None) => {
                Err(Error::Usage("--bootstrap needs genotypes, an alignment or a table to resample".into()))
            }
            (Some(replicates), _) => Ok(replicates),
            (None, Some(_)) if source.leaves == Leaves::Groups => Ok(GROUP_REPLICATES),
            (None, _) => Ok(0),
        }
    }

    fn marked_outgroup(&self, names: &[String]) -> Result<Option<Vec<bool>>> {
        let leaves: HashSet<&String> = names.iter().collect();
        if let Some(stray) = self.outgroup.iter().find(|name| !leaves.contains(name)) {
            let nearest = names.iter().min_by_key(|name| strsim::levenshtein(name, stray)).unwrap_or(stray);
            return Err(Error::Data(format!(
                "--outgroup {stray} is not in the tree; the nearest name is {nearest}"
            )));
        }
        let outgroup: HashSet<&String> = self.outgroup.iter().collect();
        if outgroup.len() == leaves.len() {
            return Err(Error::Data("--outgroup names every leaf, which leaves no ingroup".into()));
        }
        Ok((!outgroup.is_empty()).then(|| names.iter().map(|name| outgroup.contains(name)).collect()))
    }

    /// Counts the negative branches, other than by rounding, and sets them to 0 unless they are kept.
    fn settle_negative_branches(&self, tree: &mut Tree) -> usize {
        let negligible = negligible_length(tree);
        let negative = tree.nodes.iter().filter(|node| node.length < -negligible).count();
        if !self.keep_negative {
            tree.nodes.iter_mut().for_each(|node| node.length = node.length.max(0.0));
        }
        negative
    }

    fn cut(&self, tree: &Tree, merges: Option<Dendrogram>) -> Option<Vec<usize>> {
        let by_paths = || if tree.rooted { by_diameter(tree) } else { by_diameter(&root_at_midpoint(tree)) };
        match (self.cut_k, self.cut_height) {
            (Some(k), _) => Some(merges.unwrap_or_else(by_paths).cut_into(k)),
            (None, height) => height.map(|height| merges.unwrap_or_else(by_paths).cut_at(height)),
        }
    }
}
