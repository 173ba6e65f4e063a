//! What a PCA tells the user.

use crate::{
    analysis::recipe::Matrix,
    data::{Features, wording},
    method::{
        association::{Association, associations_with_quantity},
        embed::pca::{Pca, PcaParams, Region, SPACE},
    },
    pipeline::Context,
};

/// Kinds of cell differ in depth, so a weaker tie than this is no sign of an artefact.
const MIN_DEPTH_R2: f64 = 0.4;

const PATTERSON: &str = "Patterson N, Price AL, Reich D (2006). Population structure and eigenanalysis. \
    PLoS Genetics 2: e190.";
pub const LEE: &str = "Lee S, Zou F, Wright FA (2010). Convergence and prediction of \
    principal component scores in high-dimensional settings. Annals of Statistics 38: 3605-3629.";

pub(super) fn tell(pca: &Pca, params: &PcaParams, matrix: Matrix, context: &mut Context) {
    let shown = pca.shown();
    if shown.len() < params.components {
        context
            .decision(format!("The data have only {}.", wording::count(shown.len(), "PC")), "--components");
    }
    context.finding(format!("{} {}", variance(pca), structure(pca, params)).trim_end());
    if !params.untested {
        warn_of_regions(pca, context);
    }
    for (axis, r2) in pca.axes_that_track_missingness() {
        context.warning(format!(
            "{} follows how much of each sample is missing (r² = {r2:.2}), so it may reflect data quality \
             or batch rather than biology.",
            SPACE.axis_name(axis)
        ));
    }
    if let Matrix::Table(table) = matrix {
        warn_of_depth(pca, table, context);
    }
    describe_method(pca, params, matches!(matrix, Matrix::Genotypes(_)), context);
}

fn warn_of_depth(pca: &Pca, table: &Features, context: &mut Context) {
    let Some(depths) = &table.depths else { return };
    let logarithms: Vec<f64> = depths.iter().map(|depth| depth.ln()).collect();
    let what = if table.counted { "sequencing depth" } else { "how many genes each sample has a value for" };
    let fits = associations_with_quantity(&pca.embedding, &logarithms);
    let matters = |fit: &&Association| fit.axis < 2 || pca.components[fit.axis].real;
    for fit in fits.iter().filter(matters).filter(|fit| fit.is_clear(fits.len()) && fit.r2 >= MIN_DEPTH_R2) {
        context.warning(format!(
            "{} follows {what} (r² = {:.2}), so it may reflect the samples' quality rather than biology.",
            SPACE.axis_name(fit.axis),
            fit.r2
        ));
    }
}

fn variance(pca: &Pca) -> String {
    let percent = |axis: usize| 100.0 * pca.components[axis].variance_fraction;
    match pca.shown().len() {
        1 => format!("PC1 holds {:.1}% of the variance.", percent(0)),
        _ => format!("PC1 holds {:.1}% of the variance and PC2 {:.1}%.", percent(0), percent(1)),
    }
}

fn structure(pca: &Pca, params: &PcaParams) -> String {
    let all = &pca.components;
    let real: Vec<usize> = (0..all.len()).filter(|&axis| all[axis].real).collect();
    let names = match real[..] {
        _ if pca.embedding.informative.is_none() => return String::new(),
        [] => return "No PC stands out from noise across the data: the samples look like one group.".into(),
        [axis] => format!("PC{} reflects", axis + 1),
        [0, 1] => "PC1 and PC2 reflect".into(),
        _ => {
            let name_run = |run: &[usize]| match run {
                [first, .., last] => format!("PC{} to PC{}", first + 1, last + 1),
                _ => format!("PC{}", run[0] + 1),
            };
            let runs: Vec<String> = real.chunk_by(|a, b| a + 1 == *b).map(name_run).collect();
            format!("{} reflect", runs.join(", "))
        }
    };
    let rest = match all.last() {
        Some(last) if last.real && all.len() >= params.components => ", and later ones may too",
        _ if real.len() == all.len() => "",
        _ => "; no other stands out from noise across the data",
    };
    format!("{names} real structure{rest}.")
}

fn warn_of_regions(pca: &Pca, context: &mut Context) {
    let named = |is_scattered: bool| {
        let regions = pca.shown().iter().enumerate().filter_map(|(axis, component)| {
            let region = component
                .region
                .as_ref()
                .filter(|region| matches!(region, Region::Scattered(_)) == is_scattered)?;
            Some(format!("{} ({region})", SPACE.axis_name(axis)))
        });
        Some(wording::some_of(regions)).filter(|regions| !regions.is_empty())
    };
    if let Some(regions) = named(false) {
        context.warning(format!(
            "A single region, such as an inversion or a block of linked variants, rather than genome-wide \
             ancestry, lies behind {regions}."
        ));
    }
    if let Some(loci) = named(true) {
        context.warning(format!(
            "A few loci, such as sex-linked ones or an inversion's, rather than genome-wide ancestry, lie behind \
             {loci}. Clusters leave that out; --loadings names the loci."
        ));
    }
}

fn describe_method(pca: &Pca, params: &PcaParams, of_genotypes: bool, context: &mut Context) {
    let (samples, varying) = (wording::count(pca.fitted, "sample"), pca.model.varying());
    let mut citations = Vec::new();
    let mut text = if of_genotypes {
        citations.push(PATTERSON);
        format!(
            "Principal components were computed from {samples} and {}, each centred and scaled by its \
             allele frequency (Patterson et al. 2006).",
            wording::count(varying, "variant")
        )
    } else {
        let scaled = if params.unit_variance {
            "centred and scaled to unit variance"
        } else {
            "centred but not scaled"
        };
        format!(
            "Principal components were computed from {samples} and {}, {scaled}.",
            wording::count(varying, "gene")
        )
    };
    if pca.call_rates.iter().any(|&rate| rate < 1.0) {
        text += " Each sample was placed by least squares on its non-missing values.";
    }
    if let placed @ 1.. = pca.embedding.samples.len() - pca.fitted {
        citations.push(LEE);
        text += &format!(
            " The rest ({}) were projected onto these axes, corrected for shrinkage (Lee et al. 2010).",
            wording::count(placed, "sample")
        );
    }
    if pca.embedding.informative.is_some() {
        let parts = if of_genotypes { "stretches of the genome" } else { "subsets of the genes" };
        text += &format!(
            " A component was taken as real if it exceeded the Marchenko-Pastur edge, with the noise \
             estimated from the disagreement between {parts}."
        );
    }
    context.method(text, &citations);
}
