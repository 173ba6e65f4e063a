//! The two forces of t-SNE, under the kernel q = 1 / (1 + squared distance).

use super::simd::{Vector, vectorised};

/// The points that are repelled together.
pub const GROUP: usize = 32;
/// The links that are summed together.
pub const LINKS: usize = 16;

/// A point of the map, or several that act as one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mass {
    /// Its centre.
    pub at: [f32; 2],
    /// How many points it stands for.
    pub count: f32,
}

/// Some of a point's neighbours. Spare places have affinity 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Links {
    /// The neighbours.
    pub to: [u32; LINKS],
    /// The affinity p of each.
    pub affinity: [f32; LINKS],
}

vectorised! {
    /// For each of up to [`GROUP`] points: Σ count q² (point - mass) on both axes, then Σ count q.
    pub fn repel(points: &[[f32; 2]], masses: &[Mass]) -> [[f32; GROUP]; 3] {
        let (mut x, mut y) = ([0.0_f32; GROUP], [0.0_f32; GROUP]);
        for (lane, point) in points.iter().enumerate() {
            [x[lane], y[lane]] = *point;
        }
        let [mut along_x, mut along_y, mut total] = [[0.0_f32; GROUP]; 3];
        for mass in masses {
            for lane in 0..GROUP {
                let (dx, dy) = (x[lane] - mass.at[0], y[lane] - mass.at[1]);
                let q = 1.0 / (1.0 + dx * dx + dy * dy);
                let weighted = mass.count * q;
                along_x[lane] += weighted * q * dx;
                along_y[lane] += weighted * q * dy;
                total[lane] += weighted;
            }
        }
        [along_x, along_y, total]
    }

    /// Σ p q (point - neighbour).
    pub fn attract(point: [f32; 2], links: &[Links], map: &[[f32; 2]]) -> [f32; 2] {
        let Some(last) = map.len().checked_sub(1) else { return [0.0; 2] };
        let [mut along_x, mut along_y] = [[0.0_f32; LINKS]; 2];
        for links in links {
            for lane in 0..LINKS {
                // Clamping spares the bounds check, and one load fetches both coordinates.
                let both: u64 = bytemuck::cast(map[last.min(links.to[lane] as usize)]);
                let [x, y]: [f32; 2] = bytemuck::cast(both);
                let (dx, dy) = (point[0] - x, point[1] - y);
                let pull = links.affinity[lane] / (1.0 + dx * dx + dy * dy);
                along_x[lane] += pull * dx;
                along_y[lane] += pull * dy;
            }
        }
        [Vector(along_x).sum(), Vector(along_y).sum()]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::kernel::Width;

    proptest! {
        #![proptest_config(crate::kernel::tree::seeded(32))]

        #[test]
        fn forces_follow_their_formulas(map in prop::collection::vec([-9.0..9.0_f32, -9.0..9.0_f32], 1..=LINKS)) {
            let point = map[map.len() - 1];
            let sum = |term: &dyn Fn(f32, f32, [f32; 2]) -> f32| -> f32 {
                let offsets = map.iter().map(|other| [point[0] - other[0], point[1] - other[1]]);
                offsets.enumerate().map(|(j, d)| term(j as f32, 1.0 / (1.0 + d[0] * d[0] + d[1] * d[1]), d)).sum()
            };
            let mut links = Links::default();
            (0..map.len()).for_each(|j| (links.to[j], links.affinity[j]) = (j as u32, j as f32));
            let masses: Vec<Mass> = map.iter().zip(links.affinity).map(|(&at, count)| Mass { at, count }).collect();
            for width in Width::available() {
                let pushes = repel(width, &map, &masses).map(|lanes| lanes[map.len() - 1]);
                let pulls = attract(width, point, &[links], &map);
                prop_assert!((pushes[2] - sum(&|w, q, _| w * q)).abs() < 1e-4);
                for axis in 0..2 {
                    prop_assert!((pushes[axis] - sum(&|w, q, d| w * q * q * d[axis])).abs() < 1e-4);
                    prop_assert!((pulls[axis] - sum(&|w, q, d| w * q * d[axis])).abs() < 1e-4);
                }
            }
        }
    }
}
