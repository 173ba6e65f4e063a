//! Anderson's (1965) mixing: the combination of the last few steps whose changes best cancel.

use std::collections::VecDeque;

use ndarray::Array2;

use crate::kernel::{ancestry::Lanes, linalg::solve_positive};

/// How many steps are remembered.
pub(super) const DEPTH: usize = 6;
/// Added to the diagonal, as a share of it, since the changes soon point one way.
const RIDGE: f64 = 1e-4;

struct Step {
    /// Where it led.
    result: Vec<Lanes>,
    /// How far it moved the values by which steps are compared.
    change: Vec<Lanes>,
    /// The dot products of `change` with itself and with the changes before it, latest first.
    dots: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Anderson(VecDeque<Step>);

impl Anderson {
    /// Remembers a step, and gives the mixture of the results, if there is more than this one.
    pub fn mix(&mut self, result: Vec<Lanes>, change: Vec<Lanes>) -> Option<Vec<Lanes>> {
        self.0.truncate(DEPTH - 1);
        let changes = [&change].into_iter().chain(self.0.iter().map(|step| &step.change));
        let dot =
            |other: &Vec<Lanes>| change.iter().zip(other).map(|(&a, &b)| f64::from((a * b).sum())).sum();
        let dots = changes.map(dot).collect();
        self.0.push_front(Step { result, change, dots });

        let steps = self.0.len();
        let gram = Array2::from_shape_fn((steps, steps), |(a, b)| {
            self.0[a.min(b)].dots[a.abs_diff(b)] * if a == b { 1.0 + RIDGE } else { 1.0 }
        });
        let weights = solve_positive(gram.view(), Array2::ones((steps, 1)).view()).filter(|_| steps > 1)?;
        let weights: Vec<f32> = weights.iter().map(|weight| (weight / weights.sum()) as f32).collect();
        let mix = |(index, &latest): (usize, &Lanes)| {
            let earlier = self.0.iter().zip(&weights).skip(1);
            earlier.fold(latest, |sum, (step, &weight)| sum + (step.result[index] - latest) * weight)
        };
        Some(self.0[0].result.iter().enumerate().map(mix).collect())
    }

    /// Forgets all but the last step, and gives its result.
    pub fn retreat(&mut self) -> &[Lanes] {
        self.0.truncate(1);
        &self.0[0].result
    }
}
