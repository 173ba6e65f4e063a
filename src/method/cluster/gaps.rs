//! Whether points thin out between two groups. A mixture will cut a gradient into slices as readily
//! as it finds populations; only a gap tells the two apart.

use ndarray::{Array1, ArrayView2, Axis};
use petgraph::unionfind::UnionFind;

/// Counts of positions on a line, in windows two fifths as wide as the distance between two means.
pub(super) struct Valley {
    /// Around the mean that has fewer.
    peak: f64,
    /// Where there are fewest between the means.
    trough: f64,
}

impl Valley {
    pub fn between(means: [f64; 2], positions: impl Iterator<Item = f64>) -> Self {
        // Tenths of that distance, from two before one mean to two beyond the other.
        let mut tenths = [0.0_f64; 14];
        for position in positions {
            let tenth = 10.0 * (position - means[0]) / (means[1] - means[0]) + 2.0;
            if (0.0..14.0).contains(&tenth) {
                tenths[tenth as usize] += 1.0;
            }
        }
        let around = |centre: usize| tenths[centre..centre + 4].iter().sum::<f64>();
        Self { peak: around(0).min(around(10)), trough: (3..=7).map(around).fold(f64::MAX, f64::min) }
    }

    /// By how many standard errors the trough is lower than the peak.
    pub fn significance(&self) -> f64 {
        (self.peak - self.trough) / (self.peak + self.trough).max(1.0).sqrt()
    }

    fn is_deep(&self) -> bool {
        self.trough < 0.3 * self.peak
    }
}

/// Whether there are several groups and one can walk through them all without crossing a gap.
pub(super) fn is_continuum(points: ArrayView2<f64>, groups: &[Vec<usize>]) -> bool {
    let thinned = |rows: &Vec<usize>| {
        let rows: Vec<usize> = rows.iter().step_by(rows.len().div_ceil(500).max(1)).copied().collect();
        let points = points.select(Axis(0), &rows);
        Some((points.mean_axis(Axis(0))?, points))
    };
    let groups: Vec<_> = groups.iter().filter_map(thinned).collect();
    let mut chains = UnionFind::new(groups.len());
    let mut joins = 0;
    for (a, b) in (0..groups.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let line: Array1<f64> = &groups[a].0 - &groups[b].0;
        let positions = [a, b].into_iter().flat_map(|group| groups[group].1.dot(&line));
        let valley = Valley::between([a, b].map(|group| groups[group].0.dot(&line)), positions);
        joins += usize::from(!valley.is_deep() && chains.union(a, b));
    }
    joins > 0 && joins + 1 == groups.len()
}
