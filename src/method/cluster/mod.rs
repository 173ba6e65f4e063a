//! Dividing samples into clusters.
