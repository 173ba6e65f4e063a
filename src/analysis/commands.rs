//! The commands that the registered analyses make up: their flags, and their plans.

use clap::{ArgMatches, Args, parser::ValueSource};

use super::{
    ALL,
    input::{self, CheckNames, InputOptions},
    model,
    recipe::{Command, Ending, RunPart, parsed},
    report::{FigureOptions, Samples},
};
use crate::{Error, Result, pipeline::Plan};

/// Everything that suits the input.
pub const RUN: Command = Command {
    name: "run",
    about: "Run everything that suits the input, and write a report",
    ending: Ending::Nothing,
    flags: |command| {
        run_parts().fold(InputOptions::augment_args(command), |command, part| (part.flags)(command))
    },
    add_to: |given, plan| {
        plan.skip_unsuitable = true;
        let outgroup: Vec<String> = given.get_many("outgroup").into_iter().flatten().cloned().collect();
        let source = parsed::<InputOptions>(given)?.add_sparing(plan, &outgroup)?;
        run_parts().try_for_each(|part| (part.add_to)(given, plan, &source))
    },
};

fn run_parts() -> impl Iterator<Item = &'static RunPart> {
    ALL.iter().filter_map(|analysis| analysis.in_run.as_ref())
}

/// The commands besides `run`. Those that draw their results come before those that prepare data.
pub fn others() -> Vec<&'static Command> {
    let mut commands: Vec<_> = ALL.iter().flat_map(|analysis| analysis.commands).collect();
    commands.sort_by_key(|command| !command.draws());
    commands
}

impl Command {
    fn draws(&self) -> bool {
        matches!(self.ending, Ending::Figures | Ending::Model)
    }

    /// Adds its flags to `command`.
    pub fn with_flags(&self, command: clap::Command) -> clap::Command {
        let command = (self.flags)(command);
        if self.draws() { FigureOptions::augment_args(command) } else { command }
    }

    /// The plan that its arguments ask for.
    pub fn plan(&self, given: &ArgMatches) -> Result<Plan> {
        let mut plan = Plan::default();
        (self.add_to)(given, &mut plan)?;
        if self.ending == Ending::Model {
            model::add_saving(&mut plan);
        }
        if self.draws() {
            parsed::<FigureOptions>(given)?.add_to(&mut plan);
        } else if self.ending == Ending::Samples {
            plan.add("samples", Samples {}, []);
        }
        refuse_misplaced(given, &plan)?;
        let planned = ALL.iter().flat_map(|analysis| analysis.columns).filter(|(stage, _)| plan.has(stage));
        let columns: Vec<&str> = planned.flat_map(|(_, columns)| *columns).copied().collect();
        CheckNames::add_to(&mut plan, given, &columns, self.name == RUN.name);
        Ok(plan)
    }
}

/// Refuses flags for one kind of input, given with another. Ignoring them would give a result that
/// the user did not ask for.
fn refuse_misplaced(given: &ArgMatches, plan: &Plan) -> Result<()> {
    let Some(input) = input::kind_in(plan) else { return Ok(()) };
    let is_given = |arg: &&clap::Arg| {
        given.ids().any(|id| id == arg.get_id())
            && given.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    let flags_by_kind = ALL.iter().flat_map(|analysis| analysis.only_for);
    let (own, others): (Vec<_>, Vec<_>) = flags_by_kind
        .map(|(kind, flags)| (kind, flags(clap::Command::default())))
        .partition(|(kind, _)| **kind == input);
    let is_foreign = |arg: &&clap::Arg| {
        own.iter().flat_map(|(_, flags)| flags.get_arguments()).all(|own| own.get_id() != arg.get_id())
    };
    for (kind, flags) in &others {
        if let Some(long) =
            flags.get_arguments().filter(is_given).filter(is_foreign).find_map(clap::Arg::get_long)
        {
            let (kind, input) = (kind.noun, input.noun);
            return Err(Error::Usage(format!(
                "--{long} is for {kind}, and the input is {input}; leave it out"
            )));
        }
    }
    Ok(())
}
