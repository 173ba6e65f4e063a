use std::{
    any::{Any, TypeId},
    collections::HashMap,
    io::{self, BufWriter, Write},
    path::Path,
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use super::{Stage, staging::Staging};
use crate::{
    Error, Result, Runtime,
    data::{Figure, FilterStep, Note, Record, SpillPolicy, Table, Topic},
    write::tsv,
};

/// What several stages of a run would each work out, by its type and a key.
pub(super) type Shared = Mutex<HashMap<(TypeId, String), Arc<dyn Any + Send + Sync>>>;

/// What a running stage may use, and where it leaves its files and notes.
pub struct Context<'a> {
    pub runtime: Runtime<'a>,
    /// For a stage that sums up the run, the records of the others, in the plan's order.
    pub records: &'a [Arc<Record>],
    /// Where files wait until the whole run has succeeded; `None` if none is wanted.
    pub(super) staging: Option<&'a Staging>,
    pub(super) shared: &'a Shared,
    pub(super) record: Record,
}

impl Runtime<'_> {
    /// Runs a stage for its result alone. It writes no file.
    pub(crate) fn run<S: Stage>(self, stage: &S, inputs: S::Inputs<'_>) -> Result<S::Output> {
        stage.check()?;
        let (shared, record) = (&Shared::default(), Record::default());
        stage.run(inputs, &mut Context { runtime: self, records: &[], staging: None, shared, record })
    }
}

impl<'a> Context<'a> {
    /// The stage's name in the plan.
    pub fn name(&self) -> &str {
        &self.record.stage
    }

    /// When and where genotypes are moved out of memory: to the results' disk, if there is one.
    pub fn spill_policy(&self) -> SpillPolicy<'a> {
        static TEMPORARY: LazyLock<Box<Path>> = LazyLock::new(|| std::env::temp_dir().into());
        SpillPolicy { memory: self.runtime.memory, scratch: self.staging.map_or(&TEMPORARY, Staging::folder) }
    }

    /// What `make` gives, worked out by the first stage of the run that asks for it under `key`.
    /// Other stages wait for it, so it must be quick and must not use the thread pool.
    pub fn once<T: Any + Send + Sync>(
        &self,
        key: String,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (TypeId::of::<T>(), key);
        if let Some(known) = shared.get(&key).and_then(|known| Arc::clone(known).downcast().ok()) {
            return Ok(known);
        }
        let made = Arc::new(make()?);
        shared.insert(key, made.clone());
        Ok(made)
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
        let Some(staging) = self.staging else { return Ok(()) };
        let written = staging.create(path).and_then(|file| {
            let mut out = BufWriter::with_capacity(1 << 18, file);
            write(&mut out)?;
            out.flush()
        });
        written.map_err(Error::io(&staging.destination(path)))?;
        self.record.files.push(path.to_owned());
        Ok(())
    }

    /// What the file `<stage>.<extension>` will be called. See [`Stage::NAMES_FILES`].
    pub fn file_name(&self, extension: &str) -> String {
        let name = format!("{}.{extension}", self.name());
        self.staging.map_or(name.clone(), |staging| staging.published_name(&name))
    }

    /// Writes `<stage>.<name>.tsv`, or `<stage>.tsv` for the empty name.
    pub fn table(&mut self, name: &str, table: &Table) -> Result<()> {
        let extension = if name.is_empty() { "tsv".to_owned() } else { format!("{name}.tsv") };
        self.file(&extension, |out| tsv::write(out, table))
    }

    /// Keeps what `draw` makes, given the stage's name, for `figures/` and the report.
    pub fn chart(&mut self, draw: impl FnOnce(&str) -> Option<Figure>) {
        self.record.charts.extend(draw(&self.record.stage));
    }

    /// Tells what the filters so far have taken.
    pub fn filters(&mut self, steps: impl IntoIterator<Item = FilterStep>) {
        self.record.filters.extend(steps);
    }

    /// Adds columns to `samples.tsv`. The table's first column is `sample`. A column `status` says
    /// why a sample is not used, and is missing for those that are.
    pub fn sample_columns(&mut self, table: Table) {
        self.record.sample_columns.push(table);
    }

    /// Adds the user's own columns to `samples.tsv`. The table's first column is `sample`.
    pub fn sheet_columns(&mut self, table: Table) {
        self.record.sheet_columns.push(table);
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
