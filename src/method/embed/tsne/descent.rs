//! Gradient descent with momentum and a gain for each coordinate (Jacobs 1988).

use ndarray::Array2;
use rayon::prelude::*;

use super::{
    TsneMap,
    affinities::Affinities,
    repulsion::{leaf_order, repulsion},
};
use crate::{
    Progress,
    kernel::{Width, tsne::attract},
};

/// The steps for which one order of the tree's leaves is kept.
const REORDER: usize = 16;
/// The longest step along an axis; longer ones fling points out of their clusters.
const LONGEST_STEP: f32 = 5.0;

/// How one coordinate is moving.
#[derive(Clone, Copy)]
struct Motion {
    velocity: f32,
    gain: f32,
}

impl Motion {
    fn update(&mut self, slope: f32, rate: f32, momentum: f32) {
        self.gain = if slope * self.velocity < 0.0 { self.gain + 0.2 } else { (self.gain * 0.8).max(0.01) };
        self.velocity =
            (momentum * self.velocity - rate * self.gain * slope).clamp(-LONGEST_STEP, LONGEST_STEP);
    }
}

pub(super) struct Descent<'a> {
    affinities: &'a Affinities,
    map: Vec<[f32; 2]>,
    pushes: Vec<[f32; 2]>,
}

impl<'a> Descent<'a> {
    pub fn new(affinities: &'a Affinities, map: Vec<[f32; 2]>) -> Self {
        Self { affinities, pushes: map.clone(), map }
    }

    /// The gradient, less its factor 4, is exaggeration × Σ p q (yᵢ - yⱼ) - Σ q² (yᵢ - yⱼ) / Σ q.
    /// The rate n / exaggeration is the largest that stays stable (Linderman and Steinerberger 2019).
    pub fn run(&mut self, steps: usize, exaggeration: f32, momentum: f32, progress: &dyn Progress) {
        let rate = self.map.len() as f32 / exaggeration;
        let mut motions = vec![[Motion { velocity: 0.0, gain: 1.0 }; 2]; self.map.len()];
        let mut order = Vec::new();
        for step in 0..steps {
            if step % REORDER == 0 {
                order = leaf_order(&self.map);
            }
            let share = repulsion(&self.map, &order, &mut self.pushes).recip() as f32;
            motions.par_iter_mut().with_min_len(128).enumerate().for_each(|(point, motions)| {
                let pull = attract(Width::widest(), self.map[point], &self.affinities.0[point], &self.map);
                for (axis, motion) in motions.iter_mut().enumerate() {
                    motion.update(
                        exaggeration * pull[axis] - share * self.pushes[point][axis],
                        rate,
                        momentum,
                    );
                }
            });
            for (x, motion) in self.map.as_flattened_mut().iter_mut().zip(motions.as_flattened()) {
                *x += motion.velocity;
            }
            self.centre();
            progress.advance(1);
        }
    }

    /// A map that drifted while it is still tiny would lose its shape to rounding.
    fn centre(&mut self) {
        let sum = self.map.iter().fold([0.0; 2], |sum, point| [sum[0] + point[0], sum[1] + point[1]]);
        let mean = sum.map(|sum| sum / self.map.len() as f32);
        self.map.iter_mut().for_each(|point| *point = [point[0] - mean[0], point[1] - mean[1]]);
    }

    pub fn finish(mut self) -> TsneMap {
        let total = repulsion(&self.map, &leaf_order(&self.map), &mut self.pushes);
        let coordinates =
            Array2::from_shape_fn((self.map.len(), 2), |(point, axis)| f64::from(self.map[point][axis]));
        let divergence = |point: usize| -> f64 {
            let links =
                self.affinities.0[point].iter().flat_map(|links| links.to.into_iter().zip(links.affinity));
            let term = |(other, p): (u32, f32)| {
                let offset = |axis: usize| coordinates[[point, axis]] - coordinates[[other as usize, axis]];
                f64::from(p) * (f64::from(p) * total * (1.0 + offset(0).powi(2) + offset(1).powi(2))).ln()
            };
            links.filter(|link| link.1 > 0.0).map(term).sum()
        };
        let terms: Vec<f64> = (0..self.map.len()).into_par_iter().map(divergence).collect();
        TsneMap { kl_divergence: terms.iter().sum(), coordinates }
    }
}
