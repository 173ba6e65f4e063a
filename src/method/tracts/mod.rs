//! Where in the genome: local ancestry and runs of homozygosity, by hidden Markov models.

mod layout;
pub mod paint;
mod panel;
pub mod roh;

pub use layout::{Contig, Layout};
