//! Comparing and clustering expression profiles.
