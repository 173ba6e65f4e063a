//! Statistics of groups: diversity, Fst, f3, D and isolation by distance.

mod figures;
mod groups;
mod heatmap;
mod isolation;
mod notes;
mod recipe;
mod stage;
mod tables;

use clap::Args;

use self::{
    isolation::TestIsolation,
    recipe::{StatsCommand, StatsOptions},
    stage::{CompareGroups, Compared},
};
use super::recipe::{Analysis, Command};
use crate::{
    data::Genotypes,
    pipeline::{Kind, Output, StageKind, Taken},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[StageKind::of::<CompareGroups>(), StageKind::of::<TestIsolation>()],
    commands: &[Command::of::<StatsCommand>()],
    in_run: Some(recipe::IN_RUN),
    only_for: &[(Kind::of::<Genotypes>(), StatsOptions::augment_args)],
    ..Analysis::NONE
};

impl Taken for Compared {
    const NOUN: &str = "statistics of groups";
}

impl Output for Compared {}
