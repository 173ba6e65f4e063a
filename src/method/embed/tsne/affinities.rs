//! How strongly the data tie each point to its neighbours.

use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::{
    kernel::tsne::{LINKS, Links},
    method::cluster::neighbours::{Neighbour, nearest},
};

/// The joint probabilities p(i, j) = (p(j | i) + p(i | j)) / 2n, one sparse row a point.
pub(super) struct Affinities(pub Vec<Vec<Links>>);

impl Affinities {
    pub fn new(points: ArrayView2<f64>, perplexity: f64) -> Self {
        let neighbours = nearest(points, (3.0 * perplexity) as usize + 1);
        let share = 0.5 / neighbours.len() as f64;
        let row = |neighbours: Vec<Neighbour>| {
            let weighted = neighbours.iter().zip(conditional(&neighbours, perplexity));
            weighted.map(|(neighbour, p)| (neighbour.index as u32, (p * share) as f32)).collect()
        };
        let mut rows: Vec<Vec<(u32, f32)>> = neighbours.into_par_iter().map(row).collect();
        let own = rows[0].len();
        for point in 0..rows.len() {
            for place in 0..own {
                let (neighbour, p) = rows[point][place];
                rows[neighbour as usize].push((point as u32, p));
            }
        }
        Self(rows.into_par_iter().map(packed).collect())
    }
}

/// Gaussian weights that sum to 1, with the width at which their perplexity is the one given.
fn conditional(neighbours: &[Neighbour], perplexity: f64) -> Vec<f64> {
    let least = neighbours[0].squared_distance;
    let span = (neighbours[neighbours.len() - 1].squared_distance - least).max(f64::MIN_POSITIVE);
    let excess: Vec<f64> =
        neighbours.iter().map(|neighbour| (neighbour.squared_distance - least) / span).collect();
    let mut weights = vec![0.0; excess.len()];
    let (mut low, mut high, mut log_precision) = (-20.0, 40.0, 2.0_f64);
    // Newton's method on the entropy, kept within a bracket.
    for _ in 0..50 {
        let precision = log_precision.exp();
        weights.iter_mut().zip(&excess).for_each(|(weight, x)| *weight = (-precision * x).max(-50.0).exp());
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        let moment =
            |power| weights.iter().zip(&excess).map(|(p, x)| p * (precision * x).powi(power)).sum::<f64>();
        let (mean, square) = (moment(1), moment(2));
        let surplus = total.ln() + mean - perplexity.ln();
        if surplus.abs() < 1e-5 {
            break;
        }
        *if surplus > 0.0 { &mut low } else { &mut high } = log_precision;
        let newton = log_precision + surplus / (square - mean * mean);
        log_precision = if low < newton && newton < high { newton } else { (low + high) / 2.0 };
    }
    weights
}

/// Sums the two directions of each link, and lays the links out for the kernel.
fn packed(mut row: Vec<(u32, f32)>) -> Vec<Links> {
    row.sort_unstable_by_key(|link| link.0);
    let summed: Vec<(u32, f32)> = row
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| (same[0].0, same.iter().map(|link| link.1).sum()))
        .collect();
    let pack = |chunk: &[(u32, f32)]| {
        let mut links = Links::default();
        chunk.iter().enumerate().for_each(|(lane, &link)| (links.to[lane], links.affinity[lane]) = link);
        links
    };
    summed.chunks(LINKS).map(pack).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_have_the_perplexity_asked_for_at_any_scale() {
        for scale in [1e-30, 1.0, 1e30] {
            let neighbour =
                |index: usize| Neighbour { index, squared_distance: scale * (index as f64).powi(3) };
            let weights = conditional(&(1..=30).map(neighbour).collect::<Vec<_>>(), 10.0);
            let entropy: f64 = weights.iter().map(|p| -p * p.ln()).sum();
            assert!((entropy.exp() - 10.0).abs() < 1e-3);
        }
    }
}
