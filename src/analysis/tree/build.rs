use serde::{Deserialize, Serialize};

use super::{
    BuiltTree,
    inputs::{self, Compared},
    notes,
};
use crate::{
    Result,
    data::{Groups, Leaves, Table, Tree},
    method::tree::{DistanceSource, MeasureParams, TreeMethod, TreeParams},
    pipeline::{Context, Stage},
    write::tree::{newick, phylip},
};

/// Builds a tree from distances, or from data that it measures itself, as a bootstrap must.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Trees")]
pub struct BuildTree {
    /// How to build the tree
    #[arg(id = "tree-method", long = "tree-method", value_name = "NAME", default_value = "nj")]
    pub method: TreeMethod,
    /// What the leaves are; groups come from the sheet, or else are the clusters
    #[arg(long, value_name = "LEAVES", default_value = "samples")]
    pub of: Leaves,
    /// How to root, resample and cut
    #[command(flatten)]
    #[serde(flatten)]
    pub params: TreeParams,
    /// How to measure
    #[command(flatten)]
    #[serde(flatten)]
    pub measure: MeasureParams,
}

impl Stage for BuildTree {
    const KIND: &str = "tree";
    const ABOUT: &str = "Build a tree by neighbour joining, a linkage or division";
    const DEPENDS_ON_MEMORY: bool = true;
    type Inputs<'a> = Compared<'a>;
    type Output = BuiltTree;

    fn check(&self) -> Result<()> {
        self.measure.check().and(self.params.check())
    }

    fn run(&self, inputs: Self::Inputs<'_>, context: &mut Context) -> Result<BuiltTree> {
        self.build_and_write(inputs, context).map_err(inputs::skip_if_too_large)
    }
}

impl BuildTree {
    fn build_and_write(&self, inputs: Compared, context: &mut Context) -> Result<BuiltTree> {
        let data = inputs.0.input(self.of, self.params.bootstrap_blocks)?;
        let groups = (self.of == Leaves::Groups).then(|| inputs::groups(inputs, 3, context)).transpose()?;
        let source = DistanceSource::new(
            data,
            groups.as_ref(),
            &self.measure,
            context.runtime.memory,
            context.runtime.progress,
        )?;
        let params = TreeParams {
            outgroup: self.outgroup(inputs, source.names, groups.as_ref()),
            ..self.params.clone()
        };
        let built = params.build(self.method, &source, context.runtime.seed, context.runtime.progress)?;

        notes::measure(&source, &self.measure, context);
        if groups.is_some() {
            let distances = source.distances(context.runtime.progress)?;
            notes::group_distances(&distances, source.measure, context);
            context.file("distance.phy", |out| phylip::write(out, &distances))?;
        }
        notes::tree(self, &source, &built, context);
        context.file("nwk", |out| newick::write(out, &built.tree))?;
        if let Some(clusters) = &built.clusters {
            write_clusters(&built.tree, clusters, context)?;
        }
        Ok(BuiltTree { tree: built.tree, cut: built.clusters })
    }

    /// The leaves that the outgroup stands for. A name that is no leaf may be one of the sheet's
    /// groups or, in a tree of groups, a sample.
    fn outgroup(
        &self,
        (data, sheet, _): Compared,
        leaves: &[String],
        groups: Option<&Groups>,
    ) -> Vec<String> {
        let samples = if self.of == Leaves::Genes { &[] } else { data.samples() };
        let cells = sheet.and_then(|sheet| sheet.cells(sheet.group_by.as_ref()?, samples));
        let leaves_of = |name: &String| {
            let is_meant = |&sample: &usize| {
                samples[sample] == *name || cells.as_ref().is_some_and(|cells| cells[sample] == Some(name))
            };
            let leaf_of = |sample| groups.map_or(Some(sample), |groups| groups.labels[sample]);
            let meant: Vec<String> = (0..samples.len())
                .filter(is_meant)
                .filter_map(leaf_of)
                .map(|leaf| leaves[leaf].clone())
                .collect();
            if meant.is_empty() || leaves.contains(name) { vec![name.clone()] } else { meant }
        };
        // The commas may be part of one name.
        let whole = self.params.outgroup.join(",");
        if leaves.contains(&whole) {
            vec![whole]
        } else {
            self.params.outgroup.iter().flat_map(leaves_of).collect()
        }
    }
}

fn write_clusters(tree: &Tree, clusters: &[usize], context: &mut Context) -> Result<()> {
    let table = |column: &str| {
        Table::default()
            .text(tree.leaves.noun(), &tree.names)
            .counts(column, clusters.iter().map(|cluster| cluster + 1))
    };
    if tree.leaves == Leaves::Samples {
        context.sample_columns(table(&format!("{}_cluster", context.name())));
    }
    context.table("clusters", &table("cluster"))
}
