//! Saving a normalisation, and applying it to new samples.

use std::collections::{HashMap, HashSet};

use ndarray::{Array1, Array2, Ix2};
use serde::{Deserialize, Serialize};

use super::{Adjustments, Corrections, Curve, Normalised, Scale, Zeros, depth::size_factors, zeros_as_gaps};
use crate::{
    Error, Result,
    data::{Archive, Counts, Features, Sheet, pick, wording::some_of},
};

const GENES: &str = "table.genes";
const STEPS: &str = "table.steps";
const REFERENCE: &str = "table.reference";
const REFERENCE_WEIGHTS: &str = "table.reference_weights";
const CORRECTED_GENES: &str = "table.corrected_genes";
const GENE_ADJUSTMENTS: &str = "table.gene_adjustments";

#[derive(Serialize, Deserialize)]
struct Steps {
    scale: Scale,
    #[serde(default)]
    zeros_are_missing: bool,
    curve: Curve,
    /// The genes of the reference profile, which gives size factors.
    reference_genes: Vec<String>,
    adjustments: Adjustments,
    /// The genes that were adjusted, if any were.
    adjusted_genes: Vec<String>,
}

/// Notes in a table's model that these are the genes on which later methods are fitted.
pub fn with_genes_recorded(mut table: Features) -> Features {
    table.model.put_names(GENES, &table.genes);
    table
}

/// The genes on which a model was fitted, in order.
pub fn model_genes(model: &Archive) -> Result<Vec<String>> {
    model.names(GENES)
}

/// The model of a normalisation, given the genes as read and those that were corrected.
pub(super) fn save(
    Normalised { table, scale, zeros, transform, corrections, .. }: &Normalised,
    (read, corrected): (&[String], &[String]),
    adjustments: &Adjustments,
    gene_adjustments: Option<Vec<[f64; 2]>>,
) -> Archive {
    let mut model = Archive::default();
    let reference = transform.depths.as_ref().map_or(&[][..], |depths| &depths.reference);
    let used: Vec<usize> = (0..reference.len()).filter(|&gene| reference[gene].is_finite()).collect();
    if !used.is_empty() {
        model.put(REFERENCE, Array1::from(pick(reference, &used)));
    }
    if let Some(weights) = transform.depths.as_ref().and_then(|depths| depths.weights.as_ref()) {
        model.put(REFERENCE_WEIGHTS, Array1::from(pick(weights, &used)));
    }
    if !corrections.is_empty() {
        model.put_names(CORRECTED_GENES, corrected);
        corrections.save(&mut model);
    }
    if let Some(gene_adjustments) = gene_adjustments {
        model.put(GENE_ADJUSTMENTS, Array2::from(gene_adjustments));
    }
    let steps = Steps {
        scale: *scale,
        zeros_are_missing: *zeros == Zeros::Missing,
        curve: transform.curve,
        reference_genes: pick(read, &used),
        adjustments: adjustments.clone(),
        adjusted_genes: if adjustments.steps().is_empty() { Vec::new() } else { table.genes.clone() },
    };
    model.put_setting(STEPS, &steps);
    model
}

/// New samples, normalised as the model's were, on the model's genes; NaN where they lack one.
/// No sample's result depends on the others. If batches were removed, `sheet` must give theirs.
pub fn normalise_like(model: &Archive, read: &Features, sheet: Option<&Sheet>) -> Result<Features> {
    let genes = model_genes(model)?;
    let table = on_genes(read, &genes);
    if table.values.iter().all(|x| x.is_nan()) {
        let (theirs, ours) = (some_of(&genes), some_of(&read.genes));
        return Err(Error::Data(format!(
            "the table has none of the model's genes: the model has {theirs}, and the table has {ours}"
        )));
    }
    if !model.has(STEPS) {
        return Ok(table);
    }
    let steps: Steps = model.setting(STEPS)?;
    steps.check_scale(read)?;
    let read = &*zeros_as_gaps(read, steps.zeros_are_missing);
    let factors = steps.size_factors(model, read)?;
    let raw = table.values.mapv(|count| count as f32);

    let corrected = model.has(CORRECTED_GENES).then(|| model.names(CORRECTED_GENES)).transpose()?;
    let adjusted = Some(&steps.adjusted_genes).filter(|genes| !genes.is_empty());
    let mut table = on_genes(read, corrected.as_ref().or(adjusted).unwrap_or(&genes));
    steps.curve.apply(&mut table.values, factors.as_deref());
    let known: HashSet<&String> = read.genes.iter().collect();
    let listed: Vec<bool> = table.genes.iter().map(|gene| known.contains(gene)).collect();
    Corrections::load(model, listed.len())?.apply(&mut table, &listed, factors.as_deref(), sheet)?;
    if let Some(adjusted) = adjusted {
        table = on_genes(&table, adjusted);
        steps.adjust(model, &mut table.values)?;
    }
    let counts = factors
        .filter(|_| steps.scale == Scale::Counts)
        .map(|size_factors| Counts { values: raw, size_factors });
    Ok(Features { counts, ..on_genes(&table, &genes) })
}

impl Steps {
    fn check_scale(&self, read: &Features) -> Result<()> {
        let found = Scale::of(read);
        let is_fractional = || read.values.iter().any(|&x| x < 0.0 || x.fract() > 0.0);
        let (fitted, given) = match (self.scale, found) {
            (Scale::Counts, _) if read.values.iter().any(|&x| x < 0.0) => ("read counts", "negative values"),
            (Scale::Counts, Scale::Log) if is_fractional() => ("read counts", "logarithms"),
            (Scale::Log, Scale::Counts) => ("logarithms", "read counts"),
            _ => return Ok(()),
        };
        Err(Error::Data(format!(
            "the model was fitted on {fitted}, but this table holds {given}; give it in the same form"
        )))
    }

    fn size_factors(&self, model: &Archive, read: &Features) -> Result<Option<Vec<f64>>> {
        if self.reference_genes.is_empty() {
            return Ok(None);
        }
        let per_gene = |name: &str| {
            let list = Some(model.list::<f64>(name)?).filter(|list| list.len() == self.reference_genes.len());
            list.ok_or_else(|| Archive::damaged(name))
        };
        let weights = model.has(REFERENCE_WEIGHTS).then(|| per_gene(REFERENCE_WEIGHTS)).transpose()?;
        let counts = on_genes(read, &self.reference_genes).values;
        Ok(Some(size_factors(counts.view(), &per_gene(REFERENCE)?, weights.as_deref())))
    }

    fn adjust(&self, model: &Archive, values: &mut Array2<f64>) -> Result<()> {
        if model.has(GENE_ADJUSTMENTS) {
            let saved = model.get::<f64, Ix2>(GENE_ADJUSTMENTS)?;
            if saved.dim() != (values.ncols(), 2) {
                return Err(Archive::damaged(GENE_ADJUSTMENTS));
            }
            *values -= &saved.column(0);
            *values /= &saved.column(1);
        }
        self.adjustments.adjust_samples(values);
        Ok(())
    }
}

/// A table's values for `genes`, by name.
fn on_genes(table: &Features, genes: &[String]) -> Features {
    let places: HashMap<&String, usize> = table.genes.iter().zip(0..).collect();
    let columns: Vec<Option<usize>> = genes.iter().map(|gene| places.get(gene).copied()).collect();
    let value = |(sample, gene): (usize, usize)| {
        columns[gene].map_or(f64::NAN, |column| table.values[[sample, column]])
    };
    let values = Array2::from_shape_fn((table.samples.len(), genes.len()), value);
    Features {
        sample_annotations: table.sample_annotations.clone(),
        ..Features::new(table.samples.clone(), genes.to_vec(), values)
    }
}
