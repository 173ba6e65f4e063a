//! Ancestry fractions.

mod bars;
mod figures;
mod files;
mod layout;
mod notes;
mod panel;
mod pies;
mod stage;

use clap::Args;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use self::stage::FitAncestry;
use super::{
    input::InputOptions,
    pca::{Axes, PcaOptions},
    recipe::{Analysis, Command, Ending, InRun, ModelPart, Recipe, RunPart, Source},
};
use crate::{
    Error, Result,
    data::{Ancestry, Archive, Figure, Genotypes, Space},
    method::{
        ancestry::{AncestryModel, AncestryParams},
        embed::pca,
    },
    pipeline::{Kind, Output, Plan, StageId, StageKind, Taken, View},
    read::format::Format,
    report::{Drawn, Headline, Panel, Study},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[StageKind::of::<FitAncestry>()],
    commands: &[Command::of::<AncestryCommand>()],
    in_run: RunPart::of::<AncestryOptions>(),
    only_for: &[(Kind::of::<Genotypes>(), AncestryOptions::augment_args)],
    placer: |archive| Ok(AncestryModel::from_archive(archive)?.map(|model| Box::new(model) as _)),
    columns: &[("ancestry", &["q#"])],
};

/// Up to this K, the PCs that are written anyway are all that a start needs.
const MAX_K_WITHOUT_SPARE_AXES: usize = 9;

/// Adds the stage `ancestry` with these parameters. Other stages can take its result as an [`Ancestry`].
pub fn add_to(plan: &mut Plan, source: &Source, axes: &Axes, params: &AncestryParams) -> StageId {
    FitAncestry { params: params.clone(), ..FitAncestry::default() }.add_to(plan, source, axes)
}

impl FitAncestry {
    fn add_to(&self, plan: &mut Plan, source: &Source, axes: &Axes) -> StageId {
        let mut stage = self.clone();
        stage.params.maximum_likelihood |= source.as_is;
        plan.add(
            "ancestry",
            stage,
            [axes.matrix, axes.pca].into_iter().chain(axes.kinship).chain(source.sheet),
        )
    }
}

impl Taken for Ancestry {
    const NOUN: &str = "ancestry fractions";
}

/// The fits for every K.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ancestries {
    /// The fractions at the chosen K.
    chosen: Ancestry,
    /// Samples × ancestries, for each K that is drawn.
    by_k: Vec<Array2<f32>>,
    /// The groups that the ancestries stand for, if they were supervised.
    sources: Vec<String>,
    model: Option<Archive>,
}

impl Taken for Ancestries {
    const NOUN: &str = "ancestry fractions";
}

impl Output for Ancestries {
    fn views() -> Vec<View> {
        vec![
            View::new(|result: &Self| &result.chosen),
            View::new::<Self, dyn Drawn>(|result| result),
            View::new::<Self, dyn ModelPart>(|result| result),
        ]
    }
}

impl Drawn for Ancestries {
    fn samples(&self) -> &[String] {
        &self.chosen.samples
    }

    fn headlines(&self) -> Vec<Headline> {
        vec![Headline::found(self.chosen.k(), "ancestry component", "")]
    }

    fn charts(&self, stage: &str, study: &Study) -> Vec<Figure> {
        pies::figure(study, stage, self).into_iter().collect()
    }

    fn panel(&self, stage: &str, study: &Study) -> Option<Panel> {
        Some(panel::panel(study, stage, self))
    }

    fn panel_figures(&self, stage: &str, study: &Study) -> Vec<Figure> {
        bars::figures(study, stage, self)
    }
}

impl ModelPart for Ancestries {
    fn archive(&self) -> Option<&Archive> {
        self.model.as_ref()
    }

    /// Its variants are the PCA's.
    fn reads(&self) -> Option<&Space> {
        Some(const { &pca::SPACE })
    }
}

#[derive(Args, Clone, Debug)]
pub struct AncestryOptions {
    #[command(flatten)]
    stage: FitAncestry,
    /// Estimate no ancestry fractions
    #[arg(long, help_heading = "Ancestry")]
    no_ancestry: bool,
}

impl InRun for AncestryOptions {
    fn add_to_run(&self, plan: &mut Plan, source: &Source) -> Result<()> {
        if let Some(axes) =
            Axes::in_plan(plan).filter(|_| source.format == Format::Genotypes && !self.no_ancestry)
        {
            let mut stage = self.stage.clone();
            stage.params.quick = true;
            stage.add_to(plan, source, &axes);
        }
        Ok(())
    }
}

// In `run`, `-k` is the number of clusters.
#[derive(Args, Clone, Debug)]
#[command(mut_arg("ancestry-k", |flag| flag.short('k')))]
pub struct AncestryCommand {
    #[command(flatten)]
    stage: FitAncestry,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    pca: PcaOptions,
}

impl Recipe for AncestryCommand {
    const NAME: &str = "ancestry";
    const ABOUT: &str = "Estimate ancestry fractions, as ADMIXTURE does, and choose their number";
    const ENDING: Ending = Ending::Model;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let source = self.input.add_to(plan)?;
        if source.format != Format::Genotypes {
            return Err(Error::in_file(&self.input.files.paths[0], "`ancestry` takes genotypes"));
        }
        let spare_axes = self.stage.params.k.is_none_or(|k| k.most > MAX_K_WITHOUT_SPARE_AXES);
        let axes = self.pca.add(plan, &source, spare_axes)?;
        self.stage.add_to(plan, &source, &axes);
        Ok(())
    }
}
