//! What an analysis registers, and how arguments become stages. Every command is made of the same
//! pieces, so that `pca` and `run` cannot disagree.

use std::path::PathBuf;

use clap::{ArgMatches, Args};

use crate::{
    Error, Result,
    data::{Archive, Features, Genotypes, Space},
    method::{prepare::genotypes::PruneParams, project::Placer},
    pipeline::{Kind, Plan, StageId, StageKind, Taken, one_of},
    read::format::{self, Format},
};

/// All that one folder of `analysis/` brings.
pub struct Analysis {
    pub stages: &'static [StageKind],
    pub commands: &'static [Command],
    pub in_run: Option<RunPart>,
    /// Flags that make sense for one kind of input only.
    pub only_for: &'static [(Kind, Flags)],
    /// The columns that it adds to `samples.tsv`, by the stages' names, so that a mistyped `--color-by` is
    /// refused before the work. `#` stands for a number, and `*` for any text.
    pub columns: &'static [(&'static str, &'static [&'static str])],
    /// Opens its part of a saved model, if the model has one.
    pub placer: fn(&Archive) -> Result<MaybePlacer>,
}

impl Analysis {
    /// Brings nothing; for `..Analysis::NONE`.
    pub const NONE: Self =
        Self { stages: &[], commands: &[], in_run: None, only_for: &[], columns: &[], placer: |_| Ok(None) };
}

pub type MaybePlacer = Option<Box<dyn Placer>>;

/// Adds a struct's flags to a command: its `augment_args`.
pub type Flags = fn(clap::Command) -> clap::Command;

/// What follows a command's own stages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Nothing,
    /// `samples.tsv`.
    Samples,
    /// That, and the figures.
    Figures,
    /// Those, and the model.
    Model,
}

/// A command's arguments.
pub trait Recipe: Args {
    const NAME: &str;
    const ABOUT: &str;
    const ENDING: Ending;

    /// Adds the command's stages.
    fn add_to(&self, plan: &mut Plan) -> Result<()>;
}

/// A [`Recipe`] whose type is known only at run time.
pub struct Command {
    pub name: &'static str,
    pub about: &'static str,
    pub(super) ending: Ending,
    pub(super) flags: Flags,
    pub(super) add_to: fn(&ArgMatches, &mut Plan) -> Result<()>,
}

impl Command {
    pub const fn of<R: Recipe>() -> Self {
        Self {
            name: R::NAME,
            about: R::ABOUT,
            ending: R::ENDING,
            flags: R::augment_args,
            add_to: |given, plan| parsed::<R>(given)?.add_to(plan),
        }
    }
}

/// An analysis's flags in `run`.
pub trait InRun: Args {
    /// Adds its stages, if it suits the input. Those of earlier analyses are found in `plan`.
    fn add_to_run(&self, plan: &mut Plan, source: &Source) -> Result<()>;
}

/// An [`InRun`] whose type is known only at run time.
pub struct RunPart {
    pub(super) flags: Flags,
    pub(super) add_to: fn(&ArgMatches, &mut Plan, &Source) -> Result<()>,
}

impl RunPart {
    pub const fn of<R: InRun>() -> Option<Self> {
        Some(Self {
            flags: R::augment_args,
            add_to: |given, plan, source| parsed::<R>(given)?.add_to_run(plan, source),
        })
    }
}

pub fn parsed<A: Args>(given: &ArgMatches) -> Result<A> {
    A::from_arg_matches(given).map_err(|error| Error::Usage(error.to_string()))
}

/// A result that can go into the model file.
pub trait ModelPart: 'static {
    /// What places new samples; `None` if they cannot be placed.
    fn archive(&self) -> Option<&Archive>;

    /// The space whose coordinates it reads. It is saved only beside the part that gives them.
    fn reads(&self) -> Option<&Space>;

    /// The space in which it gives coordinates.
    fn gives(&self) -> Option<&Space> {
        None
    }
}

impl Taken for dyn ModelPart {
    const NOUN: &str = "any further part of a model";
}

one_of! {
    /// Samples by features.
    pub enum Matrix { Genotypes(Genotypes), Table(Features) }
}

/// The input files and what they hold.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Input")]
pub struct Files {
    /// Genotypes (VCF, BCF, PLINK and more), a table, an alignment or a distance matrix; `-` is standard input
    #[arg(value_name = "INPUT", required = true)]
    pub paths: Vec<PathBuf>,
    /// What the input holds [default: told from its content]
    #[arg(long, value_name = "KIND")]
    format: Option<Format>,
    /// Take the matrix as read: no filters, contig rules, pruning, kinship, normalisation or tests of the PCs
    #[arg(long)]
    pub as_is: bool,
}

impl Files {
    /// What the files hold; all must hold the same.
    pub fn format(&self) -> Result<Format> {
        if let Some(format) = self.format {
            return Ok(format);
        }
        let first = format::detect(&self.paths[0])?;
        for path in &self.paths[1..] {
            if format::detect(path)? != first {
                let cause = format!(
                    "this holds another kind of data than {}; if it is a sample sheet, give it with --samples",
                    self.paths[0].display()
                );
                return Err(Error::in_file(path, cause));
            }
        }
        Ok(first)
    }
}

/// The stages that give the input.
#[derive(Clone, Debug)]
pub struct Source {
    pub format: Format,
    pub as_is: bool,
    /// The data as read.
    pub read: StageId,
    /// The data after filters or normalisation.
    pub data: StageId,
    pub sheet: Option<StageId>,
    /// The input files and how they were pruned, if `popscape part` wrote them.
    pub parts: Option<(Vec<PathBuf>, PruneParams)>,
}

impl Source {
    /// An input that has no sheet yet.
    pub fn new(format: Format, files: &Files, read: StageId, data: StageId) -> Self {
        Self { format, as_is: files.as_is, read, data, sheet: None, parts: None }
    }

    /// Whether it is genotypes or a table.
    pub fn is_matrix(&self) -> bool {
        matches!(self.format, Format::Genotypes | Format::Table)
    }
}
