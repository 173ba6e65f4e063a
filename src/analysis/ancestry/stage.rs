use serde::{Deserialize, Serialize};

use super::Ancestries;
use crate::{
    Error, Result,
    analysis::pca::Pcs,
    data::{Genotypes, Sheet},
    pipeline::{Context, Stage},
};

/// Estimates each sample's ancestry fractions.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct FitAncestry {}

impl Stage for FitAncestry {
    const KIND: &str = "ancestry";
    const ABOUT: &str = "Estimate ancestry fractions, and choose the number of ancestries";
    type Inputs<'a> = (&'a Genotypes, &'a Pcs, Option<&'a Sheet>);
    type Output = Ancestries;

    fn run(&self, _: Self::Inputs<'_>, _: &mut Context) -> Result<Ancestries> {
        Err(Error::Unsuitable("the solver for ancestry fractions is not written yet".into()))
    }
}
