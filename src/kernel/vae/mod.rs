//! Loops of network training.
