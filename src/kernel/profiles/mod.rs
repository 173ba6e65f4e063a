//! Loops over expression profiles.
