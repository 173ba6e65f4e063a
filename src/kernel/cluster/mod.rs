//! Loops over points and centres.
