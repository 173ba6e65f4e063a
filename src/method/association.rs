//! How strongly each axis of an embedding follows each column of a sample sheet.

use ndarray::ArrayView1;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::data::{Embedding, Groups, Sheet, stats::mean};

/// The fit of one axis to one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Association {
    /// The axis, from 0.
    pub axis: usize,
    /// The column's name.
    pub column: String,
    /// The column's groups; `None` if it was taken for a quantity.
    pub groups: Option<usize>,
    /// The samples that have a value in the column.
    pub samples: usize,
    /// The share of the axis's variance that the groups' means, or a line, account for.
    pub r2: f64,
    /// The same, less what so many groups would account for by chance.
    pub adjusted_r2: f64,
    /// From the F test.
    pub p_value: f64,
}

/// The fit of each shown axis to each column. Columns that are constant, or nearly ids, have none.
pub fn associations(embedding: &Embedding, sheet: &Sheet) -> Vec<Association> {
    let predictor =
        |name: &String| Some((name.clone(), Predictor::of(&sheet.cells(name, &embedding.samples)?)));
    let predictors: Vec<_> = sheet.columns.columns.iter().filter_map(|(name, _)| predictor(name)).collect();
    let pairs = (0..embedding.shown).flat_map(|axis| predictors.iter().map(move |column| (axis, column)));
    pairs
        .filter_map(|(axis, (name, predictor))| predictor.fit(axis, name, embedding.coordinates.column(axis)))
        .collect()
}

/// A column's value for each sample that has one, by the sample's index.
enum Predictor {
    Groups(usize, Vec<(usize, usize)>),
    Quantity(Vec<(usize, f64)>),
}

impl Predictor {
    /// Numbers are a quantity, unless they are a few whole ones that repeat, as batches do.
    fn of(cells: &[Option<&str>]) -> Self {
        let Groups { names, labels } = Groups::from_cells(cells);
        let known: Vec<(usize, usize)> =
            labels.iter().enumerate().filter_map(|(sample, label)| Some((sample, (*label)?))).collect();
        let numbers: Option<Vec<f64>> =
            names.iter().map(|name| name.parse().ok().filter(|x: &f64| x.is_finite())).collect();
        let are_codes = |numbers: &Vec<f64>| {
            numbers.len() <= 12.min(known.len() / 2) && numbers.iter().all(|x| x.fract() == 0.0)
        };
        match numbers.filter(|numbers| !are_codes(numbers)) {
            Some(numbers) => {
                Self::Quantity(known.iter().map(|&(sample, label)| (sample, numbers[label])).collect())
            }
            None => Self::Groups(names.len(), known),
        }
    }

    fn fit(&self, axis: usize, column: &str, scores: ArrayView1<f64>) -> Option<Association> {
        let (observed, groups): (Vec<f64>, _) = match self {
            Self::Groups(groups, cells) => (cells.iter().map(|cell| scores[cell.0]).collect(), Some(*groups)),
            Self::Quantity(cells) => (cells.iter().map(|cell| scores[cell.0]).collect(), None),
        };
        if groups.is_some_and(|groups| 3 * groups > 2 * observed.len()) {
            return None;
        }
        let centre = mean(observed.iter().copied());
        let deviations: Vec<f64> = observed.iter().map(|score| score - centre).collect();
        let r2 = self.explained(&deviations) / deviations.iter().map(|d| d * d).sum::<f64>();
        let used = groups.map_or(1.0, |groups| groups as f64 - 1.0);
        let left = observed.len() as f64 - 1.0 - used;
        let test = FisherSnedecor::new(used, left).ok().filter(|_| r2.is_finite())?;
        let r2 = r2.min(1.0);
        Some(Association {
            axis,
            column: column.to_owned(),
            groups,
            samples: observed.len(),
            r2,
            adjusted_r2: 1.0 - (1.0 - r2) * (used + left) / left,
            p_value: if r2 < 1.0 { test.sf(r2 / used / ((1.0 - r2) / left)) } else { 0.0 },
        })
    }

    /// The sum of squares of the fitted values.
    fn explained(&self, deviations: &[f64]) -> f64 {
        match self {
            Self::Groups(groups, cells) => {
                let mut totals = vec![(0.0, 0.0); *groups];
                for (&(_, group), deviation) in cells.iter().zip(deviations) {
                    totals[group] = (totals[group].0 + deviation, totals[group].1 + 1.0);
                }
                totals.iter().map(|(sum, size)| sum * sum / size).sum()
            }
            Self::Quantity(cells) => {
                let centre = mean(cells.iter().map(|cell| cell.1));
                let xy: f64 = cells.iter().zip(deviations).map(|(cell, y)| (cell.1 - centre) * y).sum();
                xy * xy / cells.iter().map(|cell| (cell.1 - centre).powi(2)).sum::<f64>()
            }
        }
    }
}

/// The columns that an axis clearly follows: the one that accounts for most of it, among those
/// significant at 5% after Bonferroni's correction over the columns, and any that do as well.
pub fn followed(associations: &[Association], axis: usize) -> Vec<&Association> {
    let mut found: Vec<&Association> = associations.iter().filter(|fit| fit.axis == axis).collect();
    let columns = found.len() as f64;
    found.retain(|fit| fit.p_value * columns < 0.05 && fit.adjusted_r2 >= 0.25);
    found.sort_by(|a, b| b.adjusted_r2.total_cmp(&a.adjusted_r2));
    let best = found.first().map_or(0.0, |fit| fit.adjusted_r2);
    found.retain(|fit| fit.adjusted_r2 >= 0.98 * best);
    found
}
