//! See `method::ancestry`.
