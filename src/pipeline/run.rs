//! One run from start to end: check the plan, run its stages, write `run.json`, publish the files.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
    time::Instant,
};

use serde_json::json;

use super::{
    Cache, EarlierFiles, Finished, Observer, Plan,
    executor::Executor,
    results::{RUN_FILE, Results, Staged},
    staging::Staging,
};
use crate::{Memory, Result, data::Topic, kernel::Width, params::require};

/// Where and within what limits a plan runs. None of it changes a result.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The results folder.
    pub out: PathBuf,
    /// What to put, with a dot, before each file name.
    pub prefix: Option<String>,
    /// Whether a result may replace any file but an input, with no copy set aside.
    pub overwrite: bool,
    /// The memory limit.
    pub memory: Memory,
    /// The cache, if any.
    pub cache: Option<Cache>,
    /// The command's name. A run replaces the unedited files that the same command wrote before.
    pub command: String,
    /// The command line, for `run.json`.
    pub arguments: Vec<String>,
}

impl Settings {
    /// Results in `out`, with the machine's memory and no cache.
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self {
            out: out.into(),
            prefix: None,
            overwrite: false,
            memory: Memory::of_machine(),
            cache: None,
            command: "run".to_owned(),
            arguments: Vec::new(),
        }
    }
}

/// A run that has succeeded.
#[derive(Clone, Debug)]
pub struct Run {
    /// Its stages, in the plan's order.
    pub stages: Vec<Finished>,
    /// The files that it wrote, relative to the results folder.
    pub files: Vec<String>,
    /// What became of the results that were in the folder before.
    pub earlier: EarlierFiles,
    /// Why the cache was not used or not filled, if so.
    pub cache_trouble: Option<String>,
    /// How long it took.
    pub seconds: f64,
}

/// Runs a plan on the current rayon pool. Its files appear only once every stage has succeeded.
pub fn execute(plan: &Plan, settings: &Settings, observer: &dyn Observer) -> Result<Run> {
    plan.check()?;
    let is_name = |prefix: &str| !prefix.is_empty() && !prefix.contains(std::path::is_separator);
    require(
        settings.prefix.as_deref().is_none_or(is_name),
        "--prefix",
        "a name, not a path; -o gives the folder",
    )?;

    let is_new = !settings.out.exists();
    let run = execute_staged(plan, settings, observer);
    if run.is_err() && is_new {
        let _ = std::fs::remove_dir(&settings.out);
    }
    run
}

fn execute_staged(plan: &Plan, settings: &Settings, observer: &dyn Observer) -> Result<Run> {
    let start = Instant::now();
    let staging = Staging::new(&settings.out, settings.prefix.as_deref())?;
    let results = Results::new(&staging, &settings.command, settings.overwrite, &plan.input_files());
    results.check_place(RUN_FILE)?;

    let cache = settings.cache.as_ref().map(|cache| usable(cache, &settings.out)).transpose();
    let cache_failure = OnceLock::new();
    let executor = Executor {
        plan,
        memory: settings.memory,
        cache: cache.clone().ok().flatten(),
        staging: &staging,
        results: &results,
        observer,
        cache_failure: &cache_failure,
        shared: Default::default(),
    };
    let finished = executor.run()?;

    let order = plan.order();
    let staged = order.iter().flat_map(|&step| {
        let sums_up = plan.steps[step].kind.sums_up;
        finished[step].record.files.iter().map(move |file| Staged { file, sums_up })
    });
    let staged: Vec<Staged> = staged.collect();
    let files = staged.iter().map(|staged| staged.file).chain([RUN_FILE]);
    let mut run = Run {
        stages: crate::data::pick(&finished, &order),
        files: files.map(|file| staging.published_name(file)).collect(),
        earlier: EarlierFiles::default(),
        cache_trouble: cache
            .err()
            .or(cache_failure.get().map(|error| format!("it could not be written: {error}"))),
        seconds: start.elapsed().as_secs_f64(),
    };
    run.earlier = results
        .publish(&staged, |earlier| Ok(format!("{:#}\n", describe(plan, settings, &run, earlier)?)))?;
    Ok(run)
}

/// The cache, made ready, or why it cannot be used. Results get shared, so it is never among them.
fn usable<'a>(cache: &'a Cache, out: &Path) -> std::result::Result<&'a Cache, String> {
    let folder = std::path::absolute(cache.folder()).unwrap_or_default();
    let nearest_existing = folder.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
    if nearest_existing.zip(out.canonicalize().ok()).is_some_and(|(cache, out)| cache.starts_with(out)) {
        return Err("it would lie inside the results; choose another place with --cache-dir".to_owned());
    }
    cache.create().map(|()| cache).map_err(|error| format!("{}: {error}", cache.folder().display()))
}

/// The content of `run.json`.
fn describe(
    plan: &Plan,
    settings: &Settings,
    run: &Run,
    earlier: &EarlierFiles,
) -> Result<serde_json::Value> {
    let stage = |(step, finished): (usize, &Finished)| {
        let (step, record) = (&plan.steps[step], &finished.record);
        let notes = |topic: Topic| record.notes.iter().filter(move |note| note.topic == topic);
        let texts = |topic: Topic| notes(topic).map(|note| &note.text).collect::<Vec<_>>();
        Ok(json!({
            "name": step.name,
            "kind": step.kind.name,
            "from": step.from.iter().map(|&input| &plan.steps[input].name).collect::<Vec<_>>(),
            "parameters": step.stage.parameters()?,
            "skipped": record.skipped,
            "cached": finished.cached,
            "seconds": (finished.seconds * 1e3).round() / 1e3,
            "decisions": notes(Topic::Decision).map(|note| json!({"text": note.text, "flag": note.flag})).collect::<Vec<_>>(),
            "findings": texts(Topic::Finding),
            "warnings": texts(Topic::Warning),
        }))
    };
    Ok(json!({
        "version": env!("CARGO_PKG_VERSION"),
        "command": settings.arguments,
        "seed": plan.seed,
        "threads": rayon::current_num_threads(),
        "vectors": format!("{:?}", Width::widest()).to_lowercase(),
        "seconds": (run.seconds * 1e3).round() / 1e3,
        "inputs": plan.input_files(),
        "files": run.files,
        "earlier": earlier,
        "stages": plan.order().into_iter().zip(&run.stages).map(stage).collect::<Result<Vec<_>>>()?,
    }))
}
