use super::tiles::{LANES, Lanes, Tiles, Total, squared_distances};
use crate::kernel::simd::vectorised;

vectorised! {
    /// Gives each point the number of its nearest centre (the first, on a tie), and returns the sum of
    /// the squared distances. `centres` are rows laid end to end. `moved` hears of each point whose
    /// label changes, with its old and new label.
    pub fn reassign(
        tiles: &Tiles,
        centres: &[f64],
        labels: &mut [u32],
        moved: &mut Vec<(usize, u32, u32)>,
    ) -> f64 {
        let mut total = Total::default();
        for (tile, labels) in labels.chunks_mut(LANES).enumerate() {
            let (mut least, mut nearest) = (Lanes::splat(f64::INFINITY), [0_u32; LANES]);
            for (centre, label) in centres.chunks_exact(tiles.axes()).zip(0..) {
                let distances = squared_distances(tiles.tile(tile), centre);
                for (lane, nearest) in nearest.iter_mut().enumerate() {
                    *nearest = if distances.0[lane] < least.0[lane] { label } else { *nearest };
                }
                least = distances.min(least);
            }
            total.add(least * tiles.present(tile));
            if <&[u32; LANES]>::try_from(&*labels).is_ok_and(|labels| *labels == nearest) {
                continue;
            }
            for (lane, (old, new)) in labels.iter_mut().zip(nearest).enumerate() {
                if *old != new {
                    moved.push((tile * LANES + lane, std::mem::replace(old, new), new));
                }
            }
        }
        total.value()
    }

    /// Writes the lesser of `before` and each point's squared distance to `centre`, and returns their sum.
    pub fn approach(tiles: &Tiles, centre: &[f64], before: &[Lanes], after: &mut [Lanes]) -> f64 {
        let mut total = Total::default();
        for (tile, (after, &before)) in after.iter_mut().zip(before).enumerate() {
            *after = squared_distances(tiles.tile(tile), centre).min(before) * tiles.present(tile);
            total.add(*after);
        }
        total.value()
    }

    /// `sums += row`.
    pub fn add_row(sums: &mut [f32], row: &[f32]) {
        for (sum, x) in sums.iter_mut().zip(row) {
            *sum += x;
        }
    }
}
