use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{
    TakeCensus,
    census::{Genome, Identity},
    container::{write_section, write_start},
};
use crate::{
    Error, Result,
    data::{Coding, Removals, Variants},
    method::{
        pairs::PairSums,
        prepare::genotypes::{Choice, FilterParams, PruneParams, Quality, filter_part},
    },
    params::{default_from_flags, require},
    pipeline::{Context, Stage},
    read::genotypes::{ReadOptions, Tally},
};

pub(super) const KIND: &str = "part";

/// How a part stands to the whole genome.
#[derive(Clone, Debug, clap::Args, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct PartParams {
    /// The census of every part, this one included, in the order of the genome
    #[arg(long, value_name = "FILE", num_args = 1.., help_heading = "Input")]
    pub census: Vec<PathBuf>,
    /// Sum the distances of all pairs only up to this many samples
    #[arg(long, value_name = "SAMPLES", default_value_t = 20_000, help_heading = "Output")]
    pub sum_pairs_up_to: usize,
}
default_from_flags!(PartParams);

/// Filters and prunes one part of a genome, and sums its distances.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct WritePart {
    /// The whole genome.
    #[command(flatten)]
    #[serde(flatten)]
    pub params: PartParams,
    /// The part and its filters.
    #[command(flatten)]
    #[serde(flatten)]
    pub source: TakeCensus,
    /// How it is pruned.
    #[command(flatten)]
    #[serde(flatten)]
    pub prune: PruneParams,
}

/// The first section of a part file. The next are [`Sites`] and the pair sums, if there are any.
#[derive(Serialize, Deserialize)]
pub(super) struct Summary {
    /// Which of `parts` this is.
    pub index: usize,
    /// The first contig of each part that has variants.
    pub parts: Vec<Option<String>>,
    pub coding: Coding,
    pub read: ReadOptions,
    pub shared: Shared,
}

/// What is the same in every part.
#[derive(Serialize, Deserialize)]
pub(super) struct Shared {
    pub genome: [u8; 32],
    pub filter: FilterParams,
    pub prune: PruneParams,
    pub tally: Tally,
    pub quality: Quality,
}

/// The variants that passed the filters.
#[derive(Serialize, Deserialize)]
pub(super) struct Sites {
    pub variants: Variants,
    /// What the filters took after reading.
    pub removals: Removals,
    pub choice: Choice,
}

impl Stage for WritePart {
    const KIND: &str = KIND;
    const ABOUT: &str = "Filter and prune one part of a genome, and sum its distances";
    type Inputs<'a> = ();
    type Output = ();

    fn check(&self) -> Result<()> {
        require(!self.params.census.is_empty(), "--census", "given the files that `popscape census` wrote")?;
        self.source.check().and(self.prune.check())
    }

    fn files(&self) -> Vec<PathBuf> {
        [self.source.files(), self.params.census.clone()].concat()
    }

    fn run(&self, (): Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        let TakeCensus { reader, filter } = &self.source;
        let genome = Genome::read(&self.params.census, filter)?;
        let (mut genotypes, tally) = self.source.read(context)?;
        let columns = genome.tally.columns_in(&tally, &reader.paths[0], &self.params.census[0])?;
        let identity = Identity::of(&genotypes, tally);
        let index = genome.parts.iter().position(|part| *part == identity).ok_or_else(|| {
            Error::in_file(
                &reader.paths[0],
                "no file of --census is its census; give `census` and `part` the same input and flags",
            )
        })?;
        let spill = context.spill_policy();
        if !columns.is_sorted() {
            genotypes = genotypes.select_samples(&columns, spill)?;
        }
        genotypes.removals = Removals::default();
        let quality = Quality::of(&genome.counts, filter);
        let filtered = filter_part(&genotypes, &quality, filter, spill)?;
        let limit = self.prune.limit(filtered.samples(), &genome.probes)?;
        let choice = self.prune.choose(&filtered, limit, context.runtime.progress);
        let is_summed = filtered.samples().len() <= self.params.sum_pairs_up_to;
        let sums = is_summed
            .then(|| PairSums::of(&filtered, context.runtime.memory, context.runtime.progress))
            .transpose()?;

        let Genome { fingerprint, tally, parts, .. } = genome;
        let shared =
            Shared { genome: fingerprint, filter: filter.clone(), prune: self.prune.clone(), tally, quality };
        let parts = parts.iter().map(Identity::first_contig).collect();
        let summary =
            Summary { index, parts, coding: filtered.coding(), read: reader.options.clone(), shared };
        let sites =
            Sites { variants: filtered.variants().clone(), removals: filtered.removals.clone(), choice };
        context.file(KIND, |out| {
            write_start(out, KIND)?;
            write_section(out, &summary)?;
            write_section(out, &sites)?;
            write_section(out, &sums)?;
            filtered.rows().try_for_each(|row| out.write_all(row))
        })?;
        Ok(())
    }
}
