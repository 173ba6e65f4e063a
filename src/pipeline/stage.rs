use std::path::PathBuf;

use serde::{Serialize, de::DeserializeOwned};

use super::{Context, Given, Inputs, Kind, Output, Slot, Sources, Value};
use crate::{Error, Result};

/// One step of an analysis. The implementing struct is the step's parameters.
pub trait Stage: clap::Args + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The `kind` that a plan gives for it.
    const KIND: &str;
    /// What it does, in one line.
    const ABOUT: &str;
    /// Whether it sums up the run, and so waits for the records of the other stages.
    const SUMS_UP: bool = false;
    /// Whether the memory limit can change its outcome, and so belongs in its cache key. No two
    /// such stages run at once.
    const DEPENDS_ON_MEMORY: bool = false;
    /// Whether it may refuse what the user gave, and so starts before any other stage that is ready.
    const CHECKS_INPUT: bool = false;
    /// Whether one of its files names another, so that `--prefix` belongs in its cache key.
    const NAMES_FILES: bool = false;
    /// What it takes, such as `(&'a Genotypes, Option<&'a Kinship>)`.
    type Inputs<'a>: Inputs<'a>;
    /// What it gives; `()` if it only writes files.
    type Output: Output;

    /// Checks the parameters, before any stage runs.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Checks that its inputs belong together, before any stage runs.
    fn check_sources(_: &Sources) -> std::result::Result<(), String> {
        Ok(())
    }

    /// Every file that it reads. Their content is in its cache key, and none is overwritten.
    fn files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Does the work.
    fn run(&self, inputs: Self::Inputs<'_>, context: &mut Context) -> Result<Self::Output>;
}

/// A stage's parameters, by their keys in a plan. One that is not set is null.
pub(super) type Parameters = serde_json::Map<String, serde_json::Value>;

/// A [`Stage`] whose type is known only at run time.
pub(super) trait AnyStage: Send + Sync {
    fn parameters(&self) -> Result<Parameters>;
    fn check(&self) -> Result<()>;
    fn files(&self) -> Vec<PathBuf>;
    fn run(&self, given: &[(usize, Given)], context: &mut Context) -> Result<Box<dyn Value>>;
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

    fn run(&self, given: &[(usize, Given)], context: &mut Context) -> Result<Box<dyn Value>> {
        let inputs = S::Inputs::take(given).expect("the plan was checked against the slots of this type");
        Ok(Box::new(Stage::run(self, inputs, context)?))
    }
}

/// What is known of a kind of stage before it has parameters.
#[derive(Clone, Copy)]
pub struct StageKind {
    pub(super) name: &'static str,
    pub(super) about: &'static str,
    pub(super) slots: fn() -> Vec<Slot>,
    pub(super) check_sources: fn(&Sources) -> std::result::Result<(), String>,
    pub(super) output: Kind,
    pub(super) sums_up: bool,
    pub(super) depends_on_memory: bool,
    pub(super) checks_input: bool,
    pub(super) names_files: bool,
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
            slots: S::Inputs::slots,
            check_sources: S::check_sources,
            output: Kind::of::<S::Output>(),
            sums_up: S::SUMS_UP,
            depends_on_memory: S::DEPENDS_ON_MEMORY,
            checks_input: S::CHECKS_INPUT,
            names_files: S::NAMES_FILES,
            flags: crate::params::flags::<S>,
            with_defaults: || Box::new(crate::params::defaults::<S>()),
            with_parameters: |parameters| Ok(Box::new(serde_json::from_value::<S>(parameters.into())?)),
        }
    }

    /// Its slots, in words.
    pub(super) fn takes(&self) -> String {
        let slots: Vec<String> = (self.slots)().iter().map(Slot::to_string).collect();
        if slots.is_empty() { "no input".to_owned() } else { slots.join("; ") }
    }

    /// Panics unless it reads back its defaults and leaves a plan's own keys alone.
    #[cfg(test)]
    pub fn assert_fits_a_plan(&self, kinds: &[Self]) {
        let parameters = (self.with_defaults)().parameters().unwrap();
        let again = (self.with_parameters)(parameters.clone()).unwrap().parameters().unwrap();
        assert_eq!(parameters, again, "{}", self.name);
        assert!(!parameters.contains_key("kind") && !parameters.contains_key("from"), "{}", self.name);
        assert_eq!(kinds.iter().filter(|other| other.name == self.name).count(), 1, "{}", self.name);
    }
}
