//! The commands, run as users run them. One test binary serves all, since each takes long to link.

mod support;

mod ancestry;
mod cluster;
mod columns;
mod damage;
mod genes;
mod genotypes;
mod layers;
mod library;
mod model;
mod pca;
mod pipeline;
mod report;
mod sheet;
mod sources;
mod stats;
mod table;
mod tracts;
mod tree;
mod tsne;
mod vae;
