//! What a heatmap tells the user.

use crate::{
    data::{
        Features,
        wording::{count, thousands},
    },
    method::{
        prepare::table::GeneCount,
        profiles::{Clustered, HeatmapLinkage, HeatmapParams, Values},
    },
    pipeline::Context,
};

const EISEN: &str = "Eisen MB, Spellman PT, Brown PO, Botstein D (1998). Cluster analysis and display of \
                     genome-wide expression patterns. PNAS 95:14863-14868.";
const BAR_JOSEPH: &str = "Bar-Joseph Z, Gifford DK, Jaakkola TS (2001). Fast optimal leaf ordering for \
                          hierarchical clustering. Bioinformatics 17:S22-S29.";

pub(super) fn tell(params: &HeatmapParams, all: &Features, clustered: &Clustered, context: &mut Context) {
    let genes = clustered.table.genes.len();
    let is_limited = params.gene_count(all) == GeneCount::Top(genes);
    let chosen = match all.genes.len() {
        all if all == genes => format!("all {}", count(all, "gene")),
        all if !is_limited => {
            format!(
                "the {} of {} genes that have values in half the samples",
                thousands(genes),
                thousands(all)
            )
        }
        all => format!("the {} most variable of {} genes", thousands(genes), thousands(all)),
    };
    let form = match clustered.values {
        Values::Unchanged => "",
        Values::Centred => ", each centred on its mean",
        Values::ZScores => ", each as z-scores",
    };
    context.decision(format!("The heatmap has {chosen}{form}."), "--heatmap-genes, --heatmap-values");

    let least = clustered.min_module_size;
    if let rejected @ 1.. = clustered.modules.rejected {
        let text = format!("Left out {} that outlying values alone could give.", count(rejected, "module"));
        context.decision(text, "--unreplicated-modules");
    }

    let linkage = match params.linkage {
        HeatmapLinkage::Average => "average",
        HeatmapLinkage::Centroid => "centroid",
        HeatmapLinkage::Complete => "complete",
        HeatmapLinkage::Single => "single",
        HeatmapLinkage::Ward => "Ward's",
    };
    let (order, citations): (&str, &[&str]) = match clustered.is_optimal {
        true => (", with optimal leaf ordering (Bar-Joseph et al. 2001)", &[EISEN, BAR_JOSEPH]),
        false => ("", &[EISEN]),
    };
    let text = format!(
        "For the heatmap, {chosen}{form}{} were clustered by {} and the samples by {}, under {linkage} linkage \
         (Eisen et al. 1998){order}. Modules were the branches of at least {least} genes whose mean correlation \
         exceeded chance{}.",
        if form.is_empty() { "" } else { "," },
        params.distance.description(),
        params.sample_metric().description(),
        if params.unreplicated_modules {
            ""
        } else {
            ", and whose profiles fitted few genes once those were shuffled"
        },
    );
    context.method(text, citations);
}
