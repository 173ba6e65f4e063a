use std::{
    io::{self, BufWriter, Write},
    path::Path,
    sync::Arc,
};

use super::{Value, staging::Staging, value::Held};
use crate::{
    Error, Memory, Progress, Result,
    data::{Note, Record, Table, Topic},
    write::tsv,
};

/// The results that a stage was given, in the order of its `from` list, less any that was skipped.
#[derive(Debug, Default)]
pub struct Inputs {
    pub(super) values: Vec<(String, Arc<Value>)>,
    pub(super) records: Vec<Arc<Record>>,
}

impl Inputs {
    /// Each input of type `T`, with the name of the stage that gave it.
    pub fn all<'a, T: Held + 'a>(&'a self) -> impl Iterator<Item = (&'a str, &'a T)> {
        self.values.iter().filter_map(|(name, value)| Some((name.as_str(), T::within(value)?)))
    }

    /// The first input of type `T`.
    pub fn find<T: Held>(&self) -> Option<&T> {
        self.all().next().map(|(_, held)| held)
    }

    /// The input of type `T` that the stage's slots guarantee.
    pub fn get<T: Held>(&self) -> &T {
        self.find().expect("the plan was checked against the stage's slots")
    }

    /// The samples of the first input that has some.
    pub fn samples(&self) -> &[String] {
        self.values.iter().find_map(|(_, value)| value.samples()).unwrap_or_default()
    }

    /// For a stage that sums up the run, the records of the others, in the plan's order.
    pub fn records(&self) -> impl Iterator<Item = &Record> + Clone {
        self.records.iter().map(Arc::as_ref)
    }
}

/// What a running stage may use, and where it leaves its files and notes.
pub struct Context<'a> {
    /// The plan's seed.
    pub seed: u64,
    /// The memory limit.
    pub memory: Memory,
    /// The stage's progress bar.
    pub progress: &'a dyn Progress,
    /// Where files wait until the whole run has succeeded.
    pub(super) staging: &'a Staging,
    pub(super) record: Record,
}

impl Context<'_> {
    /// The stage's name in the plan.
    pub fn name(&self) -> &str {
        &self.record.stage
    }

    /// A folder on the results' disk for anonymous temporary files.
    pub fn scratch(&self) -> &Path {
        self.staging.folder()
    }

    /// Writes the file `<stage>.<extension>`.
    pub fn file(
        &mut self,
        extension: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.file_at(&format!("{}.{extension}", self.name()), write)
    }

    /// Writes a file at `path` within the results, such as `figures/pca.svg`.
    pub fn file_at(
        &mut self,
        path: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let written = self.staging.create(path).and_then(|file| {
            let mut out = BufWriter::with_capacity(1 << 18, file);
            write(&mut out)?;
            out.flush()
        });
        written.map_err(Error::io(&self.staging.destination(path)))?;
        self.record.files.push(path.to_owned());
        Ok(())
    }

    /// Writes `<stage>.<name>.tsv`, or `<stage>.tsv` for the empty name, and keeps the table for
    /// the figures. A large table that no figure needs goes through [`Context::file`] instead.
    pub fn table(&mut self, name: &str, table: Table) -> Result<()> {
        let extension = if name.is_empty() { "tsv".to_owned() } else { format!("{name}.tsv") };
        self.file(&extension, |out| tsv::write(out, &table))?;
        self.keep_table(name, table);
        Ok(())
    }

    /// Keeps a table for the figures without writing it.
    pub fn keep_table(&mut self, name: &str, table: Table) {
        self.record.tables.push((name.to_owned(), table));
    }

    /// Adds columns to `samples.tsv`. The table's first column is `sample`. A column `status` says
    /// why a sample is not used, and is missing for those that are.
    pub fn sample_columns(&mut self, table: Table) {
        self.record.sample_columns.push(table);
    }

    /// Tells of a choice made for the user, and of the flag that overrides it.
    pub fn decision(&mut self, text: impl Into<String>, flag: &str) {
        self.note(Topic::Decision, text.into(), Some(flag.to_owned()));
    }

    /// Tells of a result.
    pub fn finding(&mut self, text: impl Into<String>) {
        self.note(Topic::Finding, text.into(), None);
    }

    /// Tells of something that deserves a look.
    pub fn warning(&mut self, text: impl Into<String>) {
        self.note(Topic::Warning, text.into(), None);
    }

    /// Adds sentences to the report's methods paragraph, with the references that they cite.
    pub fn method(&mut self, text: impl Into<String>, citations: &[&str]) {
        self.note(Topic::Method, text.into(), None);
        citations.iter().for_each(|&citation| self.note(Topic::Citation, citation.to_owned(), None));
    }

    fn note(&mut self, topic: Topic, text: String, flag: Option<String>) {
        self.record.notes.push(Note { topic, text, flag });
    }
}
