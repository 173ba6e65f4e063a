//! The k-means groups and self-organising maps that can be asked for beside the trees.

use serde::{Deserialize, Serialize};

use crate::{
    Result, Runtime,
    data::{Features, Heatmap, Table, pick},
    method::{
        prepare::table::Centre,
        profiles::{HeatmapParams, MapShape, Metric, Profiles},
    },
    params::{default_from_flags, require},
    pipeline::Context,
    write::{
        treeview::{self, Side},
        tsv,
    },
};

/// Groups of genes and of samples, found with the heatmap's distances.
#[derive(clap::Args, Serialize, Deserialize, Clone, Debug)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Heatmap")]
pub struct Partitions {
    /// Also divide the genes into this many groups by k-means
    #[arg(long, value_name = "K")]
    pub kmeans_genes: Option<usize>,
    /// Also divide the samples into this many groups by k-means
    #[arg(long, value_name = "K")]
    pub kmeans_samples: Option<usize>,
    /// The centre of such a group; median gives k-medians
    #[arg(long, value_name = "CENTRE", default_value = "mean")]
    pub kmeans_centre: Centre,
    /// How many runs of k-means to take the best of
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub kmeans_runs: usize,
    /// Also lay the genes on a self-organising map of this shape, such as 4x3
    #[arg(long, value_name = "SHAPE")]
    pub som_genes: Option<MapShape>,
    /// Also lay the samples on a self-organising map of this shape
    #[arg(long, value_name = "SHAPE")]
    pub som_samples: Option<MapShape>,
}
default_from_flags!(Partitions);

/// The genes or the samples, and what is asked for them.
struct Request<'a> {
    noun: &'a str,
    profiles: fn(&Features) -> Profiles,
    positions: &'a [String],
    metric: Metric,
    k: Option<usize>,
    shape: Option<MapShape>,
}

impl Partitions {
    pub(super) fn check(&self) -> Result<()> {
        require(self.kmeans_genes != Some(0), "--kmeans-genes", "1 or more")?;
        require(self.kmeans_samples != Some(0), "--kmeans-samples", "1 or more")?;
        require((1..=100_000).contains(&self.kmeans_runs), "--kmeans-runs", "from 1 to 100,000")
    }

    /// Finds what was asked for, writes its files, and returns its columns for the genes.
    pub(super) fn run(
        &self,
        params: &HeatmapParams,
        table: &Features,
        heatmap: &Heatmap,
        context: &mut Context,
    ) -> Result<Table> {
        let genes = Request {
            noun: "genes",
            profiles: Profiles::of_genes,
            positions: &table.samples,
            metric: params.distance,
            k: self.kmeans_genes,
            shape: self.som_genes,
        };
        let samples = Request {
            noun: "samples",
            profiles: Profiles::of_samples,
            positions: &table.genes,
            metric: params.sample_metric(),
            k: self.kmeans_samples,
            shape: self.som_samples,
        };
        let (gene_groups, gene_columns) = self.divide(&genes, table, Table::default(), context)?;
        let (sample_groups, columns) =
            self.divide(&samples, table, Table::of_samples(&table.samples), context)?;
        context.sample_columns(columns);
        write_treeview(table, heatmap, [gene_groups, sample_groups], context)?;
        Ok(gene_columns)
    }

    /// The k-means groups, from 1, and `columns` with those and the map's added.
    fn divide(
        &self,
        request: &Request,
        table: &Features,
        mut columns: Table,
        context: &mut Context,
    ) -> Result<(Option<Vec<usize>>, Table)> {
        let Request { noun, metric, .. } = *request;
        let Runtime { seed, progress, .. } = context.runtime;
        let mut groups = None;
        if let Some(k) = request.k {
            let labels = (request.profiles)(table).k_means(
                k,
                metric,
                self.kmeans_centre,
                self.kmeans_runs,
                seed,
                progress,
            )?;
            columns = columns.counts(
                "kmeans",
                groups.insert(Vec::from_iter(labels.iter().map(|label| label + 1))).clone(),
            );
            let method = if self.kmeans_centre == Centre::Mean { "k-means" } else { "k-medians" };
            context.method(
                format!(
                    "The {noun} were divided into {k} groups by {method}, as the best of {} runs.",
                    self.kmeans_runs
                ),
                &[],
            );
        }
        if let Some(shape) = request.shape {
            let map = (request.profiles)(table).self_organising_map(shape, metric, seed, progress);
            columns = columns.counts("som", map.labels.iter().map(|node| node + 1));
            let nodes = || 0..shape.nodes();
            let profiles = Table::default()
                .counts("som", nodes().map(|node| node + 1))
                .counts("x", nodes().map(|node| shape.place(node)[0] + 1))
                .counts("y", nodes().map(|node| shape.place(node)[1] + 1))
                .counts(noun, nodes().map(|node| map.labels.iter().filter(|&&label| label == node).count()))
                .matrix(map.nodes.view(), |at| request.positions[at].clone());
            context.file(&format!("som-{noun}.tsv"), |out| tsv::write(out, &profiles))?;
            context.method(
                format!("The {noun} were laid on a {shape} self-organising map, trained in batches."),
                &[],
            );
        }
        Ok((groups, columns))
    }
}

/// Writes the table in order of the groups. TreeView finds the `.kgg` and `.kag` by Cluster 3.0's
/// names for them, which hold the numbers of groups.
fn write_treeview(
    table: &Features,
    heatmap: &Heatmap,
    groups: [Option<Vec<usize>>; 2],
    context: &mut Context,
) -> Result<()> {
    let stem = format!("{}_K", context.name());
    let mut orders = [heatmap.gene_tree.leaf_order(), heatmap.shown_samples()];
    let sides = [("G", "kgg", "UNIQID", &table.genes), ("A", "kag", "ARRAY", &table.samples)];
    let mut suffixes = String::new();
    for ((groups, order), (letter, extension, heading, ids)) in groups.iter().zip(&mut orders).zip(sides) {
        let Some(groups) = groups else { continue };
        order.sort_by_key(|&item| groups[item]);
        let suffix = format!("_{letter}{}", groups.iter().max().unwrap_or(&0));
        let (ids, groups) = (pick(ids, order), pick(groups, order));
        context.file_at(&format!("{stem}{suffix}.{extension}"), |out| {
            treeview::groups(out, heading, &ids, &groups)
        })?;
        suffixes += &suffix;
    }
    if suffixes.is_empty() {
        return Ok(());
    }
    let [genes, samples] = orders.each_ref().map(|order| Side { order, numbers: None });
    context.file_at(&format!("{stem}{suffixes}.cdt"), |out| {
        treeview::table(out, table, &heatmap.gene_labels, genes, samples)
    })
}
