//! What a projection tells the user.

use crate::{
    analysis::pca::LEE,
    data::wording::{count, some_of, thousands},
    method::{
        embed::pca::SPACE,
        project::{MatchBy, Matches, Placed, ProjectParams, Projector},
    },
    pipeline::Context,
};

pub(super) fn tell_matches(matches: &Matches, wanted: usize, params: &ProjectParams, context: &mut Context) {
    let key = if params.match_by == MatchBy::Id { "id" } else { "position" };
    let mut text = format!(
        "Matched {} of the model's {} by {key} and alleles.",
        thousands(matches.used()),
        count(wanted, "variant")
    );
    for (number, what) in [
        (matches.swapped, "Matched with REF and ALT exchanged"),
        (matches.flipped, "Matched on the other strand"),
        (matches.ambiguous(), "Left out as A/T or C/G of uncertain strand"),
        (matches.other_alleles, "Left out for having other alleles"),
    ] {
        if number > 0 {
            text += &format!(" {what}: {}.", thousands(number));
        }
    }
    context.decision(text, "--match-by");
}

pub(super) fn tell_placed(
    placed: &Placed,
    projector: &Projector,
    params: &ProjectParams,
    saved: &[bool],
    context: &mut Context,
) {
    let noun = if projector.takes_genotypes() { "variants" } else { "genes" };
    let total = placed.used.iter().filter(|&&used| used > 0).count();
    context.finding(format!("Placed {}{}.", count(total, "sample"), groups(placed, projector)));
    let sparse = placed.samples.iter().zip(&placed.used).filter(|&(_, &used)| 20 * used < placed.wanted);
    if let names @ [_, ..] = &sparse.map(|(name, _)| name).collect::<Vec<_>>()[..] {
        context.warning(format!(
            "With under 5% of the model's {noun}, these can be placed only roughly or not at all: {}.",
            some_of(names)
        ));
    }
    let Some(pca) = &projector.pca else { return };
    let absent = some_of((0..pca.shown).filter(|&axis| !saved[axis]).map(|axis| SPACE.axis_name(axis)));
    if !absent.is_empty() {
        context.finding(format!("To keep its samples' genotypes private, the model lacks {absent}."));
    }
    let mut method = format!(
        "Samples were projected onto the reference's principal components by least squares on their non-missing {noun}"
    );
    if params.no_shrinkage_correction {
        context.method(method + ".", &[]);
    } else {
        let pull = 100.0 * (1.0 - pca.shrinkage.iter().take(pca.shown).copied().fold(1.0, f64::min));
        let mut text = format!("Corrected the pull of new samples toward the origin, of up to {pull:.0}%.");
        if let known @ 1.. = placed.in_fit.iter().filter(|&&share| share > 0.0).count() {
            text += &format!(
                " It was less or nil for {} that the model was fitted on, or related to one that it was.",
                count(known, "sample")
            );
        }
        context.decision(text, "--no-shrinkage-correction");
        method += ", and corrected for shrinkage toward the origin (Lee et al. 2010).";
        context.method(method, &[LEE]);
    }
}

/// How many samples went to each group, as the end of a sentence.
fn groups(placed: &Placed, projector: &Projector) -> String {
    let Some(groups) = &projector.groups else { return String::new() };
    let mut sizes: Vec<(usize, &str)> = groups.names.iter().map(|name| (0, name.as_str())).collect();
    placed.groups.iter().flatten().for_each(|&(group, _)| sizes[group].0 += 1);
    sizes.sort_by_key(|&(size, _)| std::cmp::Reverse(size));
    let unassigned = placed.groups.iter().filter(|group| group.is_none()).count();
    let listed = sizes
        .iter()
        .filter(|&&(size, _)| size > 0)
        .map(|&(size, name)| format!("{name} ({})", thousands(size)));
    match (some_of(listed), unassigned) {
        (listed, 0) => format!(". The most similar reference groups are {listed}"),
        (listed, _) if listed.is_empty() => ", like none of the reference groups".into(),
        (listed, _) => format!(
            ". The most similar reference groups are {listed}; left unassigned as like none: {}",
            thousands(unassigned)
        ),
    }
}
