//! The stage graph: plans, their executor, the cache and the results folder.
//!
//! ```no_run
//! use popscape::pipeline::{Plan, Settings, Unobserved, execute};
//!
//! let plan = Plan::read("plan.toml".as_ref())?;
//! let run = execute(&plan, &Settings::new("results"), &Unobserved)?;
//! println!("{} files", run.files.len());
//! # Ok::<(), popscape::Error>(())
//! ```

mod cache;
mod context;
mod digest;
mod executor;
mod manifest;
mod plan;
mod plan_reader;
mod plan_writer;
mod results;
mod run;
mod stage;
pub mod stages;
mod staging;
mod value;

pub use cache::Cache;
pub use context::{Context, Inputs};
pub use executor::{Finished, Observer, Unobserved};
pub use plan::{Plan, StageId};
pub use plan_writer::stage_reference;
pub use run::{Run, Settings, execute};
pub use stage::{Slot, Stage, StageKind};
pub use staging::abandon_runs;
pub use value::{Kind, Value};
