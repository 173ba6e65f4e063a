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

/// The pairs of groups that no gap separates, the most overlapping first.
pub(super) fn touching(points: ArrayView2<f64>, groups: &[Vec<usize>]) -> Vec<[usize; 2]> {
    /// Means this many standard deviations apart have a gap between them; slices of a line reach 3.5.
    const APART: f64 = 4.5;
    let thinned = |(group, rows): (usize, &Vec<usize>)| {
        let rows: Vec<usize> = rows.iter().step_by(rows.len().div_ceil(500).max(1)).copied().collect();
        let points = points.select(Axis(0), &rows);
        Some((group, points.mean_axis(Axis(0))?, points))
    };
    let groups: Vec<_> = groups.iter().enumerate().filter_map(thinned).collect();
    let mut pairs = Vec::new();
    for pair in (0..groups.len()).flat_map(|b| (0..b).map(move |a| [a, b])) {
        let [a, b] = pair.map(|index| &groups[index]);
        let line: Array1<f64> = &b.1 - &a.1;
        let (means, positions) = ([a.1.dot(&line), b.1.dot(&line)], [a.2.dot(&line), b.2.dot(&line)]);
        let separation =
            (means[1] - means[0]) / ((positions[0].var(0.0) + positions[1].var(0.0)) / 2.0).sqrt();
        if separation < APART && !Valley::between(means, positions.into_iter().flatten()).is_deep() {
            pairs.push((separation, [a.0, b.0]));
        }
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs.into_iter().map(|(_, pair)| pair).collect()
}

/// Whether there are several of the `k` groups and one can walk through them all by `touching` pairs.
pub(super) fn is_continuum(touching: &[[usize; 2]], k: usize) -> bool {
    let mut chains = UnionFind::new(k);
    k > 1 && touching.iter().filter(|&&[a, b]| chains.union(a, b)).count() == k - 1
}
