//! What the user is told.

use ndarray::Array1;

use crate::{
    data::{
        Ancestry, Groups, pick,
        stats::median,
        wording::{count, some_of, thousands},
    },
    method::ancestry::{AncestryParams, Cohort, Fit, Fits, POOR_FIT},
    pipeline::Context,
};

const CITATIONS: [&str; 2] = [
    "Pritchard JK, Stephens M, Donnelly P (2000). Inference of population structure using multilocus genotype \
     data. Genetics 155:945-959.",
    "Alexander DH, Novembre J, Lange K (2009). Fast model-based estimation of ancestry in unrelated individuals. \
     Genome Research 19:1655-1664.",
];
const MODEL: &str = "Ancestry fractions were estimated by maximum likelihood under the admixture model \
                     (Pritchard et al. 2000; Alexander et al. 2009)";

pub fn tell_search(fits: &Fits, cohort: &Cohort, params: &AncestryParams, context: &mut Context) {
    let (chosen, k) = (fits.chosen(), fits.chosen().k());
    let mut method = format!(
        "{MODEL}, on {} and {}",
        count(fits.fitted.len(), "sample"),
        count(fits.variants.len(), "variant")
    );
    if fits.fitted.len() < cohort.pcs.samples.len() {
        method += "; the other samples were placed on the resulting frequencies";
    }
    if let [first, .., last] = &fits.by_k[..] {
        tell_choice(fits, cohort, context);
        method += &format!(
            ". Of K = {} to {}, K = {k} was chosen by its error on an eighth of the calls, which were held out",
            first.k(),
            last.k()
        );
    }
    if chosen.anchored > 0 {
        let moved = format!("{} of the {k} ancestries", chosen.anchored);
        context.decision(format!("Centred {moved} on their unadmixed samples."), "--maximum-likelihood");
        method += &format!(". Then {moved} were centred on their unadmixed samples");
    }
    context.method(method + ".", &CITATIONS);
    if !params.maximum_likelihood || params.restarts.is_some() {
        fits.by_k.iter().for_each(|fit| tell_restarts(fit, context));
    }
    let restless = some_of(fits.by_k.iter().filter(|fit| !fit.converged).map(|fit| fit.k().to_string()));
    if !restless.is_empty() {
        context.warning(format!(
            "The ancestry fractions had not settled after 1,000 iterations for K = {restless}."
        ));
    }
}

fn tell_choice(fits: &Fits, cohort: &Cohort, context: &mut Context) {
    let (k, least, most) = (fits.chosen().k(), fits.by_k[0].k(), fits.by_k[fits.by_k.len() - 1].k());
    let is_least = fits.by_k.iter().all(|fit| fit.held_out_error >= fits.chosen().held_out_error);
    let mut text = format!("Of {least} to {most} ancestries, {k} best predicted the held-out calls");
    if fits.searched < fits.fitted.len() {
        text += &format!(" of {} drawn at random", count(fits.searched, "sample"));
    }
    text += if is_least { "." } else { ", among as many as the PCs show." };
    context.decision(text, "--ancestry-k");
    if k == most && cohort.most_ancestries().is_none_or(|shown| shown > k) {
        context.warning(format!(
            "The held-out error was still falling at {k} ancestries, the most that were tried."
        ));
    } else if k == 1 {
        context.finding("One ancestry fits best, so the bars for two or more show little but noise.");
    }
}

fn tell_restarts(fit: &Fit, context: &mut Context) {
    let (k, starts) = (fit.k(), fit.restarts.len() + 1);
    let shortfalls = fit.restarts.iter().filter(|start| start.differs).map(|start| start.shortfall);
    if let shortfalls @ [_, ..] = &shortfalls.collect::<Vec<f64>>()[..] {
        context.warning(format!(
            "At K = {k}, {} of {starts} starts ended with other ancestries, at a log-likelihood lower by {}. \
             The likeliest is shown; --ancestry-restarts tries more.",
            shortfalls.len(),
            some_of(shortfalls.iter().map(|&gap| thousands(gap.round() as usize)))
        ));
    }
}

pub fn tell_supervised(sources: &Groups, context: &mut Context) {
    let named = sources
        .names
        .iter()
        .enumerate()
        .map(|(index, name)| format!("{} is {name}", Ancestry::column(index)));
    context
        .finding(format!("The ancestries are the sheet's groups: {}.", named.collect::<Vec<_>>().join(", ")));
    if sources.labels.iter().all(Option::is_some) {
        context.warning("Every sample has a group, so --supervised has none to estimate; leave the group of such samples empty or NA.");
    }
    let text = format!(
        "{MODEL}, with the allele frequencies of {} taken as unadmixed.",
        count(sources.names.len(), "labelled group")
    );
    context.method(text, &CITATIONS);
}

/// Names the groups whose typical sample fits poorly, or failing that the samples that do.
pub fn tell_poor_fit(
    ancestry: &Ancestry,
    correlations: &Array1<f64>,
    groups: Option<&Groups>,
    context: &mut Context,
) {
    let mut members = vec![Vec::new(); groups.map_or(0, |groups| groups.names.len())];
    for (sample, group) in groups.iter().flat_map(|groups| groups.labels.iter().enumerate()) {
        group.iter().for_each(|&group| members[group].push(sample));
    }
    let correlations = correlations.to_vec();
    let typical: Vec<f64> = members.iter().map(|members| median(pick(&correlations, members))).collect();
    let worst_first = |names: &[String], values: &[f64]| {
        let mut poor: Vec<_> = names.iter().zip(values).filter(|&(_, &value)| value > POOR_FIT).collect();
        poor.sort_by(|a, b| b.1.total_cmp(a.1));
        some_of(poor.into_iter().map(|(name, value)| format!("{name} ({value:.2})")))
    };
    let listed = [
        groups.map(|groups| worst_first(&groups.names, &typical)),
        Some(worst_first(&ancestry.samples, &correlations)),
    ];
    if let Some(listed) = listed.into_iter().flatten().find(|listed| !listed.is_empty()) {
        context.warning(format!(
            "The fit for K = {} leaves correlated residuals in {listed}. They have drift or a source of their own, \
             so do not read their fractions as admixture.",
            ancestry.k()
        ));
    }
}
