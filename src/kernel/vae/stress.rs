//! All pairs of the points of one batch.

use crate::kernel::simd::{rough_inverse_root, vectorised};

vectorised! {
    /// Adds `(1 - D / d) (y_i - y_j)`, over all `j`, to each point's `forces`. Here `d` is the distance
    /// between two points, and `D` that between their targets, whose dot products are given row by row.
    /// Points and forces come axis by axis, `count` values for each.
    pub fn stress_forces(products: &[f32], axes: &[f32], count: usize, forces: &mut [f32]) {
        let lengths: Vec<f32> = products.iter().step_by(count + 1).copied().collect();
        let (mut squares, mut weights) = (vec![0.0; count], vec![0.0; count]);
        for (point, products) in products.chunks_exact(count).enumerate() {
            squares.fill(0.0);
            for axis in axes.chunks_exact(count) {
                let here = axis[point];
                for (square, &there) in squares.iter_mut().zip(axis) {
                    *square += (there - here) * (there - here);
                }
            }
            let own = lengths[point];
            for (((weight, square), length), product) in weights.iter_mut().zip(&squares).zip(&lengths).zip(products) {
                let target = (length + own - 2.0 * product).abs();
                // D / d = D² / √(D² d²), which takes one root.
                *weight = 1.0 - target * rough_inverse_root(target * square + 1e-20);
            }
            for (axis, forces) in axes.chunks_exact(count).zip(forces.chunks_exact_mut(count)) {
                let here = axis[point];
                for ((force, &there), &weight) in forces.iter_mut().zip(axis).zip(&weights) {
                    *force += weight * (there - here);
                }
            }
        }
    }
}
