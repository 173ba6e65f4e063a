//! Files of genotypes, in any format.

mod alleles;
mod batch;
mod bcf;
mod bgzf;
mod call;
mod dart;
mod eigenstrat;
mod fileset;
mod foreign;
mod hapmap;
mod index;
mod lines;
mod options;
mod plink;
mod recognise;
mod regions;
mod samples;
mod session;
mod source;
mod tally;
mod vcf;

use std::path::PathBuf;

pub use fileset::{is_fileset, may_have_groups, own_map};
pub use options::ReadOptions;
pub use recognise::holds_genotypes;
pub use samples::read_list;
pub use tally::Tally;

use self::session::{Purpose, Session};
use crate::{
    Error, Progress, Result,
    data::{Coding, Genotypes, GenotypesBuilder, SpillPolicy, Unit, Variants},
};

/// The bytes of calls that [`for_each_batch`] gathers before it hands them on.
const BATCH_BYTES: u64 = 1 << 24;

/// Reads files that hold different variants of the same samples.
///
/// ```
/// use popscape::{Silent, data::SpillPolicy, read::genotypes::{ReadOptions, read}};
///
/// let paths = ["test-data/genotypes/kg500.vcf.gz".into()];
/// let (genotypes, _) = read(&paths, &ReadOptions::default(), SpillPolicy::unlimited(), &Silent)?;
/// assert_eq!(genotypes.samples().len(), 500);
/// # Ok::<(), popscape::Error>(())
/// ```
pub fn read(
    paths: &[PathBuf],
    options: &ReadOptions,
    spill: SpillPolicy,
    progress: &dyn Progress,
) -> Result<(Genotypes, Tally)> {
    let (genotypes, tally) = read_for(Purpose::Analysis, paths, options, spill, progress)?;
    Ok((genotypes, require_variants(tally, paths, options)?))
}

/// Reads like [`read`], but may give no variant, as a part of a genome may hold none.
pub fn read_part(
    paths: &[PathBuf],
    options: &ReadOptions,
    spill: SpillPolicy,
    progress: &dyn Progress,
) -> Result<(Genotypes, Tally)> {
    read_for(Purpose::Part, paths, options, spill, progress)
}

fn read_for(
    purpose: Purpose,
    paths: &[PathBuf],
    options: &ReadOptions,
    spill: SpillPolicy,
    progress: &dyn Progress,
) -> Result<(Genotypes, Tally)> {
    let mut all = GenotypesBuilder::new(spill);
    let tally = Session::new(options, purpose, progress, &mut |batch| all.push(batch))?.read(paths)?;
    if tally.variants == 0 {
        let samples: Vec<String> = tally.kept().cloned().collect();
        all.push(Genotypes::new(samples, Variants::default(), Coding::Packed, Vec::new()))?;
    }
    let mut genotypes = all.finish()?;
    genotypes.families = tally.families.clone();
    genotypes.removals = tally.removals();
    Ok((genotypes, tally))
}

/// Reads like [`read`], but hands the variants to `take` some at a time, in order, and keeps none.
/// Every batch has the same samples, and its own contig list and coding.
///
/// The variants are for matching with a model's. So a record with more than two alleles gives one for
/// each pair of them, and a record that is skipped gives one that [is unread](crate::data::Variant::is_unread).
pub fn for_each_batch(
    paths: &[PathBuf],
    options: &ReadOptions,
    progress: &dyn Progress,
    take: &mut (dyn FnMut(Genotypes) -> Result<()> + Send),
) -> Result<Tally> {
    let empty = || GenotypesBuilder::new(SpillPolicy::unlimited());
    let mut pending = empty();
    let mut hand_on = |builder: GenotypesBuilder| {
        let batch = builder.finish()?;
        let mapped = batch.is_mapped().then(|| batch.clone());
        take(batch)?;
        mapped.inspect(|batch| batch.release(0..batch.variants().len()));
        Ok(())
    };
    let mut gather = |batch| {
        pending.push(batch)?;
        if pending.bytes() < BATCH_BYTES {
            return Ok(());
        }
        hand_on(std::mem::replace(&mut pending, empty()))
    };
    let tally = Session::new(options, Purpose::Projection, progress, &mut gather)?.read(paths)?;
    if pending.bytes() > 0 {
        hand_on(pending)?;
    }
    require_variants(tally, paths, options)
}

fn require_variants(tally: Tally, paths: &[PathBuf], options: &ReadOptions) -> Result<Tally> {
    match (tally.records(), paths.first()) {
        _ if tally.variants > 0 => Ok(tally),
        (_, None) => Err(Error::Usage("no file of genotypes was given".into())),
        (0, _) if !options.region.is_empty() || options.region_file.is_some() => Err(Error::Data(
            "no variant lies in the chosen regions; check the contig names in --region or --region-file"
                .into(),
        )),
        (0, Some(path)) => Err(Error::in_file(path, "it holds no variants")),
        _ => Err(tally.removals().nothing_left(Unit::Variant)),
    }
}
