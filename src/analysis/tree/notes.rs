//! What the distance and tree stages tell the user.

use super::BuildTree;
use crate::{
    data::{
        Distances, Leaves,
        wording::{count, some_of, thousands},
    },
    method::{
        pairs,
        tree::{
            Built, Deletion, DistanceSource, Divergence, Measure, MeasureParams, Substitution, TreeMethod,
        },
    },
    pipeline::Context,
};

pub const BHATIA: &str = "Bhatia G, Patterson N, Sankararaman S, Price AL (2013). Estimating and interpreting FST: \
    the impact of rare variants. Genome Research 23:1514-1521.";
const FELSENSTEIN: &str = "Felsenstein J (1985). Confidence limits on phylogenies: an approach using the \
    bootstrap. Evolution 39:783-791.";
const GASCUEL: &str = "Gascuel O (1997). BIONJ: an improved version of the NJ algorithm based on a simple \
    model of sequence data. Molecular Biology and Evolution 14:685-695.";
const JUKES: &str = "Jukes TH, Cantor CR (1969). Evolution of protein molecules. In Munro HN (ed.), Mammalian \
    Protein Metabolism III, 21-132. Academic Press.";
const KAUFMAN: &str = "Kaufman L, Rousseeuw PJ (1990). Finding Groups in Data. Wiley.";
const KIMURA: &str = "Kimura M (1980). A simple method for estimating evolutionary rates of base substitutions \
    through comparative studies of nucleotide sequences. Journal of Molecular Evolution 16:111-120.";
const NEI: &str = "Nei M (1972). Genetic distance between populations. American Naturalist 106:283-292.";
const SAITOU: &str = "Saitou N, Nei M (1987). The neighbor-joining method: a new method for reconstructing \
    phylogenetic trees. Molecular Biology and Evolution 4:406-425.";
const SOKAL: &str = "Sokal RR, Michener CD (1958). A statistical method for evaluating systematic \
    relationships. University of Kansas Science Bulletin 38:1409-1438.";
const WARD: &str = "Ward JH (1963). Hierarchical grouping to optimize an objective function. Journal of the \
    American Statistical Association 58:236-244.";

/// The support from which a branch is usually trusted.
const WELL_SUPPORTED: f64 = 0.7;

/// A measure's or method's name in a sentence, how a paper cites it, and the reference.
type Described = (&'static str, &'static str, &'static [&'static str]);

fn describe_measure(measure: Measure) -> Described {
    match measure {
        Measure::Genotypes(pairs::Metric::Ibs) => ("one minus identity by state (IBS)", "", &[]),
        Measure::Genotypes(pairs::Metric::Euclidean) => ("the Euclidean distance of the dosages", "", &[]),
        Measure::Frequencies(Divergence::Fst) => {
            ("Hudson's Fst", " as a ratio of sums (Bhatia et al. 2013)", &[BHATIA])
        }
        Measure::Frequencies(Divergence::Nei) => ("Nei's standard distance", " (Nei 1972)", &[NEI]),
        Measure::Sequences(Substitution::P) => ("the share of sites that differ", "", &[]),
        Measure::Sequences(Substitution::Jc69) => ("the JC69 model", " (Jukes and Cantor 1969)", &[JUKES]),
        Measure::Sequences(Substitution::K80) => ("the K80 model", " (Kimura 1980)", &[KIMURA]),
        Measure::Profiles(metric) => (metric.description(), "", &[]),
        Measure::Given => ("the given distances", "", &[]),
    }
}

fn describe_method(method: TreeMethod) -> Described {
    match method {
        TreeMethod::Nj => ("neighbour joining", " (Saitou and Nei 1987)", &[SAITOU]),
        TreeMethod::Bionj => ("BIONJ", " (Gascuel 1997)", &[GASCUEL]),
        TreeMethod::Upgma => ("UPGMA", " (Sokal and Michener 1958)", &[SOKAL]),
        TreeMethod::Wpgma => ("WPGMA", " (Sokal and Michener 1958)", &[SOKAL]),
        TreeMethod::Single => ("single linkage", "", &[]),
        TreeMethod::Complete => ("complete linkage", "", &[]),
        TreeMethod::Ward => ("Ward's method", " (Ward 1963)", &[WARD]),
        TreeMethod::Centroid => ("centroid linkage", "", &[]),
        TreeMethod::Diana => ("divisive analysis", " (Kaufman and Rousseeuw 1990)", &[KAUFMAN]),
    }
}

/// Tells how distances were measured.
pub fn measure(source: &DistanceSource, params: &MeasureParams, context: &mut Context) {
    if source.measure == Measure::Given {
        return;
    }
    let (name, cited, references) = describe_measure(source.measure);
    let items = source.leaves.noun();
    if params.distance.is_none() {
        context.decision(format!("The {items}s are compared by {name}."), "--distance");
    }
    let columns = source.sites().map(|sites| match sites.deletion {
        Deletion::Complete => {
            format!("the {} without gaps or ambiguous letters", count(sites.columns(), "column"))
        }
        Deletion::Pairwise => "the columns in which both sequences of a pair have a letter".to_owned(),
    });
    if let Some(columns) =
        columns.as_ref().filter(|_| params.deletion.is_none() && source.leaves != Leaves::Groups)
    {
        context.decision(format!("Distances rest on {columns}."), "--deletion");
    }
    let columns = columns.map(|columns| format!(", over {columns}")).unwrap_or_default();
    let how = match source.measure {
        Measure::Frequencies(_) => "",
        Measure::Profiles(_) if source.leaves == Leaves::Groups => " of their mean profiles",
        _ if source.leaves == Leaves::Groups => ", averaged over pairs of their samples",
        _ => "",
    };
    context.method(format!("The {items}s were compared by {name}{cited}{how}{columns}."), references);
}

/// Tells which groups are nearest and farthest.
pub fn group_distances(distances: &Distances, measure: Measure, context: &mut Context) {
    let pairs = || (0..distances.names.len()).flat_map(|i| (0..i).map(move |j| (distances.get(i, j), j, i)));
    let order = |a: &(f32, usize, usize), b: &(f32, usize, usize)| a.0.total_cmp(&b.0);
    let both = |a: usize, b: usize| format!("{} and {}", distances.names[a], distances.names[b]);
    let is_fst = measure == Measure::Frequencies(Divergence::Fst);
    let label = if is_fst { "Fst" } else { "distance" };
    let said = |(distance, a, b): (f32, _, _)| format!("{} ({label} {distance:.4})", both(a, b));
    let (Some(nearest), Some(farthest)) = (pairs().min_by(order), pairs().max_by(order)) else { return };
    context.finding(match distances.names.len() {
        2 => format!("The two groups are {}.", said(nearest)),
        _ => format!("The nearest groups are {}, and the farthest {}.", said(nearest), said(farthest)),
    });
    if is_fst && nearest.0 == 0.0 {
        let alike = some_of(pairs().filter(|pair| pair.0 == 0.0).map(|(_, a, b)| both(a, b)));
        context.warning(format!("The estimate of Fst is 0 or less, and is given as 0, for {alike}."));
    }
}

/// Tells how a tree was built, and how far to trust it.
pub fn tree(stage: &BuildTree, source: &DistanceSource, built: &Built, context: &mut Context) {
    let (name, cited, references) = describe_method(stage.method);
    let leaves = count(source.names.len(), source.leaves.noun());
    let tree = format!("the tree of {leaves} by {name}");
    let root = match &stage.params.outgroup[..] {
        [] if stage.params.midpoint => " and rooted at its midpoint".to_owned(),
        [] => String::new(),
        outgroup => format!(" and rooted on {}", some_of(outgroup)),
    };
    context.method(format!("A tree of {leaves} was built by {name}{cited}{root}."), references);

    if built.negative > 0 && !stage.params.keep_negative {
        let lengths = count(built.negative, "negative branch length");
        context.decision(format!("In {tree}, {lengths} became 0."), "--keep-negative");
    }
    if built.misplaced > 0 {
        let misplaced = count(built.misplaced, source.leaves.noun());
        context.warning(format!(
            "In {tree}, the outgroup is not one clade: the root leaves {misplaced} on the wrong side."
        ));
    }
    if let Some(last) = built.clusters.iter().flatten().max() {
        context.finding(format!("The cut divides {tree} into {}.", count(last + 1, "cluster")));
    }
    if built.replicates > 0 {
        support(&tree, source, built, context);
    }
}

fn support(tree: &str, source: &DistanceSource, built: &Built, context: &mut Context) {
    let units = match source.unit.unwrap_or_default() {
        "block" => format!("{} of neighbouring variants", count(source.units(), "block")),
        unit => count(source.units(), unit),
    };
    let replicates = count(built.replicates - built.failed, "bootstrap replicate");
    context.method(
        format!("Its support comes from {replicates} (Felsenstein 1985) that resampled {units}."),
        &[FELSENSTEIN],
    );
    let shares: Vec<f64> = built.tree.nodes.iter().filter_map(|node| node.support).collect();
    if !shares.is_empty() {
        let (strong, all) = (shares.iter().filter(|&&share| share >= WELL_SUPPORTED).count(), shares.len());
        let (strong, all) = (thousands(strong), thousands(all));
        context.finding(format!(
            "In {tree}, {strong} of {all} inner branches recur in 70% or more of {replicates}."
        ));
    }
    if built.failed > 0 {
        let failed = count(built.failed, "replicate");
        context.warning(format!(
            "The support in {tree} leaves out {failed} in which some distance was undefined."
        ));
    }
}
