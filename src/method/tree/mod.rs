//! Distances of every kind of input, and trees from them.
//!
//! A [`DistanceSource`] is data made ready for one measure of distance. It gives the distances, whole
//! or on a resample, from which [`TreeParams::build`] makes a rooted, supported and cut tree.

mod build;
mod diana;
mod frequencies;
mod groups;
mod measure;
mod nj;
mod root;
mod sequences;
mod source;
mod support;
#[cfg(test)]
mod tests;
mod variants;

pub use build::{Built, TreeMethod, TreeParams};
pub use diana::diana;
pub use frequencies::Divergence;
pub use measure::{Measure, MeasureParams};
pub use nj::{Joining, neighbour_joining};
pub use root::{hang_from_centre, root_at_midpoint, root_at_outgroup};
pub use sequences::{Deletion, Sites, Substitution};
pub use source::{DistanceSource, Input};

pub use super::agglomerate::{Linkage, linkage, triangle::WORKING_SHARE};
