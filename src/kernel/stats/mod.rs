//! See `method::stats`.
