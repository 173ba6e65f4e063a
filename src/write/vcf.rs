//! VCF.
