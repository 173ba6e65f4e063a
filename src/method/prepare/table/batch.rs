//! Removing batches as limma's `removeBatchEffect` does (Ritchie et al. 2015).
//!
//! Each gene is fitted by least squares to the groups and the batches together, with batch effects
//! that sum to zero. Only the batches' part of the fit is subtracted.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, s};
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    data::{Groups, Sheet, wording::some_of},
    kernel::linalg::{add_product, product},
};

/// A column of the design adds nothing to those before it if this little of its length is left.
const COLLINEAR: f64 = 1e-7;

/// The columns of a sheet whose effects are to be removed.
#[derive(Clone, Copy, Debug)]
pub struct Batches<'a> {
    /// The sheet. The differences between its groups are kept.
    pub sheet: &'a Sheet,
    /// The columns that give each sample's batch, donor or the like.
    pub columns: &'a [String],
}

/// One such column, and its values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Factor {
    pub column: String,
    pub levels: Vec<String>,
}

/// What each batch adds to each gene.
#[derive(Clone, Debug)]
pub(super) struct BatchEffects {
    pub factors: Vec<Factor>,
    /// The levels of all the factors × genes.
    pub effects: Array2<f64>,
}

impl BatchEffects {
    /// Fits samples × genes. It refuses batches that cannot be told from the groups or from each other.
    pub fn fit(values: ArrayView2<f64>, samples: &[String], batches: Batches) -> Result<Self> {
        let factors = batches.factors(samples)?;
        let contrasts = sum_to_zero(&factors);
        let (groups, batch_design) = (
            batches.group_design(samples),
            product(indicators(&factors, batches.sheet, samples)?.view(), contrasts.view()),
        );
        let design = ndarray::concatenate![Axis(1), groups, batch_design];
        let solver = batches.solver(design.view(), groups.ncols(), &factors)?;
        let mut coefficients = product(solver.slice(s![groups.ncols().., ..]), values);
        Zip::from(coefficients.columns_mut()).and(values.columns()).par_for_each(|mut coefficients, gene| {
            if gene.iter().any(|x| x.is_nan()) {
                coefficients.assign(&fit_with_gaps(design.view(), gene).slice(s![groups.ncols()..]));
            }
        });
        Ok(Self { factors, effects: product(contrasts.view(), coefficients.view()) })
    }

    /// Subtracts from samples × genes the effect of each sample's batches, as `sheet` gives them.
    pub fn remove(&self, values: &mut Array2<f64>, samples: &[String], sheet: &Sheet) -> Result<()> {
        let negated = -indicators(&self.factors, sheet, samples)?;
        add_product(values.view_mut(), negated.view(), self.effects.view());
        Ok(())
    }
}

impl Batches<'_> {
    fn factors(&self, samples: &[String]) -> Result<Vec<Factor>> {
        let factor = |name: &String| {
            let column = self.sheet.column_for("--batch", name)?.to_owned();
            let levels = Groups::from_cells(&self.sheet.cells(&column, samples).unwrap_or_default()).names;
            match levels.len() {
                0 | 1 => Err(Error::Data(format!(
                    "`{column}` does not differ between the samples; leave out --batch"
                ))),
                _ => Ok(Factor { column, levels }),
            }
        };
        self.columns.iter().map(factor).collect()
    }

    /// Samples × groups, with a 1 for each sample's. Those without a group make one more.
    fn group_design(&self, samples: &[String]) -> Array2<f64> {
        let labels =
            self.sheet.groups(samples).map_or_else(|| vec![None; samples.len()], |groups| groups.labels);
        let (groups, codes) = crate::data::stats::distinct(labels);
        Array2::from_shape_fn((samples.len(), groups.len()), |(sample, group)| {
            f64::from(codes[sample] == group)
        })
    }

    /// What turns a gene into its coefficients, if the design has an answer and leaves some noise.
    fn solver(&self, design: ArrayView2<f64>, groups: usize, factors: &[Factor]) -> Result<Array2<f64>> {
        let (solver, redundant) = least_squares(design);
        let mut owners = factors.iter().flat_map(|factor| factor.levels[1..].iter().map(|_| &factor.column));
        let others = |column: &String| {
            let earlier = factors.iter().map(|factor| &factor.column).take_while(|other| *other != column);
            some_of(self.sheet.group_by.iter().chain(earlier).map(|other| format!("`{other}`")))
        };
        if let Some(column) = redundant.first().and_then(|first| owners.nth(first - groups)) {
            let others = others(column);
            return Err(Error::Data(format!(
                "`{column}` is confounded with {others}: these samples cannot tell the two apart, so removing one \
                 would remove the other. Leave it out of --batch, or name other groups to keep with --group-by"
            )));
        }
        if design.ncols() >= design.nrows() {
            return Err(Error::Data(
                "--batch has so many values that nothing would be left to differ between replicates".into(),
            ));
        }
        Ok(solver)
    }
}

/// Samples × the levels of all the factors, with a 1 for each of a sample's.
fn indicators(factors: &[Factor], sheet: &Sheet, samples: &[String]) -> Result<Array2<f64>> {
    let mut ones = Array2::zeros((samples.len(), factors.iter().map(|factor| factor.levels.len()).sum()));
    let mut first = 0;
    for Factor { column, levels } in factors {
        let cells = sheet.cells(column, samples).ok_or_else(|| {
            Error::Data(format!(
                "the model was fitted with `{column}` removed, so new samples need that column; give it with --samples"
            ))
        })?;
        for (sample, cell) in cells.into_iter().enumerate() {
            let level = levels.iter().position(|level| Some(level.as_str()) == cell);
            ones[[sample, first + level.ok_or_else(|| unknown_batch(column, &samples[sample], cell))?]] = 1.0;
        }
        first += levels.len();
    }
    Ok(ones)
}

fn unknown_batch(column: &str, sample: &str, cell: Option<&str>) -> Error {
    Error::Data(match cell {
        None => {
            format!("{sample} has no value for `{column}`; fill it in, or leave the sample out with --remove")
        }
        Some(level) => format!(
            "{sample} is from `{column}` {level}, which the model has not seen, so its effect cannot be told from \
             biology; analyse the old and the new samples together with --batch"
        ),
    })
}

/// Levels × coefficients: the last level of each factor is minus the sum of the others.
fn sum_to_zero(factors: &[Factor]) -> Array2<f64> {
    let levels: usize = factors.iter().map(|factor| factor.levels.len()).sum();
    let mut contrasts = Array2::zeros((levels, levels - factors.len()));
    let mut first = 0;
    for (index, factor) in factors.iter().enumerate() {
        let last = first + factor.levels.len() - 1;
        for level in first..last {
            contrasts[[level, level - index]] = 1.0;
            contrasts[[last, level - index]] = -1.0;
        }
        first = last + 1;
    }
    contrasts
}

/// One gene's coefficients from the samples that have it. Those that they cannot give are 0.
fn fit_with_gaps(design: ArrayView2<f64>, gene: ArrayView1<f64>) -> Array1<f64> {
    let present: Vec<usize> = (0..gene.len()).filter(|&sample| !gene[sample].is_nan()).collect();
    least_squares(design.select(Axis(0), &present).view()).0.dot(&gene.select(Axis(0), &present))
}

/// The matrix that turns observations into coefficients, by Gram and Schmidt's method, and the columns
/// that add nothing to those before them. As in R's `lm`, which ours must match, those get no weight;
/// a pivoting solver would choose others.
fn least_squares(design: ArrayView2<f64>) -> (Array2<f64>, Vec<usize>) {
    // Each row of `basis` is the same row of `mixtures` applied to the design's columns.
    let mut basis = design.t().as_standard_layout().into_owned();
    let (mut mixtures, mut redundant) = (Array2::eye(design.ncols()), Vec::new());
    for column in 0..design.ncols() {
        let whole = basis.row(column).dot(&basis.row(column)).sqrt();
        for earlier in 0..column {
            let overlap = basis.row(earlier).dot(&basis.row(column));
            for rows in [&mut basis, &mut mixtures] {
                let (from, mut to) = rows.multi_slice_mut((s![earlier, ..], s![column, ..]));
                to.scaled_add(-overlap, &from);
            }
        }
        let left = basis.row(column).dot(&basis.row(column)).sqrt();
        let scale = if left > COLLINEAR * whole { left.recip() } else { 0.0 };
        redundant.extend((scale == 0.0).then_some(column));
        [&mut basis, &mut mixtures]
            .into_iter()
            .for_each(|rows| rows.row_mut(column).mapv_inplace(|x| x * scale));
    }
    (product(mixtures.t(), basis.view()), redundant)
}
