//! The input of a command, whatever it holds, and the readers of alignments and distances.

mod names;
mod read;

use clap::Args;

pub use self::names::CheckNames;
use self::read::{ReadAlignment, ReadDistances};
use super::{
    genotypes::GenotypeOptions,
    recipe::{Analysis, Files, Source},
    sheet::JoinSheet,
    table::TableOptions,
};
use crate::{
    Error, Result,
    data::{Alignment, Distances, Features, Genotypes},
    pipeline::{Kind, Output, Plan, StageKind, Taken, View},
    read::{format::Format, genotypes::may_have_groups},
};

pub const ANALYSIS: Analysis = Analysis {
    stages: &[
        StageKind::of::<ReadAlignment>(),
        StageKind::of::<ReadDistances>(),
        StageKind::of::<CheckNames>(),
    ],
    ..Analysis::NONE
};

impl Taken for Alignment {
    const NOUN: &str = "an alignment";
}

impl Output for Alignment {
    fn views() -> Vec<View> {
        vec![View::new(|alignment: &Self| &alignment.names[..])]
    }
}

impl Taken for Distances {
    const NOUN: &str = "distances";
}

impl Output for Distances {
    fn views() -> Vec<View> {
        vec![View::new(|distances: &Self| &distances.names[..])]
    }

    fn is_worth_caching(&self, max_bytes: u64) -> bool {
        self.bytes() <= max_bytes
    }
}

/// The kind of data that a plan reads, if a stage gives it.
pub fn kind_in(plan: &Plan) -> Option<Kind> {
    let inputs =
        [Kind::of::<Genotypes>(), Kind::of::<Features>(), Kind::of::<Alignment>(), Kind::of::<Distances>()];
    plan.giving::<[String]>().map(|stage| plan.output(stage)).find(|kind| inputs.contains(kind))
}

/// How the input is read and filtered.
#[derive(Args, Clone, Debug)]
pub struct InputOptions {
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub sheet: JoinSheet,
    #[command(flatten)]
    genotypes: GenotypeOptions,
    #[command(flatten)]
    pub table: TableOptions,
    #[command(flatten)]
    alignment: ReadAlignment,
}

impl InputOptions {
    /// Adds the stages that read and filter the input, and join the sheet to it.
    pub fn add_to(&self, plan: &mut Plan) -> Result<Source> {
        self.add_sparing(plan, &[])
    }

    /// As [`Self::add_to`], with filters that spare the samples or groups of `outgroup`.
    pub fn add_sparing(&self, plan: &mut Plan, outgroup: &[String]) -> Result<Source> {
        let (files, format) = (&self.files, self.files.format()?);
        let unfiltered = |read| Source::new(format, files, read, read);
        let source = match (format, &files.paths[..]) {
            (Format::Genotypes, _) => self.genotypes.add_sparing(plan, files, outgroup, &self.sheet)?,
            (Format::Table, _) => self.table.add_to(plan, files, &self.sheet, &self.genotypes.read)?,
            (Format::Alignment, [path]) => unfiltered(plan.add(
                "read",
                ReadAlignment { path: path.clone(), ..self.alignment.clone() },
                [],
            )),
            (Format::Distances, [path]) => {
                unfiltered(plan.add("read", ReadDistances { path: path.clone() }, []))
            }
            _ => return Err(Error::Usage("give one alignment or distance matrix at a time".into())),
        };
        let has_groups = || format == Format::Genotypes && may_have_groups(&files.paths[0]);
        let sheet = (source.sheet.or_else(|| self.sheet.add_to(plan, source.read)))
            .or_else(|| has_groups().then(|| plan.add("sheet", self.sheet.clone(), [source.read])));
        Ok(Source { sheet, ..source })
    }
}
