use super::{LANES, Lanes, Tiles, tiles::squared_distances};
use crate::kernel::simd::vectorised;

/// A point near another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Its number.
    pub index: usize,
    /// The square of its distance.
    pub squared_distance: f64,
}

/// The least and greatest coordinate of each tile on each axis.
pub struct Boxes(Vec<(f64, f64)>);

impl Boxes {
    /// The boxes around `tiles`.
    pub fn around(tiles: &Tiles) -> Self {
        let range =
            |lanes: &Lanes| lanes.0.iter().fold((f64::MAX, f64::MIN), |(a, b), &x| (a.min(x), b.max(x)));
        Self((0..tiles.count()).flat_map(|tile| tiles.tile(tile).iter().map(range)).collect())
    }

    /// The squared distance from each of `points` to the box of a tile.
    #[inline(always)]
    fn distances(&self, points: &[Lanes], tile: usize) -> Lanes {
        let mut sum = Lanes::default();
        for (&x, &(low, high)) in points.iter().zip(&self.0[tile * points.len()..]) {
            sum = sum + (x - x.max(Lanes::splat(low)).min(Lanes::splat(high))).squared();
        }
        sum
    }
}

/// Keeps the `k` nearest, and returns the squared distance of the last.
fn keep_nearest(found: &mut Vec<Neighbour>, k: usize) -> f64 {
    found.select_nth_unstable_by_key(k - 1, |neighbour| neighbour.squared_distance.to_bits());
    found.truncate(k);
    found[k - 1].squared_distance
}

vectorised! {
    /// The `k` nearest other points to each point of tile `home`, nearest first; `k` is from 1 to the
    /// number of other points. The search is exact, and passes over boxes that are too far away.
    pub fn nearest_to_tile(tiles: &Tiles, boxes: &Boxes, home: usize, k: usize) -> Vec<Vec<Neighbour>> {
        let points: Vec<Vec<f64>> =
            (0..tiles.filled(home)).map(|lane| tiles.point(home * LANES + lane).collect()).collect();
        let mut found = vec![Vec::new(); points.len()];
        let mut bounds = Lanes::splat(f64::INFINITY);
        // In `spatial_order`, this visits the cells of the tree from the nearest relative outwards.
        for tile in (0..tiles.count().next_power_of_two()).map(|step| home ^ step) {
            if tile >= tiles.count() {
                continue;
            }
            let gaps = boxes.distances(tiles.tile(home), tile);
            if !gaps.any_below(&bounds) {
                continue;
            }
            for (lane, (point, found)) in points.iter().zip(&mut found).enumerate() {
                let bound = bounds.0[lane];
                if gaps.0[lane] >= bound {
                    continue;
                }
                let distances = squared_distances(tiles.tile(tile), point);
                if !distances.any_below(&Lanes::splat(bound)) {
                    continue;
                }
                for (index, &squared_distance) in (tile * LANES..).zip(&distances.0[..tiles.filled(tile)]) {
                    if squared_distance < bound && index != home * LANES + lane {
                        found.push(Neighbour { index, squared_distance });
                    }
                }
                if found.len() >= 2 * k {
                    bounds.0[lane] = keep_nearest(found, k);
                }
            }
        }
        for found in &mut found {
            keep_nearest(found, k);
            found.sort_unstable_by_key(|neighbour| (neighbour.squared_distance.to_bits(), neighbour.index));
            found.shrink_to_fit();
        }
        found
    }
}
