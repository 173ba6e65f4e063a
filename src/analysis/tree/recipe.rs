//! The `distance` and `tree` commands, and the trees of `run`.

use clap::{Args, ValueEnum};

use super::{BuildTree, ColourTrees, MeasureDistances};
use crate::{
    Result,
    analysis::{
        cluster::ClusterOptions,
        input::InputOptions,
        pca::{Axes, PcaOptions},
        recipe::{Ending, InRun, Recipe, Source},
        table::TopGenes,
    },
    data::{Clustering, Leaves},
    method::tree::{Divergence, MeasureParams, TreeMethod, TreeParams},
    params::defaults,
    pipeline::{Plan, StageId},
    read::format::Format,
};

/// Past this many samples, `run` gives the tree of groups alone.
const MAX_LEAVES_IN_RUN: usize = 50_000;

#[derive(Args, Clone, Debug)]
pub struct TreeOptions {
    #[command(flatten)]
    measure: MeasureParams,
    #[command(flatten)]
    params: TreeParams,
}

impl InRun for TreeOptions {
    fn add_to_run(&self, plan: &mut Plan, source: &Source) -> Result<()> {
        let clusters = plan.giving::<Clustering>().next();
        // Genotypes keep their rare variants, which are what sets an outgroup apart.
        let data = Axes::in_plan(plan)
            .filter(|_| source.format == Format::Table)
            .map_or(source.data, |axes| axes.matrix);
        let max_leaves = self.measure.max_leaves.or(Some(MAX_LEAVES_IN_RUN));
        let measure = MeasureParams { max_leaves, ..self.measure.clone() };
        let (mut of_samples, mut of_groups) = (measure.clone(), measure);
        of_groups.independent_alleles = source.as_is;
        if self.measure.named::<Divergence>().is_some() {
            of_samples.distance = None;
        } else if source.format == Format::Genotypes {
            of_groups.distance = None;
        }

        let mut trees = self.add_sample_trees(plan, source, data, of_samples);
        if source.sheet.is_some() || clusters.is_some() {
            let params = TreeParams { cut_k: None, cut_height: None, ..self.params.clone() };
            let stage = BuildTree { method: TreeMethod::Nj, of: Leaves::Groups, params, measure: of_groups };
            trees.push(plan.add("groups", stage, [data].into_iter().chain(source.sheet).chain(clusters)));
        }
        plan.add("tree-colors", ColourTrees {}, trees.into_iter().chain(source.sheet).chain(clusters));
        Ok(())
    }
}

impl TreeOptions {
    fn add_sample_trees(
        &self,
        plan: &mut Plan,
        source: &Source,
        data: StageId,
        measure: MeasureParams,
    ) -> Vec<StageId> {
        let mut from = (data, measure.clone());
        if source.format != Format::Distances {
            let stage = MeasureDistances { of: Leaves::Samples, for_trees: true, measure: measure.clone() };
            let distances = plan.add("distance", stage, [data]);
            if self.params.bootstrap.unwrap_or(0) == 0 {
                from =
                    (distances, MeasureParams { max_leaves: measure.max_leaves, ..MeasureParams::default() });
            }
        }
        // UPGMA has a root of its own.
        let own_root = TreeParams { midpoint: false, outgroup: Vec::new(), ..self.params.clone() };
        let add = |(name, method, params): (_, _, TreeParams)| {
            let sheet = source.sheet.filter(|_| !params.outgroup.is_empty());
            let stage = BuildTree { method, of: Leaves::Samples, params, measure: from.1.clone() };
            plan.add(name, stage, [from.0].into_iter().chain(sheet))
        };
        [("nj", TreeMethod::Nj, self.params.clone()), ("upgma", TreeMethod::Upgma, own_root)]
            .map(add)
            .to_vec()
    }
}

/// The input of `distance` and `tree`.
#[derive(Args, Clone, Debug)]
struct ComparedOptions {
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    genes: TopGenes,
}

impl ComparedOptions {
    /// Adds the stages that give the data, and those that give their groups: the sheet or, where
    /// groups are to be compared without one, the clusters that `run` would find.
    fn add_to(&self, plan: &mut Plan, of: Leaves, outgroup: &[String]) -> Result<(StageId, Option<StageId>)> {
        let source = self.input.add_sparing(plan, outgroup)?;
        let is_table = source.format == Format::Table;
        if of == Leaves::Groups && !self.input.sheet.is_asked_for() && source.is_matrix() {
            let axes = PcaOptions::with_genes(self.genes.clone()).add_to(plan, &source)?;
            defaults::<ClusterOptions>().add_to_run(plan, &source)?;
            return Ok((
                if is_table { axes.matrix } else { source.data },
                plan.giving::<Clustering>().next(),
            ));
        }
        let data =
            if is_table && of != Leaves::Genes { self.genes.add_to(plan, &source) } else { source.data };
        Ok((data, source.sheet))
    }
}

#[derive(Args, Clone, Debug)]
pub struct DistanceCommand {
    #[command(flatten)]
    distance: MeasureDistances,
    #[command(flatten)]
    compared: ComparedOptions,
}

impl Recipe for DistanceCommand {
    const NAME: &str = "distance";
    const ABOUT: &str = "Measure distances between samples, genes or groups";
    const ENDING: Ending = Ending::Figures;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let (data, groups) = self.compared.add_to(plan, self.distance.of, &[])?;
        let mut stage = self.distance.clone();
        stage.measure.independent_alleles = self.compared.input.files.as_is;
        plan.add("distance", stage, [data].into_iter().chain(groups));
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct TreeCommand {
    #[command(flatten)]
    tree: BuildTree,
    #[command(flatten)]
    compared: ComparedOptions,
}

impl Recipe for TreeCommand {
    const NAME: &str = "tree";
    const ABOUT: &str = "Build a tree by neighbour joining, UPGMA or another linkage";
    const ENDING: Ending = Ending::Figures;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let (data, groups) = self.compared.add_to(plan, self.tree.of, &self.tree.params.outgroup)?;
        let method = self.tree.method.to_possible_value().expect("every method has a name");
        let mut stage = self.tree.clone();
        stage.measure.independent_alleles = self.compared.input.files.as_is;
        let tree = plan.add(method.get_name(), stage, [data].into_iter().chain(groups));
        plan.add("tree-colors", ColourTrees {}, [tree].into_iter().chain(groups));
        Ok(())
    }
}
