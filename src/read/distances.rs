//! Distance matrices.
