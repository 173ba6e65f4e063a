//! See `analysis::tracts`.
