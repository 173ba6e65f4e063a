//! Filters, pruning and kinship.
