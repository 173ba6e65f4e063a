//! The grammar of the command line, and what each command does.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, Command, CommandFactory, FromArgMatches, Parser, ValueEnum};

use super::{
    options::{CacheFolder, JobOptions, SeedOption},
    reference, terminal,
};
use crate::{
    Result,
    analysis::{
        commands::{self, RUN},
        recipe::parsed,
    },
    pipeline::Plan,
};

const EXAMPLES: &str = "Examples:
  popscape run cohort.vcf.gz --samples sheet.tsv -o results
  popscape run counts.csv --samples sheet.csv -o results
  popscape tree aligned.fasta --bootstrap 100 -o results
  popscape project new.vcf.gz --model results/model.safetensors -o placed";

const PLAN_ABOUT: &str = "Print the graph that `run` would run, as TOML to edit";

// The commands that analyse nothing.
#[derive(Parser)]
enum Utility {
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

#[derive(Args)]
struct ConfigOption {
    /// Run this plan, as printed by `popscape plan`, in place of INPUT and its flags
    #[arg(long, value_name = "FILE", help_heading = "Input")]
    config: Option<PathBuf>,
}

#[derive(Args)]
struct DotOption {
    /// Print it for Graphviz instead
    #[arg(long, help_heading = "Output")]
    dot: bool,
}

fn grammar() -> Command {
    // A struct of flags sets its own doc comment as the command's, so the description comes last.
    let described = |command: Command, about: &'static str| command.about(about).long_about(None);
    let run_flags: Vec<clap::Id> =
        RUN.with_flags(Command::default()).get_arguments().map(|arg| arg.get_id().clone()).collect();
    let run = RUN
        .with_flags(JobOptions::augment_args(ConfigOption::augment_args(Command::new(RUN.name))))
        .mut_arg("paths", |paths| paths.required(false).required_unless_present("config"))
        .mut_arg("config", |config| config.conflicts_with_all(run_flags));
    let plan = SeedOption::augment_args(RUN.with_flags(DotOption::augment_args(Command::new("plan"))));
    let analyses = commands::others().into_iter().map(|analysis| {
        let command = analysis.with_flags(JobOptions::augment_args(Command::new(analysis.name)));
        described(unqualify(command), analysis.about)
    });
    Command::new("popscape")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help(EXAMPLES)
        .args_override_self(true)
        .max_term_width(120)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands([described(run, RUN.about), described(plan, PLAN_ABOUT)])
        .subcommands(analyses)
        .subcommands(Utility::command().get_subcommands().map(|utility| utility.clone().display_order(None)))
}

/// A flag that `run` must qualify, such as `--cluster-method`, is plain `--method` in `cluster`.
fn unqualify(command: Command) -> Command {
    let qualifier = format!("{}-", command.get_name());
    let taken: Vec<String> =
        command.get_arguments().filter_map(|arg| Some(arg.get_long()?.to_owned())).collect();
    command.mut_args(|arg| {
        let Some(long) = arg.get_long().map(str::to_owned) else { return arg };
        match long.strip_prefix(&qualifier).map(str::to_owned) {
            Some(plain) if !taken.contains(&plain) => arg.long(plain).alias(long),
            _ => arg,
        }
    })
}

/// Parses the process's arguments and does what they ask.
pub fn run() -> Result<()> {
    let matches = grammar().get_matches();
    let (name, given) = matches.subcommand().unwrap_or(("", &matches));
    let plan = match (name, commands::others().into_iter().find(|command| command.name == name)) {
        (_, Some(command)) => command.plan(given)?,
        ("run", _) => match parsed::<ConfigOption>(given)?.config {
            Some(config) => Plan::read(&config)?,
            None => RUN.plan(given)?,
        },
        ("plan", _) => {
            let mut plan = RUN.plan(given)?;
            parsed::<SeedOption>(given)?.apply(&mut plan);
            plan.check()?;
            let text = if parsed::<DotOption>(given)?.dot { plan.to_dot() } else { plan.to_toml()? };
            return terminal::print(text.as_bytes());
        }
        _ => return Utility::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).run(),
    };
    parsed::<JobOptions>(given)?.run(name, plan)
}

impl Utility {
    fn run(self) -> Result<()> {
        match self {
            Self::Cache { action, folder } => {
                let cache = folder.cache(u64::MAX);
                let size = ByteSize(cache.size()).display().si();
                match action {
                    CacheAction::Size => {
                        terminal::print(format!("{size} in {}\n", cache.folder().display()).as_bytes())
                    }
                    CacheAction::Clear => cache.clear().map(|()| terminal::say(&format!("Removed {size}"))),
                }
            }
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut grammar(), "popscape", &mut script);
                terminal::print(&script)
            }
            Self::Reference => terminal::print(reference::markdown(&grammar())?.as_bytes()),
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
