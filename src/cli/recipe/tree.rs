//! The `distance` and `tree` commands, and the trees of `run`.

use clap::{Args, ValueEnum};

use super::{
    Recipe,
    cluster::ClusterOptions,
    input::{Files, InputOptions, Source},
    pca::PcaOptions,
    report::FigureOptions,
    table::VariableGeneOptions,
};
use crate::{
    Error, Result,
    data::Leaves,
    method::tree::{Divergence, MeasureParams, TreeMethod, TreeParams},
    params::defaults,
    pipeline::{
        Plan, StageId,
        stages::tree::{BuildTree, ColourTrees, MeasureDistances, ReadAlignment, ReadDistances},
    },
    read::format::Format,
};

/// Past this many samples, `run` gives the tree of groups alone.
const MAX_LEAVES_IN_RUN: usize = 50_000;

#[derive(Args, Clone, Debug)]
pub struct AlignmentOptions {
    #[command(flatten)]
    read: ReadAlignment,
}

impl AlignmentOptions {
    /// Adds the stage that reads an alignment or a distance matrix.
    pub fn add_reader(&self, plan: &mut Plan, format: Format, files: &Files) -> Result<StageId> {
        let [path] = &files.paths[..] else {
            return Err(Error::Usage("give one alignment or distance matrix at a time".into()));
        };
        Ok(match format {
            Format::Alignment => {
                plan.add("read", ReadAlignment { path: path.clone(), ..self.read.clone() }, [])
            }
            _ => plan.add("read", ReadDistances { path: path.clone() }, []),
        })
    }
}

#[derive(Args, Clone, Debug)]
pub struct TreeOptions {
    #[command(flatten)]
    measure: MeasureParams,
    #[command(flatten)]
    params: TreeParams,
}

impl TreeOptions {
    /// Adds the trees of `run`. `matrix` is what the PCA was fitted on.
    pub fn add_to_run(
        &self,
        plan: &mut Plan,
        source: &Source,
        matrix: StageId,
        clusters: Option<StageId>,
    ) -> Result<()> {
        // Genotypes keep their rare variants, which are what sets an outgroup apart.
        let data = if source.format == Format::Table { matrix } else { source.data };
        let max_leaves = self.measure.max_leaves.or(Some(MAX_LEAVES_IN_RUN));
        let measure = MeasureParams { max_leaves, ..self.measure.clone() };
        let (mut of_samples, mut of_groups) = (measure.clone(), measure);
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
    genes: VariableGeneOptions,
}

impl ComparedOptions {
    /// Adds the stages that give the data, and those that give their groups: the sheet or, where
    /// groups are to be compared without one, the clusters that `run` would find.
    fn add_to(&self, plan: &mut Plan, of: Leaves) -> Result<(StageId, Option<StageId>)> {
        let source = self.input.add_to(plan)?;
        let is_table = source.format == Format::Table;
        if of == Leaves::Groups
            && !self.input.sheet.is_asked_for()
            && (is_table || source.format == Format::Genotypes)
        {
            let axes = PcaOptions::with_genes(self.genes.clone()).add_to(plan, &source)?;
            let clusters = defaults::<ClusterOptions>().add_to(plan, &source, &axes, None)?;
            return Ok((if is_table { axes.matrix } else { source.data }, Some(clusters)));
        }
        let data =
            if is_table && of != Leaves::Genes { self.genes.add_to(plan, &source)? } else { source.data };
        Ok((data, source.sheet))
    }
}

#[derive(Args, Clone, Debug)]
pub struct DistanceCommand {
    #[command(flatten)]
    distance: MeasureDistances,
    #[command(flatten)]
    compared: ComparedOptions,
    #[command(flatten)]
    figures: FigureOptions,
}

impl Recipe for DistanceCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let (data, groups) = self.compared.add_to(plan, self.distance.of)?;
        plan.add("distance", self.distance.clone(), [data].into_iter().chain(groups));
        self.figures.add_to(plan);
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct TreeCommand {
    #[command(flatten)]
    tree: BuildTree,
    #[command(flatten)]
    compared: ComparedOptions,
    #[command(flatten)]
    figures: FigureOptions,
}

impl Recipe for TreeCommand {
    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let (data, groups) = self.compared.add_to(plan, self.tree.of)?;
        let method = self.tree.method.to_possible_value().expect("every method has a name");
        let tree = plan.add(method.get_name(), self.tree.clone(), [data].into_iter().chain(groups));
        plan.add("tree-colors", ColourTrees {}, [tree].into_iter().chain(groups));
        self.figures.add_to(plan);
        Ok(())
    }
}
