//! Loops over rows of distances.
