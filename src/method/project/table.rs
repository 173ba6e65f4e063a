//! New samples of an expression table.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use super::{Measured, PcaModel, Placed, Projector, Reads};
use crate::{
    Error, Result,
    data::{Archive, Features, Sheet, wording::thousands},
    method::prepare::table::{normalise_like, with_genes_recorded},
};

impl Projector<'_> {
    /// Normalises a table as the model's was, and places its samples. Genes are matched by name.
    pub fn place_table(&self, table: &Features) -> Result<Placed> {
        self.place_table_with(table, None)
    }

    /// As [`Self::place_table`], with the sheet that gives the samples' batches, if the model removed any.
    pub fn place_table_with(&self, table: &Features, sheet: Option<&Sheet>) -> Result<Placed> {
        if self.takes_genotypes() {
            return Err(Error::Data("the model was fitted on genotypes, and this input is a table".into()));
        }
        let features = self
            .pca
            .as_ref()
            .map(|pca| self.normalised(table, sheet, PcaModel::genes(self.archive, pca.loadings.nrows())?))
            .transpose()?;
        let read = self.placers.iter().map(|placer| match (placer.reads(), &features) {
            (Some(Reads::Genes(genes)), _) => self.normalised(table, sheet, genes.to_vec()).map(Some),
            (Some(Reads::Sums(centres, weights)), Some(features)) => {
                Ok(Some(weighted_sums(features.view(), centres, weights)))
            }
            _ => Ok(None),
        });
        let read: Vec<_> = read.collect::<Result<_>>()?;
        let values =
            features.iter().chain(read.iter().flatten()).next().ok_or_else(|| Archive::damaged("genes"))?;
        let (scores, counted) = match &self.pca {
            Some(pca) => (
                pca.scores_of_rows(values.view()).mapv(|x| if x.is_finite() { x } else { 0.0 }),
                pca.scaling.scales.mapv(|scale| scale > 0.0),
            ),
            None => (Array2::zeros((values.nrows(), 0)), Array1::from_elem(values.ncols(), true)),
        };
        let present = |row: ArrayView1<f64>| {
            row.iter().zip(&counted).filter(|&(x, &counts)| counts && !x.is_nan()).count()
        };
        let used: Vec<usize> = values.rows().into_iter().map(present).collect();
        let (most, wanted) =
            (used.iter().copied().max().unwrap_or(0), counted.iter().filter(|&&counts| counts).count());
        if (most as f64) < self.params.min_overlap * wanted as f64 {
            return Err(Error::Data(format!(
                "the table has only {} of the model's {} genes; are they named in the same way? \
                 To go on regardless, lower --min-overlap",
                thousands(most),
                thousands(wanted)
            )));
        }
        self.place(Measured { samples: table.samples.clone(), used, wanted, scores, read })
    }

    /// The values of `genes`, normalised as the model's table was.
    fn normalised(&self, table: &Features, sheet: Option<&Sheet>, genes: Vec<String>) -> Result<Array2<f64>> {
        let like = Features { genes, model: self.archive.clone(), ..Features::default() };
        Ok(normalise_like(&with_genes_recorded(like).model, table, sheet)?.values)
    }
}

/// Each sample's centred values times `weights`, scaled up for the values that it lacks.
fn weighted_sums(values: ArrayView2<f64>, centres: ArrayView1<f64>, weights: ArrayView2<f32>) -> Array2<f64> {
    let weights = weights.mapv(f64::from);
    let mut sums = Array2::zeros((values.nrows(), weights.ncols()));
    ndarray::Zip::from(sums.rows_mut()).and(values.rows()).par_for_each(|mut sums, row| {
        let present = (0..row.len()).filter(|&gene| !row[gene].is_nan());
        present.clone().for_each(|gene| sums.scaled_add(row[gene] - centres[gene], &weights.row(gene)));
        sums *= row.len() as f64 / present.count().max(1) as f64;
    });
    sums
}
