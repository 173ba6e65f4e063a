//! The tables of a PCA.

use ndarray::{ArrayView2, Axis, s};

use crate::{
    data::{Space, Table, Variants},
    method::embed::pca::{Component, Pca},
};

/// About how many variants the figure of loadings along the genome gets.
const DRAWN_VARIANTS: usize = 20_000;

fn name(axis: usize) -> String {
    Space::Pca.axis_name(axis)
}

fn shown_loadings(pca: &Pca) -> ArrayView2<'_, f64> {
    pca.model.loadings.slice(s![.., ..pca.embedding.shown])
}

pub(super) fn variance(pca: &Pca) -> Table {
    let shown = pca.shown();
    let verdict = |component: &Component| match component {
        Component { real: true, .. } => "structure",
        Component { region: Some(_), .. } => "one_region",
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

fn sites(variants: &Variants) -> Table {
    Table::default()
        .text("contig", variants.iter().map(|variant| &variants.contigs[variant.contig as usize]))
        .numbers("position", variants.iter().map(|variant| variant.position as f64))
}

/// Loadings along the genome. Of each run of variants, the one that loads most on any PC is kept.
pub(super) fn genome(pca: &Pca, variants: &Variants) -> Table {
    let loadings = shown_loadings(pca);
    let peaks = loadings.map_axis(Axis(1), |row| row.fold(0.0, |peak: f64, x| peak.max(x.abs())));
    let run = variants.len().div_ceil(DRAWN_VARIANTS);
    let highest = |start: usize| {
        (start..variants.len().min(start + run)).max_by(|&a, &b| peaks[a].total_cmp(&peaks[b]))
    };
    let kept: Vec<usize> = (0..variants.len()).step_by(run).filter_map(highest).collect();
    sites(&variants.select(&kept)).matrix(loadings.select(Axis(0), &kept).view(), name)
}

pub(super) fn variant_loadings(pca: &Pca, variants: &Variants) -> Table {
    sites(variants)
        .text("id", variants.iter().map(|variant| variant.id))
        .text("ref", variants.iter().map(|variant| variant.reference))
        .text("alt", variants.iter().map(|variant| variant.alternate))
        .numbers("alt_frequency", pca.model.centres().iter().map(|dosage| dosage / 2.0))
        .matrix(shown_loadings(pca), name)
}

pub(super) fn gene_loadings(pca: &Pca, genes: &[String]) -> Table {
    Table::default().text("gene", genes).matrix(shown_loadings(pca), name)
}
