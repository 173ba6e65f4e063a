//! See `analysis::ancestry`.
