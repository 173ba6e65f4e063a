//! See `analysis::genes`.
