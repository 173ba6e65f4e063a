//! Tests on three groups: f3 for admixture, and D for gene flow (Patterson et al. 2012).

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Estimate, GroupCalls, estimate::Jackknife, shortlist};
use crate::{
    Progress,
    kernel::stats::{abba_baba, f3},
};

/// The chance allowed for any false finding among all the tests of one kind.
const FAMILY_WISE_ERROR: f64 = 0.05;

/// The tests of one kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tests<T> {
    /// All of them, or a shortlist.
    pub rows: Vec<T>,
    /// How many there are in all, which is what significance is corrected for.
    pub possible: usize,
}

/// A test of whether a group is a mixture of two others.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Admixture {
    /// The target and the two sources.
    pub groups: [usize; 3],
    /// Only a mixture has a negative f3.
    pub f3: Estimate,
    /// The variants at which all three are called.
    pub variants: usize,
    /// Whether f3 is significantly negative, after Bonferroni's correction.
    pub is_significant: bool,
}

/// A test of whether a third group is equally close to two others.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GeneFlow {
    /// `p1`, `p2`, `p3` and the outgroup.
    pub groups: [usize; 4],
    /// Positive where `p2` shares more with `p3` than `p1` does.
    pub f4: Estimate,
    /// f4 on a scale from −1 to 1.
    pub d: Estimate,
    /// The variants at which all four are called.
    pub variants: usize,
    /// Whether `p1` and `p2` are the closest two of the three. Otherwise the tree alone moves D from 0.
    pub are_sisters: bool,
    /// Whether they are sisters and D differs from 0, after Bonferroni's correction.
    pub is_significant: bool,
}

/// Each of `groups`, followed by each two of the others.
fn all_triples(groups: &[usize]) -> impl Iterator<Item = [usize; 3]> {
    let pairs = move || {
        groups.iter().enumerate().flat_map(move |(i, &a)| groups[i + 1..].iter().map(move |&b| [a, b]))
    };
    groups
        .iter()
        .flat_map(move |&c| pairs().filter(move |pair| !pair.contains(&c)).map(move |[a, b]| [c, a, b]))
}

fn count_triples(groups: usize) -> usize {
    groups * groups.saturating_sub(1) * groups.saturating_sub(2) / 2
}

/// Whether `z` is significantly high, as one of so many `tails`. The errors rest on few enough blocks
/// that Student's distribution is needed so far out.
fn is_significant(z: f64, blocks: usize, tails: usize) -> bool {
    // No distribution has a tail thin enough below this, and most tests end here.
    const NEVER_BELOW: f64 = 1.6;
    z > NEVER_BELOW
        && StudentsT::new(0.0, 1.0, blocks as f64 - 1.0)
            .is_ok_and(|t| t.sf(z) * (tails as f64) < FAMILY_WISE_ERROR)
}

/// f3 of every triple or, among over `max_groups`, of the shortlist that `f2` suggests.
pub(super) fn admixture(
    calls: &GroupCalls,
    f2: &Array2<f32>,
    max_groups: usize,
    jackknife: &Jackknife,
    progress: &dyn Progress,
) -> Tests<Admixture> {
    let blocks = &jackknife.blocks;
    let groups = Vec::from_iter(0..calls.groups());
    let triples =
        if groups.len() <= max_groups { all_triples(&groups).collect() } else { shortlist::mixtures(f2) };
    let triples: Vec<[u32; 3]> = triples.iter().map(|triple| triple.map(|group| group as u32)).collect();
    let mut tests = Tests { rows: Vec::with_capacity(triples.len()), possible: count_triples(groups.len()) };
    calls.sum(f3, &triples, blocks, progress, |triples, sums| {
        for ((triple, f3), variants) in
            triples.iter().zip(jackknife.ratios(sums.of_term(0), sums.of_term(1))).zip(sums.totals(1))
        {
            let (groups, variants) = (triple.map(|group| group as usize), variants as usize);
            let is_significant = is_significant(-f3.z(), blocks.len().min(variants), tests.possible);
            tests.rows.push(Admixture { groups, f3, variants, is_significant });
        }
    });
    tests
}

/// D against each of `outgroups`, of every triple of the other groups or of a shortlist.
pub(super) fn gene_flow(
    calls: &GroupCalls,
    f2: &Array2<f32>,
    outgroups: &[usize],
    max_groups: usize,
    jackknife: &Jackknife,
    progress: &dyn Progress,
) -> Tests<GeneFlow> {
    let blocks = &jackknife.blocks;
    let ingroups: Vec<usize> = (0..calls.groups()).filter(|group| !outgroups.contains(group)).collect();
    let mut tests = Tests { rows: Vec::new(), possible: outgroups.len() * count_triples(ingroups.len()) };
    for &outgroup in outgroups {
        // The drift that two groups share since they parted from the outgroup.
        let shared = |a: usize, b: usize| (f2[[outgroup, a]] + f2[[outgroup, b]] - f2[[a, b]]) / 2.0;
        let triples = match ingroups.len() <= max_groups {
            true => all_triples(&ingroups).collect(),
            false => shortlist::asymmetries(&ingroups, shared),
        };
        let quartet = |&[p3, p1, p2]: &[usize; 3]| [p1, p2, p3, outgroup].map(|group| group as u32);
        calls.sum(
            abba_baba,
            &Vec::from_iter(triples.iter().map(quartet)),
            blocks,
            progress,
            |quartets, sums| {
                let (f4, d, variants) = (
                    jackknife.ratios(sums.of_term(0), sums.of_term(2)),
                    jackknife.ratios(sums.of_term(0), sums.of_term(1)),
                    sums.totals(2),
                );
                for (i, quartet) in quartets.iter().enumerate() {
                    let (groups @ [p1, p2, p3, _], variants) =
                        (quartet.map(|group| group as usize), variants[i] as usize);
                    let are_sisters = shortlist::are_sisters(shared, [p3, p1, p2]);
                    let is_significant = are_sisters
                        && is_significant(d[i].z().abs(), blocks.len().min(variants), 2 * tests.possible);
                    tests.rows.push(GeneFlow {
                        groups,
                        f4: f4[i],
                        d: d[i],
                        variants,
                        are_sisters,
                        is_significant,
                    });
                }
            },
        );
    }
    tests
}
