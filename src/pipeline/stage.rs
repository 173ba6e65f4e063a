use std::{fmt, path::PathBuf};

use serde::{Serialize, de::DeserializeOwned};

use super::{Context, Inputs, Kind, Value};
use crate::{Error, Result};

/// One step of an analysis. The implementing struct is the step's parameters.
pub trait Stage: clap::Args + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The `kind` that a plan gives for it.
    const KIND: &str;
    /// What it does, in one line.
    const ABOUT: &str;
    /// What it takes. Each input goes to the first slot that has room for its kind.
    const INPUTS: &[Slot];
    /// What it gives.
    const OUTPUT: Kind;
    /// Whether it sums up the run, and so waits for the records of the other stages.
    const SUMS_UP: bool = false;
    /// Whether the memory limit can change its outcome, and so belongs in its cache key. No two
    /// such stages run at once.
    const DEPENDS_ON_MEMORY: bool = false;

    /// Checks the parameters, before any stage runs.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Every file that it reads. Their content is in its cache key, and none is overwritten.
    fn files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Does the work.
    fn run(&self, inputs: &Inputs, context: &mut Context) -> Result<Value>;
}

/// A place for a stage's input.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub(super) accepts: &'static [Kind],
    pub(super) required: bool,
    pub(super) repeats: bool,
}

impl Slot {
    /// Exactly one input, of any of these kinds.
    pub const fn one(accepts: &'static [Kind]) -> Self {
        Self { accepts, required: true, repeats: false }
    }

    /// One input or none.
    pub const fn optional(accepts: &'static [Kind]) -> Self {
        Self { accepts, required: false, repeats: false }
    }

    /// Any number of inputs.
    pub const fn many(accepts: &'static [Kind]) -> Self {
        Self { accepts, required: false, repeats: true }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kinds: Vec<String> = self.accepts.iter().map(Kind::to_string).collect();
        let number = match (self.required, self.repeats) {
            (true, _) => "",
            (false, false) => " (optional)",
            (false, true) => " (any number)",
        };
        write!(formatter, "{}{number}", kinds.join(" or "))
    }
}

/// A stage's parameters, by their keys in a plan. One that is not set is null.
pub(super) type Parameters = serde_json::Map<String, serde_json::Value>;

/// A [`Stage`] whose type is known only at run time.
pub(super) trait AnyStage: Send + Sync {
    fn parameters(&self) -> Result<Parameters>;
    fn check(&self) -> Result<()>;
    fn files(&self) -> Vec<PathBuf>;
    fn run(&self, inputs: &Inputs, context: &mut Context) -> Result<Value>;
}

impl<S: Stage> AnyStage for S {
    fn parameters(&self) -> Result<Parameters> {
        // By way of text, so that an `f32` keeps its short decimal form.
        serde_json::to_string(self).and_then(|json| serde_json::from_str(&json)).map_err(|error| {
            Error::Usage(format!("the parameters of `{}` cannot be recorded: {error}", S::KIND))
        })
    }

    fn check(&self) -> Result<()> {
        Stage::check(self)
    }

    fn files(&self) -> Vec<PathBuf> {
        Stage::files(self)
    }

    fn run(&self, inputs: &Inputs, context: &mut Context) -> Result<Value> {
        Stage::run(self, inputs, context)
    }
}

/// What is known of a kind of stage before it has parameters.
#[derive(Clone, Copy)]
pub struct StageKind {
    pub(super) name: &'static str,
    pub(super) about: &'static str,
    pub(super) inputs: &'static [Slot],
    pub(super) output: Kind,
    pub(super) sums_up: bool,
    pub(super) depends_on_memory: bool,
    pub(super) flags: fn() -> clap::Command,
    pub(super) with_defaults: fn() -> Box<dyn AnyStage>,
    pub(super) with_parameters: fn(Parameters) -> serde_json::Result<Box<dyn AnyStage>>,
}

impl StageKind {
    /// The description of `S`.
    pub const fn of<S: Stage>() -> Self {
        Self {
            name: S::KIND,
            about: S::ABOUT,
            inputs: S::INPUTS,
            output: S::OUTPUT,
            sums_up: S::SUMS_UP,
            depends_on_memory: S::DEPENDS_ON_MEMORY,
            flags: crate::params::flags::<S>,
            with_defaults: || Box::new(crate::params::defaults::<S>()),
            with_parameters: |parameters| Ok(Box::new(serde_json::from_value::<S>(parameters.into())?)),
        }
    }

    /// Its slots, in words.
    pub(super) fn takes(&self) -> String {
        let slots: Vec<String> = self.inputs.iter().map(Slot::to_string).collect();
        if slots.is_empty() { "no input".to_owned() } else { slots.join("; ") }
    }
}
