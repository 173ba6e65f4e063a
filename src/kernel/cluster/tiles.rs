use ndarray::ArrayView2;

use crate::kernel::simd::{Vector, keep_in_lanes};

/// The points in a tile: four AVX-512 vectors, which hides the latency of a running sum.
pub const LANES: usize = 32;

/// One number for each point of a tile.
pub type Lanes = Vector<f64, LANES>;

/// A running sum, one vector wide.
#[derive(Clone, Copy, Default)]
pub(super) struct Total(Vector<f64, 8>);

impl Total {
    #[inline(always)]
    pub fn add(&mut self, Vector(x): Lanes) {
        for (i, total) in self.0.0.iter_mut().enumerate() {
            *total += (x[i] + x[i + 8]) + (x[i + 16] + x[i + 24]);
        }
        keep_in_lanes();
    }

    /// The sum. It is not inlined, because the compiler would then rearrange the caller's loops to
    /// suit this order of addition, which makes them slower.
    #[inline(never)]
    pub fn value(&self) -> f64 {
        self.0.sum()
    }
}

/// The squared distance from each point of a tile to `point`.
#[inline(always)]
pub(super) fn squared_distances(tile: &[Lanes], point: &[f64]) -> Lanes {
    let mut sum = Lanes::default();
    for (&x, &centre) in tile.iter().zip(point) {
        sum = sum + (x - centre).squared();
    }
    sum
}

/// Points in groups of [`LANES`], each group stored axis by axis. The last point fills the last tile.
#[derive(Clone, Debug)]
pub struct Tiles {
    lanes: Vec<Lanes>,
    axes: usize,
    points: usize,
}

impl Tiles {
    fn from_fn(points: usize, axes: usize, coordinate: impl Fn(usize, usize) -> f64) -> Self {
        let mut lanes = vec![Lanes::default(); points.div_ceil(LANES) * axes];
        for slot in 0..points.next_multiple_of(LANES) {
            for (axis, lanes) in lanes[slot / LANES * axes..][..axes].iter_mut().enumerate() {
                lanes.0[slot % LANES] = coordinate(slot.min(points - 1), axis);
            }
        }
        Self { lanes, axes, points }
    }

    /// The rows of a matrix.
    pub fn new(points: ArrayView2<f64>) -> Self {
        Self::from_fn(points.nrows(), points.ncols(), |point, axis| points[[point, axis]])
    }

    /// The given rows of a matrix, in the given order.
    pub fn of_rows(points: ArrayView2<f64>, rows: &[usize]) -> Self {
        Self::from_fn(rows.len(), points.ncols(), |point, axis| points[[rows[point], axis]])
    }

    /// The given points, in the given order.
    pub fn select(&self, points: &[usize]) -> Self {
        Self::from_fn(points.len(), self.axes, |point, axis| {
            self.tile(points[point] / LANES)[axis].0[points[point] % LANES]
        })
    }

    /// The number of points.
    pub fn points(&self) -> usize {
        self.points
    }

    /// The number of axes.
    pub fn axes(&self) -> usize {
        self.axes
    }

    /// The number of tiles.
    pub fn count(&self) -> usize {
        self.points.div_ceil(LANES)
    }

    /// The coordinates of one point.
    #[inline(always)]
    pub fn point(&self, point: usize) -> impl Iterator<Item = f64> + '_ {
        self.tile(point / LANES).iter().map(move |lanes| lanes.0[point % LANES])
    }

    #[inline(always)]
    pub(super) fn tile(&self, tile: usize) -> &[Lanes] {
        &self.lanes[tile * self.axes..][..self.axes]
    }

    /// How many lanes of a tile hold points.
    #[inline(always)]
    pub(super) fn filled(&self, tile: usize) -> usize {
        LANES.min(self.points - tile * LANES)
    }

    /// 1 in the lanes of a tile that hold points, and 0 in the others.
    #[inline(always)]
    pub(super) fn present(&self, tile: usize) -> Lanes {
        let mut present = Lanes::splat(1.0);
        if self.filled(tile) < LANES {
            present.0[self.filled(tile)..].fill(0.0);
        }
        present
    }
}

/// An order of the rows in which each aligned run of `leaf`, 2 `leaf`, 4 `leaf`, ... rows is a cell of
/// a k-d tree, so that the points of a tile lie near one another.
pub fn spatial_order(points: ArrayView2<f64>, leaf: usize) -> Vec<usize> {
    let mut keyed: Vec<(f64, usize)> = (0..points.nrows()).map(|row| (0.0, row)).collect();
    divide(points, &mut keyed, leaf);
    keyed.into_iter().map(|(_, row)| row).collect()
}

fn divide(points: ArrayView2<f64>, cell: &mut [(f64, usize)], leaf: usize) {
    if cell.len() <= leaf {
        return;
    }
    let extent = |axis: usize| {
        let probes = cell.iter().step_by(cell.len().div_ceil(32)).map(|&(_, row)| points[[row, axis]]);
        let (low, high) = probes.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
        (high - low, axis)
    };
    let widest = (0..points.ncols()).map(extent).max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, axis)) = widest else { return };
    cell.iter_mut().for_each(|(key, row)| *key = points[[*row, axis]]);
    let middle = cell.len().div_ceil(leaf).next_power_of_two() / 2 * leaf;
    cell.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    let (left, right) = cell.split_at_mut(middle);
    if middle < 2048 {
        divide(points, left, leaf);
        divide(points, right, leaf);
    } else {
        rayon::join(|| divide(points, left, leaf), || divide(points, right, leaf));
    }
}
