//! The push of every point on every other, by Barnes and Hut's (1986) rule: a cell that is small for
//! its distance acts as one mass. A group of neighbours shares one walk of the tree, which leaves the
//! sums to a vector loop.

use ndarray::Array2;
use rayon::prelude::*;

use crate::kernel::{
    Width,
    cluster::spatial_order,
    tsne::{GROUP, Mass, repel},
};

const LEAF: usize = 8;
/// A cell acts as one mass if its diagonal is below this share of its distance.
const OPENING: f32 = 0.6;

#[derive(Clone, Copy)]
struct Cell {
    mass: Mass,
    low: [f32; 2],
    high: [f32; 2],
}

impl Cell {
    fn of_point(at: [f32; 2]) -> Self {
        Self { mass: Mass { at, count: 1.0 }, low: at, high: at }
    }

    fn around(cells: impl Iterator<Item = Self>) -> Self {
        let join = |a: Self, b: Self| {
            let count = a.mass.count + b.mass.count;
            let at = [0, 1].map(|i| a.mass.at[i] + (b.mass.at[i] - a.mass.at[i]) * (b.mass.count / count));
            let (low, high) =
                ([0, 1].map(|i| a.low[i].min(b.low[i])), [0, 1].map(|i| a.high[i].max(b.high[i])));
            Self { mass: Mass { at, count }, low, high }
        };
        cells.reduce(join).expect("no cell is empty")
    }

    /// The kernel is flat within a distance of 1, so a cell much smaller than that is far from
    /// everything but its own points' neighbours.
    fn is_far_from(&self, group: &Self) -> bool {
        let gap = |i: usize| (group.low[i] - self.mass.at[i]).max(self.mass.at[i] - group.high[i]).max(0.0);
        let side = |i: usize| self.high[i] - self.low[i];
        side(0).powi(2) + side(1).powi(2) < OPENING.powi(2) * (gap(0).powi(2) + gap(1).powi(2) + 0.01)
    }
}

/// The points in the order of a k-d tree's leaves. Any order gives sound forces, so one serves until
/// the points have moved enough to make it slow.
pub(super) fn leaf_order(map: &[[f32; 2]]) -> Vec<usize> {
    spatial_order(
        Array2::from_shape_fn((map.len(), 2), |(point, axis)| f64::from(map[point][axis])).view(),
        LEAF,
    )
}

/// Writes Σ q² (point - other) for each point, and returns Σ q over all ordered pairs.
pub(super) fn repulsion(map: &[[f32; 2]], order: &[usize], pushes: &mut [[f32; 2]]) -> f64 {
    let points: Vec<[f32; 2]> = order.iter().map(|&point| map[point]).collect();
    let cell = |points: &[[f32; 2]]| Cell::around(points.iter().copied().map(Cell::of_point));
    let mut levels: Vec<Vec<Cell>> = vec![points.chunks(LEAF).map(cell).collect()];
    while let Some(level) = levels.last().filter(|level| level.len() > 1) {
        levels.push(level.chunks(2).map(|pair| Cell::around(pair.iter().copied())).collect());
    }
    let push = |masses: &mut Vec<Mass>, group: &[[f32; 2]]| {
        masses.clear();
        gather(&levels, 0, &points, &cell(group), masses);
        repel(Width::widest(), group, masses)
    };
    let groups: Vec<_> = points.par_chunks(GROUP).with_min_len(4).map_init(Vec::new, push).collect();
    let mut total = 0.0;
    for (group, [x, y, q]) in order.chunks(GROUP).zip(&groups) {
        for (lane, &point) in group.iter().enumerate() {
            pushes[point] = [x[lane], y[lane]];
            // Each point also met itself, at q = 1.
            total += f64::from(q[lane] - 1.0);
        }
    }
    total.max(1e-12)
}

/// The masses that stand for one cell of the top level, as `group` sees it. The depth is log n.
fn gather(levels: &[Vec<Cell>], index: usize, points: &[[f32; 2]], group: &Cell, masses: &mut Vec<Mass>) {
    let Some((top, lower)) = levels.split_last() else { return };
    let Some(cell) = top.get(index) else { return };
    if cell.is_far_from(group) {
        masses.push(cell.mass);
    } else if lower.is_empty() {
        masses.extend(points[index * LEAF..].iter().take(LEAF).map(|&at| Mass { at, count: 1.0 }));
    } else {
        gather(lower, 2 * index, points, group, masses);
        gather(lower, 2 * index + 1, points, group, masses);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_is_close_to_the_sum_over_all_pairs() {
        let map: Vec<[f32; 2]> =
            (0..500).map(|i| [(i as f32).sin(), (i as f32 * 0.37).cos()].map(|x| x * 30.0)).collect();
        let mut pushes = vec![[0.0; 2]; map.len()];
        let total = repulsion(&map, &leaf_order(&map), &mut pushes);
        let (mut exact_total, mut error, mut size) = (-500.0, 0.0, 0.0);
        for (a, push) in map.iter().zip(pushes) {
            let q = |b: &[f32; 2]| 1.0 / (1.0 + (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2));
            let exact: f32 = map.iter().map(|b| q(b).powi(2) * (a[0] - b[0])).sum();
            exact_total += f64::from(map.iter().map(q).sum::<f32>());
            (error, size) = (error + (push[0] - exact).abs(), size + exact.abs());
        }
        assert!((total / exact_total - 1.0).abs() < 0.02 && error < 0.02 * size);
    }
}
