use std::{collections::HashMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::container::{Container, write_section, write_start};
use crate::{
    Error, Result,
    analysis::genotypes::{ReadGenotypes, tell_reading},
    data::{Genotypes, GenotypesBuilder, SpillPolicy},
    method::prepare::genotypes::{Census, FilterParams, probes},
    pipeline::{Context, Stage},
    read::genotypes::{Tally, read_part},
};

const KIND: &str = "census";

/// Counts what the filters need to know of one part of a genome.
#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
pub struct TakeCensus {
    /// The part.
    #[command(flatten)]
    #[serde(flatten)]
    pub reader: ReadGenotypes,
    /// The filters that will be applied.
    #[command(flatten)]
    #[serde(flatten)]
    pub filter: FilterParams,
}

impl TakeCensus {
    /// Reads the part, which may hold no variant.
    pub(super) fn read(&self, context: &mut Context) -> Result<(Genotypes, Tally)> {
        let spill = context.spill_policy();
        let (genotypes, tally) =
            read_part(&self.reader.paths, &self.reader.options, spill, context.runtime.progress)?;
        tell_reading(context, &tally, genotypes.coding());
        if tally.variants == 0 {
            context.warning("This part holds no variant to analyse.");
        }
        Ok((genotypes, tally))
    }
}

impl Stage for TakeCensus {
    const KIND: &str = KIND;
    const ABOUT: &str = "Count what the filters need to know of one part of a genome";
    type Inputs<'a> = ();
    type Output = ();

    fn check(&self) -> Result<()> {
        self.reader.check().and(self.filter.check())
    }

    fn files(&self) -> Vec<PathBuf> {
        self.reader.files()
    }

    fn run(&self, (): Self::Inputs<'_>, context: &mut Context) -> Result<()> {
        let (genotypes, tally) = self.read(context)?;
        let counts = Census::of(&genotypes, &self.filter, context.runtime.progress);
        let file = CensusFile {
            identity: Identity::of(&genotypes, tally),
            filter: self.filter.clone(),
            counts,
            probes: probes(&genotypes),
        };
        context.file(KIND, |out| write_start(out, KIND).and_then(|()| write_section(out, &file)))?;
        Ok(())
    }
}

/// What tells one part from another.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Identity {
    /// The contigs that have variants.
    contigs: Vec<String>,
    tally: Tally,
}

impl Identity {
    pub fn of(genotypes: &Genotypes, tally: Tally) -> Self {
        let variants = genotypes.variants();
        Self { contigs: variants.slice(0..variants.len()).contigs, tally }
    }

    pub fn first_contig(&self) -> Option<String> {
        self.contigs.first().cloned()
    }
}

#[derive(Serialize, Deserialize)]
struct CensusFile {
    identity: Identity,
    filter: FilterParams,
    counts: Census,
    probes: Genotypes,
}

/// The censuses of all parts, with the samples in the order of the first.
pub(super) struct Genome {
    /// Tells this list of censuses from any other.
    pub fingerprint: [u8; 32],
    pub parts: Vec<Identity>,
    pub tally: Tally,
    pub counts: Census,
    pub probes: Genotypes,
}

impl Genome {
    pub fn read(paths: &[PathBuf], filter: &FilterParams) -> Result<Self> {
        let (mut fingerprint, mut parts, mut counts) = (blake3::Hasher::new(), Vec::new(), Census::default());
        let mut candidates = GenotypesBuilder::new(SpillPolicy::unlimited());
        let mut owners: HashMap<String, &PathBuf> = HashMap::new();
        let mut whole: Option<Tally> = None;
        for path in paths {
            fingerprint.update(&Container::open(path, KIND)?.skip()?);
            let file: CensusFile = Container::open(path, KIND)?.read()?;
            if file.filter != *filter {
                return Err(Error::in_file(
                    path,
                    "it was made with other filter flags; give `census` and `part` the same",
                ));
            }
            for contig in &file.identity.contigs {
                if let Some(other) = owners.insert(contig.clone(), path) {
                    let cause = format!(
                        "contig {contig} is also in {}; a contig must lie in one part",
                        other.display()
                    );
                    return Err(Error::in_file(path, cause));
                }
            }
            let tally = &file.identity.tally;
            whole.iter_mut().for_each(|whole| whole.add(tally));
            let columns = whole.get_or_insert_with(|| tally.clone()).columns_in(tally, path, &paths[0])?;
            counts.add(&file.counts.select_samples(&columns));
            candidates.push(file.probes.select_samples(&columns, SpillPolicy::unlimited())?)?;
            parts.push(file.identity);
        }
        let (tally, probes) = (whole.unwrap_or_default(), probes(&candidates.finish()?));
        Ok(Self { fingerprint: fingerprint.finalize().into(), parts, tally, counts, probes })
    }
}
