//! See `analysis::stats`.
