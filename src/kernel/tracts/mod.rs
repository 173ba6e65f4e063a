//! See `method::tracts`.
