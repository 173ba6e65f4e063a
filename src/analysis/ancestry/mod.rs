//! Ancestry fractions.

mod stage;

use serde::{Deserialize, Serialize};

use self::stage::FitAncestry;
use super::{
    pca::Axes,
    recipe::{Analysis, Source},
};
use crate::{
    data::Ancestry,
    pipeline::{Output, Plan, StageId, StageKind, Taken, View},
};

pub const ANALYSIS: Analysis = Analysis { stages: &[StageKind::of::<FitAncestry>()], ..Analysis::NONE };

/// Adds the stage `ancestry` with its defaults. Other stages can take its result as an [`Ancestry`].
pub fn add_to(plan: &mut Plan, source: &Source, axes: &Axes) -> StageId {
    plan.add("ancestry", FitAncestry::default(), [axes.matrix, axes.pca].into_iter().chain(source.sheet))
}

impl Taken for Ancestry {
    const NOUN: &str = "ancestry fractions";
}

/// The fits for every K.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ancestries {
    /// The fractions at the chosen K.
    chosen: Ancestry,
}

impl Taken for Ancestries {
    const NOUN: &str = "ancestry fractions";
}

impl Output for Ancestries {
    fn views() -> Vec<View> {
        vec![View::new(|result: &Self| &result.chosen)]
    }
}
