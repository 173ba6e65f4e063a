//! The genetic map, and the variants laid out along it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    data::{
        GeneticMap, Genotypes,
        wording::{count, some_of},
    },
    method::tracts::Layout,
    params::require,
    pipeline::{Context, Output, Stage, Taken},
    read::{genetic_map, genotypes::own_map},
};

/// The centimorgans of a megabase where nothing says otherwise: about those of mammals.
const DEFAULT_RATE: f64 = 1.0;

impl Taken for GeneticMap {
    const NOUN: &str = "a genetic map";
}

impl Output for GeneticMap {}

/// Reads a genetic map, or takes one rate for the whole genome.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[command(next_help_heading = "Genetic map")]
pub struct ReadMap {
    /// A genetic map in PLINK's or HapMap's layout; repeat the flag for several files [default: the .bim's
    /// own column, if it is filled]
    #[arg(long, value_name = "FILE")]
    pub map: Vec<PathBuf>,
    /// In place of a map, take this many centimorgans a megabase [default: 1]
    #[arg(long, value_name = "RATE", conflicts_with = "map")]
    pub cm_per_mb: Option<f64>,
    /// The input's own lists of variants, whose map is used if they hold one
    #[arg(skip)]
    pub own: Vec<PathBuf>,
}

impl ReadMap {
    /// With the `inputs`' own map to fall back on.
    pub fn beside(&self, inputs: &[PathBuf]) -> Self {
        let is_open = self.map.is_empty() && self.cm_per_mb.is_none();
        Self {
            own: inputs.iter().filter(|_| is_open).filter_map(|path| own_map(path)).collect(),
            ..self.clone()
        }
    }
}

impl Stage for ReadMap {
    const KIND: &str = "read-map";
    const ABOUT: &str = "Read a genetic map";
    type Inputs<'a> = ();
    type Output = GeneticMap;

    fn check(&self) -> Result<()> {
        require(
            self.cm_per_mb.is_none_or(|rate| rate > 0.0 && rate <= 1e4),
            "--cm-per-mb",
            "above 0 and at most 10000",
        )
    }

    fn files(&self) -> Vec<PathBuf> {
        [&self.map[..], &self.own].concat()
    }

    fn run(&self, (): Self::Inputs<'_>, context: &mut Context) -> Result<GeneticMap> {
        if let Some(first) = self.map.first() {
            return genetic_map::read(&self.map)?
                .ok_or_else(|| Error::in_file(first, "it holds no genetic distances"));
        } else if let Some(rate) = self.cm_per_mb {
            return Ok(GeneticMap::even(rate));
        }
        match genetic_map::read(&self.own) {
            Ok(Some(map)) => {
                context.decision(
                    format!("Used the input's own genetic map, with {:.2} cM a megabase.", map.rate),
                    "--map",
                );
                return Ok(map);
            }
            Ok(None) => {}
            Err(error) => context.warning(format!("The input's own genetic map was not used: {error}")),
        }
        context.decision(
            format!("With no genetic map, a megabase was taken as {DEFAULT_RATE} cM."),
            "--map, --cm-per-mb",
        );
        Ok(GeneticMap::even(DEFAULT_RATE))
    }
}

/// Lays the variants out, and tells what that leaves out.
pub fn lay_out(genotypes: &Genotypes, map: &GeneticMap, context: &mut Context) -> Result<Layout> {
    let layout = Layout::new(genotypes.variants(), map)?;
    let names = || layout.contigs.iter().map(|contig| &contig.name);
    let unmapped: Vec<&String> = names().filter(|name| !map.is_even() && !map.covers(name)).collect();
    if !map.is_even() && !names().any(|name| map.names(name)) {
        return Err(Error::Data(format!(
            "the genetic map has none of the genotypes' contigs, which are named {}; give both the same names",
            some_of(names())
        )));
    } else if !unmapped.is_empty() {
        context.warning(format!(
            "The genetic map has no distances on {}; its mean rate was taken there.",
            some_of(unmapped)
        ));
    }
    for (lost, reason) in
        [(layout.unplaced, "with no known place"), (layout.on_short_contigs, "on short contigs")]
    {
        if lost > 0 {
            context.finding(format!("Left out {} {reason}.", count(lost, "variant")));
        }
    }
    Ok(layout)
}
