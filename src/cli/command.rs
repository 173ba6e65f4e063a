use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser};

use super::recipe::{self, Recipe};
use crate::{
    Memory, Result,
    pipeline::{self, Plan, Settings, Unobserved},
};

#[derive(Parser)]
#[command(name = "popscape", version, about, args_override_self = true)]
pub enum Command {
    /// Run everything that suits the input
    Run(Job<recipe::run::RunCommand>),
    /// Convert genotypes to a PLINK fileset
    Import(Job<recipe::genotypes::ImportCommand>),
    /// Principal components
    Pca(Job<recipe::pca::PcaCommand>),
    /// Place samples in the latent space of a variational autoencoder
    Vae(Job<recipe::vae::VaeCommand>),
    /// Map samples by t-SNE
    Tsne(Job<recipe::tsne::TsneCommand>),
    /// Cluster samples by Gaussian mixture, k-means or DBSCAN
    Cluster(Job<recipe::cluster::ClusterCommand>),
    /// Distances between samples, genes or groups
    Distance(Job<recipe::tree::DistanceCommand>),
    /// Build a tree by neighbour joining, UPGMA or another linkage
    Tree(Job<recipe::tree::TreeCommand>),
    /// Cluster the genes and samples of a table, and draw it
    Heatmap(Job<recipe::table::HeatmapCommand>),
    /// Place new samples on a saved model
    Project(Job<recipe::model::ProjectCommand>),
    /// Draw new genotypes or profiles from a saved model
    Generate(Job<recipe::vae::GenerateCommand>),
}

#[derive(Args)]
pub struct Job<R: Recipe> {
    #[command(flatten)]
    recipe: R,
    #[arg(short, long)]
    out: PathBuf,
    #[arg(long, default_value_t = 0)]
    threads: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long)]
    memory: Option<bytesize::ByteSize>,
    #[arg(long)]
    quiet: bool,
    #[arg(long)]
    no_cache: bool,
}

impl<R: Recipe> Job<R> {
    fn run(self) -> Result<()> {
        let mut plan = Plan::default();
        plan.seed = self.seed;
        self.recipe.add_to(&mut plan)?;
        rayon::ThreadPoolBuilder::new().num_threads(self.threads).build_global().ok();
        let settings =
            Settings { out: self.out, memory: self.memory.map_or_else(Memory::of_machine, |m| Memory(m.0)) };
        for stage in pipeline::execute(&plan, &settings, &Unobserved)? {
            if !self.quiet {
                super::terminal::say(&format!(
                    "{} {:.3}s {:?}",
                    stage.record.stage, stage.seconds, stage.record.skipped
                ));
                stage
                    .record
                    .notes
                    .iter()
                    .for_each(|note| super::terminal::say(&format!("  {:?}: {}", note.topic, note.text)));
            }
        }
        Ok(())
    }
}

/// The command line's grammar. A flag that `run` needs to qualify, such as `--cluster-method`,
/// loses the qualifier in the command of that name.
pub fn grammar() -> clap::Command {
    Command::command().mut_subcommands(|command| {
        let qualifier = format!("{}-", command.get_name());
        command.mut_args(|arg| match arg.get_long().map(str::to_owned) {
            Some(long) if long.starts_with(&qualifier) => {
                arg.long(long[qualifier.len()..].to_owned()).alias(long)
            }
            _ => arg,
        })
    })
}

pub fn parse() -> Command {
    Command::from_arg_matches(&grammar().get_matches()).unwrap_or_else(|error| error.exit())
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Run(job) => job.run(),
            Self::Import(job) => job.run(),
            Self::Pca(job) => job.run(),
            Self::Vae(job) => job.run(),
            Self::Tsne(job) => job.run(),
            Self::Cluster(job) => job.run(),
            Self::Distance(job) => job.run(),
            Self::Tree(job) => job.run(),
            Self::Heatmap(job) => job.run(),
            Self::Project(job) => job.run(),
            Self::Generate(job) => job.run(),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_two_flags_clash() {
        super::grammar().debug_assert();
    }
}
