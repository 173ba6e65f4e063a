//! What the user is told of a clustering.

use crate::{
    data::wording::{count, some_of, thousands},
    method::cluster::{Analysis, ClusterParams, Covariance, Criterion, Method, Points, describe_axes},
    pipeline::Context,
};

const EM: &str = "Dempster AP, Laird NM, Rubin DB (1977). Maximum likelihood from incomplete data via the EM \
    algorithm. Journal of the Royal Statistical Society B 39:1-38.";
const BIC: &str = "Schwarz G (1978). Estimating the dimension of a model. Annals of Statistics 6:461-464.";
const ICL: &str = "Biernacki C, Celeux G, Govaert G (2000). Assessing a mixture model for clustering with the \
    integrated completed likelihood. IEEE Transactions on Pattern Analysis and Machine Intelligence 22:719-725.";
const TAILS: &str = "Peel D, McLachlan GJ (2000). Robust mixture modelling using the t distribution. \
    Statistics and Computing 10:339-348.";
const JOINING: &str = "Hennig C (2010). Methods for merging Gaussian mixture components. Advances in Data \
    Analysis and Classification 4:3-34.";
const KMEANS: &str = "Arthur D, Vassilvitskii S (2007). k-means++: the advantages of careful seeding. \
    Proceedings of the 18th ACM-SIAM Symposium on Discrete Algorithms, 1027-1035.";
const DBSCAN: &str = "Ester M, Kriegel HP, Sander J, Xu X (1996). A density-based algorithm for discovering \
    clusters in large spatial databases with noise. Proceedings of KDD-96, 226-231.";
const STABILITY: &str = "Hennig C (2007). Cluster-wise assessment of cluster stability. Computational \
    Statistics and Data Analysis 52:258-271.";

/// Below this mean Jaccard index, a cluster is not to be trusted.
const STABLE: f64 = 0.6;

pub(super) fn tell(analysis: &Analysis, points: &Points, asked: &ClusterParams, context: &mut Context) {
    if points.informative == Some(0) && asked.k.is_none() && asked.method != Method::Dbscan {
        context.decision("No axis holds structure, so all the samples form one cluster.", "-k");
        context
            .method("No axis held structure beyond noise, so samples were not divided into clusters.", &[]);
        return;
    }
    if asked.axes.is_none() && points.space.is_some() {
        let (used, tried) = (analysis.model.columns.len(), points.columns.len());
        let why = if used < tried {
            format!(", which part them more finely than all {tried} do")
        } else {
            String::new()
        };
        context.decision(format!("Samples were clustered on {}{why}.", axes(analysis)), "--cluster-axes");
    }
    match asked.method {
        Method::Gmm => mixture(analysis, asked, context),
        Method::Kmeans => kmeans(analysis, asked, context),
        Method::Dbscan => dbscan(analysis, asked, context),
    }
    findings(analysis, points, asked, context);
    doubts(analysis, asked, context);
    stability(analysis, asked, context);
}

fn axes(analysis: &Analysis) -> String {
    describe_axes(analysis.clustering.space.as_ref(), analysis.model.columns.len())
}

fn chosen_k(analysis: &Analysis) -> usize {
    analysis.candidates.iter().find(|candidate| candidate.chosen).map_or(1, |candidate| candidate.k)
}

/// The K that the method chose, with the range and the samples on which it did; `None` if K was given.
fn choice(analysis: &Analysis, asked: &ClusterParams) -> Option<String> {
    let ks = || analysis.candidates.iter().map(|candidate| candidate.k);
    let (k, least, most) = (chosen_k(analysis), ks().min()?, ks().max()?);
    let on_all = analysis.compared == analysis.clustering.samples.len();
    let part =
        if on_all { String::new() } else { format!(", on {} of the samples", thousands(analysis.compared)) };
    asked
        .k
        .is_none_or(|range| range.least < range.most)
        .then(|| format!("K = {k}, of {least} to {most} tried{part}"))
}

fn mixture(analysis: &Analysis, asked: &ClusterParams, context: &mut Context) {
    let covariance = analysis.settled.covariance.map_or("", Covariance::name);
    let (criterion, citation) = if asked.criterion == Criterion::Bic { ("BIC", BIC) } else { ("ICL", ICL) };
    let mut citations = vec![EM];
    let mut text = format!(
        "Samples were clustered on {} by a Gaussian mixture with {covariance} covariance, fitted by EM (Dempster et al. 1977).",
        axes(analysis)
    );
    if let Some(choice) = choice(analysis, asked) {
        context.decision(
            format!("A mixture with {covariance} covariance has the best {criterion} at {choice}."),
            "-k",
        );
        let authors =
            if asked.criterion == Criterion::Bic { "Schwarz 1978" } else { "Biernacki et al. 2000" };
        text += &format!(" {criterion} ({authors}) chose {choice}.");
        citations.push(citation);
    } else if asked.covariance.is_none() {
        context.decision(
            format!("A mixture with {covariance} covariance has the best {criterion}."),
            "--covariance",
        );
    }
    let heavy =
        analysis.model.mixture.components.iter().filter(|component| component.freedom.is_some()).count();
    if heavy > 0 {
        text += &format!(
            " BIC favoured the tails of Student's t (Peel and McLachlan 2000) for {}.",
            count(heavy, "component")
        );
        citations.push(TAILS);
    }
    context.method(text, &citations);
    let undivided = analysis.parts.iter().filter(|part| part.is_none_or(|part| part == 0)).count();
    if undivided < chosen_k(analysis) {
        let clusters = count(undivided, "cluster");
        let joined = |by: &str| {
            format!("Components with no gap between them were joined{by}, which gives {clusters}.")
        };
        context.method(joined(" (Hennig 2010)"), &[JOINING]);
        context.decision(joined(""), "-k, --no-substructure");
    }
    if undivided < analysis.clustering.k {
        let clusters = count(analysis.clustering.k, "cluster");
        let sentence = format!(
            "Clusters with a gap in the first PC of their own genotypes were divided, which gives {clusters}."
        );
        context.method(&sentence, &[]);
        context.decision(sentence, "--no-substructure");
    }
}

fn kmeans(analysis: &Analysis, asked: &ClusterParams, context: &mut Context) {
    let mut text = format!(
        "Samples were clustered on {} by k-means, as the best of {} (Arthur and Vassilvitskii 2007).",
        axes(analysis),
        count(asked.restarts, "k-means++ start")
    );
    if let Some(choice) = choice(analysis, asked) {
        let verdict = if analysis.clustering.k == 1 { "no elbow, which leaves" } else { "its elbow at" };
        let sentence = format!("The within-cluster sum of squares has {verdict} {choice}.");
        text += &format!(" {sentence}");
        context.decision(sentence, "-k");
    }
    context.method(text, &[KMEANS]);
}

fn dbscan(analysis: &Analysis, asked: &ClusterParams, context: &mut Context) {
    let radius = analysis.settled.eps.unwrap_or_default() as f32;
    if asked.eps.is_none() {
        context.decision(
            format!("DBSCAN's radius is {radius}, where the distances to neighbours bend."),
            "--eps",
        );
    }
    let (axes, core) = (axes(analysis), asked.min_points);
    let text = format!(
        "Samples were clustered on {axes} by DBSCAN (Ester et al. 1996), with cores of {core} samples within a radius of {radius}."
    );
    context.method(text, &[DBSCAN]);
}

fn findings(analysis: &Analysis, points: &Points, asked: &ClusterParams, context: &mut Context) {
    let clustering = &analysis.clustering;
    let size =
        |cluster: usize| thousands(clustering.labels.iter().filter(|&&label| label == cluster).count());
    let mut text = match (clustering.k, size(clustering.k - 1), size(0)) {
        (1, ..) if asked.k.is_none() && (points.informative.is_some() || chosen_k(analysis) > 1) => {
            "The variation is continuous, with no clear gap, so the samples form one cluster".to_owned()
        }
        (1, ..) => "The samples form one cluster".to_owned(),
        (k, least, most) if least == most => format!("There are {k} clusters of {most} samples"),
        (k, least, most) => format!("There are {k} clusters of {least} to {most} samples"),
    };
    if !analysis.levels.is_empty() {
        let levels: Vec<String> = analysis.levels.iter().rev().map(|level| level.k().to_string()).collect();
        text += &format!(", within {} coarser groups", levels.join(", then "));
    }
    text += &match clustering.outliers.iter().filter(|&&outlier| outlier).count() {
        0 => ".".to_owned(),
        1 => "; one sample is marked as an outlier.".to_owned(),
        outliers => format!("; {} are marked as outliers.", thousands(outliers)),
    };
    context.finding(text);
}

fn doubts(analysis: &Analysis, asked: &ClusterParams, context: &mut Context) {
    let k = analysis.clustering.k;
    if analysis.is_continuum {
        context.warning(
            "No gap separates the clusters: they look like slices of a gradient, not distinct groups.",
        );
    }
    if let Some(range) = asked.k.filter(|range| range.least < range.most) {
        let most = analysis.candidates.iter().map(|candidate| candidate.k).max().unwrap_or(k);
        if most < range.most {
            context.warning(format!(
                "The samples lie at only {most} different points, so no larger K was tried."
            ));
        } else if k == range.most {
            context
                .warning(format!("K = {k} is the largest that -k allows; leave -k out to search further."));
        }
    }
    if !analysis.converged {
        let steps = count(asked.max_iterations, "step");
        context.warning(format!(
            "The clusters were still changing after {steps}; raise --cluster-max-iterations."
        ));
    }
}

fn stability(analysis: &Analysis, asked: &ClusterParams, context: &mut Context) {
    let (Some(stability), Some(resamples)) = (&analysis.stability, asked.stability) else { return };
    let resamples = count(resamples, "resample");
    let weak =
        (1..).zip(stability).filter(|(_, index)| **index < STABLE).map(|(cluster, _)| cluster.to_string());
    match weak.clone().count() {
        0 => context.finding(format!("Every cluster was found again in {resamples}.")),
        1 => context.warning(format!("Cluster {} is unstable over {resamples}.", some_of(weak))),
        _ => context.warning(format!("Clusters {} are unstable over {resamples}.", some_of(weak))),
    }
    let text = format!(
        "Each cluster's stability is its mean Jaccard index over {resamples} without replacement (Hennig 2007)."
    );
    context.method(text, &[STABILITY]);
}
