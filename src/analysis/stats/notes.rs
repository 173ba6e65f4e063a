//! What the statistics of groups tell the user.

use crate::{
    analysis::tree::BHATIA,
    data::{
        stats::distinct,
        wording::{count, some_of, thousands},
    },
    method::stats::{Blocking, GroupStats, StatsParams, Tests},
    pipeline::Context,
};

const BUSING: &str = "Busing FMTA, Meijer E, van der Leeden R (1999). Delete-m jackknife for unequal m. \
    Statistics and Computing 9:3-8.";
const KALINOWSKI: &str = "Kalinowski ST (2004). Counting alleles with rarefaction: private alleles and \
    hierarchical sampling designs. Conservation Genetics 5:539-543.";
const PATTERSON: &str = "Patterson N, Moorjani P, Luo Y, Mallick S, Rohland N, Zhan Y, Genschoreck T, Webster T, \
    Reich D (2012). Ancient admixture in human history. Genetics 192:1065-1093.";
const WEIR: &str = "Weir BS, Cockerham CC (1984). Estimating F-statistics for the analysis of population \
    structure. Evolution 38:1358-1370.";

/// A smaller Fis is not worth a sentence, however certain.
const MIN_NOTABLE_FIS: f64 = 0.1;

pub fn tell(stats: &GroupStats, params: &StatsParams, outgroups: &[usize], context: &mut Context) {
    diversity(stats, params, context);
    lone_samples(stats, context);
    if stats.names.len() > 1 {
        fst(stats, context);
    }
    if stats.names.len() > 2 {
        admixture(stats, context);
    }
    if !outgroups.is_empty() {
        gene_flow(stats, outgroups, context);
    }
    blocks(stats, params, context);
}

/// The items with the least and the greatest `value`, of those that have one.
fn extremes<T: Copy>(items: impl Iterator<Item = T> + Clone, value: impl Fn(T) -> f64) -> Option<[T; 2]> {
    let known = items.filter(|&item| !value(item).is_nan());
    let order = |a: &T, b: &T| value(*a).total_cmp(&value(*b));
    Some([known.clone().min_by(order)?, known.max_by(order)?])
}

fn diversity(stats: &GroupStats, params: &StatsParams, context: &mut Context) {
    let (groups, alleles) = (0..stats.names.len(), stats.rarefied_to);
    let sites = count(stats.variants, if params.as_is { "variant" } else { "variable site" });
    let he = |group: usize| stats.diversity[group].he.value;
    if let Some([low, high]) = extremes(groups.clone(), he) {
        let said = |group: usize| format!("{:.3} in {}", he(group), stats.names[group]);
        let range = if low == high {
            format!("is {}", said(low))
        } else {
            format!("runs from {} to {}", said(low), said(high))
        };
        context.finding(format!(
            "Expected heterozygosity {range}. It is a mean over {sites}, not a figure per base."
        ));
    }
    let notable = |group: usize| {
        let fis = stats.diversity[group].fis;
        let [low, high] = fis.interval();
        (low > MIN_NOTABLE_FIS || high < -MIN_NOTABLE_FIS)
            .then(|| format!("{} ({:.2})", stats.names[group], fis.value))
    };
    let notable = some_of(groups.filter_map(notable));
    if !notable.is_empty() {
        context.finding(format!(
            "Fis is far from 0 in {notable}. Inbreeding, lost alleles or a group that holds several populations \
             raise it; hybrids, clones or merged paralogues lower it."
        ));
    }
    let (drawn, independent) = match params.as_is {
        true => ("", "with each sample's alleles taken as independent"),
        false => (", each from a different sample", "between different samples of a group"),
    };
    if params.rarefy.is_none() {
        context.decision(
            format!("Allelic richness and private alleles are for {alleles} alleles of each group{drawn}."),
            "--rarefy",
        );
    }
    let text = format!(
        "Over {sites}, expected heterozygosity was measured {independent}, and allelic richness and private alleles \
         were rarefied to {alleles} alleles (Kalinowski 2004)."
    );
    context.method(text, &[KALINOWSKI]);
}

fn lone_samples(stats: &GroupStats, context: &mut Context) {
    let named = |has_diversity: bool| {
        let groups = stats.names.iter().zip(&stats.diversity);
        some_of(
            groups
                .filter(|(_, own)| own.samples == 1 && own.he.value.is_nan() != has_diversity)
                .map(|(name, _)| name),
        )
    };
    let (outbred, homozygous) = (named(true), named(false));
    if !outbred.is_empty() {
        context.warning(format!(
            "A group of one sample has only its own heterozygosity to go by, so its Fst is too high if it is inbred: {outbred}."
        ));
    }
    if !homozygous.is_empty() {
        context.warning(format!(
            "A group of one sample with no heterozygous call has no diversity or Fst: {homozygous}."
        ));
    }
}

fn fst(stats: &GroupStats, context: &mut Context) {
    let fst = |[a, b]: [usize; 2]| stats.between(a, b).fst;
    let both = |[a, b]: [usize; 2]| format!("{} and {}", stats.names[a], stats.names[b]);
    let said = |pair| match fst(pair) {
        known if known.se.is_nan() => format!("{:.4} between {}", known.value, both(pair)),
        known => format!("{:.4} ± {:.4} between {}", known.value, known.se, both(pair)),
    };
    match extremes(stats.pairs(), |pair| fst(pair).value) {
        Some([low, high]) if low == high => context.finding(format!("Fst is {}.", said(low))),
        Some([low, high]) => context.finding(format!("Fst runs from {} to {}.", said(low), said(high))),
        None => {}
    }
    let has_diversity = |pair: &[usize; 2]| {
        pair.iter()
            .all(|&group| stats.diversity[group].samples > 1 || !stats.diversity[group].he.value.is_nan())
    };
    let undefined =
        some_of(stats.pairs().filter(has_diversity).filter(|&pair| fst(pair).value.is_nan()).map(both));
    if !undefined.is_empty() {
        context.warning(format!(
            "Fst is NA where two groups share no well-called variant that varies in them: {undefined}."
        ));
    }
    context.method(
        "Fst was estimated by Hudson's method as a ratio of sums (Bhatia et al. 2013), and by that of Weir and Cockerham (1984).",
        &[BHATIA, WEIR],
    );
}

fn shortlisted<T>(tests: &Tests<T>, what: &str, context: &mut Context) {
    if tests.rows.len() < tests.possible {
        let (written, possible) = (thousands(tests.rows.len()), thousands(tests.possible));
        context.decision(
            format!("Of {possible} triples, {written} are written for {what}."),
            "--all-triples-up-to",
        );
    }
}

fn admixture(stats: &GroupStats, context: &mut Context) {
    let tests = &stats.admixture;
    shortlisted(tests, "f3: the lowest of each target", context);
    let mut found: Vec<_> = tests.rows.iter().filter(|test| test.is_significant).collect();
    found.sort_by(|a, b| a.f3.z().total_cmp(&b.f3.z()));
    let (targets, _) = distinct(found.iter().map(|test| test.groups[0]));
    let strongest = |target: &usize| {
        let test = found.iter().find(|test| test.groups[0] == *target)?;
        let [target, a, b] = test.groups.map(|group| &stats.names[group]);
        Some(format!("{target} (of {a} and {b}, z = {:.1})", test.f3.z()))
    };
    let corrected = format!("corrected for {}", count(tests.possible, "test"));
    context.finding(match targets.len() {
        0 => format!("No f3 is significantly negative, {corrected}. That does not rule out admixture, which drift can hide."),
        mixed => format!(
            "A significantly negative f3, {corrected}, shows {} to be admixed: {}. The sources may be relatives of those named.",
            count(mixed, "group"),
            some_of(targets.iter().filter_map(strongest))
        ),
    });
    context.method(
        "Admixture was tested by f3 (Patterson et al. 2012), with Bonferroni's correction.",
        &[PATTERSON],
    );
}

fn gene_flow(stats: &GroupStats, outgroups: &[usize], context: &mut Context) {
    let tests = &stats.gene_flow;
    if tests.possible == 0 {
        return context.warning("There is no D, which takes three groups besides the outgroup.");
    }
    shortlisted(
        tests,
        "D: each group and its closest relatives, with the third group that most tells them apart",
        context,
    );
    let found = tests.rows.iter().filter(|test| test.is_significant);
    let corrected = format!("corrected for {}", count(tests.possible, "test"));
    context.finding(match extremes(found.clone(), |test| test.d.z().abs()) {
        None => format!("No D of two sister groups differs significantly from 0, {corrected}."),
        Some([_, strongest]) => {
            let [p1, p2, p3, _] = strongest.groups.map(|group| &stats.names[group]);
            let (closer, further) = if strongest.d.value > 0.0 { (p2, p1) } else { (p1, p2) };
            format!(
                "D shows gene flow in {} of groups, {corrected}. Most clearly, {p3} shares more with {closer} than with \
                 {further} (|D| = {:.3}, |z| = {:.1}).",
                count(found.count(), "triple"),
                strongest.d.value.abs(),
                strongest.d.z().abs()
            )
        }
    });
    let outgroups = some_of(outgroups.iter().map(|&group| &stats.names[group]));
    context.method(
        format!("Gene flow was tested by D (Patterson et al. 2012), with {outgroups} as the outgroup."),
        &[PATTERSON],
    );
}

fn blocks(stats: &GroupStats, params: &StatsParams, context: &mut Context) {
    let blocks = match stats.blocking {
        Blocking::Stretches(size) | Blocking::Shortened(size) => {
            format!("{} of up to {size}", count(stats.blocks, "block"))
        }
        Blocking::Loci => format!("{} of whole loci or contigs", count(stats.blocks, "block")),
    };
    if params.block_size.is_none() {
        let caveat = match stats.blocking {
            Blocking::Stretches(_) => "",
            Blocking::Shortened(_) => {
                ", since longer ones would be too few. They are too small if linkage reaches further"
            }
            Blocking::Loci => ". They are too small if loci that lie far apart in the file are linked",
        };
        context.decision(format!("Standard errors come from {blocks}{caveat}."), "--block-size");
    }
    if stats.blocks < Blocking::MIN_BLOCKS {
        context.warning(format!(
            "Standard errors from only {} are rough at best.",
            count(stats.blocks, "block")
        ));
    }
    let (kind, citations) = match params.as_is {
        true => ("weighted jackknife (Busing et al. 1999)", &[BUSING][..]),
        false => ("jackknife", &[][..]),
    };
    context.method(format!("Standard errors are from a {kind} over {blocks}."), citations);
}
