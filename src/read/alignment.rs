//! Aligned FASTA.
