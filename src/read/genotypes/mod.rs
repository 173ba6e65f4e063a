//! VCF, BCF and PLINK filesets.
