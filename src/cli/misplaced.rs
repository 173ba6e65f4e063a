//! Flags for one kind of input, given with another. Ignoring them would give a result that the
//! user did not ask for.

use clap::{ArgMatches, parser::ValueSource};

use super::recipe::{
    genotypes::{GenotypeOptions, PruneOptions},
    table::{HeatmapOptions, TableOptions, VariableGeneOptions},
};
use crate::{
    Error, Result,
    params::flags,
    pipeline::{Kind, Plan},
};

pub fn refuse(matches: &ArgMatches, plan: &Plan) -> Result<()> {
    let families = [
        (Kind::Genotypes, vec![flags::<GenotypeOptions>(), flags::<PruneOptions>()]),
        (
            Kind::Features,
            vec![flags::<TableOptions>(), flags::<VariableGeneOptions>(), flags::<HeatmapOptions>()],
        ),
    ];
    let inputs = plan.giving(&[Kind::Genotypes, Kind::Features, Kind::Alignment, Kind::Distances]);
    let Some(input) = inputs.first().map(|&read| plan.output(read)) else { return Ok(()) };
    let is_given = |arg: &&clap::Arg| {
        matches.ids().any(|id| id == arg.get_id())
            && matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
    };
    for (kind, groups) in families.iter().filter(|(kind, _)| *kind != input) {
        if let Some(long) = groups
            .iter()
            .flat_map(clap::Command::get_arguments)
            .filter(is_given)
            .find_map(clap::Arg::get_long)
        {
            return Err(Error::Usage(format!(
                "--{long} is for {kind}, and the input is {input}; leave it out"
            )));
        }
    }
    Ok(())
}
