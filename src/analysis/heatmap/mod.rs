//! A table clustered both ways, and its gene modules.

mod figures;
mod modules;
mod notes;
mod panel;
mod partitions;
mod profiles;
mod stage;

use clap::Args;

pub use self::stage::ClusterTable;
use super::{
    genes::GeneSetOptions,
    input::InputOptions,
    recipe::{Analysis, Command, Ending, InRun, Recipe, RunPart, Source},
};
use crate::{
    Error, Result,
    data::{Features, Figure, Heatmap},
    method::{prepare::table::GeneCount, profiles::Values},
    pipeline::{Kind, Output, Plan, StageKind, Taken, View},
    read::format::Format,
    report::{Drawn, Headline, Panel, Study},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[StageKind::of::<ClusterTable>()],
    commands: &[Command::of::<HeatmapCommand>()],
    in_run: RunPart::of::<HeatmapOptions>(),
    only_for: &[(Kind::of::<Features>(), HeatmapOptions::augment_args)],
    columns: &[("heatmap", &["kmeans", "som"])],
    ..Analysis::NONE
};

impl Taken for Heatmap {
    const NOUN: &str = "a heatmap";
}

impl Output for Heatmap {
    fn views() -> Vec<View> {
        vec![View::new::<Self, dyn Drawn>(|result| result)]
    }
}

impl Drawn for Heatmap {
    fn samples(&self) -> &[String] {
        &self.sample_tree.names
    }

    fn headlines(&self) -> Vec<Headline> {
        let modules =
            self.modules.iter().flatten().max().map(|&count| Headline::found(count, "gene module", ""));
        [Headline::size(self.values.nrows(), "gene", "clustered")].into_iter().chain(modules).collect()
    }

    fn charts(&self, stage: &str, study: &Study) -> Vec<Figure> {
        profiles::figure(study, stage, self).into_iter().collect()
    }

    fn panel(&self, stage: &str, study: &Study) -> Option<Panel> {
        Some(Panel {
            name: "heatmap",
            script: include_str!("panel.js"),
            data: serde_json::json!(panel::HeatmapData::of(study, stage, self)),
        })
    }

    fn panel_figures(&self, stage: &str, study: &Study) -> Vec<Figure> {
        vec![figures::figure(study, stage, self)]
    }
}

#[derive(Args, Clone, Debug)]
pub struct HeatmapOptions {
    #[command(flatten)]
    stage: ClusterTable,
    #[command(flatten)]
    sets: GeneSetOptions,
}

impl InRun for HeatmapOptions {
    fn add_to_run(&self, plan: &mut Plan, source: &Source) -> Result<()> {
        if source.format != Format::Table {
            return Ok(());
        }
        let mut stage = self.stage.clone();
        if source.as_is {
            stage.params.genes.get_or_insert(GeneCount::All);
            stage.params.values.get_or_insert(Values::Unchanged);
        }
        let read = (source.read != source.data).then_some(source.read);
        let sets = self.sets.add_to(plan, source);
        plan.add("heatmap", stage, [source.data].into_iter().chain(read).chain(source.sheet).chain(sets));
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct HeatmapCommand {
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    heatmap: HeatmapOptions,
}

impl Recipe for HeatmapCommand {
    const NAME: &str = "heatmap";
    const ABOUT: &str = "Cluster the genes and samples of a table, and draw it";
    const ENDING: Ending = Ending::Figures;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let Self { mut input, mut heatmap } = self.clone();
        heatmap.stage.params.genes = input.table.take_gene_count().or(heatmap.stage.params.genes);
        let source = input.add_to(plan)?;
        if source.format != Format::Table {
            let cause = "a heatmap needs a table of measurements; if this is one, give --format table";
            return Err(Error::in_file(&self.input.files.paths[0], cause));
        }
        heatmap.add_to_run(plan, &source)
    }
}
