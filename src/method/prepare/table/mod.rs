//! Normalising and filtering tables.
