//! Trees and distance matrices.
