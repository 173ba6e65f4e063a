//! Clustering a table both ways.

use serde::{Deserialize, Serialize};

use super::{Metric, ModuleRules, Modules, ProfileLinkage, Profiles, order::follow_ranks};
use crate::{
    Error, Memory, Progress, Result,
    data::{Dendrogram, Features, Heatmap, Leaves, ModuleSummary, Table, stats::ascending},
    method::{
        agglomerate::Linkage,
        prepare::table::{Adjustments, Centre, GeneCount, is_centred, most_variable},
    },
    params::{default_from_flags, require},
};

/// How many of a module's genes stand for it.
const LEADING_GENES: usize = 10;

/// How a table's genes and samples are clustered.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Heatmap")]
pub struct HeatmapParams {
    /// The distance between genes
    #[arg(
        id = "heatmap-distance",
        long = "heatmap-distance",
        value_name = "NAME",
        default_value = "pearson"
    )]
    pub distance: Metric,
    /// The distance between samples [default: as between genes]
    #[arg(
        id = "heatmap-sample-distance",
        long = "heatmap-sample-distance",
        value_name = "NAME",
        hide_possible_values = true
    )]
    pub sample_distance: Option<Metric>,
    /// The distance between clusters
    #[arg(id = "heatmap-linkage", long = "heatmap-linkage", value_name = "NAME", default_value = "average")]
    pub linkage: HeatmapLinkage,
    /// How many of the most variable genes to cluster; `all` includes those that are mostly missing
    /// [default: 2000 of counts, else 10000]
    #[arg(id = "heatmap-genes", long = "heatmap-genes", value_name = "all|N")]
    pub genes: Option<GeneCount>,
    /// What is clustered and drawn [default: centred, unless the values lie about zero already]
    #[arg(id = "heatmap-values", long = "heatmap-values", value_name = "KIND")]
    pub values: Option<Values>,
    /// The fewest genes in a module [default: 1% of the genes, from 10 to 30]
    #[arg(long, value_name = "N")]
    pub min_module_size: Option<usize>,
    /// Also keep the modules that outlying values could give, such as the genes that are high in one sample
    #[arg(long)]
    pub unreplicated_modules: bool,
}
default_from_flags!(HeatmapParams);

/// The linkages of Cluster 3.0, and Ward's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HeatmapLinkage {
    /// The mean over all pairs: UPGMA
    #[value(alias = "upgma")]
    Average,
    /// The distance between mean profiles, which Eisen et al. called average linkage
    Centroid,
    /// The farthest pair
    Complete,
    /// The nearest pair
    Single,
    /// The growth in variance, as R's ward.D2
    Ward,
}

impl From<HeatmapLinkage> for ProfileLinkage {
    fn from(linkage: HeatmapLinkage) -> Self {
        match linkage {
            HeatmapLinkage::Average => Self::Pairwise(Linkage::Average),
            HeatmapLinkage::Centroid => Self::MeanProfile,
            HeatmapLinkage::Complete => Self::Pairwise(Linkage::Complete),
            HeatmapLinkage::Single => Self::Pairwise(Linkage::Single),
            HeatmapLinkage::Ward => Self::Pairwise(Linkage::Ward),
        }
    }
}

/// What a heatmap holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Values {
    /// The table's values
    Unchanged,
    /// Each gene less its mean
    #[value(alias = "centered")]
    Centred,
    /// Each gene less its mean, over its standard deviation
    ZScores,
}

/// A table clustered both ways.
#[derive(Clone, Debug)]
pub struct Clustered {
    /// The genes that were chosen, with the values that were clustered.
    pub table: Features,
    /// What those values are.
    pub values: Values,
    /// The genes' tree, in order of display.
    pub genes: Dendrogram,
    /// The samples' tree, in order of display.
    pub samples: Dendrogram,
    /// Whether both trees have their leaves in the optimal order.
    pub is_optimal: bool,
    /// The genes' modules.
    pub modules: Modules,
    /// The fewest genes that a module could have.
    pub min_module_size: usize,
}

impl HeatmapParams {
    /// Checks the parameters.
    pub fn check(&self) -> Result<()> {
        require(self.min_module_size.is_none_or(|size| size >= 2), "--min-module-size", "2 or more")
    }

    /// The distance between samples.
    pub fn sample_metric(&self) -> Metric {
        self.sample_distance.unwrap_or(self.distance)
    }

    /// How many of a table's genes are clustered at most.
    pub fn gene_count(&self, table: &Features) -> GeneCount {
        self.genes.unwrap_or(GeneCount::Top(if table.counted { 2000 } else { 10_000 }))
    }

    /// Chooses the genes, builds and orders both trees, and cuts the modules.
    pub fn cluster(&self, table: &Features, memory: Memory, progress: &dyn Progress) -> Result<Clustered> {
        self.check()?;
        if table.genes.len().min(table.samples.len()) < 2 {
            return Err(Error::Unsuitable("a heatmap needs at least two genes and two samples".into()));
        }
        let count = self.gene_count(table);
        let by_default = || if is_centred(table) { Values::Unchanged } else { Values::Centred };
        let values = self.values.unwrap_or_else(by_default);
        // A gene with few values correlates with any other by chance, and so breaks up the modules.
        let well_measured = most_variable(table, count, table.samples.len().div_ceil(2));
        let chosen = if well_measured.len() >= 2 { well_measured } else { most_variable(table, count, 0) };
        let mut table = table.select_genes(&chosen);
        values.apply(&mut table);
        let gene_ranks = given_ranks(&table.gene_annotations, "GORDER");
        let sample_ranks = given_ranks(&table.sample_annotations, "EORDER");
        let ordered_tree = |profiles: &Profiles, metric, ranks: &Option<Vec<f64>>| -> Result<Dendrogram> {
            let Some(ranks) = ranks else {
                return profiles.ordered_dendrogram(metric, self.linkage, memory, progress);
            };
            let mut tree = profiles.dendrogram(metric, self.linkage, memory, progress)?;
            follow_ranks(&mut tree, ranks);
            Ok(tree)
        };
        let samples = ordered_tree(&Profiles::of_samples(&table), self.sample_metric(), &sample_ranks)?;
        let profiles = Profiles::of_genes(&table);
        let genes = ordered_tree(&profiles, self.distance, &gene_ranks)?;
        let is_free = gene_ranks.or(sample_ranks).is_none();
        let is_optimal = is_free && genes.items().max(samples.items()) <= Profiles::MAX_ORDERED;
        let min_module_size = self.min_module_size.unwrap_or((table.genes.len() / 100).clamp(10, 30));
        let rules = ModuleRules {
            min_size: min_module_size,
            checked: !self.unreplicated_modules,
            removed_freedom: table.removed_freedom,
        };
        let modules = profiles.modules(&genes, self.distance, rules);
        Ok(Clustered { table, values, genes, samples, is_optimal, modules, min_module_size })
    }
}

/// The numbers in Cluster 3.0's `GORDER` or `EORDER`, if they state an order.
fn given_ranks(annotations: &Table, name: &str) -> Option<Vec<f64>> {
    let cells = annotations.column(name)?.as_text()?;
    let ranks: Vec<f64> = cells.iter().map(|cell| cell.as_ref()?.parse().ok()).collect::<Option<_>>()?;
    ranks.iter().any(|&rank| rank != ranks[0]).then_some(ranks)
}

impl Values {
    /// Turns a table's values into these.
    pub fn apply(self, table: &mut Features) {
        let centre_genes = (self != Self::Unchanged).then_some(Centre::Mean);
        let adjustments =
            Adjustments { centre_genes, scale_genes: self == Self::ZScores, ..Adjustments::default() };
        adjustments.adjust_genes(&mut table.values);
        if self == Self::ZScores {
            for mut gene in table.values.columns_mut() {
                gene *= (gene.iter().filter(|x| !x.is_nan()).count().saturating_sub(1) as f64).sqrt();
            }
        }
    }
}

impl Clustered {
    /// What the figures draw.
    pub fn heatmap(&self) -> Heatmap {
        let table = &self.table;
        let unit = match (self.values, &table.unit) {
            (Values::ZScores, _) => "z-score",
            (Values::Centred, Some(_)) => "log2 ratio to the gene's mean",
            (Values::Centred, None) => "difference from the gene's mean",
            (Values::Unchanged, unit) => unit.as_deref().unwrap_or("value"),
        };
        Heatmap {
            values: table.values.mapv(|x| x as f32).t().as_standard_layout().into_owned(),
            unit: unit.to_owned(),
            gene_tree: self.genes.to_tree(table.genes.clone(), Leaves::Genes),
            sample_tree: self.samples.to_tree(table.samples.clone(), Leaves::Samples),
            sample_order: None,
            gene_labels: table.gene_labels(),
            modules: self.modules.labels.clone(),
            module_summaries: self.module_summaries(),
        }
    }

    /// The genes of each module, those that fit its profile best first.
    pub fn module_members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.modules.sizes.len()];
        for gene in ascending(&Vec::from_iter(self.modules.correlations.iter().map(|r| -r.abs()))) {
            self.modules.labels[gene].inspect(|module| members[module - 1].push(gene));
        }
        members
    }

    fn module_summaries(&self) -> Vec<ModuleSummary> {
        let symbols = self.table.gene_symbols();
        let summary = |(genes, profile): (Vec<usize>, ndarray::ArrayView1<f64>)| ModuleSummary {
            genes: genes.len(),
            profile: profile.to_vec(),
            leading_genes: genes.iter().take(LEADING_GENES).map(|&gene| symbols[gene].to_owned()).collect(),
            ..ModuleSummary::default()
        };
        self.module_members().into_iter().zip(self.modules.profiles.rows()).map(summary).collect()
    }
}
