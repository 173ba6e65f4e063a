use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{modules, notes, partitions::Partitions};
use crate::{
    Result,
    data::{Dendrogram, Features, Heatmap, Sheet, Table},
    method::{
        genes::GeneSets,
        profiles::{Clustered, HeatmapParams, Metric, sample_order},
    },
    pipeline::{Context, Stage},
    write::{
        treeview::{self, Side},
        tsv,
    },
};

/// Clusters the genes and the samples of a table. A second input is the table as read, by whose
/// rows the TreeView files number their leaves.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "kebab-case")]
pub struct ClusterTable {
    /// The trees and modules.
    #[command(flatten)]
    #[serde(flatten)]
    pub params: HeatmapParams,
    /// Show the samples in order of these columns of the sheet, such as time, rather than by their tree
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', action = clap::ArgAction::Set, help_heading = "Heatmap")]
    pub order_by: Vec<String>,
    /// The k-means groups and maps.
    #[command(flatten)]
    #[serde(flatten)]
    pub partitions: Partitions,
}

impl Stage for ClusterTable {
    const KIND: &str = "heatmap";
    const ABOUT: &str = "Cluster the genes and the samples of a table, and find gene modules";
    type Inputs<'a> = (&'a Features, Option<&'a Features>, Option<&'a Sheet>, Option<&'a GeneSets>);
    type Output = Heatmap;

    fn check(&self) -> Result<()> {
        self.params.check().and_then(|()| self.partitions.check())
    }

    fn run(&self, (table, read, sheet, sets): Self::Inputs<'_>, context: &mut Context) -> Result<Heatmap> {
        let read = read.unwrap_or(table);
        let order = (!self.order_by.is_empty())
            .then(|| sample_order(sheet.unwrap_or(&Sheet::default()), &self.order_by, &table.samples));
        let sample_order = order.transpose()?;
        let clustered = self.params.cluster(table, context.runtime.memory, context.runtime.progress)?;
        let mut heatmap = Heatmap { sample_order, ..clustered.heatmap() };
        notes::tell(&self.params, table, &clustered, context);
        self.write_treeview(read, &clustered, &heatmap, context)?;
        modules::describe(&clustered, &mut heatmap.module_summaries, (sheet, sets), context)?;
        let groups = self.partitions.run(&self.params, &clustered.table, &heatmap, context)?;
        let path = plain_path("genes.tsv", context);
        context.file_at(&path, |out| tsv::write(out, &gene_table(&clustered, &heatmap, groups)))?;
        Ok(heatmap)
    }
}

impl ClusterTable {
    fn write_treeview(
        &self,
        read: &Features,
        clustered: &Clustered,
        heatmap: &Heatmap,
        context: &mut Context,
    ) -> Result<()> {
        let table = &clustered.table;
        let (genes, samples) = (places(&table.genes, &read.genes), places(&table.samples, &read.samples));
        let (gene_order, sample_order) = (heatmap.gene_tree.leaf_order(), heatmap.shown_samples());
        let rows = Side { order: &gene_order, numbers: Some(&genes) };
        let has_tree = heatmap.sample_order.is_none();
        let columns = Side { order: &sample_order, numbers: has_tree.then_some(&samples) };
        context.file("cdt", |out| treeview::table(out, table, &heatmap.gene_labels, rows, columns))?;
        let height = full_height(&clustered.genes, self.params.distance);
        context.file("gtr", |out| treeview::tree(out, &clustered.genes, treeview::GENE, &genes, height))?;
        if !has_tree {
            return Ok(());
        }
        let height = full_height(&clustered.samples, self.params.sample_metric());
        context.file("atr", |out| treeview::tree(out, &clustered.samples, treeview::SAMPLE, &samples, height))
    }
}

/// The path of a file that has a plain name unless the plan has renamed the stage, as it must a second one.
pub(super) fn plain_path(name: &str, context: &Context) -> String {
    if context.name() == ClusterTable::KIND { name.to_owned() } else { format!("{}.{name}", context.name()) }
}

/// Where each of `names` stands among `all`; after them, if it is not there.
fn places(names: &[String], all: &[String]) -> Vec<usize> {
    let places: HashMap<&String, usize> = all.iter().zip(0..).collect();
    names.iter().zip(all.len()..).map(|(name, after)| places.get(name).copied().unwrap_or(after)).collect()
}

/// The height that TreeView shows as a similarity of 0.
fn full_height(tree: &Dendrogram, metric: Metric) -> f64 {
    if metric.is_correlation() {
        1.0
    } else {
        tree.merges.iter().map(|merge| merge.height).fold(f64::MIN_POSITIVE, f64::max)
    }
}

/// `gene`, its annotations, its module and place, and any `groups` from k-means or a map.
fn gene_table(clustered: &Clustered, heatmap: &Heatmap, groups: Table) -> Table {
    let mut places = vec![0; heatmap.modules.len()];
    heatmap.gene_tree.leaf_order().into_iter().zip(1..).for_each(|(gene, place)| places[gene] = place);
    let mut ours = Table::default()
        .optional_text("module", heatmap.modules.iter().copied())
        .numbers("module_correlation", clustered.modules.correlations.iter().copied())
        .counts("leaf_order", places);
    ours.columns.extend(groups.columns);
    clustered.table.gene_table(Table::default(), &Vec::from_iter(0..ours.rows()), ours)
}
