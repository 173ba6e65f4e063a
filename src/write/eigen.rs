//! PCs as plink2 writes them.
