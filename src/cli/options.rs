//! The flags that every analysis shares: where results go, and what the run may use.

use std::{num::NonZeroUsize, path::PathBuf};

use bytesize::ByteSize;
use clap::Args;

use super::{bars::Bars, signals, summary::summary, terminal};
use crate::{
    Error, Memory, Result,
    pipeline::{self, Cache, Observer, Plan, Settings, Unobserved},
};

const MAX_THREADS: usize = 1024;

#[derive(Args, Debug)]
pub struct JobOptions {
    /// The folder for the results
    #[arg(short, long, value_name = "DIR", help_heading = "Output")]
    out: PathBuf,
    /// Put NAME and a dot before each file name, so that runs can share a folder
    #[arg(long, value_name = "NAME", help_heading = "Output")]
    prefix: Option<String>,
    /// Let results replace any file but an input, and set no copy aside
    #[arg(long, help_heading = "Output")]
    overwrite: bool,
    /// Print nothing but errors; run.json still holds every message
    #[arg(short, long, help_heading = "Output")]
    quiet: bool,
    #[command(flatten)]
    seed: SeedOption,
    /// Threads to use [default: SLURM_CPUS_PER_TASK, then OMP_NUM_THREADS, then all cores]
    #[arg(short, long, value_name = "N", help_heading = "Running")]
    threads: Option<NonZeroUsize>,
    /// The most memory to use, such as 500MB or 8GB [default: the machine's, or the job's limit]
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Running")]
    memory: Option<u64>,
    /// Keep stage results for later runs, as `run` does unasked
    #[arg(long, overrides_with = "no_cache", help_heading = "Running")]
    cache: bool,
    /// Neither read nor write the cache
    #[arg(long, help_heading = "Running")]
    no_cache: bool,
    #[command(flatten)]
    cache_folder: CacheFolder,
    /// The most that the cache may hold; what was longest unused goes first
    #[arg(long, value_name = "SIZE", value_parser = size, default_value = "10GB", help_heading = "Running")]
    cache_size: u64,
}

#[derive(Args, Debug)]
pub struct SeedOption {
    /// The seed of every random choice [default: 1, or the plan's]
    #[arg(long, value_name = "N", help_heading = "Running")]
    seed: Option<u64>,
}

impl SeedOption {
    pub fn apply(&self, plan: &mut Plan) {
        plan.seed = self.seed.unwrap_or(plan.seed);
    }
}

#[derive(Args, Debug)]
pub struct CacheFolder {
    /// The cache's folder; giving it turns the cache on [default: .popscape]
    #[arg(long, value_name = "DIR", help_heading = "Running")]
    cache_dir: Option<PathBuf>,
}

impl CacheFolder {
    pub fn cache(&self, limit: u64) -> Cache {
        Cache::new(self.cache_dir.as_deref().unwrap_or(Cache::DEFAULT_FOLDER.as_ref()), limit)
    }
}

/// A bare number is refused, since other programs read it as megabytes.
fn size(text: &str) -> std::result::Result<u64, &'static str> {
    let size = text.parse::<ByteSize>().ok().filter(|_| text.ends_with(char::is_alphabetic));
    size.map(|size| size.0).ok_or("give a number and a unit, as in 500MB or 8GB")
}

impl JobOptions {
    /// Runs the plan of the command called `command`, and tells what came of it.
    pub fn run(self, command: &str, mut plan: Plan) -> Result<()> {
        self.seed.apply(&mut plan);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads()).build_global();
        pool.map_err(|error| {
            Error::Data(format!("the threads could not be started: {error}; try fewer --threads"))
        })?;
        signals::clean_up_on_signals();

        let caches =
            !self.no_cache && (command == "run" || self.cache || self.cache_folder.cache_dir.is_some());
        let settings = Settings {
            out: self.out,
            prefix: self.prefix,
            overwrite: self.overwrite,
            memory: self.memory.map_or_else(Memory::of_machine, Memory),
            cache: caches.then(|| self.cache_folder.cache(self.cache_size)),
            command: command.to_owned(),
            arguments: std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect(),
        };
        let observer: &dyn Observer = if self.quiet { &Unobserved } else { &Bars::default() };
        let new_cache = settings.cache.as_ref().filter(|cache| !cache.exists());
        let run = pipeline::execute(&plan, &settings, observer);
        // A run that fails leaves data there too.
        if let Some(cache) = new_cache.filter(|cache| cache.exists() && !self.quiet) {
            terminal::say(&format!(
                "Made a cache in {}, which keeps a copy of your data to speed up reruns. \
                 `popscape cache clear` empties it, and --no-cache does without.\n",
                cache.folder().display()
            ));
        }
        let run = run?;
        if !self.quiet {
            terminal::say(&summary(&run, &settings.out));
        }
        Ok(())
    }

    /// Inside a one-CPU job the machine can still report every core, so the scheduler comes first.
    fn threads(&self) -> usize {
        let variable = |name: &str| std::env::var(name).ok()?.split(',').next()?.trim().parse().ok();
        let threads =
            self.threads.or_else(|| variable("SLURM_CPUS_PER_TASK")).or_else(|| variable("OMP_NUM_THREADS"));
        threads
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, NonZeroUsize::get)
            .min(MAX_THREADS)
            .min(crate::memory::max_threads())
    }
}
