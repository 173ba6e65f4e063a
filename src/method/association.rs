//! How strongly each axis of an embedding follows each column of a sample sheet, and the columns each other.

use std::collections::BTreeMap;

use ndarray::{ArrayView1, ArrayView2, s};
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor};

use crate::data::{Embedding, Groups, Sheet, stats::mean};

/// A column matters if it accounts for this much, beyond chance.
const MIN_SHARE: f64 = 0.25;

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

impl Association {
    /// Whether it is strong, and significant at 5% after Bonferroni's correction for so many tests.
    pub fn is_clear(&self, tests: usize) -> bool {
        self.p_value * (tests as f64) < 0.05 && self.adjusted_r2 >= MIN_SHARE
    }
}

/// The fit of each shown axis to each column. Columns that are constant, or nearly ids, have none.
pub fn associations(embedding: &Embedding, sheet: &Sheet) -> Vec<Association> {
    associations_of(embedding.coordinates.slice(s![.., ..embedding.shown]), &embedding.samples, sheet)
}

/// As [`associations`], for any scores of `samples` × axes.
pub fn associations_of(scores: ArrayView2<f64>, samples: &[String], sheet: &Sheet) -> Vec<Association> {
    let predictor = |name: &String| Some((name.clone(), Predictor::of(&sheet.cells(name, samples)?)));
    let predictors: Vec<_> = sheet.columns.columns.iter().filter_map(|(name, _)| predictor(name)).collect();
    let pairs = (0..scores.ncols()).flat_map(|axis| predictors.iter().map(move |column| (axis, column)));
    pairs.filter_map(|(axis, (name, predictor))| predictor.fit(axis, name, scores.column(axis))).collect()
}

/// The fit of each shown axis to a number that every sample has.
pub fn associations_with_quantity(embedding: &Embedding, values: &[f64]) -> Vec<Association> {
    let quantity = Predictor::Quantity(values.iter().copied().enumerate().collect());
    (0..embedding.shown)
        .filter_map(|axis| quantity.fit(axis, "", embedding.coordinates.column(axis)))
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

/// The columns that an axis clearly follows, the one that accounts for most of it first.
pub fn followed(associations: &[Association], axis: usize) -> Vec<&Association> {
    let mut found: Vec<&Association> = associations.iter().filter(|fit| fit.axis == axis).collect();
    let columns = found.len();
    found.retain(|fit| fit.is_clear(columns));
    found.sort_by(|a, b| b.adjusted_r2.total_cmp(&a.adjusted_r2));
    found
}

/// Two columns of a sheet that go together, so that an effect of one may be the other's.
#[derive(Clone, Debug, PartialEq)]
pub struct Confounding<'a> {
    /// The columns. Of two that give groups, the first has as many or more.
    pub columns: [&'a str; 2],
    /// The share of the second's variance that the first accounts for.
    pub r2: f64,
    /// Where both give groups: how many each has, and how many of the first's hold one of the second's.
    pub groups: Option<([usize; 2], usize)>,
}

/// How two columns go together among `samples`, if they clearly do after so many `tests`.
pub fn confounding<'a>(
    sheet: &Sheet,
    samples: &[String],
    mut columns: [&'a str; 2],
    tests: usize,
) -> Option<Confounding<'a>> {
    let mut cells = [sheet.cells(columns[0], samples)?, sheet.cells(columns[1], samples)?];
    let both: Vec<usize> = (0..samples.len()).filter(|&at| cells.iter().all(|of| of[at].is_some())).collect();
    cells = cells.map(|cells| crate::data::pick(&cells, &both));
    let mut predictors = cells.map(|cells| Predictor::of(&cells));
    let groups =
        |predictor: &Predictor| if let Predictor::Groups(groups, _) = predictor { *groups } else { 0 };
    if groups(&predictors[0]) < groups(&predictors[1]) {
        columns.reverse();
        predictors.reverse();
    }
    match &predictors {
        [first, Predictor::Quantity(values)] => {
            let values: Vec<f64> = values.iter().map(|cell| cell.1).collect();
            let fit = first.fit(0, "", ArrayView1::from(&values)).filter(|fit| fit.is_clear(tests))?;
            Some(Confounding { columns, r2: fit.r2, groups: None })
        }
        [Predictor::Groups(finer, first), Predictor::Groups(coarser, second)] => {
            let pairs = first.iter().zip(second).map(|(a, b)| [a.1, b.1]);
            let (r2, pure) = cross_table(pairs, [*finer, *coarser], tests)?;
            Some(Confounding { columns, r2, groups: Some(([*finer, *coarser], pure)) })
        }
        [Predictor::Quantity(_), _] => None,
    }
}

/// Goodman and Kruskal's tau for the second labels given the first, and how many of the first go with
/// only one of the second. `None` unless tau is clear, by the test of Light and Margolin (1971).
fn cross_table(
    pairs: impl Iterator<Item = [usize; 2]>,
    groups: [usize; 2],
    tests: usize,
) -> Option<(f64, usize)> {
    let (mut cells, mut sizes) = (BTreeMap::new(), groups.map(|groups| vec![0.0; groups]));
    for pair in pairs {
        *cells.entry(pair).or_insert(0.0) += 1.0;
        sizes.iter_mut().zip(pair).for_each(|(sizes, group)| sizes[group] += 1.0);
    }
    let samples: f64 = sizes[0].iter().sum();
    let by_chance = sizes[1].iter().map(|size| size * size).sum::<f64>() / samples;
    let given_first: f64 = cells.iter().map(|(pair, count)| count * count / sizes[0][pair[0]]).sum();
    let tau = (given_first - by_chance) / (samples - by_chance);
    let pure = cells.iter().filter(|&(pair, &count)| count == sizes[0][pair[0]]).count();

    let [first, second] = groups.map(|groups| groups as f64 - 1.0);
    let p_value = ChiSquared::new(first * second)
        .ok()
        .filter(|_| tau.is_finite())?
        .sf((samples - 1.0) * second * tau.max(0.0));
    let adjusted = 1.0 - (1.0 - tau) * (samples - 1.0) / (samples - 1.0 - first);
    // A design in which each group holds one of the other's is a fact, and needs no test.
    let is_clear = pure == groups[0] || (p_value * (tests as f64) < 0.05 && adjusted >= MIN_SHARE);
    (is_clear && 3.0 * (first + 1.0) <= 2.0 * samples).then_some((tau, pure))
}
