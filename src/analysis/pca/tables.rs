//! The tables of a PCA.

use ndarray::{ArrayView2, s};

use crate::{
    data::{Table, Variants},
    method::embed::pca::{Component, Pca, Region, SPACE},
};

fn name(axis: usize) -> String {
    SPACE.axis_name(axis)
}

pub(super) fn shown_loadings(pca: &Pca) -> ArrayView2<'_, f64> {
    pca.model.loadings.slice(s![.., ..pca.embedding.shown])
}

pub(super) fn variance(pca: &Pca) -> Table {
    let shown = pca.shown();
    let verdict = |component: &Component| match component {
        Component { real: true, .. } => "structure",
        Component { region: Some(Region::Stretch(..)), .. } => "one_region",
        Component { region: Some(Region::Scattered(_)), .. } => "few_loci",
        _ => "noise",
    };
    let tested = |component| pca.embedding.informative.map(|_| component);
    Table::default()
        .text("component", (0..shown.len()).map(name))
        .numbers("eigenvalue", shown.iter().map(|component| component.eigenvalue))
        .numbers("variance_fraction", shown.iter().map(|component| component.variance_fraction))
        .optional_text("reflects", shown.iter().map(|component| tested(component).map(verdict)))
        .optional_text("region", shown.iter().map(|component| tested(component)?.region.as_ref()))
}

pub(super) fn variant_loadings(pca: &Pca, variants: &Variants) -> Table {
    variants
        .table()
        .numbers("alt_frequency", pca.model.centres().iter().map(|dosage| dosage / 2.0))
        .matrix(shown_loadings(pca), name)
}

pub(super) fn gene_loadings(pca: &Pca, genes: &[String]) -> Table {
    Table::default().text("gene", genes).matrix(shown_loadings(pca), name)
}
