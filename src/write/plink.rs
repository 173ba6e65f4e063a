//! PLINK filesets.
