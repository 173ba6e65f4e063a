//! From arguments to a plan. Each topic adds its own stages, and every command is made of the same
//! pieces, so that `pca` and `run` cannot disagree.

pub mod cluster;
pub mod genotypes;
pub mod input;
pub mod model;
pub mod pca;
pub mod report;
pub mod run;
pub mod table;
pub mod tree;
pub mod tsne;
pub mod vae;

use crate::{Result, pipeline::Plan};

/// A command's arguments.
pub trait Recipe: clap::Args {
    /// Adds the command's stages.
    fn add_to(&self, plan: &mut Plan) -> Result<()>;
}
