//! All pairs of the points of one batch.

use crate::kernel::simd::vectorised;

/// How many neighbours [`nearest`] finds.
pub const NEIGHBOURS: usize = 3;

/// The low bits of a squared distance, which are given over to the index of its point.
const INDEX: u32 = 0x3ff;

/// The squared distance of each point from one of them; infinite for that one.
#[inline(always)]
fn distances_from(point: usize, axes: &[f32], distances: &mut [f32]) {
    distances.fill(0.0);
    for axis in axes.chunks_exact(distances.len()) {
        let here = axis[point];
        for (distance, &there) in distances.iter_mut().zip(axis) {
            *distance += (there - here) * (there - here);
        }
    }
    distances[point] = f32::INFINITY;
}

vectorised! {
    /// Each point's nearest others, nearest first, among at least 4 and at most 1,024 points. It takes
    /// all their dot products, row by row.
    pub fn nearest(products: &[f32], count: usize) -> Vec<[usize; NEIGHBOURS]> {
        assert!(count > NEIGHBOURS && count <= INDEX as usize + 1);
        let squares: Vec<f32> = products.iter().step_by(count + 1).copied().collect();
        let mut distances = vec![0.0; count];
        let [mut first, mut second, mut third] = [(); NEIGHBOURS].map(|()| vec![u32::MAX; count]);
        for (point, products) in products.chunks_exact(count).enumerate() {
            let own = squares[point];
            for ((distance, square), product) in distances.iter_mut().zip(&squares).zip(products) {
                *distance = (square + own - 2.0 * product).abs();
            }
            distances[point] = f32::INFINITY;
            for (((distance, first), second), third) in distances.iter().zip(&mut first).zip(&mut second).zip(&mut third) {
                // Positive floats order as their bits do.
                let key = distance.to_bits() & !INDEX | point as u32;
                *third = (*third).min(key.max(*second));
                *second = (*second).min(key.max(*first));
                *first = (*first).min(key);
            }
        }
        (0..count).map(|point| [first[point], second[point], third[point]].map(|key| (key & INDEX) as usize)).collect()
    }

    /// With `q = 1 / (1 + d²)`: adds `q² (y_i - y_j)`, over all `j`, to `forces`, and returns the
    /// sum of `q` over all ordered pairs. Points and forces come axis by axis, `count` values for each.
    pub fn repulsion(axes: &[f32], count: usize, forces: &mut [f32]) -> f32 {
        let mut weights = vec![0.0; count];
        let mut sums = vec![0.0; count];
        for point in 0..count {
            distances_from(point, axes, &mut weights);
            for (weight, sum) in weights.iter_mut().zip(&mut sums) {
                let q = 1.0 / (1.0 + *weight);
                *sum += q;
                *weight = q * q;
            }
            for (axis, forces) in axes.chunks_exact(count).zip(forces.chunks_exact_mut(count)) {
                let here = axis[point];
                for ((force, &there), &weight) in forces.iter_mut().zip(axis).zip(&weights) {
                    *force += weight * (there - here);
                }
            }
        }
        sums.iter().sum()
    }
}
