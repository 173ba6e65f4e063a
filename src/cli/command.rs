//! The commands.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, ValueEnum};

use super::{
    misplaced,
    options::{CacheFolder, JobOptions, SeedOption},
    recipe::{self, Recipe, run::RunCommand},
    reference, terminal,
};
use crate::{Result, pipeline::Plan};

const EXAMPLES: &str = "Examples:
  popscape run cohort.vcf.gz --samples sheet.tsv -o results
  popscape run counts.csv --samples sheet.csv -o results
  popscape tree aligned.fasta --bootstrap 100 -o results
  popscape project new.vcf.gz --model results/model.safetensors -o placed";

#[derive(Parser)]
#[command(name = "popscape", version, about, after_help = EXAMPLES, args_override_self = true, max_term_width = 120)]
enum Command {
    /// Run everything that suits the input, and write a report
    Run {
        /// Run this plan, as printed by `popscape plan`, in place of INPUT and its flags
        #[arg(long, value_name = "FILE", help_heading = "Input")]
        config: Option<PathBuf>,
        #[command(flatten)]
        job: Box<Job<RunCommand>>,
    },
    /// Print the graph that `run` would run, as TOML to edit
    Plan {
        /// Print it for Graphviz instead
        #[arg(long, help_heading = "Output")]
        dot: bool,
        #[command(flatten)]
        recipe: Box<RunCommand>,
        #[command(flatten)]
        seed: SeedOption,
    },
    /// Convert genotypes to a PLINK fileset
    Import(Box<Job<recipe::genotypes::ImportCommand>>),
    /// Find the principal components
    Pca(Box<Job<recipe::pca::PcaCommand>>),
    /// Place samples in the latent space of a variational autoencoder
    Vae(Box<Job<recipe::vae::VaeCommand>>),
    /// Map samples by t-SNE
    Tsne(Box<Job<recipe::tsne::TsneCommand>>),
    /// Cluster samples by Gaussian mixture, k-means or DBSCAN
    Cluster(Box<Job<recipe::cluster::ClusterCommand>>),
    /// Measure distances between samples, genes or groups
    Distance(Box<Job<recipe::tree::DistanceCommand>>),
    /// Build a tree by neighbour joining, UPGMA or another linkage
    Tree(Box<Job<recipe::tree::TreeCommand>>),
    /// Cluster the genes and samples of a table, and draw it
    Heatmap(Box<Job<recipe::table::HeatmapCommand>>),
    /// Place new samples on a saved model
    Project(Box<Job<recipe::model::ProjectCommand>>),
    /// Draw new genotypes or profiles from a saved model
    Generate(Box<Job<recipe::vae::GenerateCommand>>),
    /// List duplicates and close relatives
    Kinship(Box<Job<recipe::genotypes::KinshipCommand>>),
    /// Count one chromosome's calls: the first step in spreading a genome over many jobs
    Census(Box<Job<recipe::genotypes::CensusCommand>>),
    /// Filter and prune one chromosome, given every census; the other commands take the parts as input
    Part(Box<Job<recipe::genotypes::PartCommand>>),
    /// Show the cache's size, or clear it
    Cache {
        /// What to do with the cache
        #[arg(default_value = "size", help_heading = "Other")]
        action: CacheAction,
        #[command(flatten)]
        folder: CacheFolder,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Print docs/cli.md
    #[command(hide = true)]
    Reference,
}

#[derive(Clone, Copy, ValueEnum)]
enum CacheAction {
    Size,
    Clear,
}

/// An analysis, with the flags that all share.
#[derive(Args)]
struct Job<R: Recipe> {
    #[command(flatten)]
    options: JobOptions,
    #[command(flatten)]
    recipe: R,
}

impl<R: Recipe> Job<R> {
    fn run(self, name: &str, given: &ArgMatches) -> Result<()> {
        self.options.run(name, plan_of(&self.recipe, given)?)
    }
}

fn plan_of(recipe: &impl Recipe, given: &ArgMatches) -> Result<Plan> {
    let mut plan = Plan::default();
    recipe.add_to(&mut plan)?;
    misplaced::refuse(given, &plan)?;
    Ok(plan)
}

fn grammar() -> clap::Command {
    Command::command().mut_subcommands(unqualify).mut_subcommand("run", |run| {
        let analysis = crate::params::flags::<RunCommand>();
        let analysis_flags = analysis.get_arguments().map(|arg| arg.get_id().clone());
        run.display_order(0)
            .mut_arg("paths", |paths| paths.required(false).required_unless_present("config"))
            .mut_arg("config", |config| config.conflicts_with_all(analysis_flags))
    })
}

/// A flag that `run` must qualify, such as `--cluster-method`, is plain `--method` in `cluster`.
fn unqualify(command: clap::Command) -> clap::Command {
    let qualifier = format!("{}-", command.get_name());
    let taken: Vec<String> =
        command.get_arguments().filter_map(|arg| Some(arg.get_long()?.to_owned())).collect();
    command.mut_args(|arg| {
        let Some(long) = arg.get_long().map(str::to_owned) else { return arg };
        match long.strip_prefix(&qualifier).map(str::to_owned) {
            Some(plain) if !taken.contains(&plain) && qualifier != "cache-" => arg.long(plain).alias(long),
            _ => arg,
        }
    })
}

/// Parses the process's arguments and does what they ask.
pub fn run() -> Result<()> {
    let matches = grammar().get_matches();
    let (name, given) = matches.subcommand().unwrap_or(("", &matches));
    match Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()) {
        Command::Run { config: Some(config), job } => job.options.run(name, Plan::read(&config)?),
        Command::Run { config: None, job } => job.run(name, given),
        Command::Plan { dot, recipe, seed } => {
            let mut plan = plan_of(&*recipe, given)?;
            seed.apply(&mut plan);
            plan.check()?;
            terminal::print(if dot { plan.to_dot() } else { plan.to_toml()? }.as_bytes())
        }
        Command::Import(job) => job.run(name, given),
        Command::Pca(job) => job.run(name, given),
        Command::Vae(job) => job.run(name, given),
        Command::Tsne(job) => job.run(name, given),
        Command::Cluster(job) => job.run(name, given),
        Command::Distance(job) => job.run(name, given),
        Command::Tree(job) => job.run(name, given),
        Command::Heatmap(job) => job.run(name, given),
        Command::Project(job) => job.run(name, given),
        Command::Generate(job) => job.run(name, given),
        Command::Kinship(job) => job.run(name, given),
        Command::Census(job) => job.run(name, given),
        Command::Part(job) => job.run(name, given),
        Command::Cache { action, folder } => {
            let cache = folder.cache(u64::MAX);
            let size = ByteSize(cache.size()).display().si();
            match action {
                CacheAction::Size => {
                    terminal::print(format!("{size} in {}\n", cache.folder().display()).as_bytes())
                }
                CacheAction::Clear => cache.clear().map(|()| terminal::say(&format!("Removed {size}"))),
            }
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar(), "popscape", &mut script);
            terminal::print(&script)
        }
        Command::Reference => terminal::print(reference::markdown(&grammar())?.as_bytes()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_two_flags_clash() {
        super::grammar().debug_assert();
    }
}
