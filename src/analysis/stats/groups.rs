//! Which groups are compared, which are outgroups, and in what order they are drawn.

use crate::{
    Error, Result, Silent,
    analysis::tree::{self, BuiltTree, Measured},
    data::{Clustering, Distances, Genotypes, Groups, Leaves, Sheet, pick},
    method::{
        stats::GroupStats,
        tree::{Joining, hang_from_centre, neighbour_joining, root_at_outgroup},
    },
    pipeline::Context,
};

/// The groups of the samples, and the indexes of those that `outgroup` names.
pub fn choose(
    genotypes: &Genotypes,
    sheet: Option<&Sheet>,
    clustering: Option<&Clustering>,
    outgroup: &[String],
    context: &mut Context,
) -> Result<(Groups, Vec<usize>)> {
    let samples = genotypes.samples();
    let of_sheet = sheet.and_then(|sheet| sheet.groups(samples)).filter(|groups| !groups.names.is_empty());
    let found = tree::groups((Measured::Genotypes(genotypes), sheet, clustering), 2, context).ok();
    let are_clusters = found.is_some() && found != of_sheet;
    if are_clusters {
        context.warning(
            "The groups are clusters that were found in these same genotypes, so Fst between them is somewhat \
             too high and its error is no test of whether they differ.",
        );
    } else if found.is_none() {
        context.decision(
            "The samples are one group, which has a diversity but no Fst.",
            "--samples, --group-by",
        );
    }
    let groups = found.or(of_sheet).unwrap_or_else(|| Groups::from_cells(&vec![Some("all"); samples.len()]));

    let is_sheets = !are_clusters && groups.names.len() > 1;
    with_outgroups(&groups, is_sheets, samples, sheet, outgroup)
}

/// A sample of the `outgroup` stands for its group if that `is_sheets`, but not for a cluster that it
/// merely fell into. The samples that have no such group become one.
fn with_outgroups(
    groups: &Groups,
    is_sheets: bool,
    samples: &[String],
    sheet: Option<&Sheet>,
    outgroup: &[String],
) -> Result<(Groups, Vec<usize>)> {
    let mut cells: Vec<Option<&str>> =
        groups.labels.iter().map(|&label| Some(&*groups.names[label?])).collect();
    let in_sheet = sheet.and_then(|sheet| sheet.cells(sheet.group_by.as_ref()?, samples));
    // The commas may be part of one name.
    let (whole, mut outgroups) = ([outgroup.join(",")], Vec::new());
    for name in if groups.names.contains(&whole[0]) { &whole } else { outgroup } {
        let is_meant = |&sample: &usize| {
            samples[sample] == *name || in_sheet.as_ref().is_some_and(|cells| cells[sample] == Some(name))
        };
        let meant: Vec<usize> = (0..samples.len()).filter(is_meant).collect();
        if groups.names.contains(name) {
            outgroups.push(name.as_str());
        } else if meant.is_empty() {
            let nearest =
                groups.names.iter().chain(samples).min_by_key(|known| strsim::levenshtein(known, name));
            return Err(Error::Data(format!(
                "--outgroup {name} is neither a group nor a sample; the nearest name is {}",
                nearest.unwrap_or(name)
            )));
        } else {
            for sample in meant {
                cells[sample] = cells[sample].filter(|_| is_sheets).or(Some(&whole[0]));
                outgroups.extend(cells[sample]);
            }
        }
    }
    let groups = Groups::from_cells(&cells);
    let outgroups =
        (0..groups.names.len()).filter(|&group| outgroups.contains(&&*groups.names[group])).collect();
    Ok((groups, outgroups))
}

/// The groups as the leaves of `built` lie if it is their tree, and else as those of one on their Fst.
pub fn order(stats: &GroupStats, outgroups: &[usize], built: Option<&BuiltTree>) -> Result<Vec<usize>> {
    let groups = stats.names.len();
    if let Some(BuiltTree { tree, .. }) = built
        && tree.leaves == Leaves::Groups
        && tree.names == stats.names
    {
        return Ok(tree.leaf_order());
    }
    let fst = |a: usize, b: usize| stats.between(a, b).fst.value;
    let has_fst = |&a: &usize| (0..groups).any(|b| a != b && !fst(a, b).is_nan());
    let (known, unknown): (Vec<usize>, Vec<usize>) = (0..groups).partition(has_fst);
    if known.len() < 3 {
        return Ok((0..groups).collect());
    }
    let greatest = stats.pairs().map(|[a, b]| fst(a, b)).fold(0.0, f64::max);
    let distances = Distances::from_fn(pick(&stats.names, &known), |a, b| {
        fst(known[a], known[b]).min(greatest).max(0.0) as f32
    });
    let mut tree = neighbour_joining(&distances, Joining::Nj, &Silent)?;
    tree.nodes.iter_mut().for_each(|node| node.length = node.length.max(0.0));
    let marked: Vec<bool> = known.iter().map(|group| outgroups.contains(group)).collect();
    let tree =
        if marked.contains(&true) { root_at_outgroup(&tree, &marked).0 } else { hang_from_centre(&tree) };
    Ok([pick(&known, &tree.leaf_order()), unknown].concat())
}
