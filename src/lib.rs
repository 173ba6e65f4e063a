//! Finds structure in genotypes and gene expression.
//!
//! The layers import one way: [`cli`] → [`pipeline`] → [`read`], [`method`], [`write`](mod@write),
//! [`report`] → [`data`], [`kernel`].

pub mod cli;
pub mod data;
mod error;
pub mod kernel;
mod memory;
pub mod method;
pub mod params;
pub mod pipeline;
mod progress;
pub mod read;
pub mod report;
pub mod write;

pub use error::{Error, Result};
pub use memory::Memory;
pub use progress::{Progress, Silent};
