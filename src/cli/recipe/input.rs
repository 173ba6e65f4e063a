use std::path::PathBuf;

use clap::Args;

use super::{
    genotypes::{GenotypeOptions, parts_among},
    table::{SheetOptions, TableOptions},
    tree::AlignmentOptions,
};
use crate::{
    Error, Result,
    pipeline::{Plan, StageId},
    read::format::{self, Format},
};

/// The input files and what they hold.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Input")]
pub struct Files {
    /// VCF, BCF, PLINK fileset, table, aligned FASTA or distance matrix; `-` is standard input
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

/// How the input is read and filtered, whatever it holds.
#[derive(Args, Clone, Debug)]
pub struct InputOptions {
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub sheet: SheetOptions,
    #[command(flatten)]
    genotypes: GenotypeOptions,
    #[command(flatten)]
    pub table: TableOptions,
    #[command(flatten)]
    alignment: AlignmentOptions,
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
    /// The input files, if `popscape part` wrote them.
    pub parts: Vec<PathBuf>,
}

impl InputOptions {
    /// Adds the stages that read and filter the input, and join the sheet to it.
    pub fn add_to(&self, plan: &mut Plan) -> Result<Source> {
        let format = self.files.format()?;
        let (read, data) = match format {
            Format::Genotypes => self.genotypes.add_to(plan, &self.files)?,
            Format::Table => self.table.add_to(plan, &self.files)?,
            Format::Alignment | Format::Distances => {
                let read = self.alignment.add_reader(plan, format, &self.files)?;
                (read, read)
            }
        };
        let sheet = self.sheet.add_to(plan, read)?;
        Ok(Source { format, as_is: self.files.as_is, read, data, sheet, parts: parts_among(&self.files) })
    }
}
