//! Clusters beside the groups that the user gave. Nothing here reaches a fit.

use ndarray::{Array2, Axis};

use super::Analysis;
use crate::data::{Clustering, Groups};

/// How many samples each pair of labels from two labellings share.
#[derive(Clone, Debug)]
pub struct CrossTable(pub Array2<usize>);

impl CrossTable {
    /// Counts pairs of labels, which lie within `shape`.
    pub fn new(shape: (usize, usize), pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut counts = Array2::zeros(shape);
        pairs.into_iter().for_each(|pair| counts[pair] += 1);
        Self(counts)
    }

    /// Groups × clusters, over the samples that have a group.
    pub fn of_groups(groups: &Groups, clustering: &Clustering) -> Self {
        let pairs = groups.labels.iter().zip(&clustering.labels);
        let pairs = pairs.filter_map(|(&group, &cluster)| Some((group?, cluster)));
        Self::new((groups.names.len(), clustering.k), pairs)
    }

    /// Hubert and Arabie's (1985) index: 1 for the same division, 0 for one no closer than chance.
    ///
    /// ```
    /// use popscape::method::cluster::CrossTable;
    ///
    /// let table = CrossTable::new((3, 2), [(0, 0), (0, 0), (1, 1), (2, 1)]);
    /// assert!((table.adjusted_rand_index() - 4.0 / 7.0).abs() < 1e-12);
    /// ```
    pub fn adjusted_rand_index(&self) -> f64 {
        let pairs = |&n: &usize| n as f64 * (n as f64 - 1.0) / 2.0;
        let [rows, columns] = [1, 0].map(|axis| self.0.sum_axis(Axis(axis)).iter().map(pairs).sum::<f64>());
        let by_chance = rows * columns / pairs(&self.0.sum()).max(1.0);
        let at_best = (rows + columns) / 2.0 - by_chance;
        if at_best == 0.0 { 1.0 } else { (self.0.iter().map(pairs).sum::<f64>() - by_chance) / at_best }
    }

    /// Each row's Jaccard index with the column most like it; `None` for an empty row.
    pub(super) fn best_jaccards(&self) -> Vec<Option<f64>> {
        let columns = self.0.sum_axis(Axis(0));
        let best = |row: ndarray::ArrayView1<usize>| {
            let size = row.sum();
            let overlaps = row.iter().zip(&columns).filter(|(both, _)| **both > 0);
            overlaps.map(|(&both, &column)| both as f64 / (size + column - both) as f64).reduce(f64::max)
        };
        self.0.rows().into_iter().map(best).collect()
    }
}

/// A sample whose label looks wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Suspect {
    /// The sample.
    pub sample: usize,
    /// The group that it was given.
    pub group: usize,
    /// The commonest group in its cluster.
    pub resembles: usize,
}

/// The samples that clearly lie apart from a group that otherwise keeps together.
///
/// A group's homes are the clusters that hold more than a few stray members of it. Nine in ten of the
/// group, or all but one, must lie in those. A suspect has under 0.1% probability of belonging to
/// them, and a gap in density separates its cluster from each.
pub fn suspects(groups: &Groups, analysis: &Analysis) -> Vec<Suspect> {
    let Analysis { clustering, touching, is_continuum, .. } = analysis;
    let CrossTable(counts) = CrossTable::of_groups(groups, clustering);
    let (group_sizes, cluster_sizes) = (counts.sum_axis(Axis(1)), counts.sum_axis(Axis(0)));
    let at_home = |group: usize, cluster: usize| {
        let count = counts[[group, cluster]];
        count > (cluster_sizes[cluster] / 20).max(1)
            || 4 * count > group_sizes[group].min(cluster_sizes[cluster])
    };
    let suspect = |(sample, &group): (usize, &Option<usize>)| {
        let cluster = clustering.labels[sample];
        let group = group.filter(|&group| !at_home(group, cluster))?;
        let homes = || (0..clustering.k).filter(|&cluster| at_home(group, cluster));
        let strays = group_sizes[group] - homes().map(|home| counts[[group, home]]).sum::<usize>();
        let belongs: f64 = homes().map(|home| clustering.memberships[[sample, home]]).sum();
        let is_next_door = homes().any(|home| touching.contains(&[home.min(cluster), home.max(cluster)]));
        if strays > (group_sizes[group] / 10).max(1) || belongs >= 1e-3 || is_next_door || *is_continuum {
            return None;
        }
        let resembles = (0..groups.names.len()).max_by_key(|&other| counts[[other, cluster]])?;
        (resembles != group).then_some(Suspect { sample, group, resembles })
    };
    groups.labels.iter().enumerate().filter_map(suspect).collect()
}
