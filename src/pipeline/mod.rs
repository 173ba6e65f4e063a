//! The stage graph: plans, their executor, the cache and the results folder.

mod context;
mod executor;
mod plan;
mod stage;
pub mod stages;
mod value;

pub use context::{Context, Inputs};
pub use executor::{Finished, Observer, Settings, Unobserved, execute};
pub use plan::{Plan, StageId};
pub use stage::{Slot, Stage, StageKind};
pub use value::{Kind, Value};
