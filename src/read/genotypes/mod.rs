//! VCF, BCF and PLINK files to genotypes.

mod batch;
mod bcf;
mod bgzf;
mod index;
mod options;
mod plink;
mod regions;
mod samples;
mod session;
mod source;
mod tally;
mod vcf;

use std::path::PathBuf;

pub use options::ReadOptions;
pub use samples::read_list;
pub use tally::Tally;

use self::session::Session;
use crate::{
    Progress, Result,
    data::{Genotypes, GenotypesBuilder, Room},
};

/// The bytes of calls that [`for_each_batch`] gathers before it hands them on.
const BATCH_BYTES: u64 = 1 << 24;

/// Reads files that hold different variants of the same samples.
///
/// ```
/// use popscape::{Silent, data::Room, read::genotypes::{ReadOptions, read}};
///
/// let paths = ["test-data/genotypes/kg500.vcf.gz".into()];
/// let (genotypes, _) = read(&paths, &ReadOptions::default(), Room::unlimited(), &Silent)?;
/// assert_eq!(genotypes.samples().len(), 500);
/// # Ok::<(), popscape::Error>(())
/// ```
pub fn read(
    paths: &[PathBuf],
    options: &ReadOptions,
    room: Room,
    progress: &dyn Progress,
) -> Result<(Genotypes, Tally)> {
    let mut all = GenotypesBuilder::new(room);
    let tally = Session::new(options, progress, &mut |batch| all.push(batch))?.read(paths)?;
    let mut genotypes = all.finish()?;
    genotypes.removals = tally.removals();
    Ok((genotypes, tally))
}

/// Reads like [`read`], but hands the variants to `take` some at a time, in order, and keeps none.
/// Every batch has the same samples, and its own contig list and coding.
pub fn for_each_batch(
    paths: &[PathBuf],
    options: &ReadOptions,
    progress: &dyn Progress,
    take: &mut (dyn FnMut(Genotypes) -> Result<()> + Send),
) -> Result<Tally> {
    let empty = || GenotypesBuilder::new(Room::unlimited());
    let mut pending = empty();
    let mut gather = |batch| {
        pending.push(batch)?;
        if pending.bytes() < BATCH_BYTES {
            return Ok(());
        }
        take(std::mem::replace(&mut pending, empty()).finish()?)
    };
    let tally = Session::new(options, progress, &mut gather)?.read(paths)?;
    if pending.bytes() > 0 {
        take(pending.finish()?)?;
    }
    Ok(tally)
}
