use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{figures, notes, partitions::Partitions};
use crate::{
    Result,
    data::{Dendrogram, Features, Heatmap, Table},
    method::profiles::{Clustered, HeatmapParams, Metric},
    pipeline::{Context, Stage},
    write::{
        treeview::{self, Side},
        tsv,
    },
};

/// Clusters the genes and the samples of a table. A second input is the table as read, by whose
/// rows the TreeView files number their leaves.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
pub struct ClusterTable {
    /// The trees and modules.
    #[command(flatten)]
    #[serde(flatten)]
    pub params: HeatmapParams,
    /// The k-means groups and maps.
    #[command(flatten)]
    #[serde(flatten)]
    pub partitions: Partitions,
}

impl Stage for ClusterTable {
    const KIND: &str = "heatmap";
    const ABOUT: &str = "Cluster the genes and the samples of a table, and find gene modules";
    type Inputs<'a> = (&'a Features, Option<&'a Features>);
    type Output = Heatmap;

    fn check(&self) -> Result<()> {
        self.params.check().and_then(|()| self.partitions.check())
    }

    fn run(&self, (table, read): Self::Inputs<'_>, context: &mut Context) -> Result<Heatmap> {
        let read = read.unwrap_or(table);
        let clustered = self.params.cluster(table, context.runtime.memory, context.runtime.progress)?;
        let heatmap = clustered.heatmap();
        notes::tell(&self.params, table, &clustered, context);
        self.write_treeview(read, &clustered, &heatmap, context)?;
        let modules = &clustered.modules;
        let profiles =
            Table::default().counts("module", 1..=modules.sizes.len()).counts("genes", modules.sizes.clone());
        context.table(
            "modules",
            &profiles.matrix(modules.profiles.view(), |sample| table.samples[sample].clone()),
        )?;
        context.chart(|stage| figures::profiles(stage, modules, &table.samples));
        let groups = self.partitions.run(&self.params, &clustered.table, &heatmap, context)?;
        let path = if context.name() == Self::KIND {
            "genes.tsv".to_owned()
        } else {
            format!("{}.genes.tsv", context.name())
        };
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
        let (gene_order, sample_order) = (heatmap.gene_tree.leaf_order(), heatmap.sample_tree.leaf_order());
        let rows = Side { order: &gene_order, numbers: Some(&genes) };
        let columns = Side { order: &sample_order, numbers: Some(&samples) };
        context.file("cdt", |out| treeview::table(out, table, &heatmap.gene_labels, rows, columns))?;
        let height = full_height(&clustered.genes, self.params.distance);
        context.file("gtr", |out| treeview::tree(out, &clustered.genes, treeview::GENE, &genes, height))?;
        let height = full_height(&clustered.samples, self.params.sample_metric());
        context.file("atr", |out| treeview::tree(out, &clustered.samples, treeview::SAMPLE, &samples, height))
    }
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
    let mut table = Table::default().text("gene", &clustered.table.genes);
    for (name, cells) in &clustered.table.gene_annotations.columns {
        let name = table.unused_name(&if ours.column(name).is_some() {
            format!("{name}_input")
        } else {
            name.clone()
        });
        table = table.with(name, cells.clone());
    }
    table.columns.extend(ours.columns);
    table
}
