//! Tracts along the genome: painted chromosomes and runs of homozygosity.

mod figures;
mod map;
mod paint;
mod roh;
mod sources;

use clap::Args;

use self::{map::ReadMap, paint::Paint, roh::FindRuns};
use super::{
    ancestry,
    input::InputOptions,
    pca::PcaOptions,
    recipe::{Analysis, Command, Ending, Recipe, Source},
};
use crate::{
    Error, Result,
    method::ancestry::AncestryParams,
    pipeline::{Plan, StageId, StageKind},
    read::format::Format,
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[StageKind::of::<ReadMap>(), StageKind::of::<Paint>(), StageKind::of::<FindRuns>()],
    commands: &[Command::of::<PaintCommand>(), Command::of::<RohCommand>()],
    columns: &[("roh", &["f_roh", "roh_runs"]), ("tracts", &["source", "share_*"])],
    ..Analysis::NONE
};

/// Genotypes, and the distances between their variants.
#[derive(Args, Clone, Debug)]
struct MappedInput {
    #[command(flatten)]
    map: ReadMap,
    #[command(flatten)]
    input: InputOptions,
}

impl MappedInput {
    /// Adds the stages that give the genotypes and the map.
    fn add_to(&self, plan: &mut Plan) -> Result<(Source, StageId)> {
        let files = &self.input.files;
        if files.format()? != Format::Genotypes {
            return Err(Error::in_file(
                &files.paths[0],
                "tracts are found in genotypes, and this holds none",
            ));
        }
        let source = self.input.add_to(plan)?;
        Ok((source, plan.add("map", self.map.beside(&files.paths), [])))
    }
}

#[derive(Args, Clone, Debug)]
#[command(mut_arg("ancestry-k", |flag| flag.short('k').conflicts_with("sources")))]
pub struct PaintCommand {
    #[command(flatten)]
    stage: Paint,
    #[command(flatten)]
    input: MappedInput,
    #[command(flatten)]
    ancestry: AncestryParams,
    #[command(flatten)]
    pca: PcaOptions,
}

impl Recipe for PaintCommand {
    const NAME: &str = "paint";
    const ABOUT: &str = "Paint chromosomes by the source of each tract, from unphased calls";
    const ENDING: Ending = Ending::Figures;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let (source, map) = self.input.add_to(plan)?;
        let mut inputs: Vec<StageId> = [source.data, map].into_iter().chain(source.sheet).collect();
        if self.stage.sources.is_empty() {
            let axes = self.pca.add_to(plan, &source)?;
            inputs.push(ancestry::add_to(plan, &source, &axes, &self.ancestry));
        }
        plan.add("tracts", self.stage.clone(), inputs);
        Ok(())
    }
}

#[derive(Args, Clone, Debug)]
pub struct RohCommand {
    #[command(flatten)]
    stage: FindRuns,
    #[command(flatten)]
    input: MappedInput,
}

impl Recipe for RohCommand {
    const NAME: &str = "roh";
    const ABOUT: &str = "Find runs of homozygosity";
    const ENDING: Ending = Ending::Figures;

    fn add_to(&self, plan: &mut Plan) -> Result<()> {
        let (source, map) = self.input.add_to(plan)?;
        plan.add("roh", self.stage.clone(), [source.data, map].into_iter().chain(source.sheet));
        Ok(())
    }
}
