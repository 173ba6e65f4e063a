//! The `stats` command, and the statistics of `run`.

use clap::Args;

use super::{CompareGroups, TestIsolation};
use crate::{
    Error, Result,
    analysis::{
        cluster::ClusterOptions,
        genotypes::PruneOptions,
        input::InputOptions,
        pca::PcaOptions,
        recipe::{Ending, InRun, Recipe, RunPart, Source, parsed},
        tree::BuiltTree,
    },
    data::Clustering,
    method::stats::StatsParams,
    params::defaults,
    pipeline::Plan,
    read::{format::Format, sheet},
};

/// In `run`, `--outgroup` is the trees' flag.
pub const IN_RUN: RunPart = RunPart {
    flags: StatsOptions::augment_args,
    add_to: |given, plan, source| {
        if source.format == Format::Genotypes {
            let outgroup = given.get_many("outgroup").into_iter().flatten().cloned().collect();
            parsed::<StatsOptions>(given)?.add_to(plan, source, CompareGroups { outgroup, ..defaults() });
        }
        Ok(())
    },
};

#[derive(Args, Clone, Debug)]
pub struct StatsOptions {
    #[command(flatten)]
    params: StatsParams,
    #[command(flatten)]
    isolation: TestIsolation,
}

impl StatsOptions {
    fn add_to(&self, plan: &mut Plan, source: &Source, stage: CompareGroups) {
        let params = StatsParams { as_is: source.as_is, ..self.params.clone() };
        // The tree of groups is the last of the trees.
        let found = [source.sheet, plan.giving::<Clustering>().next(), plan.giving::<BuiltTree>().last()];
        let from = [source.data].into_iter().chain(found.into_iter().flatten());
        let stats = plan.add("stats", CompareGroups { params, ..stage }, from);
        if let Some(sheet) = source.sheet {
            plan.add("isolation", self.isolation.clone(), [source.data, sheet, stats]);
        }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Statistics of groups")]
pub struct StatsCommand {
    /// Give f4 and D against these groups or samples, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', action = clap::ArgAction::Set)]
    outgroup: Vec<String>,
    #[command(flatten)]
    stats: StatsOptions,
    #[command(flatten)]
    input: InputOptions,
}

impl Recipe for StatsCommand {
    const NAME: &str = "stats";
    const ABOUT: &str = "Give the diversity of groups, Fst, f3, D and isolation by distance";
    const ENDING: Ending = Ending::Figures;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let source = self.input.add_sparing(plan, &self.outgroup)?;
        if source.format != Format::Genotypes {
            return Err(Error::in_file(&self.input.files.paths[0], "statistics of groups need genotypes"));
        }
        // The tables need neither the clusters nor the relatives, so data too small for those are no error.
        plan.skip_unsuitable = true;
        if self.has_groups(&source) {
            defaults::<PruneOptions>().add_to(plan, &source);
        } else {
            defaults::<PcaOptions>().add_to(plan, &source)?;
            defaults::<ClusterOptions>().add_to_run(plan, &source)?;
        }
        let stage = CompareGroups { outgroup: self.outgroup.clone(), is_required: true, ..defaults() };
        self.stats.add_to(plan, &source, stage);
        Ok(())
    }
}

impl StatsCommand {
    /// Whether the sheet or the input names groups, so that no clusters need be found.
    fn has_groups(&self, source: &Source) -> bool {
        let asked = &self.input.sheet;
        asked.group_by.is_some()
            || asked.samples.as_deref().map_or(source.sheet.is_some(), sheet::gives_groups)
    }
}
