//! Where in the genome: local ancestry and runs of homozygosity, by hidden Markov models.

mod layout;
pub mod paint;
mod panel;
pub mod roh;

pub use layout::{Contig, Layout};

/// The data are refused if only tracts longer than this, in centimorgans, could be seen. Few tracts are
/// so long after the first generations.
const MAX_RESOLUTION: f64 = 20.0;
