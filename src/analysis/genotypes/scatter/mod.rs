//! Reading, filtering and pruning one part of a genome at a time, with the result of doing all at once.
//!
//! A census of each part comes first, since the sample filter, the contig rules and the r² limit
//! depend on the whole genome. Each part is then reduced in the light of all the censuses.

mod census;
mod container;
mod gather;
mod part;

pub use census::TakeCensus;
pub use gather::{Parts, ReadParts};
pub use part::{PartParams, WritePart};
