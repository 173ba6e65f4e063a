//! Loops over coded calls.
