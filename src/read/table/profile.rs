//! What the values of a column are like, judged from rows all over the table.

use ndarray::Array2;

/// Enough to tell kinds of values apart, and few enough to cost nothing beside the parsing.
const MAX_ROWS: usize = 400;

/// A column of numbers.
pub struct Profile<'a> {
    pub column: usize,
    pub name: &'a str,
    pub values: Vec<f64>,
    /// The mean logarithm, to base 10, of the values' sizes; NaN if there are only zeros and gaps.
    pub magnitude: f64,
    /// The share of the values that are zero or missing.
    pub zeros: f64,
    pub is_whole: bool,
    /// Whether a fair share of the values is negative.
    pub is_signed: bool,
    /// Whether the values are fractions between 0 and 1.
    pub is_probability: bool,
}

impl<'a> Profile<'a> {
    pub fn of(numbers: &Array2<f64>, column: usize, name: &'a str) -> Self {
        let step = numbers.nrows().div_ceil(MAX_ROWS);
        let values: Vec<f64> = (0..numbers.nrows()).step_by(step).map(|row| numbers[[row, column]]).collect();
        let filled = || values.iter().filter(|x| x.abs() > 0.0);
        let (count, is_whole) = (filled().count(), filled().all(|x| x.fract() == 0.0));
        Self {
            column,
            name,
            magnitude: filled().map(|x| x.abs().log10()).sum::<f64>() / count as f64,
            zeros: 1.0 - count as f64 / values.len() as f64,
            is_whole,
            is_signed: 5 * filled().filter(|&&x| x < 0.0).count() > count,
            is_probability: !is_whole && filled().all(|x| (0.0..=1.0).contains(x)),
            values,
        }
    }

    /// The values' ranks, centred and of length 1, so that a product of two is Spearman's correlation.
    pub fn ranks(&self) -> Vec<f64> {
        let mut sorted: Vec<f64> = self.values.iter().copied().filter(|x| !x.is_nan()).collect();
        sorted.sort_by(f64::total_cmp);
        let rank = |&x: &f64| {
            let twice = sorted.partition_point(|&y| y < x) + sorted.partition_point(|&y| y <= x);
            if x.is_nan() { 0.0 } else { twice as f64 - sorted.len() as f64 }
        };
        let ranks: Vec<f64> = self.values.iter().map(rank).collect();
        let length = dot(&ranks, &ranks).sqrt().max(1.0);
        ranks.iter().map(|rank| rank / length).collect()
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The middle one of `values`, the lower of two; NaN if there are none.
pub fn middle(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or(f64::NAN)
}
