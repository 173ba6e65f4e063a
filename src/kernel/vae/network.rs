//! The activation and the optimiser.

use crate::kernel::simd::{exp, larger, rough_inverse_root, smaller, vectorised};

/// One step of Adam (Kingma and Ba 2015), with its bias corrections folded into the rate.
#[derive(Clone, Copy, Debug)]
pub struct AdamStep {
    pub rate: f32,
    /// The decay of the mean squared gradient.
    pub memory: f32,
}

impl AdamStep {
    /// The decay of the mean gradient.
    pub const MOMENTUM: f32 = 0.9;

    /// The `count`th step, from 1.
    pub fn new(rate: f64, memory: f32, count: usize) -> Self {
        let filled = |decay: f32| 1.0 - f64::from(decay).powf(count as f64);
        Self { rate: (rate * filled(memory).sqrt() / filled(Self::MOMENTUM)) as f32, memory }
    }
}

vectorised! {
    /// Updates the running mean and mean square of the gradient, and moves the weights.
    pub fn adam(step: AdamStep, gradient: &[f32], weights: &mut [f32], means: &mut [f32], squares: &mut [f32]) {
        for (((&gradient, weight), mean), square) in gradient.iter().zip(weights).zip(means).zip(squares) {
            *mean += (1.0 - AdamStep::MOMENTUM) * (gradient - *mean);
            *square += (1.0 - step.memory) * (gradient * gradient - *square);
            *weight -= step.rate * *mean * rough_inverse_root(*square + 1e-14);
        }
    }

    /// Adds `bias` to each row and applies the exponential linear unit.
    pub fn elu(rows: &mut [f32], bias: &[f32]) {
        for row in rows.chunks_exact_mut(bias.len()) {
            for (cell, &bias) in row.iter_mut().zip(bias) {
                let x = *cell + bias;
                *cell = larger(x, exp(smaller(x, 0.0)) - 1.0);
            }
        }
    }

    /// Carries a gradient back through the units that gave `outputs`.
    pub fn elu_backward(gradient: &mut [f32], outputs: &[f32]) {
        for (gradient, &output) in gradient.iter_mut().zip(outputs) {
            *gradient *= smaller(output + 1.0, 1.0);
        }
    }
}
