//! Whether samples thin out between two groups. A mixture cuts a gradient into slices as readily as
//! it finds populations; only a gap tells the two apart.
//!
//! Both groups are projected on the line through their means. They have a gap if the density dips
//! along it, or if they lie far apart for their widths, which is all that a few replicates can show.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};

use crate::data::stats::{ascending, median};

/// A dip or a step counts from this many standard errors.
const MIN_Z: f64 = 2.5;
/// A dip is a density under this share of the peaks'. An even gradient has about that between the
/// ends of its first PC, where its samples pile up.
const DIP: f64 = 0.7;
/// A step is a density under this share of the neighbour's.
const STEP: f64 = 0.25;
/// Means this many standard deviations apart have a gap between them. Slices of a line reach 3.5.
const APART: f64 = 6.0;
/// Means this many times farther apart need no other evidence.
const FAR: f64 = 2.0;
/// Groups are bent if they vary this many times more in the direction that they lean than on the line.
const MAX_BEND: f64 = 1.4;
/// Bent groups have no gap if their border has this share of the close pairs that their middle has.
const MAX_CROSSING: f64 = 0.03;

/// The half-widths of the windows on each peak and on the dip, where the peaks are 1 apart. Narrow
/// peaks with a wide dip suit tight groups.
const WINDOWS: [(f64, f64); 8] =
    [(0.2, 0.2), (0.2, 0.3), (0.1, 0.2), (0.1, 0.3), (0.1, 0.4), (0.05, 0.2), (0.05, 0.3), (0.05, 0.4)];
/// Close pairs are counted among at most about this many samples of each group.
const MAX_PAIRED: usize = 200;

/// The evidence that two groups are distinct, in units of what is enough.
#[derive(Clone, Copy, Debug)]
pub(super) struct Border {
    /// For a gap between them.
    pub gap: f64,
    /// For a step in density: positive if the second group is the denser, negative if the first is.
    pub step: f64,
}

impl Border {
    pub const NONE: Self = Self { gap: 0.0, step: 0.0 };

    /// Each group is samples × axes, and has a sample.
    pub fn between(groups: [ArrayView2<f64>; 2]) -> Self {
        let [first, second] = groups.map(|group| group.sum_axis(Axis(0)) / group.nrows() as f64);
        let line = second - first;
        let length = line.dot(&line).sqrt();
        if length == 0.0 {
            return Self::NONE;
        }
        let sides = groups.map(|group| Side { positions: group.dot(&line) / length, points: group });
        let apart = length / width(&sides) / APART;
        // Two samples have no density to speak of, and can lie close by chance.
        if groups.iter().any(|group| group.nrows() < 3) {
            return Self { gap: apart / FAR, step: 0.0 };
        }
        if apart >= FAR {
            return Self { gap: apart, step: 0.0 };
        }
        let counts = Counts::new(&sides);
        let gap = apart.max(counts.dip() / MIN_Z);
        // Slices of a curved gradient look tight and far apart on the line, since each bends away from it.
        let is_bridged =
            || (sides[0].bend() * sides[1].bend()).sqrt() > MAX_BEND && crossing(&sides) > MAX_CROSSING;
        Self { gap: if gap >= 1.0 && is_bridged() { 0.0 } else { gap }, step: counts.step() / MIN_Z }
    }
}

/// One group, and where its samples lie on the line.
struct Side<'a> {
    points: ArrayView2<'a, f64>,
    positions: Array1<f64>,
}

impl Side<'_> {
    fn freedom(&self) -> f64 {
        (self.positions.len() - 1) as f64
    }

    fn deviation(&self) -> f64 {
        if self.freedom() > 0.0 { self.positions.std(1.0) } else { 0.0 }
    }

    /// 1, plus the variance off the line that follows the position on it, beyond chance and as a
    /// multiple of the variance on the line.
    fn bend(&self) -> f64 {
        let along = self.deviation().powi(2);
        if along == 0.0 {
            return 1.0;
        }
        let offsets = &self.positions - self.positions.sum() / self.positions.len() as f64;
        let covariances = offsets.dot(&self.points) / self.freedom();
        let follows = covariances.dot(&covariances) / along - along;
        let by_chance = (self.points.var_axis(Axis(0), 1.0).sum() - along) / self.freedom();
        1.0 + (follows - by_chance).max(0.0) / along
    }

    /// Every `step`-th sample, in order along the line.
    fn thinned(&self, step: usize) -> Array2<f64> {
        let order = Array1::from(ascending(&self.positions.to_vec()));
        let step = step.min(order.len() / 8).max(1);
        self.points.select(Axis(0), &order.slice(s![..;step]).to_vec())
    }
}

/// The groups' mean standard deviation on the line. Two samples can be close by chance, so a small
/// group is not taken to be narrower than the large one beside it.
fn width([a, b]: &[Side; 2]) -> f64 {
    let by_size = (a.deviation() * a.freedom() + b.deviation() * b.freedom()) / (a.freedom() + b.freedom());
    by_size.max((a.deviation() + b.deviation()) / 2.0)
}

/// The positions of both groups' samples, rising, with the groups' medians at 0 and 1.
struct Counts(Vec<f64>);

impl Counts {
    fn new(sides: &[Side; 2]) -> Self {
        let [start, end] = sides.each_ref().map(|side| median(side.positions.iter().copied()));
        let all = sides.iter().flat_map(|side| &side.positions);
        let mut positions: Vec<f64> = all.map(|position| (position - start) / (end - start)).collect();
        positions.retain(|position| position.is_finite());
        positions.sort_unstable_by(f64::total_cmp);
        Self(positions)
    }

    fn within(&self, reach: f64, centre: f64) -> f64 {
        let below = |limit: f64| self.0.partition_point(|&position| position < limit);
        (below(centre + reach) - below(centre - reach)) as f64
    }

    /// The standard errors by which the sparsest place between the peaks is under [`DIP`] of them.
    fn dip(&self) -> f64 {
        let z = |(peak, dip): (f64, f64)| {
            let peaks = (self.within(peak, 0.0) * self.within(peak, 1.0)).sqrt();
            let centres = Array1::linspace(peak + dip, 1.0 - peak - dip, 5);
            let fewest = centres.fold(f64::MAX, |fewest, &centre| fewest.min(self.within(dip, centre)));
            shortfall(fewest, peaks, DIP * dip / peak)
        };
        WINDOWS.into_iter().map(z).fold(0.0, f64::max)
    }

    /// The standard errors by which one peak is under [`STEP`] of the other; negative if the second is.
    fn step(&self) -> f64 {
        let rise = |from: f64, to: f64| {
            let z = |(high, low): (f64, f64)| {
                shortfall(self.within(low, from), self.within(high, to), STEP * low / high)
            };
            WINDOWS.into_iter().map(z).fold(0.0, f64::max)
        };
        rise(0.0, 1.0) - rise(1.0, 0.0)
    }
}

/// The standard errors by which a count is under `ratio` times another, by the G-test; 0 if it is not.
fn shortfall(count: f64, other: f64, ratio: f64) -> f64 {
    if count >= ratio * other {
        return 0.0;
    }
    let expected = (count + other) / (1.0 + ratio);
    let term = |seen: f64, expected: f64| if seen > 0.0 { seen * (seen / expected).ln() } else { 0.0 };
    (2.0 * (term(count, ratio * expected) + term(other, expected))).max(0.0).sqrt()
}

/// The close pairs that span the border, as a share of the most that span a cut through one group.
/// Close is the distance within which a typical sample has a third of the smaller group.
fn crossing(sides: &[Side; 2]) -> f64 {
    let step = sides[0].positions.len().max(sides[1].positions.len()).div_ceil(MAX_PAIRED);
    let [a, b] = sides.each_ref().map(|side| side.thinned(step));
    let within = [squared_distances(&a, &a), squared_distances(&b, &b)];
    let neighbours = ((0.3 * a.nrows().min(b.nrows()) as f64).round() as usize).max(1);
    let reach = |squares: &Array2<f64>| {
        let rank = neighbours.min(squares.nrows() - 1);
        let nth = |row: ArrayView1<f64>| *row.to_vec().select_nth_unstable_by(rank, f64::total_cmp).1;
        median(squares.rows().into_iter().map(nth))
    };
    let close = (reach(&within[0]) * reach(&within[1])).sqrt();
    let count = |squares: ArrayView1<f64>| squares.iter().filter(|&&square| square <= close).count() as f64;
    // As a cut passes a sample, its pairs with those ahead begin to span it, and those behind cease to.
    let middle = |squares: &Array2<f64>| {
        let passed = squares.rows().into_iter().enumerate().scan(0.0, |spanning, (sample, row)| {
            *spanning += count(row.slice(s![sample + 1..])) - count(row.slice(s![..sample]));
            Some(*spanning)
        });
        passed.fold(1.0, f64::max)
    };
    let across: f64 = squared_distances(&a, &b).rows().into_iter().map(count).sum();
    across / middle(&within[0]).max(middle(&within[1]))
}

fn squared_distances(a: &Array2<f64>, b: &Array2<f64>) -> Array2<f64> {
    Array2::from_shape_fn((a.nrows(), b.nrows()), |(i, j)| {
        a.row(i).iter().zip(b.row(j)).map(|(x, y)| (x - y).powi(2)).sum()
    })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    /// `n` samples spread evenly over a stretch of a curve.
    fn stretch(from: f64, to: f64, n: usize, curve: fn(f64, usize) -> f64) -> Array2<f64> {
        Array2::from_shape_fn((n, 6), |(i, axis)| curve(from + (to - from) * i as f64 / n as f64, axis))
    }

    #[test]
    fn slices_of_a_gradient_have_no_gap_however_it_bends() {
        let straight = |x: f64, axis: usize| x * axis as f64;
        let waves =
            |x: f64, axis: usize| (x * (axis + 1) as f64 * std::f64::consts::PI).cos() / (axis + 1) as f64;
        for curve in [straight, waves] {
            let halves = [stretch(0.0, 0.5, 300, curve), stretch(0.5, 1.0, 300, curve)];
            let border = Border::between([halves[0].view(), halves[1].view()]);
            assert!(border.gap < 1.0 && border.step.abs() < 1.0, "{border:?}");
            let ends = [stretch(0.0, 0.4, 300, curve), stretch(0.6, 1.0, 300, curve)];
            assert!(Border::between([ends[0].view(), ends[1].view()]).gap > 1.0);
        }
    }

    #[test]
    fn two_pairs_have_a_gap_and_a_peak_beside_a_plateau_has_a_step() {
        assert!(Border::between([array![[0.0], [1.0]].view(), array![[9.0], [10.0]].view()]).gap > 1.0);
        let [plateau, peak] = [(0.0, 1.0), (1.0, 1.1)].map(|(from, to)| stretch(from, to, 60, |x, _| x));
        assert!(Border::between([plateau.view(), peak.view()]).step > 1.0);
        assert!(Border::between([peak.view(), plateau.view()]).step < -1.0);
    }
}
