//! Sums over pairs of samples' genotypes.
