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
mod inputs;
mod manifest;
mod output;
mod plan;
mod plan_reader;
mod plan_writer;
mod publish;
mod results;
mod run;
mod sources;
mod stage;
mod staging;

pub use self::{
    cache::Cache,
    executor::{Finished, Observer, Unobserved},
    plan::Plan,
    publish::EarlierFiles,
    run::{Run, Settings, execute},
};
pub(crate) use self::{
    context::Context,
    inputs::{Given, Input, Inputs, Named, OneOfEach, Slot, one_of},
    output::{Kind, Output, Taken, Value, View},
    plan::StageId,
    plan_writer::stage_reference,
    sources::Sources,
    stage::{Stage, StageKind},
    staging::abandon_runs,
};
