//! Maps by t-SNE.

mod stage;

use clap::Args;
use serde::{Deserialize, Serialize};

use self::stage::Tsne;
use super::{
    cluster::On,
    input::InputOptions,
    pca::PcaOptions,
    recipe::{Analysis, Command, Ending, Recipe},
    vae::TrainVae,
};
use crate::{
    Result,
    data::Embedding,
    pipeline::{Output, Plan, StageKind, Taken, View},
    report::{Drawn, layout::cloud::Cloud},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[StageKind::of::<Tsne>()],
    commands: &[Command::of::<TsneCommand>()],
    columns: &[("tsne", &["tsne#"])],
    ..Analysis::NONE
};

/// Samples on a t-SNE map.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TsneMap(pub Embedding);

impl Taken for TsneMap {
    const NOUN: &str = "a t-SNE map";
}

impl Output for TsneMap {
    fn views() -> Vec<View> {
        vec![View::new(|result: &Self| &result.0), View::new::<Self, dyn Drawn>(|result| result)]
    }
}

impl Drawn for TsneMap {
    fn samples(&self) -> &[String] {
        &self.0.samples
    }

    fn cloud<'a>(&'a self, stage: &'a str) -> Option<Cloud<'a>> {
        Some(Cloud::new(stage, &self.0))
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "t-SNE")]
pub struct TsneCommand {
    /// What is mapped
    #[arg(id = "tsne-on", long = "tsne-on", value_name = "WHAT", default_value = "pca")]
    on: On,
    #[command(flatten)]
    stage: Tsne,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    pca: PcaOptions,
    #[command(flatten)]
    vae: TrainVae,
}

impl Recipe for TsneCommand {
    const NAME: &str = "tsne";
    const ABOUT: &str = "Map samples by t-SNE";
    const ENDING: Ending = Ending::Figures;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let source = self.input.add_to(plan)?;
        let (points, _) = self.on.add_to(plan, &source, &self.pca, &self.vae)?;
        plan.add("tsne", self.stage.clone(), [points]);
        Ok(())
    }
}
